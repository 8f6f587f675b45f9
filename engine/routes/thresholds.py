"""What an exit's marker means on the surface.

People count as out when they enter the marked area. They are steered to its threshold, the line
where the door is, so a generous marker does not make a narrow door any wider.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..core.arrays import Ints, dot
from ..core.errors import InputError
from ..scenario import Exit
from ..scenario.areas import Prism, Rectangle
from ..surface import Surface
from ..surface.openings import Openings
from ..surface.sizes import CELL, CLEARANCE

LEAST_DEPTH = 0.3
"""m. A thinner exit, such as a door leaf, widens to this."""

GROWN_DEPTHS = (0.5, 0.7, 0.9)
"""m. Tried in turn for a marker that lies in a wall, where nobody can stand."""

DOOR_DEPTH = 3.0
"""m. A deeper marker is a place to reach, such as an assembly point, and not a door."""


@dataclass(frozen=True, eq=False)
class Threshold:
    """One connected piece of an exit.

    People walk to the `goal` cells and leave along `onward`: in either sense if the threshold is
    `two_sided`, and as they came if it is 0. A threshold that `divides` runs from wall to wall.
    One that stands for a door which the model does not have brings its own `gate`.
    """

    cells: Ints
    goal: Ints
    onward: complex = 0
    two_sided: bool = True
    divides: bool = False
    gate: Openings | None = None


def thresholds_of(way_out: Exit, surface: Surface, openings: Openings) -> list[Threshold]:
    found = []
    for prism in way_out.area:
        rectangle, cells = _marked_cells(prism, surface)
        label = surface.pieces(cells) if len(cells) else cells
        for piece in np.unique(label[surface.clearance[cells] >= CLEARANCE]):
            found += _thresholds(cells[label == piece], rectangle, surface, openings)
    if not found:
        raise InputError(
            f"Exit '{way_out.name}' is not on any floor that people can stand on.",
            "place",
            way_out.name,
        )
    return found


def _marked_cells(prism: Prism, surface: Surface) -> tuple[Rectangle, Ints]:
    local = surface.frame.local_prism(prism)
    rectangle = local.rectangle()
    cells = surface.cells_in(prism) if rectangle.depth >= LEAST_DEPTH else np.empty(0, np.int64)
    for depth in (LEAST_DEPTH, *GROWN_DEPTHS):
        if (surface.clearance[cells] >= CLEARANCE).any():
            break
        rectangle = replace(
            rectangle, length=max(rectangle.length, LEAST_DEPTH), depth=max(rectangle.depth, depth)
        )
        cells = surface.cells_in_rectangle(rectangle)
        cells = cells[local.spans(surface.height[cells])]
    return rectangle, cells


def _thresholds(
    cells: Ints, rectangle: Rectangle, surface: Surface, openings: Openings
) -> list[Threshold]:
    roomy = cells[surface.clearance[cells] >= CLEARANCE]
    if rectangle.depth > DOOR_DEPTH:
        return [Threshold(cells, roomy)]
    if doors := _doorways(cells, roomy, surface, openings):
        return doors

    around = np.setdiff1d(surface.links[roomy], np.append(cells, -1))
    around = rectangle.local(surface.centre[around[surface.clearance[around] >= CLEARANCE]])
    # The marker's four sides, and which of them people can come in by.
    sides = np.array([1j, -1j, 1, -1])
    halves = np.repeat([rectangle.depth, rectangle.length], 2) / 2
    is_open = (dot(around[:, None], sides) > halves).any(axis=0)
    for first in (0, 2):
        if is_open[first] != is_open[first + 1]:
            back = complex(sides[first + 1 if is_open[first] else first])
            return [_along_the_back(cells, rectangle, back, surface)]
    if is_open[0] != is_open[2]:
        onward = rectangle.along * (1j if is_open[0] else 1)
        return [Threshold(cells, roomy, onward, divides=True)]
    return [Threshold(cells, roomy)]


def _doorways(cells: Ints, roomy: Ints, surface: Surface, openings: Openings) -> list[Threshold]:
    """The openings inside a marker, if people cannot cross the marker without using them."""
    doors = []
    for index in np.flatnonzero(np.isin(openings.cell, cells)):
        normal = complex(openings.normal[index])
        line = Rectangle(openings.middle[index], normal * 1j, openings.width[index], 1.5 * CELL)
        goal = roomy[line.contains(surface.centre[roomy])]
        rest = np.setdiff1d(roomy, goal)
        # The line must end at walls inside the marker, not run out of it across the room.
        spanned = len(goal) and np.ptp(line.local(surface.centre[goal]).real)
        if len(goal) and len(rest) and spanned >= line.length - 2 * (CLEARANCE + CELL):
            doors.append(Threshold(cells, goal, normal, divides=True))
    if not doors:
        return []
    rest = np.setdiff1d(roomy, np.concatenate([door.goal for door in doors]))
    return doors if len(rest) and surface.pieces(rest).max() > 0 else []


def _along_the_back(
    cells: Ints, rectangle: Rectangle, back: complex, surface: Surface
) -> Threshold:
    """A marker against a wall or the floor's edge stands for a door as wide as itself there."""
    onward = back * rectangle.along
    local = (surface.centre[cells] - rectangle.centre) * np.conj(onward)
    half = (rectangle.length if back.imag else rectangle.depth) / 2
    roomy, aside = surface.clearance[cells] >= CLEARANCE, np.abs(local.imag)
    between_jambs = roomy & (aside <= max(half - CLEARANCE, aside[roomy].min() + CELL))
    at_back = local.real > local.real[between_jambs].max() - 1.2 * CELL
    goal = between_jambs & at_back

    # The door reaches to the marker's ends, or to real jambs within them.
    away = surface.away[cells] * np.conj(onward)
    wall = (local - away * surface.clearance[cells]).imag
    centre = local[goal].mean()
    left = wall[at_back & (away.imag < -0.9) & (wall > centre.imag)].min(initial=half)
    right = wall[at_back & (away.imag > 0.9) & (wall < centre.imag)].max(initial=-half)
    middle = rectangle.centre + complex(local.real[goal].min() - CELL, (left + right) / 2) * onward
    cell = cells[np.abs(surface.centre[cells] - middle).argmin()]
    gate = Openings(
        *(np.array([value]) for value in (cell, middle, onward, left - right, 0.0, False))
    )
    return Threshold(cells, cells[goal], onward, two_sided=False, gate=gate)
