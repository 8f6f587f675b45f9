"""What is overhead: the sky, a ceiling, or the lid of a solid that the floor runs through."""

import numpy as np

from ..core.arrays import Floats, Ints, components
from .floors import Floors
from .raster import Fragments, between, key
from .sizes import MAX_EXTENT, STEP


def solids_of(triangles: Floats) -> tuple[Ints, Floats]:
    """Each triangle's solid, and the (solids, 2, 3) least and greatest corner of each.

    A solid is a set of triangles that share corners, whichever objects they came from.
    """
    corners = np.rint(triangles.reshape(-1, 3) * 1e3).astype(np.int64)
    # Wrapping round in 64 bits is harmless: this only has to tell corners apart.
    names = corners @ np.array([1, 2_654_435_761, 6_364_136_223_846_793_005])
    vertex = np.unique(names, return_inverse=True)[1].reshape(-1, 3)
    solid = components(vertex.max() + 1, vertex[:, :2].ravel(), vertex[:, 1:].ravel())[vertex[:, 0]]
    order = np.argsort(solid, kind="stable")
    starts = np.flatnonzero(np.diff(solid[order], prepend=-1))
    low = np.minimum.reduceat(triangles.min(axis=1)[order], starts)
    high = np.maximum.reduceat(triangles.max(axis=1)[order], starts)
    return solid, np.stack([low, high], axis=1)


def covers(floors: Floors, fragments: Fragments, triangles: Floats) -> tuple[Ints, Floats, Floats]:
    """The solid above each floor or -1, the height up to it, and the bounds of all solids."""
    solid, bounds = solids_of(triangles)
    keys = key(fragments.column, fragments.low)
    first, stop = between(keys, floors.column, floors.height + STEP, 2.0 * MAX_EXTENT)
    above = np.minimum(first, len(keys) - 1)
    cover = np.where(stop > first, solid[fragments.triangle[above]], -1).astype(np.int32)
    headroom = np.where(stop > first, fragments.low[above] - floors.height, np.inf)
    return cover, headroom.astype(np.float32), bounds
