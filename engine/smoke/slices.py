"""Which value of which slice each cell of the floor breathes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Floats, Ints, least_per_label, to_plan
from ..core.errors import InputError
from ..formats.fds import Slice
from ..scenario import Fire
from ..surface import Surface
from ..surface.floors import spread_over
from ..surface.sizes import CELL
from .effects import SIGN

HIGHEST = 4.0
"""m over a floor beyond which a slice says nothing of it."""

SOOT = 8700.0
"""m2/kg, FDS's own mass extinction coefficient."""

Convert = Callable[[Floats], Floats]

SOURCES: dict[str, dict[str, Convert]] = {
    "extinction": {
        "SOOT EXTINCTION COEFFICIENT": lambda value: value,
        "EXTINCTION COEFFICIENT": lambda value: value,
        "SOOT OPTICAL DENSITY": lambda value: 2.303 * value,
        "OPTICAL DENSITY": lambda value: 2.303 * value,
        "SOOT DENSITY": lambda value: SOOT * value,
        "SOOT VISIBILITY": lambda value: SIGN / value.clip(0.03),
        "VISIBILITY": lambda value: SIGN / value.clip(0.03),
    },
    "co": {"CARBON MONOXIDE VOLUME FRACTION": lambda value: 1e6 * value},
    "co2": {"CARBON DIOXIDE VOLUME FRACTION": lambda value: 100 * value},
    "o2": {"OXYGEN VOLUME FRACTION": lambda value: 100 * value},
    "temperature": {"TEMPERATURE": lambda value: value},
}
"""For each quantity, the slices that give it, the best first, and how."""


def to_scene(fire: Fire, plan: Floats, height: Floats | float) -> Floats:
    plan = plan * np.exp(1j * np.radians(fire.turn))
    return np.asarray(
        np.stack(np.broadcast_arrays(plan.real, plan.imag, height), axis=-1) + fire.offset
    )


@dataclass(eq=False)
class Sheet:
    """A slice, and the flat indices of the values in it that are `used`."""

    slice: Slice
    convert: Convert
    used: Ints

    def __post_init__(self) -> None:
        self._frames: dict[int, Floats] = {}

    def at(self, time: float) -> Floats:
        """Between two frames, or as in the nearest."""
        times = self.slice.times
        place = float(np.interp(time, times, np.arange(len(times))))
        first, second = int(place), int(np.ceil(place))
        self._frames = {one: self._frame(one) for one in (first, second)}
        before, after = self._frames[first], self._frames[second]
        return np.asarray(before + np.float32(place - first) * (after - before))

    def _frame(self, number: int) -> Floats:
        if number in self._frames:
            return self._frames[number]
        values = self.slice.read(number, self.used)
        if not np.isfinite(values).all():
            name = self.slice.path.name
            message = (
                f"{name} holds values that are no numbers at {self.slice.times[number]:.1f} s."
            )
            raise InputError(message, "file", name)
        return self.convert(values)


@dataclass(frozen=True, eq=False)
class Reading:
    """Of one quantity. `source` is each cell's index into its `sheets` end to end, or -1.

    `above` is how many m over the cell that value lies.
    """

    sheets: list[Sheet]
    source: Ints
    above: Floats


class Finder:
    """Slices of several quantities on one grid are placed once."""

    def __init__(self, fire: Fire, surface: Surface) -> None:
        self.fire, self.surface = fire, surface
        self._placed: dict[object, list[tuple[int, Ints, Ints, Floats]]] = {}

    def reading(self, quantity: str, slices: list[Slice]) -> Reading:
        size, kinds = len(self.surface), SOURCES[quantity]
        miss, above = np.full((2, size), np.inf, np.float32)
        sheet_of, node_of, sheets = *np.full((2, size), -1, np.int32), list[Slice]()
        for one in (one for name in kinds for one in slices if one.quantity == name):
            if (key := (id(one.mesh), one.bounds.tobytes(), one.centred)) not in self._placed:
                self._placed[key] = self._place(one)
            for layer, cells, nodes, off in self._placed[key]:
                better = off < miss[cells] - 1e-4
                cells, height = cells[better], self._level(one, layer)
                sheet_of[cells], node_of[cells], miss[cells] = (
                    len(sheets),
                    nodes[better] + layer * one.shape[1] * one.shape[2],
                    off[better],
                )
                above[cells] = height - self.surface.height[cells]
            sheets.append(one)
        source, found, count = np.full(size, -1, np.int32), [], 0
        for number in np.unique(sheet_of[sheet_of >= 0]).tolist():
            cells, one = np.flatnonzero(sheet_of == number), sheets[number]
            used, own = np.unique(node_of[cells], return_inverse=True)
            source[cells], count = count + own, count + len(used)
            found.append(Sheet(one, kinds[one.quantity], used))
        return Reading(found, source, above)

    def _level(self, one: Slice, layer: int) -> float:
        return float(one.places(2)[layer] + self.fire.offset[2] - self.surface.frame.origin[2])

    def _place(self, one: Slice) -> list[tuple[int, Ints, Ints, Floats]]:
        """For each useful layer: cells, the value that each takes, and how badly that fits.

        A value is handed on along the floor from the cell under it, so never through a wall.
        """
        surface, x, y = self.surface, one.places(0), one.places(1)
        plan = to_plan(surface.frame.local(to_scene(self.fire, (x + 1j * y[:, None]).ravel(), 0.0)))
        nodes = np.flatnonzero(np.isfinite(plan))
        low, high = (f(surface.centre.real) + 1j * f(surface.centre.imag) for f in (np.min, np.max))
        inside = (plan[nodes].real > low.real - CELL) & (plan[nodes].real < high.real + CELL)
        nodes = nodes[
            inside & (plan[nodes].imag > low.imag - CELL) & (plan[nodes].imag < high.imag + CELL)
        ]
        row, cell = surface.cells_at(plan[nodes])
        node, floor = nodes[row], surface.height[cell]
        levels = np.array([self._level(one, layer) for layer in range(one.shape[0])])
        heads = np.unique(floor.round(1)) + self.fire.height
        reach = int(1.2 * (np.nanmax(np.diff(x)) + np.nanmax(np.diff(y))) / CELL) + 2
        found = []
        for layer in np.unique(
            np.nan_to_num(np.abs(levels - heads[:, None]), nan=np.inf).argmin(axis=1)
        ).tolist():
            above = levels[layer] - surface.height
            under = (above > 0) & (above < np.minimum(surface.headroom + 0.05, HIGHEST))
            own = np.flatnonzero(under[cell] & ~one.solid(layer).ravel()[node])
            own = own[
                least_per_label(cell[own], np.abs(plan[node[own]] - surface.centre[cell[own]]))
            ]
            label = np.full(len(surface), -1, np.int32)
            label[cell[own]] = node[own]
            # Low things such as a door's lintel hide the slice from the floor, but not the smoke.
            label = spread_over(surface.links, label, reach)
            cells = np.flatnonzero(label >= 0)
            apart = np.abs(plan[label[cells]] - surface.centre[cells])
            # Of two that are equally far from the head, the higher has more smoke.
            off = np.abs(above[cells] - self.fire.height - 0.01) + 0.3 * apart + 2 * ~under[cells]
            found.append((layer, cells, label[cells], off))
        return found
