"""Floors with room to stand on them, and the steps that join them."""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Floats, Ints, Mask, distinct, pick, to_plan
from .raster import ROW, Fragments, Planes, between, centre_of, is_mild, key, touched
from .sizes import CRACK, HEADROOM, STEP

MOVES = np.array([dx * ROW + dy for dx in (-1, 0, 1) for dy in (-1, 0, 1)])
"""Column offsets of the nine links of a cell. The link for (dx, dy) is 3 dx + dy + 4."""

WEST, SOUTH, STAY, NORTH, EAST = 1, 3, 4, 5, 7
SIDES = (WEST, EAST, SOUTH, NORTH)

TRIANGLE_BITS = 25


@dataclass(frozen=True, eq=False)
class Floors:
    """Points of floor at cell centres, sorted by column and then by height."""

    column: Ints
    height: Floats
    triangle: Ints

    def where(self, chosen: Mask | Ints) -> "Floors":
        return Floors(self.column[chosen], self.height[chosen], self.triangle[chosen])

    def keys(self) -> Ints:
        return key(self.column, self.height)


def floors_of(triangles: Floats, without: Ints | None = None, among: Ints | None = None) -> Floors:
    """Every mild face, whichever way it faces. Of two within a step, the upper one counts.

    `without` lists pieces of faces to leave out, as `piece_keys` gives them.
    """
    index = np.flatnonzero(is_mild(triangles)).astype(np.int32)
    planes = Planes(triangles[index])
    found = [(np.empty(0, np.int64), np.empty(0, np.float32), index[:0])]
    for triangle, column in touched(to_plan(planes.triangles), CRACK / 2, among):
        height = planes.height(triangle, centre_of(column)).astype(np.float32)
        found.append((column, height, index[triangle]))
    floors = Floors(*map(np.concatenate, zip(*found, strict=True)))
    if without is not None and len(without):
        floors = floors.where(~np.isin(piece_keys(floors.column, floors.triangle), without))
    floors = floors.where(np.argsort(floors.keys(), kind="stable"))
    same_column = np.diff(floors.column, append=-1) == 0
    return floors.where(~same_column | (np.diff(floors.height, append=0) > STEP))


def piece_keys(column: Ints, triangle: Ints) -> Ints:
    return np.asarray((column << TRIANGLE_BITS) + triangle)


def is_clear(
    floors: Floors, fragments: Fragments, low: float = STEP, high: float = HEADROOM
) -> Mask:
    """Whether each floor's whole cell is free between two heights above it."""
    first, stop = between(
        floors.keys(), fragments.column, fragments.low - high + 1e-3, fragments.high - low
    )
    blocks = stop > first
    size = len(floors.column) + 1
    changes = np.bincount(first[blocks], minlength=size) - np.bincount(stop[blocks], minlength=size)
    return np.asarray(np.cumsum(changes)[:-1] == 0)


def overhead(floors: Floors, fragments: Fragments) -> tuple[Floats, Ints]:
    """The height up to the next face above each floor, or infinity, and that face or -1."""
    keys = key(fragments.column, fragments.low)
    above = np.minimum(
        np.searchsorted(keys, key(floors.column, floors.height + STEP)), len(keys) - 1
    )
    room = fragments.low[above] - floors.height
    found = (fragments.column[above] == floors.column) & (room > 0)
    return np.where(found, room, np.float32(np.inf)), np.where(found, fragments.triangle[above], -1)


def link(floors: Floors) -> Ints:
    """(n + 1, 9): the floor one step away in each direction, or -1. Row -1 leads nowhere."""
    keys = floors.keys()
    links = np.full((len(keys) + 1, 9), -1, np.int32)
    links[:-1, STAY] = np.arange(len(keys))
    for side in (EAST, NORTH):
        first, stop = between(
            keys, floors.column + MOVES[side], floors.height - STEP, floors.height + STEP
        )
        here = np.flatnonzero(stop > first)
        links[here, side] = first[here]
        links[first[here], 8 - side] = here
    add_diagonals(links)
    return links


def add_diagonals(links: Ints, large: Mask | None = None) -> None:
    """A diagonal is two steps to the side in either order, so it never slips through a wall.

    That does not hold in and beside `large` cells, which keep the diagonals that they have.
    """
    seam = np.empty(0, np.int64) if large is None else with_large_neighbours(links, large)
    kept = links[seam]
    for x in (WEST, EAST):
        for y in (SOUTH, NORTH):
            links[:, x + y - STAY] = np.maximum(links[links[:, x], y], links[links[:, y], x])
    links[seam] = kept


def with_large_neighbours(links: Ints, large: Mask) -> Ints:
    """The large cells, and the small ones that touch any."""
    if not large.any():
        return np.empty(0, np.int64)
    return distinct(np.flatnonzero(pick(np.append(large, False), links)) // 9)


def spread_over(links: Ints, label: Ints, steps: int, allowed: Mask | None = None) -> Ints:
    """Hand each label of 0 or more on to the unlabelled cells within so many steps."""
    label = np.append(label, 0)
    free = np.append(label[:-1] < 0, False)
    if allowed is not None:
        free[:-1] &= allowed
    beside = links[:-1][free[:-1]][:, SIDES].ravel()
    front = distinct(beside[(beside >= 0) & (label[beside] >= 0)])
    for _ in range(steps):
        reached = []
        for side in SIDES:
            target = links[front, side]
            source, target = front[free[target]], target[free[target]]
            label[target], free[target] = label[source], False
            reached.append(target)
        front = np.concatenate(reached)
    return label[:-1]
