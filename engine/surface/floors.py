"""Floors with room to stand on them, and the steps that join them."""

from dataclasses import dataclass, replace

import numpy as np

from ..areas import REACH_ABOVE, REACH_BELOW, Prism
from ..arrays import Floats, Ints, Mask, to_plan
from .raster import ROW, Fragments, Planes, between, centre_of, is_mild, key, touched
from .sizes import CELL, CRACK, HEADROOM, STEP

MOVES = np.array([dx * ROW + dy for dx in (-1, 0, 1) for dy in (-1, 0, 1)])
"""Column offsets of the nine links of a cell. The link for (dx, dy) is 3 dx + dy + 4."""

WEST, SOUTH, STAY, NORTH, EAST = 1, 3, 4, 5, 7
SIDES = (WEST, EAST, SOUTH, NORTH)

THICKEST_SLAB = 0.6
"""m. A crowd marker with upright sides that is higher than this is a volume, not a floor."""

PASSAGE_REACH = 0.35
"""m. A passable door opens the wall this far in front of it and behind it."""


@dataclass(frozen=True, eq=False)
class Floors:
    """Points of floor at cell centres, sorted by column and then by height."""

    column: Ints
    height: Floats

    def where(self, chosen: Mask | Ints) -> "Floors":
        return Floors(self.column[chosen], self.height[chosen])

    def keys(self) -> Ints:
        return key(self.column, self.height)


def floors_of(triangles: Floats) -> Floors:
    """Every mild face, whichever way it faces. Of two within a step, the upper one counts."""
    planes = Planes(triangles[is_mild(triangles)])
    found = [(np.empty(0, np.int64), np.empty(0, np.float32))]
    for triangle, column in touched(to_plan(planes.triangles), CRACK / 2):
        found.append((column, planes.height(triangle, centre_of(column)).astype(np.float32)))
    floors = Floors(*map(np.concatenate, zip(*found, strict=True)))
    floors = floors.where(np.argsort(floors.keys(), kind="stable"))
    same_column = np.diff(floors.column, append=-1) == 0
    return floors.where(~same_column | (np.diff(floors.height, append=0) > STEP))


def is_floor_itself(marker: Floats, others: Floors) -> bool:
    """Whether the triangles of a crowd's marker are the floor, or only lie over one."""
    prism, own = Prism.of_triangles(marker), floors_of(marker)
    thickness = prism.top - prism.bottom
    if len(own.column) == 0 or (thickness > THICKEST_SLAB and not is_mild(marker).all()):
        return False
    # A slab lying on the ground is a floor as long as people can step onto it.
    highest = prism.top + REACH_ABOVE if thickness < REACH_ABOVE else prism.top - STEP
    first, stop = between(others.keys(), own.column, prism.bottom - REACH_BELOW, highest)
    return bool(np.mean(stop > first) < 0.5)


def opened(fragments: Fragments, triangles: Floats, passages: list[Prism]) -> Fragments:
    """The fragments without the wall behind each passable door."""
    keep = np.ones(len(fragments.column), bool)
    for passage in passages:
        door = passage.rectangle()
        # Narrowed, so that the cells which hold the jambs stay.
        hole = replace(door, length=door.length - CELL, depth=door.depth + 2 * PASSAGE_REACH)
        sides = (door.centre.real + np.array([-1, 1]) * (door.length + hole.depth)) // CELL * ROW
        near = np.arange(*np.searchsorted(fragments.column, sides.astype(np.int64)))
        near = near[hole.contains(centre_of(fragments.column[near]))]
        in_the_way = (fragments.high[near] > passage.bottom + STEP) & (
            fragments.low[near] < passage.top
        )
        keep[near[in_the_way & ~is_mild(triangles[fragments.triangle[near]])]] = False
    return fragments.where(keep)


def with_headroom(floors: Floors, fragments: Fragments) -> Floors:
    """The floors whose whole cell is free from a step above them up to head height."""
    first, stop = between(
        floors.keys(), fragments.column, fragments.low - HEADROOM + 1e-3, fragments.high - STEP
    )
    blocks = stop > first
    size = len(floors.column) + 1
    changes = np.bincount(first[blocks], minlength=size) - np.bincount(stop[blocks], minlength=size)
    return floors.where(np.cumsum(changes)[:-1] == 0)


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


def add_diagonals(links: Ints) -> None:
    """A diagonal is two steps to the side in either order, so it never slips through a wall."""
    for x in (WEST, EAST):
        for y in (SOUTH, NORTH):
            links[:, x + y - STAY] = np.maximum(links[links[:, x], y], links[links[:, y], x])
