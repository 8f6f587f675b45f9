"""The obstacles and the solid boundaries of an FDS case, as a building."""

from pathlib import Path

import numpy as np

from ..core.arrays import Floats
from ..scenario.building import Part
from ..scenario.shapes import box, sheet, wall
from .fds import read_index


def read_walls(path: Path) -> list[Part]:
    """Those that FDS removes or creates during the fire count as they are listed."""
    parts = []
    for number, mesh in enumerate(read_index(path).meshes, start=1):
        for name, boxes in (("Obstacles", mesh.obstacles), ("Boundary", mesh.walls)):
            if len(boxes):
                shapes = np.concatenate(list(map(_shape, mesh.corners(boxes))))
                parts.append(Part(f"{name} of mesh {number}", shapes))
    return parts


def _shape(corners: Floats) -> Floats:
    (x0, x1), (y0, y1), (z0, z1) = corners
    if z0 == z1:
        return sheet(x0, y0, x1, y1, z0)
    return wall(x0, y0, x1, y1, z0, z1) if x0 == x1 or y0 == y1 else box(*corners.T)
