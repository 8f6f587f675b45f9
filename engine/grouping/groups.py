"""Groups and first choices of exit under each strategy."""

from dataclasses import dataclass, replace

import numpy as np

from ..core.arrays import Floats, Ints, Mask, mean_per_label
from ..people import People
from ..routes import Routes
from ..routes.capacity import FLOWS, forecast
from ..scenario import Grouping
from ..surface import Surface
from .balancing import Balancer, settle
from .choosers import Choosers, form_cohorts
from .published import Grid, grid_side, group_by_published_steps
from .refined import group_along_the_floor, patches_of

REFUGE, OWN_WAY = -2, -3


@dataclass(frozen=True, eq=False)
class Groups:
    """`group` and `way` have an entry per person, and `group_exit` one per group.

    Groups count from 0, and -1 means no way out. `routes` are the building's, with any ways round
    queues that this crowd needs. Only the `grid` strategy has a grid, and core cells in it.
    """

    group: Ints
    way: Ints
    group_exit: Ints
    routes: Routes
    grid: Grid | None = None
    cores: Ints | None = None
    aim: Ints | None = None
    """In place of where their `way` leads: an exit, -1, `REFUGE`, or `OWN_WAY` where it holds."""

    @property
    def walks_straight_out(self) -> Mask:
        return np.ones(len(self.way), bool) if self.aim is None else self.aim == OWN_WAY

    @property
    def exit(self) -> Ints:
        """Or `REFUGE`, or -1 for the trapped."""
        own = self.routes.exit_of_way[self.way]
        return np.asarray(own if self.aim is None else np.where(self.aim == OWN_WAY, own, self.aim))

    def aimed(self, aim: Ints) -> "Groups":
        """Whoever cannot take their group's exit joins a group that goes to theirs."""
        moved = (aim >= -1) & (aim != self.group_exit[self.group])
        exits = np.append(self.group_exit, np.setdiff1d(aim[moved], self.group_exit))
        group = self.group.copy()
        group[moved] = (exits == aim[moved, None]).argmax(axis=1)
        # The published steps number their cores, so even a group that is left empty stays.
        used = np.union1d(group, np.flatnonzero(self.group_exit >= 0))
        return replace(self, group=np.searchsorted(used, group), group_exit=exits[used], aim=aim)


def balancer_for(surface: Surface, routes: Routes, people: People, regime: str) -> Balancer:
    pace = float(people.speed.mean())
    return Balancer(surface, routes, forecast(routes, FLOWS[regime], pace), pace)


def form_groups(balancer: Balancer, people: People, settings: Grouping, strategy: str) -> Groups:
    routes = balancer.routes
    choosers = Choosers(
        people.cell, people.party, people.assigned_exit, people.speed, people.arrival + people.delay
    )
    if strategy == "grid":
        count = max(int(routes.is_open(0).sum()), 1)
        side = grid_side(people.floor_area, count, settings)
        if not settings.refine:
            return _published(balancer.surface, routes, people, choosers, count, side, settings)
        found = group_along_the_floor(balancer, people, choosers, count, side, settings)
        group, group_exit = _by_exit(balancer.routes.exit_of_way[found.way], found.core_exit)
        return Groups(group, found.way, group_exit, balancer.routes, found.grid, found.cores)

    # A very large crowd makes its first choice a patch at a time; each thinks again on the way.
    coarse = strategy == "quickest" and len(people) > 3000
    membership = form_cohorts(
        routes, choosers, 0, patches_of(balancer.surface, people.cell) if coarse else None
    )
    way = membership.nearest()
    if strategy == "quickest" and len(way):
        cohorts = balancer.explore(membership.cohorts, way)
        way, _ = settle(balancer.queues(cohorts, way))
    way = membership.per_person(way)
    group, group_exit = _by_exit(balancer.routes.exit_of_way[way], np.empty(0, np.int64))
    return Groups(group, way, group_exit, balancer.routes)


def _by_exit(choice: Ints, first: Ints) -> tuple[Ints, Ints]:
    """A group for each exit in use, those in `first` first, and a last one for the trapped."""
    used = set(np.unique(choice).tolist())
    order = [
        index
        for index in dict.fromkeys([*first[first >= 0].tolist(), *range(choice.max() + 1), -1])
        if index in used
    ]
    number = np.zeros(choice.max() + 2, np.int64)
    number[order] = np.arange(len(order))
    return number[choice], np.array(order)


def _published(
    surface: Surface,
    routes: Routes,
    people: People,
    choosers: Choosers,
    count: int,
    side: float,
    settings: Grouping,
) -> Groups:
    storey = surface.storey[people.cell]
    group, grid, cores = group_by_published_steps(
        people.position, storey, people.ties, count, side, settings
    )
    distance = routes.open_distances(people.cell, 0)
    group_exit = _least_mean_distance(group, distance)
    alone = form_cohorts(routes, replace(choosers, party=np.full(len(people), -1)), 0)
    follows = np.isfinite(distance[group_exit[group], np.arange(len(people))]) & ~alone.bound
    way = np.where(follows, group_exit[group], alone.per_person(alone.nearest()))
    return Groups(group, way, group_exit, routes, grid, cores)


def _least_mean_distance(group: Ints, distance: Floats) -> Ints:
    """Each group's exit, from among those that the most members can reach; -1 if none can."""
    reaches = np.isfinite(distance)
    share = np.array([mean_per_label(group, row) for row in reaches])
    mean = np.array([mean_per_label(group, row) for row in np.where(reaches, distance, 0)])
    best = np.where(share == share.max(axis=0), mean, np.inf).argmin(axis=0)
    return np.where(share.max(axis=0) > 0, best, -1)
