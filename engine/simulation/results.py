"""Planning hands back a `Plan`, and simulating a `Result`."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..behaviour.journeys import Log
from ..behaviour.journeys.log import IN_GOAL, IN_REFUGE
from ..building.rooms.diagnosis import CutOff
from ..building.surface import Surface
from ..core.arrays import Floats, Ints, Mask
from ..core.notices import Notice
from ..grouping import Groups, form_groups
from ..grouping.groups import balancer_for
from ..network import Routes
from ..network.paths import ExitGraph, paths_between_exits, trace
from ..population import People
from ..scenario import Scenario
from ..world.tracks import Tracks
from .observers.counter import Counts
from .observers.harm import Doses
from .observers.pressure import Pressures
from .site import Site

STATUSES = (
    "evacuated",
    "incapacitated",
    "sheltered",
    "relocated",
    "stayed",
    "trapped",
    "unfinished",
)
"""These are the fates of a person. The first that holds is their status."""

A_MOMENT = 2.0
"""So long in unknown air is overlooked, in s, as in a doorway that a fire's mesh leaves out."""

MOST_PATHS = 250
"""At most this many people have their planned path drawn."""


@dataclass(frozen=True, eq=False)
class Plan:
    """A plan is steps 1 to 3 of the method: everything before anyone moves."""

    scenario: Scenario
    site: Site
    people: People
    groups: Groups
    cut_off: list[CutOff]
    """The largest floors with no way out, whether or not anyone is on them."""
    warnings: tuple[Notice, ...]
    timings: dict[str, float]
    """The seconds that each stage took."""

    @property
    def surface(self) -> Surface:
        """The floor that people can walk on."""
        return self.site.surface

    @property
    def routes(self) -> Routes:
        """The building's routes, without any round this crowd's queues."""
        return self.site.routes

    @cached_property
    def exit_paths(self) -> ExitGraph:
        """A graph of the exits by name. Each edge has a `path` of (n, 3) points and a `length`."""
        return paths_between_exits(self.surface, self.routes)

    @cached_property
    def sample_paths(self) -> tuple[Ints, list[Floats]]:
        """Some of the people, and the (n, 3) line from each to their exit."""
        groups = self.groups
        able = np.flatnonzero((groups.route >= 0) & groups.walks_straight_out)
        sample = able[:: len(able) // MOST_PATHS + 1]
        paths = trace(self.surface, groups.routes, groups.route[sample], self.people.cell[sample])
        return sample, paths

    @property
    def has_wayfinding(self) -> bool:
        """Whether signs matter: somebody is a stranger, or the scenario places any."""
        return bool(self.people.is_stranger.any() or self.scenario.signs)

    @cached_property
    def exit_if_known(self) -> Ints:
        """The exit that each person would set out for if everybody knew the building, or -1."""
        settings = self.scenario.settings
        balancer = balancer_for(self.surface, self.routes, self.people, settings.regime)
        return form_groups(balancer, self.people, self.scenario.grouping, settings.strategy).exit


@dataclass(frozen=True, eq=False)
class Outcome:
    """This is what became of each person of a run, and what was counted on the way."""

    alerted_at: Floats
    """When their pre-movement time ended or would have, in s."""
    started_by: Ints
    """What ended it, as an index into `STARTED_BY`, or -1 if it had not ended."""
    learnt_by: Ints
    """How they came to know the exit that they left by, as an index into `LEARNT_BY`, or -1."""
    turned_back: Ints
    """How often they gave up the way that they were on."""
    unswept: list[int]
    """The rooms that staff were to sweep, but did not get through."""
    exit: Ints
    """The exit that they left by, or -1."""
    exit_time: Floats
    """When they left, in s, or NaN."""
    safe_at: Floats
    """When they first stood in a protected place, their goal or outside, in s, or NaN."""
    exit_link: Ints
    """The link that they left by, or -1 for an exit on open floor."""
    trapped: Mask
    last_place: Floats
    """(n, 3): where each was last on the floor."""
    caught_at: Floats
    """When each was first in a hazard that blocks the way, or NaN."""
    held_outside: Floats
    """The seconds for which someone who arrives found no room to come in."""
    counts: Counts
    pressures: Pressures
    door_times: list[Floats]
    """When people passed each of the routes' controlled doors."""
    tracks: Tracks


@dataclass(frozen=True, eq=False)
class Result:
    """A result is a finished run. Per-person arrays are in the order of `people.csv`."""

    plan: Plan
    outcome: Outcome
    warnings: tuple[Notice, ...]
    timings: dict[str, float]
    log: Log | None = None
    """What people did besides walking out. It is None if nobody did anything else."""
    doses: Doses | None = None
    """What people breathed and felt. It is None where there is no smoke."""

    @cached_property
    def status(self) -> Ints:
        """For each person, an index into `STATUSES`."""
        sheltered = self.log.refuge >= 0 if self.log else False
        fallen = np.isfinite(self.doses.fell_at) if self.doses else False
        evacuated = self.outcome.exit >= 0
        settled = self.log.settled if self.log else False
        stays = np.array([crowd.stays for crowd in self.plan.scenario.crowds])
        relocated = settled & ~stays[self.plan.people.crowd]
        holds = np.broadcast_arrays(
            evacuated, fallen, sheltered, relocated, settled, self.outcome.trapped, True
        )
        return np.asarray(np.argmax(holds, axis=0))

    def having(self, status: str) -> Mask:
        """Say who has one of the `STATUSES`."""
        return np.asarray(self.status == STATUSES.index(status))

    @property
    def people(self) -> int:
        """The number of people in all."""
        return len(self.plan.people)

    @property
    def evacuated(self) -> int:
        """The number of people who got out."""
        return int(np.count_nonzero(self.outcome.exit >= 0))

    @property
    def trapped(self) -> int:
        """The number of people with no way out."""
        return int(np.count_nonzero(self.having("trapped")))

    @property
    def incapacitated(self) -> int:
        """The number of people whose dose of gas or heat reached 1."""
        return int(np.count_nonzero(self.having("incapacitated")))

    @property
    def sheltered(self) -> int:
        """The number of people who wait in a refuge at the end."""
        return int(np.count_nonzero(self.having("sheltered")))

    @property
    def relocated(self) -> int:
        """The number of people who end in the compartment that is their goal."""
        return int(np.count_nonzero(self.having("relocated")))

    @property
    def stayed(self) -> int:
        """The number of people who were told to stay where they are."""
        return int(np.count_nonzero(self.having("stayed")))

    @property
    def unfinished(self) -> int:
        """The number of people still on their way at the time limit."""
        return int(np.count_nonzero(self.having("unfinished")))

    @cached_property
    def untenable_at(self) -> Floats:
        """When each person first passed a limit of tenability or was in a hazard that blocks."""
        in_smoke = self.doses.untenable_at if self.doses else np.nan
        return np.asarray(np.fmin(self.outcome.caught_at, in_smoke))

    @property
    def untenable(self) -> int:
        """The number of people who met untenable conditions, whatever became of them."""
        return int(np.count_nonzero(np.isfinite(self.untenable_at)))

    @property
    def in_unknown_air(self) -> Mask:
        """Who spent more than a moment indoors where the fire's results do not cover the air."""
        return self.doses.unknown > A_MOMENT if self.doses else np.zeros(self.people, bool)

    @property
    def evacuated_safely(self) -> int:
        """The number of people who got out, and whose air was known to be tenable all the way."""
        is_safe = np.isnan(self.untenable_at) & ~self.in_unknown_air
        air = self.plan.site.air
        if air:
            is_safe &= air.gives("extinction") & ~(self.exit_times > air.until + A_MOMENT)
        return int(np.count_nonzero(is_safe & self.having("evacuated")))

    @property
    def pressures(self) -> Floats:
        """The greatest pressure on each person, in N/m."""
        return self.outcome.pressures.people.pressure

    @property
    def pressure(self) -> int:
        """The greatest pressure on anybody, in N/m."""
        return int(self.pressures.max(initial=0))

    @property
    def over_pressure(self) -> int:
        """The number of people who bore a dangerous pressure, whatever became of them."""
        return len(self.outcome.pressures.people.dangerous())

    @property
    def exit_times(self) -> Floats:
        """When each person got out, or NaN."""
        return self.outcome.exit_time

    @property
    def last_exit_time(self) -> float | None:
        """When the last of those who got out did so, or None if nobody did."""
        return float(np.nanmax(self.exit_times)) if self.evacuated else None

    @property
    def evacuation_time(self) -> float | None:
        """When the last person got out or into their goal, or None if anyone is left behind.

        Those in a refuge are not left behind. If all are in one, it is when the last got there.
        """
        if self.trapped or self.unfinished or self.incapacitated:
            return None
        times = self.done_at[~self.having("sheltered")]
        return float(times.max()) if len(times) else self.last_sheltered_time

    @cached_property
    def safe_at(self) -> Floats:
        """When each first stood in a protected place, their goal, a refuge or outside, or NaN."""
        safe_at = np.fmin(self.outcome.safe_at, self._last_arrivals(IN_REFUGE, "sheltered"))
        return np.asarray(np.fmin(safe_at, self._last_arrivals(IN_GOAL, "relocated")))

    @cached_property
    def done_at(self) -> Floats:
        """When each got out, or for those who stay in the building, to safety. Else it is NaN."""
        stays_inside = self.having("sheltered") | self.having("relocated") | self.having("stayed")
        in_goal = (
            np.where(self.having("relocated"), self.log.in_goal_at, np.nan) if self.log else np.nan
        )
        return np.where(stays_inside, np.fmax(self.safe_at, in_goal), self.exit_times)

    @property
    def safe_time(self) -> float | None:
        """When the last person reached safety, or None if anyone never did."""
        return None if np.isnan(self.safe_at).any() else round(float(self.safe_at.max()), 2)

    def _last_arrivals(self, kind: str, status: str) -> Floats:
        """When each person of a status last began a spell of one kind, or NaN."""
        times = np.full(self.people, np.nan)
        if self.log:
            spells = self.log.spells
            rows = spells.of(kind)
            np.fmax.at(times, spells.person[rows], spells.start[rows])
        return np.where(self.having(status), times, np.nan)

    @property
    def last_sheltered_time(self) -> float | None:
        """When the last of those who wait in a refuge got there, or None if nobody does."""
        if not self.sheltered:
            return None
        times = self._last_arrivals(IN_REFUGE, "sheltered")
        return round(float(np.nanmax(times, initial=0)), 2)

    @property
    def tracks(self) -> Tracks:
        """Where everybody was in each frame."""
        return self.outcome.tracks


def starts_of(source: Plan | Result) -> Floats:
    """When each person's pre-movement time ends, in s. Smoke or staff may end it early."""
    if isinstance(source, Result):
        return source.outcome.alerted_at
    return np.asarray(source.people.arrival + source.people.delay)
