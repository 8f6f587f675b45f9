"""Floors with room to stand on them, and the steps that join them."""

from dataclasses import dataclass, replace

import numpy as np

from ..core.arrays import Floats, Ints, Mask, to_plan
from ..scenario.areas import Area, Rectangle
from .raster import ROW, Fragments, Planes, between, centre_of, is_mild, key, touched
from .sizes import CELL, CRACK, HEADROOM, STEP

MOVES = np.array([dx * ROW + dy for dx in (-1, 0, 1) for dy in (-1, 0, 1)])
"""Column offsets of the nine links of a cell. The link for (dx, dy) is 3 dx + dy + 4."""

WEST, SOUTH, STAY, NORTH, EAST = 1, 3, 4, 5, 7
SIDES = (WEST, EAST, SOUTH, NORTH)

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


def opened(fragments: Fragments, triangles: Floats, passages: Area, doors: Area) -> Fragments:
    """The fragments without the wall behind each passage, and each door whose wall has no hole."""
    keep = np.ones(len(fragments.column), bool)

    def upright_in(hole: Rectangle, low: float, high: float) -> Ints:
        sides = (hole.centre.real + np.array([-1, 1]) * (hole.length + hole.depth)) // CELL * ROW
        near = np.arange(*np.searchsorted(fragments.column, sides.astype(np.int64)))
        near = near[(fragments.high[near] > low) & (fragments.low[near] < high)]
        near = near[hole.contains(centre_of(fragments.column[near]))]
        return np.asarray(near[~is_mild(triangles[fragments.triangle[near]])])

    for number, prism in enumerate((*passages, *doors)):
        door, sill = prism.rectangle(), prism.bottom
        middle = replace(door, length=1.5 * CELL, depth=door.depth + 2 * CELL)
        if number < len(passages) or all(
            len(upright_in(middle, sill + at, sill + at)) for at in (0.5, 1.0, 1.4)
        ):
            # Narrowed, so that the cells which hold the jambs stay.
            hole = replace(door, length=door.length - CELL, depth=door.depth + 2 * PASSAGE_REACH)
            keep[upright_in(hole, sill + STEP, prism.top)] = False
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
