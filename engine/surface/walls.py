"""Where the walls really are, finer than a cell. The edge of a floor counts as a wall."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..core.arrays import (
    Floats,
    Ints,
    Mask,
    Points,
    batches,
    distinct,
    least_per_label,
    nearest_on_segments,
    to_plan,
    unit,
)
from .floors import MOVES, SIDES, Floors
from .raster import Fragments, centre_of, clip_to_band
from .sizes import CELL, HEADROOM, STEP, WALL_RANGE

EDGE, LOW_WALL, TALL_WALL = 0, 1, 2
"""Kinds of boundary: a drop, something like a desk or a railing, or a wall above head height."""


@dataclass(frozen=True, eq=False)
class Walls:
    """For each floor, the nearest wall: how far it is, the way away from it, and its kind."""

    clearance: Floats
    away: Points
    kind: Ints


def find_walls(floors: Floors, links: Ints, fragments: Fragments, triangles: Floats) -> Walls:
    centre = centre_of(floors.column)
    cell, start, end, kind = map(
        np.concatenate, zip(*_boundary(floors, links, fragments, triangles), strict=True)
    )
    distance = np.abs(centre[cell] - nearest_on_segments(centre[cell], start, end))
    best = least_per_label(cell, distance)
    front = cell[best]
    piece = np.zeros(len(centre), np.int64)
    clearance = np.full(len(centre), WALL_RANGE)
    piece[front], clearance[front] = best, distance[best]

    # Each cell offers its piece of wall to its neighbours, until none finds a nearer one.
    while len(front):
        improved = []
        for side in SIDES:
            source = front[links[front, side] >= 0]
            target, offer = links[source, side], piece[source]
            point = centre[target]
            distance = np.abs(point - nearest_on_segments(point, start[offer], end[offer]))
            nearer = distance < clearance[target] - 1e-4
            piece[target[nearer]], clearance[target[nearer]] = offer[nearer], distance[nearer]
            improved.append(target[nearer])
        front = distinct(np.concatenate(improved))

    away = unit(centre - nearest_on_segments(centre, start[piece], end[piece]))
    away[clearance >= WALL_RANGE] = 0
    return Walls(clearance.astype(np.float32), away.astype(np.complex64), kind[piece])


def _boundary(
    floors: Floors, links: Ints, fragments: Fragments, triangles: Floats
) -> Iterator[tuple[Ints, Points, Points, Ints]]:
    """Batches of (cell, start, end, kind): a short piece of wall for each missing link."""
    cells, moves = np.nonzero(links[:-1] < 0)
    columns = floors.column[cells] + MOVES[moves]
    crowding = np.searchsorted(fragments.column, columns + 1) - np.searchsorted(
        fragments.column, columns
    )
    for batch in batches(crowding + 1, 200_000):
        cell, beyond = cells[batch], columns[batch]
        own, height = floors.column[cell], floors.height[cell]

        low, high = height + STEP, height + HEADROOM
        query, found = fragments.within(beyond, low, high)
        tall = np.bincount(query, fragments.high[found] > high[query] - 0.05, len(cell)) > 0
        hit, point, start, end = _nearest(
            centre_of(own), query, triangles[fragments.triangle[found]], low, high
        )
        # Only the stretch beside this cell is known to be in the way: further on, the same
        # edge may be a riser that people step over.
        reach = unit(end - start) * 0.7 * CELL
        start, end = (nearest_on_segments(point + d, start, end) for d in (-reach, reach))
        yield cell[hit], start, end, np.where(tall[hit], TALL_WALL, LOW_WALL)

        # With nothing in the way, the floor ends: at its point nearest to the missing cell.
        drop = np.delete(np.arange(len(cell)), hit)
        cell, beyond, low, high = cell[drop], beyond[drop], height[drop] - STEP, low[drop]
        query, found = map(
            np.concatenate,
            zip(*(fragments.within(at, low, high) for at in (own[drop], beyond)), strict=True),
        )
        hit, point, _, _ = _nearest(
            centre_of(beyond), query, triangles[fragments.triangle[found]], low, high
        )
        yield cell[hit], point, point, np.full(len(hit), EDGE)


def _nearest(
    points: Points, query: Ints, triangles: Floats, low: Floats, high: Floats
) -> tuple[Ints, Points, Points, Points]:
    """For each point, the nearest outline in plan of its candidate triangles between two heights.

    `triangles[i]` is a candidate for `points[query[i]]`. Returns the points that have an answer,
    the nearest place, and the two ends of the segment it lies on.
    """
    start, end, exists = _outline(triangles, low[query], high[query])
    nearest = nearest_on_segments(points[query], start, end)
    distance = np.where(exists, np.abs(nearest - points[query]), np.inf)
    side, least = distance.argmin(axis=0), distance.min(axis=0)
    best = least_per_label(query, least)
    best = best[np.isfinite(least[best])]
    at = side[best], best
    return query[best], nearest[at], start[at], end[at]


def _outline(triangles: Floats, low: Floats, high: Floats) -> tuple[Points, Points, Mask]:
    """The (6, n) segments round the part of each triangle between two heights, and which exist.

    Three are what is left of its edges; the others join each of those to the next.
    """
    corner, height = to_plan(triangles).T, triangles[..., 2].T
    along = np.roll(corner, -1, axis=0) - corner
    enter, leave = clip_to_band(height, np.roll(height, -1, axis=0), low, high)
    exists = enter <= leave
    start, end = corner + np.minimum(enter, 1) * along, corner + np.maximum(leave, 0) * along
    following = np.where(
        np.roll(exists, -1, axis=0), np.roll(start, -1, axis=0), np.roll(start, -2, axis=0)
    )
    closes = exists & (exists.sum(axis=0) > 1)
    return np.vstack([start, end]), np.vstack([end, following]), np.vstack([exists, closes])
