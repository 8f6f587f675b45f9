"""One field of distances and headings for each exit."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, Plan, batches, ramp, unit
from ..scenario import Exit
from ..surface import Surface
from ..surface.floors import SIDES
from ..surface.openings import Openings, find_openings
from ..surface.sizes import CELL
from . import eikonal
from .gates import door_nearness, gates_of
from .rooms import Rooms, find_rooms
from .thresholds import Threshold, thresholds_of

WALL_SHYNESS = 0.2
"""Extra cost of a metre walked right at a wall, falling to none at `SHY_DISTANCE`."""

SHY_DISTANCE = 0.5
"""m."""

SQUEEZE_WIDTH = 0.45
"""m. People turn sideways for a gap narrower than this, and avoid it if they can."""

SQUEEZE_DETOUR = 9.0
"""m that they walk to avoid such a gap."""

THROUGH_EXIT = 2000.0
"""m charged for each cell of another exit's doorway: whoever passes there is out already."""

COMPASS = np.append(np.exp(2j * np.pi * np.arange(252) / 252), 0).astype(np.complex64)
"""Headings are stored as one byte, an index into this table. The last entry is no heading."""


@dataclass(frozen=True, eq=False)
class Routes:
    """`distance` and `bearing` are (exits, cells).

    Distance is metres of walking along slopes, with a little extra close to walls. It is infinite
    where there is no way, and over `THROUGH_EXIT` where the only way leads through another exit.
    `at_door` says for each cell, from 0 to 1, how near a door it is.
    """

    exits: tuple[Exit, ...]
    thresholds: tuple[tuple[Threshold, ...], ...]
    gates: Openings
    at_door: Floats
    rooms: Rooms
    distance: Floats
    bearing: Ints

    def heading(self, exit_index: Ints, cell: Ints) -> Plan:
        return np.asarray(
            COMPASS.take(self.bearing.take(exit_index * self.bearing.shape[1] + cell))
        )

    def remaining(self, exit_index: Ints, cell: Ints) -> Floats:
        return np.asarray(self.distance.take(exit_index * self.distance.shape[1] + cell))

    def closing_times(self) -> Floats:
        times = [way_out.closes_at for way_out in self.exits]
        return np.array([np.inf if time is None else time for time in times])

    def open_distances(self, cell: Ints, time: float) -> Floats:
        """(exits, n) distances, infinite for exits that are closed or lie beyond another."""
        distance = self.distance[:, cell]
        usable = (distance < THROUGH_EXIT) & (self.closing_times() > time)[:, None]
        return np.where(usable, distance, np.inf)

    def nearest_exit(self, cell: Ints, time: float) -> Ints:
        """The nearest open exit from each cell, or -1."""
        distance = self.open_distances(cell, time)
        return np.where(np.isfinite(distance.min(axis=0)), distance.argmin(axis=0), -1)

    def marked_cells(self) -> Ints:
        return np.concatenate([piece.cells for pieces in self.thresholds for piece in pieces])


def plan_routes(surface: Surface, exits: tuple[Exit, ...]) -> Routes:
    openings = find_openings(surface)
    thresholds = tuple(tuple(thresholds_of(way_out, surface, openings)) for way_out in exits)
    goals = [np.concatenate([piece.goal for piece in pieces]) for pieces in thresholds]
    dividing = [piece.goal for pieces in thresholds for piece in pieces if piece.divides]
    doorways = np.concatenate([np.empty(0, np.int64), *dividing])
    distance, bearing = _fields(surface, _crossing_cost(surface, openings, doorways), goals)
    rooms = find_rooms(surface, exits, np.concatenate(goals), doorways)
    gates = gates_of(openings, [piece for pieces in thresholds for piece in pieces])
    return Routes(exits, thresholds, gates, door_nearness(surface, gates), rooms, distance, bearing)


def _crossing_cost(surface: Surface, openings: Openings, doorways: Ints) -> Floats:
    shyness = 1 + WALL_SHYNESS * ramp(surface.clearance, SHY_DISTANCE, 0) ** 2
    cost = np.append(CELL * shyness * np.hypot(1, np.abs(surface.slope)), np.inf)
    cost[surface.links[openings.cell[openings.width < SQUEEZE_WIDTH]]] += SQUEEZE_DETOUR / 3
    # The eikonal update crosses a cell diagonally for 0.7 of its cost.
    cost[doorways] = 1.5 * THROUGH_EXIT
    return cost.astype(np.float32)


def _fields(surface: Surface, cost: Floats, goals: list[Ints]) -> tuple[Floats, Ints]:
    size = len(surface)
    beside = np.ascontiguousarray(surface.links[:, SIDES].T)
    sides = np.where(np.append(surface.roomy, False)[beside], beside, size)
    anchor = surface.anchor
    inwards = surface.centre[anchor] - surface.centre
    # Just off the routes people carry on as if on them; deeper in a corner they first come out.
    comeback = np.where(np.abs(inwards) > 1.1 * CELL, unit(inwards), 0)

    distance = np.empty((len(goals), size), np.float32)
    bearing = np.empty((len(goals), size), np.uint8)
    for batch in batches(np.full(len(goals), size), 16_000_000):
        for row, total in enumerate(eikonal.solve(sides, cost, goals[batch]), batch.start):
            heading = eikonal.downhill(sides, total)[anchor] + comeback
            distance[row] = total[anchor] + np.abs(inwards)
            points = len(COMPASS) - 1
            turn = np.rint(np.angle(heading) * (points / (2 * np.pi))) % points
            bearing[row] = np.where(heading == 0, points, turn)
    return distance, bearing
