"""Everything a run needs, as plain data in metres and seconds. Values check themselves."""

from collections import Counter
from dataclasses import dataclass, field

from ..core.errors import InputError, require_choice, require_range
from .building import Building
from .changes import changed_tables
from .study_tables import Case, Project, RoomLabel
from .tables import (
    MAX_PEOPLE,
    Crowd,
    Exit,
    Grouping,
    Hazard,
    MeasuringArea,
    MeasuringLine,
    Settings,
)

MAX_EXITS, MAX_CASES = 200, 200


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
    grouping: Grouping = field(default_factory=Grouping)
    settings: Settings = field(default_factory=Settings)
    rooms: tuple[RoomLabel, ...] = ()
    cases: tuple[Case, ...] = ()
    project: Project = field(default_factory=Project)
    case: str = field(default="", compare=False)
    """The name of the case that this is, if it was made from one."""
    warnings: tuple[str, ...] = ()
    source: tuple[tuple[str, str], ...] = field(default=(), compare=False)
    """Where it was read from, as (label, text) for the report."""
    files: tuple[str, ...] = field(default=(), compare=False)
    """The scenario's own and its model, if it has any."""

    def __post_init__(self) -> None:
        if not self.crowds:
            raise InputError("There is no crowd: mark at least one.", "value", "crowds")
        require_range("The number of exits", len(self.exits), 0, MAX_EXITS)
        total = sum(len(one.people.ids) if one.people else one.count or 0 for one in self.crowds)
        require_range("The number of people in all crowds", total, 0, MAX_PEOPLE)
        for kind in ("exits", "crowds", "measures", "cases"):
            for name, uses in Counter(one.name for one in getattr(self, kind)).most_common(1):
                if uses > 1:
                    message = f"{uses} {kind} are called '{name}': give each its own name."
                    raise InputError(message, "value", name)
        for crowd in self.crowds if self.exits else ():
            _require_known_exits(crowd, [way_out.name for way_out in self.exits])
        require_range("The number of cases", len(self.cases), 0, MAX_CASES)
        for case in self.cases:
            changed_tables(self, case)

    def inputs(self) -> list[str]:
        """Every file that it was read from."""
        rosters = [one.people for one in self.crowds]
        rosters += [one.value for case in self.cases for one in case.set if one.field == "people"]
        listed = (name for roster in rosters if roster for name in roster.files)
        return [name for name in (*self.files, *listed) if name]

    def assigned_exits(self) -> frozenset[int]:
        names = {crowd.exit for crowd in self.crowds}
        names.update(*(crowd.people.exit for crowd in self.crowds if crowd.people))
        return frozenset(index for index, one in enumerate(self.exits) if one.name in names)


def _require_known_exits(crowd: Crowd, exits: list[str]) -> None:
    if crowd.exit is not None:
        require_choice(f"Crowd '{crowd.name}': exit", crowd.exit, tuple(exits), crowd.name)
    if roster := crowd.people:
        for name in sorted(set(roster.exit) - {""}):
            row = roster.rows[roster.exit.index(name)]
            require_choice(f"{roster.source}, row {row}: exit", name, tuple(exits), roster.source)
