"""Groups and first choices of exit under each strategy."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, mean_per_label
from ..people import People
from ..routes import Routes
from ..scenario import Grouping
from ..surface import Surface
from .published import Grid, grid_side, group_by_published_steps


@dataclass(frozen=True, eq=False)
class Groups:
    """`group` and `exit` have an entry per person, `group_exit` and `cores` one per group.

    Groups count from 0, and an exit of -1 means no way out. Only the `grid` strategy has a grid.
    """

    group: Ints
    exit: Ints
    group_exit: Ints
    grid: Grid | None = None
    cores: Ints | None = None


def form_groups(
    surface: Surface, routes: Routes, people: People, settings: Grouping, strategy: str
) -> Groups:
    nearest = routes.nearest_exit(people.cell, 0)
    if strategy == "nearest":
        return _by_choice(_obey_assignments(nearest, routes, people))
    count = max(int((routes.closing_times() > 0).sum()), 1)
    side = grid_side(people.floor_area, count, settings)
    group, grid, cores = group_by_published_steps(
        people.position, surface.storey[people.cell], people.ties, count, side, settings
    )
    distance = routes.open_distances(people.cell, 0)
    group_exit = _least_mean_distance(group, distance)
    reaches = np.isfinite(distance[group_exit[group], np.arange(len(people))])
    choice = np.where(reaches, group_exit[group], nearest)
    return Groups(group, _obey_assignments(choice, routes, people), group_exit, grid, cores)


def _by_choice(choice: Ints) -> Groups:
    """A group for each exit that somebody chose, and a last one for those with no way out."""
    chosen = np.unique(choice)
    chosen = np.roll(chosen, -1) if chosen[0] < 0 else chosen
    number = np.zeros(choice.max() + 2, np.int64)
    number[chosen] = np.arange(len(chosen))
    return Groups(number[choice], choice, chosen)


def _least_mean_distance(group: Ints, distance: Floats) -> Ints:
    """Each group's exit, from among those that the most members can reach; -1 if none can."""
    reaches = np.isfinite(distance)
    share = np.array([mean_per_label(group, row) for row in reaches])
    mean = np.array([mean_per_label(group, row) for row in np.where(reaches, distance, 0)])
    best = np.where(share == share.max(axis=0), mean, np.inf).argmin(axis=0)
    return np.where(share.max(axis=0) > 0, best, -1)


def _obey_assignments(choice: Ints, routes: Routes, people: People) -> Ints:
    assigned = np.maximum(people.assigned_exit, 0)
    possible = np.isfinite(routes.remaining(assigned, people.cell))
    possible &= (people.assigned_exit >= 0) & (routes.closing_times()[assigned] > 0)
    return np.where(possible, assigned, choice)
