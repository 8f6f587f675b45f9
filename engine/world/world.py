"""The one state of a batch of runs, which the loop steps and observers watch."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..building.surface import Surface
from ..core.arrays import Floats, Ints, Mask, Points, holds, rows_of
from ..grouping import Groups
from ..network import Routes
from ..network.aims import Conditions
from ..network.mobility import CARRIED, ON_FOOT, Mobility
from ..network.routes import replanned_together, side_by_side
from ..network.terrain import hazard_cells
from ..population import People
from ..scenario import MeasuringLine, Scenario
from ..scenario.profiles import BED, BED_LENGTH
from .agents import State, Task, agents_of
from .air import Air
from .arrivals import Arrivals
from .clock import Clock
from .doors import Doors

LAST_CHANCE = 1.0
"""The seconds that the trapped are given after the last door has opened or hazard has ended."""


class Pose(NamedTuple):
    """How some people stood at one moment of a beat."""

    position: Points
    height: Floats
    facing: Floats
    cell: Ints
    state: Ints


@dataclass(frozen=True, eq=False)
class Stride:
    """What happened in the last beat: each `person` who moved, at the `times` of its steps.

    The first of the `poses` is that before the beat. There are none if everybody slept.
    """

    times: list[float]
    person: Ints
    poses: list[Pose]


class World:
    """Everything that changes in some runs of one scenario, each with its people and groups."""

    def __init__(
        self,
        scenario: Scenario,
        surface: Surface,
        air: Air | None,
        runs: Sequence[tuple[People, Groups]],
        clock: Clock,
    ) -> None:
        self.scenario = scenario
        self.surface = surface
        self.air = air
        self.clock = clock
        self.people = [people for people, _ in runs]
        self.groups = [groups for _, groups in runs]
        self.agents = agents_of(surface, runs)
        self._first_person = np.cumsum([0, *map(len, self.people)]).tolist()
        self.mobilities = self._give_mobilities()
        self.stride = Stride([0.0], np.empty(0, np.int64), [])

        self._routes_of_run = [groups.routes for groups in self.groups]
        self._routes: Routes | None = None
        self.building_has_changed = False
        """Whether an exit, a door or a hazard has changed since people last chose their routes."""
        self.smoke_has_changed = np.zeros(len(runs), bool)
        """The same for the smoke that each run's routes are planned for."""

        controls = self.routes.controls
        self.doors = Doors(surface, controls.doors, len(self.agents), len(runs))
        arrival = np.concatenate([people.arrival for people in self.people])
        self.arrivals = Arrivals(self.agents, arrival, clock)
        self.dangers = [
            (hazard, hazard_cells(surface, hazard))
            for hazard in scenario.hazards
            if hazard.speed_factor == 0 and not hazard.is_barrier
        ]
        """The hazards that block the way and harm those in them, each with its cells."""
        self.last_release = self._last_release()
        """Until then, a door that opens or a hazard that ends may free those who are trapped."""
        self._has_lines = any(isinstance(measure, MeasuringLine) for measure in scenario.measures)
        self.busy = np.ones(len(runs), bool)
        """The runs in which someone may still get somewhere."""
        for time in self._times_of_change():
            clock.events.schedule(time, self._change_the_building)

    @property
    def time(self) -> float:
        """The seconds since the start."""
        return self.clock.time

    @property
    def runs(self) -> int:
        """How many runs there are."""
        return len(self.people)

    def persons_of(self, run: int) -> slice:
        """Where a run's people are among the agents."""
        return slice(self._first_person[run], self._first_person[run + 1])

    def in_going_runs(self, chosen: Mask) -> Ints:
        """The chosen agents, without those whose run has ended."""
        if self.clock.going.all():
            return rows_of(chosen)
        return rows_of(chosen & self.clock.going.take(self.agents.run))

    def apply_due_events(self) -> None:
        """Open and shut doors, start and end hazards, and let people in, out or fall."""
        self.clock.events.apply_until(self.time)

    @property
    def routes(self) -> Routes:
        """The routes of all runs in one table, which is looked up by `route_rows`."""
        if self._routes is None:
            self._routes = side_by_side(self._routes_of_run)
        return self._routes

    def route_rows(self, person: Ints) -> Ints:
        """Each person's route as a row of `routes`."""
        route = self.agents.route.take(person)
        return route if self.runs == 1 else route * self.runs + self.agents.run.take(person)

    def routes_of(self, run: int) -> Routes:
        """The routes of one run, which are looked up by `Agents.route`."""
        return self._routes_of_run[run]

    def set_routes(self, run: int, routes: Routes) -> None:
        """Give one run other routes."""
        if routes is not self._routes_of_run[run]:
            self._routes_of_run[run] = routes
            self._routes = None

    def plan_for_smoke(self, smoke: dict[int, bytes]) -> None:
        """Plan some runs' routes anew, each for the smoke that its people know of."""
        before = {run: self.routes_of(run).conditions for run in smoke}
        self._replan({run: replace(before[run], packed_smoke=smoke[run]) for run in smoke})
        self.smoke_has_changed[list(smoke)] = True

    def _change_the_building(self) -> None:
        now = self.routes.planner.conditions_at(self.time)
        going = rows_of(self.clock.going).tolist()
        smoke = {run: self.routes_of(run).conditions.packed_smoke for run in going}
        self._replan({run: replace(now, packed_smoke=smoke[run]) for run in going})
        self.building_has_changed = True

    def _replan(self, conditions: dict[int, Conditions]) -> None:
        """Plan some runs' routes anew. All runs must end up with the same hazards and doors."""
        runs = list(conditions)
        before = [self.routes_of(run) for run in runs]
        views = [self.agents.view(self.persons_of(run)) for run in runs]
        used = [agents.route[agents.state != State.GONE] for agents in views]
        after = replanned_together(before, list(conditions.values()), used)
        for run, routes in zip(runs, after, strict=True):
            self.set_routes(run, routes)
        # A run that has ended needs no routes, but must not stand for the others' hazards.
        for run in rows_of(~self.clock.going).tolist():
            self.set_routes(run, self.routes_of(runs[0]))

        # Whoever has been counted out but is now cut off from the door itself just goes.
        agents = self.agents
        in_doorway = self.in_going_runs((agents.state == State.OUT) & ~agents.gathers)
        left = self.routes.remaining(self.route_rows(in_doorway), agents.cell[in_doorway])
        lost = in_doorway[np.isinf(left) & np.isin(agents.run[in_doorway], runs)]
        agents.state[lost] = State.GONE

    def _times_of_change(self) -> list[float]:
        times = {*self.doors.changes_at, *(way_out.closes_at for way_out in self.routes.exits)}
        for hazard in self.scenario.hazards:
            if hazard.speed_factor < 1:
                times |= {hazard.starts_at, hazard.ends_at}
        return sorted(time for time in times if time)

    def _last_release(self) -> float:
        reopenings = [end for door in self.doors.doorways for _, end in door.shut if end < np.inf]
        endings = [hazard.ends_at for hazard in self.scenario.hazards if hazard.ends_at]
        return max([*reopenings, *endings], default=-np.inf) + LAST_CHANCE

    def _give_mobilities(self) -> list[Mobility]:
        """List the mobilities that occur, narrowest first, and give each agent their own."""
        size = np.concatenate([people.size[people.wheels] for people in self.people])
        in_bed = np.concatenate([people.profile[people.wheels] == BED for people in self.people])
        sizes, size_index = np.unique(size + 1j * BED_LENGTH * in_bed, return_inverse=True)
        chairs = [Mobility.of_wheelchair(shape.real, shape.imag) for shape in sizes.tolist()]
        mobilities = list(dict.fromkeys([ON_FOOT, *chairs]))
        if chairs and any(crowd.helps and crowd.evacuation_chair for crowd in self.scenario.crowds):
            mobilities.append(CARRIED)
        index = np.array(list(map(mobilities.index, chairs)), np.int8)
        self.agents.mobility[self.agents.rolls] = index[size_index]
        return mobilities

    def anyone_can_still_move(self) -> bool:
        """End the runs in which nobody can, and say whether any run is left."""
        if self.time > 0:
            self.busy = self._runs_with(self.is_under_way())
            lasting = self.busy
            if not lasting[self.clock.going].all():
                self.busy |= self._runs_with(self._may_be_set_going())
                # The last person out has yet to cross any measuring line that lies in the doorway.
                is_leaving = self.agents.on_floor & self.agents.is_out & ~self.agents.gathers
                lasting = self.busy | (self._runs_with(is_leaving) & self._has_lines)
            self.clock.end_all_but(lasting & (not self.clock.is_out_of_time))
        return bool(self.clock.going.any())

    def is_under_way(self) -> Mask:
        """Who has somewhere to go, and a way to get there."""
        agents = self.agents
        is_inside = ~agents.is_out | agents.gathers
        has_a_task = agents.task < int(Task.SHELTERED)
        return np.asarray(
            is_inside & has_a_task & ~agents.is_trapped & (agents.state != State.FALLEN)
        )

    def _may_be_set_going(self) -> Mask:
        """The trapped whom a door may yet free, and those whom a hazard will drive out."""
        agents = self.agents
        is_waiting = agents.state == State.INSIDE
        is_to_come = agents.state == State.EXPECTED
        may_go = (is_waiting | is_to_come) & agents.is_trapped & (self.time < self.last_release)
        time_limit = self.scenario.settings.time_limit
        for hazard, cells in self.dangers:
            if self.time - self.clock.beat < hazard.starts_at <= time_limit:
                may_go |= is_waiting & ~agents.is_trapped & holds(cells, agents.cell)
        return np.asarray(may_go)

    def _runs_with(self, chosen: Mask) -> Mask:
        return np.asarray(np.logical_or.reduceat(chosen, self._first_person[:-1]))
