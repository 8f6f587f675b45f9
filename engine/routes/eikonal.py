"""Least-cost distances over the surface, free of the eight directions that a grid graph prefers."""

import numpy as np

from ..core.arrays import Floats, Ints, Points, unit

BAND = 0.08
"""m of cost that the front advances in one round: under a cell, so few cells are solved twice."""


def solve(
    sides: Ints, onward: Ints, cost: Floats, total: Floats, front: Ints, ceiling: Floats | None
) -> None:
    """Lower `total`, (fields, cells + 1), to the least cost of reaching the cells of the `front`.

    Solves |grad T| = cost with first-order upwind differences, all fields in one moving front.
    `sides` is (4, cells + 1): the west, east, south and north neighbour, with the last cell
    standing for none. `onward` is those of them that a way may go on to. `cost` is that of
    crossing each cell, and infinite for the last. No cell goes over its `ceiling`.
    """
    size, several, total = len(cost), len(total) > 1, total.reshape(-1)
    stamp = np.zeros(len(total), np.int32)

    def around(neighbours: Ints, places: Ints) -> tuple[Ints, Ints]:
        if not several:
            return places, neighbours.take(places, axis=1)
        first = places // size * size
        return places - first, neighbours.take(places - first, axis=1) + first

    with np.errstate(invalid="ignore"):
        while len(front):
            value = total.take(front)
            due = value <= value.min() + BAND
            target = around(sides, front[due])[1]
            target = _distinct(target[total.take(target) > value[due]], stamp)

            cell, beside = around(onward, target)
            west, east, south, north = total.take(beside)
            x, y, crossing = np.minimum(west, east), np.minimum(south, north), cost.take(cell)
            gap = np.minimum(np.abs(x - y), crossing)
            value = np.minimum(x, y) + (gap + np.sqrt(2 * crossing * crossing - gap * gap)) * 0.5
            better = value < total.take(target) - 1e-4
            if ceiling is not None:
                better &= value <= ceiling.take(cell)
            target = target[better]
            total[target] = value[better]
            front = _distinct(np.concatenate([front[~due], target]), stamp)


def _distinct(indices: Ints, stamp: Ints) -> Ints:
    """The indices without repeats, unsorted. `stamp` is scratch space."""
    place = np.arange(len(indices), dtype=np.int32)
    stamp[indices] = place
    return np.asarray(indices[stamp.take(indices) == place])


def downhill(sides: Ints, total: Floats, cells: Ints) -> Points:
    """The unit direction of steepest descent in the cells; zero at the goal and with no way."""
    here = np.nan_to_num(total[cells], posinf=0)
    west, east, south, north = (np.maximum(here - total[side[cells]], 0) for side in sides)
    return unit(np.where(east >= west, east, -west) + 1j * np.where(north >= south, north, -south))
