"""Fields over the surface: how far it is to a goal, which way, and through which gate next."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, batches, unit
from ..surface import Surface
from ..surface.floors import SIDES, STAY
from ..surface.sizes import CELL
from . import eikonal

THROUGH_EXIT = 5000.0
"""m charged for another exit's doorway: whoever passes there is out already."""

COMPASS = np.append(np.exp(2j * np.pi * np.arange(252) / 252), 0).astype(np.complex64)
"""Headings are stored as one byte, an index into this table. The last entry is no heading."""

CLEAR, EDGE_OF_DANGER, IN_DANGER = 0, 1, 2


@dataclass(frozen=True, eq=False)
class Terrain:
    """What the fields are solved over.

    Each cell has a `cost` to cross, a `danger` that no way may rise to from a lower one, and a
    `speed_factor`. `line_cell` lists the cells on gates, and `line_gate` says on which.
    """

    cost: Floats
    danger: Ints
    speed_factor: Floats
    line_cell: Ints
    line_gate: Ints


@dataclass(frozen=True, eq=False)
class Fields:
    """Arrays of (ways, cells).

    `distance` is metres of walking along slopes, with a little extra close to walls and more in
    smoke. It is infinite where there is no way, and over `THROUGH_EXIT` where the only way leads
    through another exit. `bearing` indexes `COMPASS`, and `crossing` the terrain's `line_cell`.
    """

    distance: Floats
    bearing: Ints
    crossing: Ints

    def __add__(self, other: "Fields") -> "Fields":
        return Fields(
            *map(np.concatenate, zip(vars(self).values(), vars(other).values(), strict=True))
        )


def solve_fields(
    surface: Surface, terrain: Terrain, goals: list[Ints], limit: float = np.inf
) -> Fields:
    """A row for each set of goal cells. Places further than `limit` may be left without a way."""
    size, anchor = len(surface), surface.anchor
    beside = np.ascontiguousarray(surface.links[:, SIDES].T)
    sides = np.where(np.append(surface.roomy, False)[beside], beside, size)
    danger = np.append(terrain.danger, CLEAR)
    onward = np.where(danger[sides] <= danger, sides, size) if danger.any() else sides
    cost = np.append(terrain.cost, np.inf).astype(np.float32)
    inwards = surface.centre[anchor] - surface.centre
    # Just off the routes people carry on as if on them; deeper in a corner they first come out.
    comeback = np.where(np.abs(inwards) > 1.1 * CELL, unit(inwards), 0)

    shape, index_type = (len(goals), size), np.min_scalar_type(-len(terrain.line_cell) - 1)
    fields = Fields(
        np.empty(shape, np.float32), np.empty(shape, np.uint8), np.empty(shape, index_type)
    )
    for batch in batches(np.full(len(goals), size), 16_000_000):
        for row, total in enumerate(
            eikonal.solve(sides, onward, cost, goals[batch], limit), batch.start
        ):
            heading = eikonal.downhill(onward, total)[anchor] + comeback
            points = len(COMPASS) - 1
            turn = np.rint(np.angle(heading) * (points / (2 * np.pi))) % points
            fields.distance[row] = total[anchor] + np.abs(inwards)
            fields.bearing[row] = np.where(heading == 0, points, turn)
            fields.crossing[row] = _next_crossings(surface, terrain, total, fields.bearing[row])[
                anchor
            ]
    return fields


_MOVES = (3 * np.rint(1.3 * COMPASS.real) + np.rint(1.3 * COMPASS.imag) + STAY).astype(np.int32)


def _next_crossings(surface: Surface, terrain: Terrain, total: Floats, bearing: Ints) -> Ints:
    """For each cell, where its way next steps onto a gate's line.

    Every cell points to the next one along. Each round then doubles how far the pointers reach.
    """
    size = len(surface)
    cells = np.flatnonzero(np.isfinite(total[:-1]) & (total[:-1] > 0))
    step = surface.links.ravel().take(cells * 9 + _MOVES[bearing[cells]])
    astray = np.flatnonzero(~(total[step] < total[cells]))
    beside = surface.links[cells[astray]][:, SIDES]
    step[astray] = beside[np.arange(len(astray)), total[beside].argmin(axis=1)]

    line, gate = np.full(size + 1, -1), np.full(size + 1, -1)
    line[terrain.line_cell], gate[terrain.line_cell] = (
        np.arange(len(terrain.line_cell)),
        terrain.line_gate,
    )
    steps_on = (gate[step] >= 0) & (gate[step] != gate[cells])
    found, pointer = np.full(size, -1), np.arange(size)
    found[cells[steps_on]] = line[step[steps_on]]
    cells, step = cells[~steps_on], step[~steps_on]
    pointer[cells] = step
    for _ in range(size.bit_length()):
        pointer[cells] = further = pointer[step]
        cells, step = cells[further != step], further[further != step]
    return np.asarray(found[pointer])
