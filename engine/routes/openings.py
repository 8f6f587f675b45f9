"""The lines that limit the flow: the building's openings, and exits that stand for a door."""

from dataclasses import fields

import numpy as np

from ..core.arrays import Floats, Ints, ramp
from ..surface import Surface
from ..surface.floors import SIDES
from ..surface.openings import Openings
from ..surface.sizes import CELL
from .thresholds import Threshold

SHORT, LONG = 1.2, 3.0
"""m. An opening up to the first length is a door, and one from the second a passage."""

DOOR_REACH = 3.0
"""m from a door at which people begin to press towards it."""


def gates_of(openings: Openings, thresholds: list[Threshold]) -> Openings:
    found = [openings, *(one.gate for one in thresholds if one.gate)]
    names = (field.name for field in fields(Openings))
    return Openings(*(np.concatenate([getattr(one, name) for one in found]) for name in names))


def cells_across(surface: Surface, gates: Openings) -> tuple[Ints, Ints]:
    """(gate, cell) for the cells on each gate's line."""
    gate = np.tile(np.arange(len(gates.cell)), 2)
    stride = gates.normal[gate] * np.repeat([1j, -1j], len(gates.cell)) * (0.9 * CELL)
    cell, position = gates.cell[gate], surface.centre[gates.cell[gate]]
    found = [(gate, cell)]
    while len(gate):
        cell, position = surface.follow(cell, position, position + stride), position + stride
        on = (cell >= 0) & (np.abs(position - gates.middle[gate]) < gates.width[gate] / 2)
        gate, cell, position, stride = gate[on], cell[on], position[on], stride[on]
        found.append((gate, cell))
    gate, cell = map(np.concatenate, zip(*found, strict=True))
    return gate, cell


def spread(surface: Surface, gate: Ints, cell: Ints, reach: Floats) -> tuple[Ints, Floats]:
    """Walk `reach[gate]` metres out from the cells of each gate.

    Returns, for every cell, the gate with the most of its reach left, or -1, and how much that is.
    """
    owner, left = np.full(len(surface) + 1, -1, np.int32), np.zeros(len(surface) + 1, np.float32)
    order = np.argsort(reach[gate])
    owner[cell[order]], left[cell[order]] = gate[order], reach[gate[order]]
    left[-1] = np.inf
    front = np.unique(cell)
    while len(front):
        reached = []
        for move in (*SIDES, 0, 2, 6, 8):
            target = surface.links[front, move]
            offer = left[front] - CELL * (1 if move in SIDES else 2**0.5)
            better = offer > left[target] + 1e-3
            owner[target[better]], left[target[better]] = owner[front[better]], offer[better]
            reached.append(target[better])
        front = np.unique(np.concatenate(reached))
    return owner[:-1], left[:-1]


def door_nearness(surface: Surface, gates: Openings) -> Floats:
    """For every cell, 1 at a short opening, falling to 0 `DOOR_REACH` from it."""
    reach = DOOR_REACH * ramp(gates.length, LONG, SHORT) * ~gates.on_stair
    return ramp(spread(surface, *cells_across(surface, gates), reach)[1], 0, DOOR_REACH / 2)
