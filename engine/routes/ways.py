"""The routes of a building, and the questions that later stages ask of them."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, Mask, Plan
from ..scenario import Exit
from ..surface.openings import Openings
from .fields import COMPASS, THROUGH_EXIT, Fields, Terrain
from .rooms import Rooms
from .thresholds import Threshold


@dataclass(frozen=True)
class Way:
    """The shortest way to an exit that keeps out of some gates, such as a jammed stair."""

    exit: int
    avoids: frozenset[int] = frozenset()


@dataclass(frozen=True, eq=False)
class Routes:
    """`fields` has a row for each of the `ways`. The first ways are the plain ones, exit by exit.

    `at_door` says for each cell, from 0 to 1, how near a door it is.
    """

    exits: tuple[Exit, ...]
    thresholds: tuple[tuple[Threshold, ...], ...]
    gates: Openings
    at_door: Floats
    rooms: Rooms
    terrain: Terrain
    ways: tuple[Way, ...]
    fields: Fields

    @property
    def exit_of_way(self) -> Ints:
        """With -1 at the end, so that no way leads to no exit."""
        return np.array([*(way.exit for way in self.ways), -1])

    def heading(self, way: Ints, cell: Ints) -> Plan:
        return np.asarray(COMPASS.take(self.fields.bearing.take(self._index(way, cell))))

    def remaining(self, way: Ints, cell: Ints) -> Floats:
        return np.asarray(self.fields.distance.take(self._index(way, cell)))

    def next_crossing(self, way: Ints, cell: Ints) -> Ints:
        """Where the way next crosses a gate, as an index of the terrain's `line_cell`, or -1."""
        return np.asarray(self.fields.crossing.take(self._index(way, cell)), np.int64)

    def _index(self, way: Ints, cell: Ints) -> Ints:
        return np.asarray(way * len(self.at_door) + cell)

    def is_open(self, time: float) -> Mask:
        """For each exit."""
        return np.array([one.closes_at is None or one.closes_at > time for one in self.exits])

    def open_distances(self, cell: Ints, time: float) -> Floats:
        """(ways, n) distances, infinite for exits that are closed or lie beyond another."""
        distance = self.fields.distance[:, cell]
        usable = (distance < THROUGH_EXIT) & self.is_open(time)[self.exit_of_way[:-1], None]
        return np.where(usable, distance, np.float32(np.inf))

    def marked_cells(self) -> Ints:
        return np.concatenate([piece.cells for pieces in self.thresholds for piece in pieces])
