"""A crowd's floor as small squares, so that where people start does not depend on cell sizes."""

import numpy as np

from ..core.arrays import Ints, Points
from ..surface import Surface
from ..surface.raster import centre_of
from ..surface.sizes import TILE
from ..surface.tiles import WITHIN


class Squares:
    """Those of some sorted cells, numbered by column and then by height as small cells are."""

    def __init__(self, surface: Surface, cells: Ints) -> None:
        self.surface, self.cells, self.count = surface, cells, len(cells)
        self._ends: Ints | None = None
        if not (large := surface.large[cells]).any():
            return
        # A run is one small cell, or one row of squares in each of a tile's cells.
        column, small, large = surface.column[cells], np.flatnonzero(~large), np.flatnonzero(large)
        _, lowest, layers = np.unique(column[large], return_index=True, return_counts=True)
        rows = (column[large[lowest], None] + WITHIN[::TILE]).ravel()
        order = np.argsort(starts := np.append(column[small], rows), kind="stable")
        self._column = starts[order]
        self._first = np.append(small, np.repeat(large[lowest], TILE))[order]
        self._layers = np.append(np.ones(len(small), int), np.repeat(layers, TILE))[order]
        sizes = np.where(order < len(small), 1, TILE * self._layers)
        self._ends, self.count = np.cumsum(sizes), int(sizes.sum())
        self._starts = self._ends - sizes

    def at(self, number: Ints) -> tuple[Ints, Points]:
        """The cell that each lies in, and its centre."""
        if self._ends is None:
            return self.cells[number], self.surface.centre[self.cells[number]]
        run = np.searchsorted(self._ends, number, side="right")
        along, layer = np.divmod(number - self._starts[run], self._layers[run])
        centre = centre_of(self._column[run] + along).astype(np.complex64)
        return self.cells[self._first[run] + layer], centre
