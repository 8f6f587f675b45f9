"""Cutting a huge ground plane down to the part around the building."""

import numpy as np
from scipy.spatial import ConvexHull

from ..core.arrays import Floats
from .raster import is_mild, normals
from .solids import solids_of

HUGE = 2500.0
"""m2. Smaller ground is left whole."""

MARGIN = 8.0
"""m of ground kept around the building and around everything marked."""


def cropped(triangles: Floats, marks: Floats, exit_height: float | None) -> Floats:
    """The triangles, with any huge and unbroken solid under the building cut to size.

    `marks` are (n, 2) places that need their floor. `exit_height` is the lowest exit's middle.
    """
    if np.ptp(triangles[..., :2], axis=(0, 1)).prod() < HUGE:
        return triangles
    solid, bounds = solids_of(triangles)
    low, high = bounds[:, 0], bounds[:, 1]
    footprint = (high - low)[:, :2].prod(axis=1)
    level = np.bincount(solid, np.abs(normals(triangles)[:, 2]) / 2 * is_mild(triangles))
    under = high[:, 2] < (high[:, 2].max() - 2 if exit_height is None else exit_height + 0.3)
    ground = (footprint > HUGE) & (level > 0.3 * footprint) & under
    for number in np.flatnonzero(ground):
        outline = ConvexHull(triangles[solid == number, :, :2].reshape(-1, 2))
        ground[number] = level[number] > 0.75 * outline.volume
    if ground.all() or not ground.any():
        return triangles
    rest = bounds[~ground].reshape(-1, 3)
    if np.ptp(rest[:, :2], axis=0).prod() < 10 or np.ptp(rest[:, 2]) < 1.5:
        return triangles
    points = np.vstack([rest[:, :2], marks])
    first, last = np.floor(points.min(axis=0) - MARGIN), np.ceil(points.max(axis=0) + MARGIN)
    ground &= footprint > 1.5 * (last - first).prod()
    kept = triangles[ground[solid]]
    for axis in (0, 1):
        kept = _beyond(_beyond(kept, axis, first[axis], 1), axis, last[axis], -1)
    return np.concatenate([triangles[~ground[solid]], kept])


def _beyond(triangles: Floats, axis: int, at: float, side: int) -> Floats:
    """What lies on one side of an upright plane."""
    depth = (triangles[..., axis] - at) * side
    order = np.argsort(-depth, axis=1)
    depth = np.take_along_axis(depth, order, axis=1)
    corners = np.take_along_axis(triangles, order[..., None], axis=1)
    inside = (depth > 0).sum(axis=1)

    def cut(count: int, start: int, end: int) -> Floats:
        points, depths = corners[inside == count], depth[inside == count]
        share = depths[:, start] / (depths[:, start] - depths[:, end])
        return np.asarray(points[:, start] + share[:, None] * (points[:, end] - points[:, start]))

    one, two = corners[inside == 1], corners[inside == 2]
    pieces = (
        (one[:, 0], cut(1, 0, 1), cut(1, 0, 2)),
        (two[:, 0], two[:, 1], cut(2, 1, 2)),
        (two[:, 0], cut(2, 1, 2), cut(2, 0, 2)),
    )
    return np.concatenate([corners[inside == 3], *(np.stack(piece, axis=1) for piece in pieces)])
