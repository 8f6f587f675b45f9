"""A coarse view of the surface, for questions about crowds and not about single people."""

import numpy as np

from ..core.arrays import Ints, components
from .floors import EAST, NORTH
from .raster import ROW
from .sizes import TILE


def connected_squares(square: Ints, links: Ints) -> Ints:
    """A label for each cell: equal where cells share a `square` and hang together within it."""
    beside = links[:-1, [EAST, NORTH]]
    cell, side = np.nonzero((beside >= 0) & (square[beside] == square[:, None]))
    return components(len(square), cell, beside[cell, side])


def blocks_of(column: Ints, links: Ints) -> Ints:
    """Each cell's block. No block reaches through a wall or over two storeys."""
    x, y = np.divmod(column, ROW)
    return connected_squares(x // TILE * ROW + y // TILE, links)


def touching(links: Ints, label: Ints) -> tuple[Ints, Ints]:
    """The pairs of different labels that lie side by side on the floor, each pair once."""
    beside = links[:-1, [EAST, NORTH]]
    cell, side = np.nonzero((beside >= 0) & (label[beside] != label[:, None]))
    a, b = np.sort([label[cell], label[beside[cell, side]]], axis=0).astype(np.int64)
    return np.divmod(np.unique(a * len(label) + b), len(label))
