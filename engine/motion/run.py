"""The clock of a run: from the first step until nobody is left who can get out."""

from dataclasses import dataclass
from itertools import count

import numpy as np

from ..core.arrays import Floats, Ints, Mask
from ..core.progress import Progress
from ..grouping import Groups
from ..grouping.groups import balancer_for
from ..people import People
from ..routes.capacity import FLOWS
from ..scenario import MeasuringLine, Scenario
from ..surface import Surface
from .arrivals import Arrivals
from .counting import Counter, Counts
from .deciding import Decisions
from .leaving import Exits
from .parameters import Parameters
from .rerouting import Rerouter
from .stepping import step
from .tracks import Tracks, pose_of
from .walkers import at_the_start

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
    tracks: Tracks


def move(
    scenario: Scenario,
    surface: Surface,
    people: People,
    groups: Groups,
    *,
    model: Parameters,
    progress: Progress,
) -> Outcome:
    settings, routes = scenario.settings, groups.routes
    guided = settings.strategy == "grid"
    strategy = "published" if guided and not scenario.grouping.refine else settings.strategy
    consistency = scenario.grouping.consistency if guided else 0
    balancer = balancer_for(surface, routes, people, settings.regime)
    rerouter = Rerouter(balancer, scenario.hazards, strategy, len(people))
    everyone = at_the_start(surface, people, groups)
    walkers = everyone.where(people.arrival == 0)
    arrivals = Arrivals(everyone, people.arrival)
    exits = Exits(surface, routes, len(people))
    decisions = Decisions(surface, routes, len(people), consistency, FLOWS[settings.regime], model)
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
        routes = rerouter.routes
        to_go = np.count_nonzero(~walkers.out & ~walkers.trapped)
        to_go += np.count_nonzero(~everyone.trapped[arrivals.outside])
        # The last person out has yet to cross any line that lies in the doorway.
        if first >= last_step or (first > 0 and to_go == 0 and not (lines and walkers.out.any())):
            break
        progress("Walking", 1 - to_go / len(people))
        if len(walkers) == 0:
            tracks.skip_to(time + model.reaction)
            continue

        intent = decisions.decide(walkers, routes, time)
        for number in range(first, min(first + steps_per_look, last_step)):
            before, inside = pose_of(walkers), ~walkers.out
            step(walkers, intent, surface, routes, number * dt, model)
            if to_go or first == 0:
                tracks.record(walkers, before, number * dt, (number + 1) * dt, inside)
            exits.count_out(walkers, routes, round((number + 1) * dt, 6))

    trapped = np.zeros(len(people), bool)
    trapped[walkers.person] = walkers.trapped
    trapped[arrivals.outside] = everyone.trapped[arrivals.outside]
    place = people.position.copy()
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
        tracks,
    )
