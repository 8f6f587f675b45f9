"""Everything a run needs, as plain data in metres and seconds. Values check themselves."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from .areas import Area, Prism, Rectangle
from .arrays import Floats, Ints
from .building import Building
from .distributions import Distribution, Normal, Uniform
from .errors import InputError, require_choice, require_range
from .profiles import PROFILES

STRATEGIES = ("grid", "nearest", "quickest")
CALIBRATIONS = ("measured", "design")
MAX_PEOPLE = 250_000
MAX_EXITS = 200
MAX_SEED = 2**63 - 1
SPEED_RANGE = (0.05, 10)
TIME_RANGE = (0, 86_400)


@dataclass(frozen=True)
class Exit:
    name: str
    area: Area
    closes_at: float | None = None

    def __post_init__(self) -> None:
        if self.closes_at is not None:
            require_range(f"Exit '{self.name}': closes_at", self.closes_at, 0)


@dataclass(frozen=True, kw_only=True)
class Hazard:
    """From `starts_at` on, `speed_factor` multiplies speeds in the area; 0 blocks the way."""

    name: str
    area: Area
    starts_at: float = 0.0
    speed_factor: float = 0.0

    def __post_init__(self) -> None:
        require_range(f"Hazard '{self.name}': starts_at", self.starts_at, 0)
        if self.speed_factor != 0:
            require_range(
                f"Hazard '{self.name}': speed_factor, if not 0,", self.speed_factor, 0.05, 1
            )


@dataclass(frozen=True)
class MeasuringLine:
    """Counts the people who cross it with their feet from 0.3 m below `bottom` up to `top`."""

    name: str
    start: complex
    end: complex
    bottom: float
    top: float

    def __post_init__(self) -> None:
        if abs(self.end - self.start) < 0.01:
            raise InputError(f"Measure '{self.name}': its line has no length in plan.")

    def strip(self) -> Prism:
        span = self.end - self.start
        plan = Rectangle((self.start + self.end) / 2, span / abs(span), abs(span), 0.01)
        return Prism.of_rectangle(plan, self.bottom, self.top)


@dataclass(frozen=True)
class MeasuringArea:
    """Follows the density and speed of the people in it."""

    name: str
    area: Area


@dataclass(frozen=True, eq=False)
class Roster:
    """People listed one by one. NaN and "" stand for values that the list leaves open.

    `rows` says where each stands in `source`, for messages. `ties` is (m, 2) indices into the list.
    """

    source: str
    rows: Ints
    ids: tuple[str, ...]
    position: Floats
    speed: Floats
    delay: Floats
    party: tuple[str, ...]
    exit: tuple[str, ...]
    ties: Ints = field(default_factory=lambda: np.empty((0, 2), np.int64))
    tie_values: Floats = field(default_factory=lambda: np.empty(0))
    warnings: tuple[str, ...] = ()
    files: tuple[str, str] = field(default=("", ""), compare=False)
    """The paths of the people file and the ties file."""


@dataclass(frozen=True, kw_only=True)
class Crowd:
    """People placed together: `count` of them, or `density` per m2, or those listed in `people`."""

    name: str
    area: Area | None = None
    count: int | None = None
    density: float | None = None
    people: Roster | None = None
    profile: str = "adult"
    speed: Distribution | None = None
    stair_up: Distribution | None = None
    stair_down: Distribution | None = None
    delay: Distribution = 0.0
    in_parties: float | None = None
    exit: str | None = None
    rate: float | None = None

    def __post_init__(self) -> None:
        label = f"Crowd '{self.name}'"
        if sum(size is not None for size in (self.count, self.density, self.people)) != 1:
            raise InputError(f"{label} needs exactly one of count, density and people.")
        require_choice(f"{label}: profile", self.profile, tuple(PROFILES))
        for key, value, low, high in (
            ("count", self.count, 0, MAX_PEOPLE),
            ("density", self.density, 0, 10),
            ("in_parties", self.in_parties, 0, 1),
            ("rate", self.rate, 0.001, 10_000),
            ("speed", self.speed, *SPEED_RANGE),
            ("stair_speed up", self.stair_up, *SPEED_RANGE),
            ("stair_speed down", self.stair_down, *SPEED_RANGE),
            ("delay", self.delay, *TIME_RANGE),
        ):
            if value is not None:
                _require_within(f"{label}: {key}", value, low, high)


def _require_within(label: str, value: Distribution, low: float, high: float) -> None:
    if isinstance(value, Normal):
        require_range(f"{label} mean", value.mean, low, high)
        require_range(f"{label} sd", value.sd, 0, high / 4)
    elif isinstance(value, Uniform):
        require_range(f"{label} min", value.min, low, high)
        require_range(f"{label} max", value.max, value.min, high)
    else:
        require_range(label, value, low, high)


@dataclass(frozen=True, kw_only=True)
class Grouping:
    density_weight: float = 0.5
    relation_weight: float = 0.5
    cell: float | None = None
    refine: bool = True
    consistency: float = 0.5

    def __post_init__(self) -> None:
        require_range("Grouping: density_weight", self.density_weight, 0)
        require_range("Grouping: relation_weight", self.relation_weight, 0)
        require_range("Grouping: consistency", self.consistency, 0, 1)
        if self.cell is not None:
            require_range("Grouping: cell", self.cell, 0.1)
        if self.density_weight == self.relation_weight == 0:
            raise InputError("Grouping: density_weight and relation_weight cannot both be 0.")


@dataclass(frozen=True, kw_only=True)
class Settings:
    seed: int = 1
    strategy: str = "grid"
    calibration: str = "measured"
    time_limit: float = 3600.0
    fps: float = 10.0

    def __post_init__(self) -> None:
        require_range("Settings: seed", self.seed, 0, MAX_SEED)
        require_choice("Settings: strategy", self.strategy, STRATEGIES)
        require_choice("Settings: calibration", self.calibration, CALIBRATIONS)
        require_range("Settings: time_limit", self.time_limit, 0.1, TIME_RANGE[1])
        require_range("Settings: fps", self.fps, 0.1, 120)


@dataclass(frozen=True, kw_only=True)
class Scenario:
    """`warnings` are sentences from whoever read the scene; the result passes them on.

    With no `exits`, planning proposes the outer doors and openings.
    """

    building: Building
    exits: tuple[Exit, ...]
    crowds: tuple[Crowd, ...]
    hazards: tuple[Hazard, ...] = ()
    measures: tuple[MeasuringLine | MeasuringArea, ...] = ()
    grouping: Grouping = Grouping()
    settings: Settings = Settings()
    warnings: tuple[str, ...] = ()
    source: tuple[tuple[str, str], ...] = field(default=(), compare=False)
    """Where it was read from, as (label, text) for the report."""

    def __post_init__(self) -> None:
        if not self.crowds:
            raise InputError("There is no crowd: mark at least one.")
        require_range("The number of exits", len(self.exits), 0, MAX_EXITS)
        total = sum(len(one.people.ids) if one.people else one.count or 0 for one in self.crowds)
        require_range("The number of people in all crowds", total, 0, MAX_PEOPLE)
        for kind in ("exits", "crowds", "measures"):
            for name, uses in Counter(one.name for one in getattr(self, kind)).most_common(1):
                if uses > 1:
                    raise InputError(f"{uses} {kind} are called '{name}': give each its own name.")
        for crowd in self.crowds if self.exits else ():
            _require_known_exits(crowd, [way_out.name for way_out in self.exits])

    def assigned_exits(self) -> frozenset[int]:
        names = {crowd.exit for crowd in self.crowds}
        names.update(*(crowd.people.exit for crowd in self.crowds if crowd.people))
        return frozenset(index for index, one in enumerate(self.exits) if one.name in names)


def _require_known_exits(crowd: Crowd, exits: list[str]) -> None:
    if crowd.exit is not None:
        require_choice(f"Crowd '{crowd.name}': exit", crowd.exit, tuple(exits))
    if roster := crowd.people:
        for name in sorted(set(roster.exit) - {""}):
            row = roster.rows[roster.exit.index(name)]
            require_choice(f"{roster.source}, row {row}: exit", name, tuple(exits))
