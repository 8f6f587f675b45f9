"""Reading one marker of an exit: which openings it selects, or what it stands for on open floor."""

from dataclasses import dataclass, replace

import numpy as np
import shapely

from ...core.arrays import Ints, Mask, Points, dot
from ...scenario.areas import Prism, Rectangle
from ..surface import Surface
from ..surface.sizes import CELL, CLEARANCE, WALL_RANGE
from ..surface.walls import EDGE
from .chords import Chord
from .layout import LONGEST_DOORWAY
from .links import OUTSIDE
from .open_ground import OpenGround

TOUCH = 0.15
"""A marker touches an opening if it comes this near to the wall's face, in m."""

LEAST_DEPTH = 0.3
"""A thinner marker, such as a plane, is widened to this, in m."""

GROWN_DEPTHS = (0.5, 0.7, 0.9)
"""These depths are tried in turn for a marker in a wall, where nobody can stand, in m."""

DOOR_DEPTH = 3.0
"""A deeper marker on open floor is a place to reach, and stands for no door, in m."""

_JAMB_MARGINS = 0.04
"""A doorway is narrowed by this much, so that a marker that only meets a jamb misses it, in m."""

_SIDES = np.array([1j, -1j, 1, -1])
"""The outward directions of a marker's two long sides and its two ends, in its own frame."""


@dataclass(frozen=True, eq=False)
class Threshold:
    """One connected piece of an exit. People are out when they step on any of its `cells`.

    - They walk to the `goal` cells and leave along `onward`: in either sense if the threshold is
      `two_sided`, and as they came if `onward` is 0.
    - A threshold that `divides` runs from wall to wall.
    - `link` indexes the links, or is -1 on open floor.
    - `behind` are the cells just outside an outer door.
    - A threshold on open ground `serves` the links by which people come out to it.
    - `marked` are the marker's own cells, where it was widened or taken for a door.
    """

    cells: Ints
    goal: Ints
    onward: complex = 0
    two_sided: bool = True
    divides: bool = False
    link: int = -1
    behind: Ints | None = None
    serves: tuple[int, ...] = ()
    marked: Ints | None = None


class Marker:
    """One prism of an exit's area. Its `prism` and `rectangle` are in the surface's coordinates."""

    def __init__(self, prism: Prism, ground: OpenGround) -> None:
        self._ground = ground
        self._surface = ground.surface
        self.prism = self._surface.as_meant(prism)
        self.rectangle = self.prism.rectangle()
        footprint = self.prism.footprint
        if self.rectangle.depth < LEAST_DEPTH or self.prism.is_rectangle():
            footprint = Prism.of_rectangle(self.rectangle, 0, 0).footprint
        self._shapes = _shapes_of(footprint)

    def share_of(self, chord: Chord) -> float:
        """Measure the share of an opening's width that the marker spans, or 0 if they are apart."""
        if abs(chord.middle - self.rectangle.centre) > self.rectangle.length + chord.width + 2:
            return 0
        if not self.prism.spans(self._surface.height[chord.cell] + np.array([0, -CELL])).any():
            return 0
        if chord.front - chord.back > LONGEST_DOORWAY:
            chord = replace(chord, back=max(chord.back, -0.3), front=min(chord.front, 0.3))
        doorway = replace(chord.rectangle(TOUCH), length=chord.width - _JAMB_MARGINS)
        zone = shapely.union_all(_shapes_of(Prism.of_rectangle(doorway, 0, 0).footprint))
        x, y = shapely.get_coordinates(shapely.intersection(self._shapes, zone)).T
        if len(x) == 0:
            return 0
        return float(np.ptp(doorway.local(x + 1j * y).real) + _JAMB_MARGINS) / chord.width

    def selects(self, chord: Chord, widest: float) -> bool:
        """Tell whether the marker touches an opening, or spans half of one over `widest` m."""
        return self.share_of(chord) > (0.5 if chord.width > widest else 0)

    def openings(self) -> list[int]:
        """List the links that it selects: the outermost that it holds, or failing that touches."""
        links = self._ground.layout.links
        touched = [
            number
            for number, link in enumerate(links)
            if (link.kind == "door" or link.leads_out)
            # A small marker in a hall's open side does not make all of that side an exit.
            and self.selects(link.chord, 2 * WALL_RANGE)
            and (link.leads_out or self._means_inner_door(link.chord))
        ]
        touched = self._ground.outermost(touched) or touched
        held = [number for number in touched if self.share_of(links[number].chord) > 0.5]
        return held or touched

    def on_open_floor(self) -> list[tuple[Threshold, Chord | None]]:
        """List its connected pieces, each with the door that it stands for, if there is one."""
        rectangle, cells = self._cells()
        label = self._surface.pieces(cells) if len(cells) else cells
        pieces = np.unique(label[self._surface.roomy[cells]])
        return [self._piece(rectangle, cells[label == piece]) for piece in pieces]

    def stands_free(self, piece: Threshold, door: Chord | None) -> bool:
        """Tell whether a piece of the marker stands for no door or gate of its own.

        Outdoors, the edge of the modelled ground behind it makes no gate.
        """
        if not door:
            return not piece.divides
        if self._ground.room_of(piece.cells) != OUTSIDE or not self._ground.doors_of(piece.cells):
            return False
        return bool(self._surface.wall_kind[door.cell] == EDGE)

    def doors_meant_by(self, piece: Threshold, door: Chord | None) -> list[int]:
        """List the outer doors that a piece on open floor is meant for. Often there are none."""
        is_outdoors = self._ground.room_of(piece.cells) == OUTSIDE
        if piece.divides or (door and not is_outdoors):
            return []
        return self._ground.doors_meant_by(self.rectangle, piece.cells)

    def _means_inner_door(self, door: Chord) -> bool:
        return door.walled and not self._ends_a_passage_beside(door)

    def _ends_a_passage_beside(self, door: Chord) -> bool:
        """Tell whether it fills the end of a passage that merely has this door in its side."""
        rectangle, cells = self._cells()
        normal = np.array(door.normal)
        depth = dot(self._surface.centre[cells] - door.middle, normal)
        if len(cells) == 0 or (depth.max() > door.front and depth.min() < door.back):
            return False
        open_sides = _SIDES[self._open_sides(rectangle, cells, door)] * rectangle.along
        return len(open_sides) == 1 and abs(dot(open_sides, normal)[0]) < 0.5

    def _cells(self) -> tuple[Rectangle, Ints]:
        """Grow the marker until someone can stand in it, and return its rectangle and its cells."""
        surface = self._surface
        rectangle = self.rectangle
        cells = np.empty(0, np.int64)
        if rectangle.depth >= LEAST_DEPTH:
            cells = surface.cells_in_local(self.prism)
        for depth in (LEAST_DEPTH, *GROWN_DEPTHS):
            cells = cells[~surface.in_solid[cells]]
            if surface.roomy[cells].any():
                break
            length = max(rectangle.length, LEAST_DEPTH)
            rectangle = replace(rectangle, length=length, depth=max(rectangle.depth, depth))
            cells = surface.cells_in_rectangle(rectangle)
            cells = cells[self.prism.spans(surface.height[cells])]
        return rectangle, cells[~surface.in_solid[cells]]

    def _open_sides(self, rectangle: Rectangle, cells: Ints, ignored: Chord | None = None) -> Mask:
        """Tell by which of the four `_SIDES` people can come in, other than through a door."""
        surface = self._surface
        around = np.setdiff1d(surface.links[cells[surface.roomy[cells]]], np.append(cells, [-1]))
        places = surface.centre[around[surface.roomy[around]]]
        if ignored:
            places = places[~ignored.rectangle(2 * TOUCH).contains(places)]
        halves = np.repeat([rectangle.depth, rectangle.length], 2) / 2
        return np.asarray((dot(rectangle.local(places)[:, None], _SIDES) > halves).any(axis=0))

    def _piece(self, rectangle: Rectangle, cells: Ints) -> tuple[Threshold, Chord | None]:
        roomy = cells[self._surface.roomy[cells]]
        if rectangle.depth > DOOR_DEPTH:
            return Threshold(cells, roomy), None
        is_open = self._open_sides(rectangle, cells)
        for side, opposite in ((0, 1), (2, 3)):
            if is_open[side] != is_open[opposite]:
                back = complex(_SIDES[opposite if is_open[side] else side])
                return _along_the_back(cells, rectangle, back, self._surface)
        if is_open[0] != is_open[2]:
            onward = rectangle.along * (1j if is_open[0] else 1)
            return Threshold(cells, roomy, onward, divides=True), None
        return Threshold(cells, roomy), None


def _shapes_of(footprint: Points) -> Points:
    """Make a Shapely shape of each plan triangle, even of one that has no area."""
    corners = shapely.multipoints(np.stack([footprint.real, footprint.imag], axis=-1))
    return np.asarray(shapely.convex_hull(corners))


def _along_the_back(
    cells: Ints, rectangle: Rectangle, back: complex, surface: Surface
) -> tuple[Threshold, Chord]:
    """Make a door as wide as a marker, at its `back` side against a wall or the floor's edge."""
    onward = back * rectangle.along
    local = (surface.centre[cells] - rectangle.centre) * np.conj(onward)
    half = (rectangle.length if back.imag else rectangle.depth) / 2
    roomy = surface.roomy[cells]
    aside = np.abs(local.imag)
    between_jambs = roomy & (aside <= max(half - CLEARANCE, aside[roomy].min() + CELL))
    at_back = local.real > local.real[between_jambs].max() - 1.2 * CELL
    goal = between_jambs & at_back

    # The door reaches to the marker's ends, or to real jambs within them.
    away = surface.away[cells] * np.conj(onward)
    wall = (local - away * surface.clearance[cells]).imag
    centre = local[goal].mean()
    # Right at an edge that runs askew, the side of the next cell would pass for a jamb.
    tells = at_back & (surface.clearance[cells] > CELL)
    left = wall[tells & (away.imag < -0.9) & (wall > centre.imag)].min(initial=half)
    right = wall[tells & (away.imag > 0.9) & (wall < centre.imag)].max(initial=-half)
    middle = rectangle.centre + complex(local.real[goal].min() - CELL, (left + right) / 2) * onward
    cell = int(cells[np.abs(surface.centre[cells] - middle).argmin()])
    threshold = Threshold(cells, cells[goal], onward, two_sided=False)
    return threshold, Chord(cell, middle, onward, float(left - right))
