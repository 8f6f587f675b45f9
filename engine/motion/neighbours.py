"""Who is near whom, with no wall or floor between them."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree

from ..core.arrays import Floats, Ints, Points, unit
from ..surface import Surface
from .walkers import Walkers

TOUCHING = 0.5
"""m."""


@dataclass(frozen=True, eq=False)
class Pairs:
    """Pairs of walkers, each once. `offset` leads from `a` to `b`."""

    a: Ints
    b: Ints
    offset: Points
    distance: Floats


def pairs_in_sight(walkers: Walkers, surface: Surface, to_wall: Floats, reach: float) -> Pairs:
    # On one level the height tells nobody apart, and a tree is quicker without it.
    flat = np.ptp(walkers.height) < 0.01
    points = walkers.position.view(np.float32).reshape(-1, 2) if flat else walkers.points()
    tree = cKDTree(points, 12, balanced_tree=False, compact_nodes=False)
    a, b = np.ascontiguousarray(tree.query_pairs(reach, output_type="ndarray").T)
    position, cell = walkers.position, walkers.cell
    offset = position[b] - position[a]
    distance = np.abs(offset)

    # Two people whose circles of free floor overlap see each other. Only the rest are traced.
    free = to_wall - 0.01
    seen = free[a] + free[b] > distance
    if not flat:
        seen &= np.abs(walkers.height[b] - walkers.height[a]) < 0.25 + distance
    unsure = np.flatnonzero(~seen)
    here, there = a[unsure], b[unsure]
    reached = surface.follow(cell[here], position[here], position[there])
    # Bodies that touch round a door post have no straight line of cells between them.
    if len(bent := np.flatnonzero((reached < 0) & (distance[unsure] < TOUCHING))):
        start, end = here[bent], there[bent]
        outwards = unit(surface.away[cell[start]] + surface.away[cell[end]])
        bend = (position[start] + position[end]) / 2 + 0.15 * outwards
        reached[bent] = surface.follow(
            surface.follow(cell[start], position[start], bend), bend, position[end]
        )
    beyond = walkers.beyond
    seen[unsure] = np.where(
        beyond[here] | beyond[there],
        walkers.way[here] == walkers.way[there],
        reached == cell[there],
    )
    if seen[unsure].all():
        return Pairs(a, b, offset, distance)
    keep = np.flatnonzero(seen)
    return Pairs(a[keep], b[keep], offset[keep], distance[keep])
