"""The published steps made fit for real buildings.

Cells end at walls, and adjacency and distance follow the floor. The groups that the cores seed are
matched to exits by walking plus queueing time. Then the borders between them move, a patch at a
time and with parties whole, until the exits finish together.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import dijkstra

from ..core.arrays import Floats, Ints, least_per_label, mean_per_label
from ..people import People
from ..routes.paths import gates_along
from ..scenario import Grouping
from ..surface import Surface
from ..surface.blocks import connected_squares, touching
from .balancing import Balancer, settle
from .choosers import Choosers, form_cohorts
from .keeping import keep_ties
from .published import Grid, cell_values, cut_into_cells, queue_by_value
from .queues import Cohorts

PATCHES = 1500
"""About the most patches that borders move by. A small crowd gets patches of a square metre."""

LOYALTY = (5.0, 2.5)
"""Seconds of extra walking that a patch accepts to stay with its core; the first that costs the
whole building under `TOLERANCE` of its time is used, or else none."""

TOLERANCE = 0.01


@dataclass(frozen=True, eq=False)
class Refinement:
    """`way` is each person's, or -1. `core_exit` is the exit that each core's group was given."""

    way: Ints
    grid: Grid
    cores: Ints
    core_exit: Ints


def group_along_the_floor(
    balancer: Balancer,
    people: People,
    choosers: Choosers,
    groups: int,
    side: float,
    settings: Grouping,
) -> Refinement:
    surface = balancer.surface
    membership = form_cohorts(balancer.routes, choosers, 0, patches_of(surface, people.cell))
    grid, piece = _grid(surface, people, side, settings)
    can_leave = mean_per_label(grid.cell_of, membership.cohort >= 0) > 0
    queue = queue_by_value(grid)
    group_of_cell, cores = _merge_cores(
        surface, grid, piece, people.cell, queue[can_leave[queue]], groups
    )
    if len(cores) == 0:
        return Refinement(membership.cohort, grid, cores, cores)
    seed = _join_nearest_core(surface, people.cell, grid, group_of_cell)

    cohorts = balancer.explore(membership.cohorts, membership.nearest())
    able = np.flatnonzero(membership.cohort >= 0)
    seed_of_cohort = seed[able[least_per_label(membership.cohort[able], able)]]
    core_exit = _match_to_exits(balancer, cohorts, seed_of_cohort, len(cores))
    way = _move_borders(balancer, cohorts, np.append(core_exit, -1)[seed_of_cohort])
    way = keep_ties(balancer, people, replace(membership, cohorts=cohorts), way, settings)
    return Refinement(way, grid, cores, core_exit)


def patches_of(surface: Surface, cell: Ints) -> Ints:
    """A label for each person, shared by those who stand close together."""
    block = surface.block[cell]
    occupied = len(np.unique(block))
    if occupied <= PATCHES:
        return np.asarray(block)
    side = 1.2 * np.sqrt(occupied / PATCHES)
    return np.asarray(
        connected_squares(_squares(surface, surface.centre, side), surface.links)[cell]
    )


def _squares(surface: Surface, plan: Floats, side: float) -> Ints:
    x, y = (np.floor(axis / side).astype(np.int64) for axis in (plan.real, plan.imag))
    return np.asarray((((x - x.min()) * (np.ptp(y) + 1) + y - y.min()) << 12) + surface.storey)


def _grid(surface: Surface, people: People, side: float, settings: Grouping) -> tuple[Grid, Ints]:
    """The grid with its cells cut at walls, and each floor cell's piece of a square."""
    in_scene = surface.frame.scene_plan(surface.centre)
    piece = connected_squares(_squares(surface, in_scene, side), surface.links)
    centres = surface.to_scene(surface.centre[people.cell], surface.height[people.cell])
    index, square = cut_into_cells(centres, surface.storey[people.cell], side)
    keys, cell_of = np.unique(square * len(surface) + piece[people.cell], return_inverse=True)
    return Grid(
        side, index[keys // len(surface)], cell_values(cell_of, people.ties, settings), cell_of
    ), piece


def _merge_cores(
    surface: Surface, grid: Grid, piece: Ints, cell: Ints, queue: Ints, groups: int
) -> tuple[Ints, Ints]:
    """Steps 5 and 6, where one of the eight cells around is adjacent if two steps reach it."""
    a, b = touching(surface.links, piece)
    a, b = np.append(a, b), np.append(b, a)
    piece_of_cell = piece[cell[least_per_label(grid.cell_of, cell)]]
    group_of_cell, cores = np.full(len(grid.value), -1), list[int]()
    while len(queue) and len(cores) < groups:
        reach = piece_of_cell[queue[:1]]
        for _ in range(2):
            reach = np.append(reach, b[np.isin(a, reach)])
        around = (np.abs(grid.index[queue] - grid.index[queue[0]]) <= [0, 1, 1]).all(axis=1)
        adjacent = around & np.isin(piece_of_cell[queue], reach)
        group_of_cell[queue[adjacent]] = len(cores)
        cores.append(queue[0])
        queue = queue[~adjacent]
    return group_of_cell, np.array(cores, np.int64)


def _join_nearest_core(surface: Surface, cell: Ints, grid: Grid, group_of_cell: Ints) -> Ints:
    """Step 7 by walking distance: each person's group, or -1 in a wing that has no core."""
    block, count = surface.block, surface.block.max() + 1
    centre = mean_per_label(block, surface.centre.real) + 1j * mean_per_label(
        block, surface.centre.imag
    )
    a, b = touching(surface.links, block)
    graph = coo_matrix((np.abs(centre[a] - centre[b]) + 1e-3, (a, b)), (count, count)).tocsr()

    group, place = group_of_cell[grid.cell_of], centre[block[cell]]
    members = np.flatnonzero(group >= 0)
    middle = mean_per_label(group[members], place[members].real) + 1j * mean_per_label(
        group[members], place[members].imag
    )
    central = members[
        least_per_label(group[members], np.abs(place[members] - middle[group[members]]))
    ]
    walks = dijkstra(graph, directed=False, indices=block[cell[central]])[:, block[cell]]
    distance = np.array([mean_per_label(grid.cell_of, row) for row in walks])
    nearest = np.where(np.isfinite(distance.min(axis=0)), distance.argmin(axis=0), -1)
    return np.asarray(np.where(group_of_cell >= 0, group_of_cell, nearest)[grid.cell_of])


def _match_to_exits(balancer: Balancer, cohorts: Cohorts, seed: Ints, groups: int) -> Ints:
    """A different exit for each group, or -1, at the least total of walking and queueing."""
    routes, member = balancer.routes, np.flatnonzero(seed >= 0)
    heads = np.bincount(seed[member], cohorts.size[member], groups)
    cost = np.empty((groups, len(routes.exits)))
    for index in range(len(routes.exits)):
        distance = cohorts.distance[index, member]
        walking = (
            np.bincount(seed[member], np.minimum(distance, 1e4) * cohorts.size[member], groups)
            / balancer.pace
        )
        nearest = member[least_per_label(seed[member], distance)]
        narrowest = np.full(groups, np.inf)
        narrowest[seed[nearest]] = _least_capacity(balancer, index, cohorts.cell[nearest])
        cost[:, index] = walking + heads**2 / (2 * narrowest)
    group, chosen = linear_sum_assignment(cost)
    core_exit = np.full(groups, -1)
    core_exit[group] = chosen
    return core_exit


def _least_capacity(balancer: Balancer, way: int, cell: Ints) -> Floats:
    """People a second at the narrowest point on the way from each cell."""
    row, gate, _ = gates_along(balancer.routes, np.full(len(cell), way), cell)
    least = np.full(len(cell), np.inf)
    np.minimum.at(least, row, balancer.capacity[gate, 0])
    return least


def _move_borders(balancer: Balancer, cohorts: Cohorts, seeded: Ints) -> Ints:
    """Each cohort's way, starting from its group's exit where that is not far out of its way."""
    nearest = cohorts.distance.argmin(axis=0)
    plain, quickest = settle(balancer.queues(cohorts, nearest))
    extra = cohorts.distance[seeded, np.arange(len(seeded))] - cohorts.distance.min(axis=0)
    for loyalty in LOYALTY:
        start = np.where((seeded >= 0) & (extra < loyalty * balancer.pace), seeded, nearest)
        way, time = settle(balancer.queues(cohorts, start))
        if time <= (1 + TOLERANCE) * quickest:
            return way
    return plain
