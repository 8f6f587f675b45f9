"""The clock of a run: from the first step until nobody is left who can get out."""

from dataclasses import dataclass
from itertools import count

import numpy as np

from ..core.arrays import Floats, Ints, Mask
from ..core.progress import Progress
from ..grouping import Groups
from ..grouping.balancing import Balancer
from ..people import People
from ..routes.capacity import FLOWS
from ..scenario import MeasuringLine, Scenario
from .arrivals import Arrivals
from .barriers import Barriers
from .counting import Counter, Counts
from .deciding import Decisions
from .leaving import Exits
from .parameters import Parameters
from .plug_ins import Guide, Sight, Smoke
from .rerouting import Rerouter
from .stepping import step
from .tracks import Tracks, pose_of
from .walkers import at_the_start

SORT_FROM, SORT_EVERY = 2000, 10
"""A crowd this large is sorted by place after so many looks, to keep neighbours in the cache."""

SETTLING, AT_REST = 0.3, 0.001
"""s for which newcomers may push apart, and the m/s under which people have come to rest."""


@dataclass(frozen=True, eq=False)
class Outcome:
    """An entry per person. `exit` is -1 and `exit_time` NaN for those who did not get out."""

    exit: Ints
    exit_time: Floats
    exit_link: Ints
    """The link that they left by, or -1 for an exit on open floor."""
    trapped: Mask
    last_place: Floats
    """(n, 3): where those who did not get out are at the end."""
    caught: Mask
    """Stood in a hazard that blocks the way when it started."""
    held_outside: Floats
    """s for which someone who arrives found no room to come in."""
    counts: Counts
    door_times: list[Floats]
    """When people passed each of the routes' controlled doors."""
    tracks: Tracks


def move(
    scenario: Scenario,
    balancer: Balancer,
    people: People,
    groups: Groups,
    *,
    model: Parameters,
    progress: Progress,
    guide: Guide | None = None,
    smoke: Smoke | None = None,
    sight: Sight | None = None,
) -> Outcome:
    run = _Run(scenario, balancer, people, groups, model, guide, smoke, sight)
    for first in count(0, run.steps_per_look):
        time = round(first * model.time_step, 6)
        to_go = run.look(time)
        # The last person out has yet to cross any line that lies in the doorway.
        lingers = bool(run.counter.lines) and run.walkers.out.any()
        if first >= run.last_step or (first > 0 and to_go == 0 and not lingers):
            break
        progress("Walking", 1 - to_go / len(people))
        run.walk(first, time, recorded=bool(to_go or first == 0))
    return run.outcome(time)


class _Run:
    def __init__(
        self,
        scenario: Scenario,
        balancer: Balancer,
        people: People,
        groups: Groups,
        model: Parameters,
        guide: Guide | None,
        smoke: Smoke | None,
        sight: Sight | None,
    ) -> None:
        settings, surface, routes = scenario.settings, balancer.surface, groups.routes
        self.surface, self.people, self.model = surface, people, model
        self.guide, self.smoke, guided = guide, smoke, settings.strategy == "grid"
        strategy = "published" if guided and not scenario.grouping.refine else settings.strategy
        consistency = scenario.grouping.consistency if guided else 0
        self.rerouter = Rerouter(balancer, scenario.hazards, strategy, len(people), sight)
        self.everyone = guide.everyone if guide else at_the_start(surface, people, groups)
        self.walkers = self.everyone.where(people.arrival == 0)
        self.arrivals = Arrivals(self.everyone, people.arrival)
        self.exits = Exits(surface, routes, len(people))
        self.exits.stays = guide.stays if guide else self.exits.stays
        self.barriers = Barriers(surface, routes, len(people), guide.banned if guide else None)
        self.decisions = Decisions(
            surface,
            routes,
            len(people),
            consistency,
            FLOWS[settings.regime],
            model,
            self.barriers,
            smoke,
        )
        lines = [one for one in scenario.measures if isinstance(one, MeasuringLine)]
        self.counter = Counter(surface, routes, lines, self.everyone)
        self.tracks, self.looks = Tracks(settings.fps, surface.frame), 0
        self.steps_per_look = round(model.reaction / model.time_step)
        self.last_step = max(int(settings.time_limit / model.time_step + 1e-6), 1)

    def look(self, time: float) -> int:
        """Everything but walking. Returns how many may still get somewhere."""
        walkers, everyone, guide = self.walkers, self.everyone, self.guide
        self.counter.look(walkers, time)
        if (gone := walkers.gone_at <= time).any():
            walkers = walkers.where(~gone)
        if self.looks % SORT_EVERY == 0 and len(walkers) > SORT_FROM:
            walkers = walkers.where(np.argsort(self.surface.block[walkers.cell], kind="stable"))
        self.looks, walkers = self.looks + 1, self.arrivals.admit(walkers, time)
        if self.smoke:
            everyone.fallen = self.smoke.has_fallen(everyone.person, time) & (
                self.exits.exit_used < 0
            )
            walkers.fallen = down = everyone.fallen[walkers.person]
            walkers.led[down], walkers.starts_at[down] = True, np.inf
        self.rerouter.update(walkers, everyone, outside := self.arrivals.outside, time)
        if guide:
            walkers, back = guide.look(walkers, outside, time)
            if len(back):
                self.counter.rejoin(everyone.where(back), time)
                self.rerouter.catch(everyone.where(back))
            to_go = guide.to_go()
        else:
            to_go = int(np.count_nonzero(~walkers.out & ~walkers.trapped & ~walkers.fallen))
            to_go += int(np.count_nonzero(~everyone.trapped[outside]))
        self.walkers = walkers
        return to_go or int(self.rerouter.may_free_somebody(time) and walkers.trapped.any())

    def _inside(self) -> tuple[Ints, Ints]:
        """Who, and in which cells."""
        if self.guide:
            return (person := self.guide.inside()), self.everyone.cell[person]
        return self.walkers.person[~self.walkers.out], self.walkers.cell[~self.walkers.out]

    def walk(self, first: int, time: float, *, recorded: bool) -> None:
        """The steps up to the next look."""
        walkers, model, guide, routes = self.walkers, self.model, self.guide, self.rerouter.routes
        dt, others = model.time_step, guide.with_others if guide else None
        stop = min(first + self.steps_per_look, self.last_step)
        if self.smoke:
            self.smoke.breathe(*self._inside(), time, (stop - first) * dt)

        def shown() -> Mask:
            return ~walkers.out | guide.is_shown(walkers.person) if guide else ~walkers.out

        if self._is_at_rest(time):
            self.tracks.record(walkers, pose_of(walkers), time, stop * dt, shown(), others)
            return
        intent = self.decisions.decide(walkers, routes, time)
        for number in range(first, stop):
            before, inside = pose_of(walkers), shown()
            step(walkers, intent, self.surface, routes, number * dt, model, self.barriers)
            if recorded:
                self.tracks.record(walkers, before, number * dt, (number + 1) * dt, inside, others)
            self.exits.count_out(walkers, routes, round((number + 1) * dt, 6))

    def _is_at_rest(self, time: float) -> bool:
        """Whether nobody is about to walk, and those who began too close have stepped apart."""
        walkers = self.walkers
        sets_off = (walkers.starts_at < time + self.model.reaction) & ~walkers.trapped
        if sets_off.any() or (
            len(walkers) and (time < SETTLING or self.arrivals.came_at > time - SETTLING)
        ):
            return False
        return not (np.abs(walkers.velocity) > AT_REST).any()

    def outcome(self, time: float) -> Outcome:
        walkers, everyone, exits, outside = (
            self.walkers,
            self.everyone,
            self.exits,
            self.arrivals.outside,
        )
        if self.smoke:
            person, cell = self._inside()
            inside = exits.exit_used[person] < 0
            self.smoke.stay_on(person[inside], cell[inside])
        trapped, place = np.zeros(len(everyone), bool), self.people.position.copy()
        if self.guide:
            trapped, place = (
                everyone.trapped.copy(),
                self.surface.to_scene(everyone.position, everyone.height),
            )
        trapped[walkers.person], trapped[outside] = walkers.trapped, everyone.trapped[outside]
        place[walkers.person] = self.surface.to_scene(walkers.position, walkers.height)
        return Outcome(
            exits.exit_used,
            exits.exit_time,
            exits.exit_link,
            trapped,
            place,
            self.rerouter.caught,
            self.arrivals.late(time),
            self.counter.counts(exits.exit_link, exits.exit_time),
            list(map(np.array, self.barriers.passed)),
            self.tracks,
        )
