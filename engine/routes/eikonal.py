"""Least-cost distances over the surface, free of the eight directions that a grid graph prefers."""

import numpy as np

from ..core.arrays import Floats, Ints, Points, unit

BAND = 0.08
"""m of cost that the front advances in one round: under a cell, so few cells are solved twice."""


def solve(
    sides: Ints, onward: Ints, cost: Floats, goals: list[Ints], ceiling: Floats | None
) -> Floats:
    """(goals, cells + 1) costs to reach each set of goal cells; infinite where there is no way.

    Solves |grad T| = cost with first-order upwind differences, all goals in one moving front.
    `sides` is (4, cells + 1): the west, east, south and north neighbour, with the last cell
    standing for none. `onward` is those of them that a way may go on to. `cost` is that of
    crossing each cell, and infinite for the last. No cell goes over its `ceiling`.
    """
    size = len(cost)
    total = np.full(len(goals) * size, np.inf, np.float32)
    front = np.concatenate([goal + row * size for row, goal in enumerate(goals)])
    total[front] = 0
    stamp = np.zeros(len(total), np.int32)
    while len(front):
        value = total[front]
        due = value <= value.min() + BAND
        settled, front = front[due], front[~due]
        cell = settled % size
        target = (sides.take(cell, axis=1) + (settled - cell)).ravel()
        target = _distinct(target[total[target] > np.tile(value[due], 4)], stamp)

        cell = target % size
        west, east, south, north = total[onward.take(cell, axis=1) + (target - cell)]
        x, y, crossing = np.minimum(west, east), np.minimum(south, north), cost[cell]
        with np.errstate(invalid="ignore"):
            gap = np.minimum(np.abs(x - y), crossing)
            value = np.minimum(x, y) + (gap + np.sqrt(2 * crossing**2 - gap**2)) / 2
            better = value < total[target] - 1e-4
            if ceiling is not None:
                better &= value <= ceiling[cell]
        total[target[better]] = value[better]
        front = _distinct(np.concatenate([front, target[better]]), stamp)
    return total.reshape(len(goals), size)


def _distinct(indices: Ints, stamp: Ints) -> Ints:
    """The indices without repeats, unsorted. `stamp` is scratch space."""
    place = np.arange(len(indices), dtype=np.int32)
    stamp[indices] = place
    return np.asarray(indices[stamp[indices] == place])


def downhill(sides: Ints, total: Floats, cells: Ints) -> Points:
    """The unit direction of steepest descent in the cells; zero at the goal and with no way."""
    here = np.nan_to_num(total[cells], posinf=0)
    west, east, south, north = (np.maximum(here - total[side[cells]], 0) for side in sides)
    return unit(np.where(east >= west, east, -west) + 1j * np.where(north >= south, north, -south))
