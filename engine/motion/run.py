"""The clock of a run: from the first step until nobody is left who can get out."""

from dataclasses import dataclass
from itertools import count
from typing import Protocol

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
from .rerouting import Rerouter
from .stepping import step
from .tracks import Tracks, pose_of
from .walkers import Walkers, at_the_start

SORT_FROM, SORT_EVERY = 2000, 10
"""A crowd this large is sorted by place after so many looks, to keep neighbours in the cache."""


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


class Guide(Protocol):
    """Leads those who do anything but walk straight out, and takes some off the floor a while."""

    everyone: Walkers
    banned: Mask | None
    stays: Mask
    """As those of `Barriers` and of `Exits`."""

    def look(self, walkers: Walkers, expected: Ints, time: float) -> tuple[Walkers, Ints]:
        """The walkers from now on, and who has come back among them."""

    def to_go(self) -> int: ...

    def is_shown(self, person: Ints) -> Mask:
        """Though they are out."""

    def with_others(self, rows: Floats, time: float) -> Floats: ...


def move(
    scenario: Scenario,
    balancer: Balancer,
    people: People,
    groups: Groups,
    *,
    guide: Guide | None,
    model: Parameters,
    progress: Progress,
) -> Outcome:
    settings, surface, routes = scenario.settings, balancer.surface, groups.routes
    guided = settings.strategy == "grid"
    strategy = "published" if guided and not scenario.grouping.refine else settings.strategy
    consistency = scenario.grouping.consistency if guided else 0
    rerouter = Rerouter(balancer, scenario.hazards, strategy, len(people))
    everyone = guide.everyone if guide else at_the_start(surface, people, groups)
    walkers = everyone.where(people.arrival == 0)
    arrivals = Arrivals(everyone, people.arrival)
    exits = Exits(surface, routes, len(people))
    exits.stays = guide.stays if guide else exits.stays
    barriers = Barriers(surface, routes, len(people), guide.banned if guide else None)
    flows = FLOWS[settings.regime]
    decisions = Decisions(surface, routes, len(people), consistency, flows, model, barriers)
    lines = [one for one in scenario.measures if isinstance(one, MeasuringLine)]
    counter = Counter(surface, routes, lines, everyone)
    tracks = Tracks(settings.fps, surface.frame)
    dt, steps_per_look = model.time_step, round(model.reaction / model.time_step)
    last_step = max(int(settings.time_limit / dt + 1e-6), 1)

    for first in count(0, steps_per_look):
        time = round(first * dt, 6)
        counter.look(walkers, time)
        if (gone := walkers.gone_at <= time).any():
            walkers = walkers.where(~gone)
        if first % (SORT_EVERY * steps_per_look) == 0 and len(walkers) > SORT_FROM:
            walkers = walkers.where(np.argsort(surface.block[walkers.cell], kind="stable"))
        walkers = arrivals.admit(walkers, time)
        rerouter.update(walkers, everyone, arrivals.outside, time)
        if guide:
            walkers, back = guide.look(walkers, arrivals.outside, time)
            if len(back):
                counter.rejoin(everyone.where(back), time)
            to_go = guide.to_go()
        else:
            to_go = np.count_nonzero(~walkers.out & ~walkers.trapped)
            to_go += np.count_nonzero(~everyone.trapped[arrivals.outside])
        routes = rerouter.routes
        # The last person out has yet to cross any line that lies in the doorway.
        if first >= last_step or (first > 0 and to_go == 0 and not (lines and walkers.out.any())):
            break
        progress("Walking", 1 - to_go / len(people))
        others = guide.with_others if guide else None
        if len(walkers) == 0:
            tracks.record(
                walkers, pose_of(walkers), time, time + model.reaction, walkers.out, others
            )
            continue

        intent = decisions.decide(walkers, routes, time)
        for number in range(first, min(first + steps_per_look, last_step)):
            before, inside = pose_of(walkers), ~walkers.out
            inside = inside | guide.is_shown(walkers.person) if guide else inside
            step(walkers, intent, surface, routes, number * dt, model, barriers)
            if to_go or first == 0:
                tracks.record(walkers, before, number * dt, (number + 1) * dt, inside, others)
            exits.count_out(walkers, routes, round((number + 1) * dt, 6))

    trapped = everyone.trapped.copy() if guide else np.zeros(len(people), bool)
    trapped[walkers.person] = walkers.trapped
    trapped[arrivals.outside] = everyone.trapped[arrivals.outside]
    place = people.position.copy()
    if guide:
        place = surface.to_scene(everyone.position, everyone.height)
    place[walkers.person] = surface.to_scene(walkers.position, walkers.height)
    counts = counter.counts(exits.exit_link, exits.exit_time)
    return Outcome(
        exits.exit_used,
        exits.exit_time,
        exits.exit_link,
        trapped,
        place,
        rerouter.caught,
        arrivals.late(time),
        counts,
        list(map(np.array, barriers.passed)),
        tracks,
    )
