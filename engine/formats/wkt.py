"""Flat plans in well-known text: a floor at z = 0, with a wall along every edge."""

from pathlib import Path

import numpy as np
import shapely

from ..core.errors import InputError
from ..scenario.building import Part
from .obj import triangles_of
from .text import read_text

WALL_HEIGHT = 2.5


def read_wkt(path: Path, scale: float) -> list[Part]:
    try:
        shape = shapely.from_wkt(read_text(path).strip())
    except (shapely.errors.ShapelyError, NotImplementedError) as error:
        raise InputError(f"{path.name} is not a WKT plan: {error}.", "file", path.name) from None
    if not shapely.is_valid(pieces := shapely.get_parts(shapely.get_parts(shape))).all():
        reason = shapely.is_valid_reason(pieces[~shapely.is_valid(pieces)][0])
        raise InputError(f"{path.name} has an invalid polygon: {reason}.", "file", path.name)
    if len(pieces) == 0 or (shapely.get_dimensions(pieces) != 2).any():
        raise InputError(f"{path.name} must hold polygons, and nothing else.", "file", path.name)
    return plan_parts(shapely.transform(shapely.union_all(pieces), lambda points: points * scale))


def plan_parts(plan: shapely.Geometry) -> list[Part]:
    """The floor and the walls of a walkable area in metres."""
    floor = np.pad(triangles_of(plan), ((0, 0), (0, 0), (0, 1)))
    points, ring = shapely.get_coordinates(
        shapely.get_rings(shapely.get_parts(plan)), return_index=True
    )
    feet = np.pad(points, ((0, 0), (0, 1)))
    edges = np.flatnonzero(np.diff(ring) == 0)
    a, b, up = feet[edges], feet[edges + 1], np.array([0, 0, WALL_HEIGHT])
    walls = np.stack([a, b, b + up, a, b + up, a + up], axis=1).reshape(-1, 3, 3)
    return [Part("Floor", floor), Part("Walls", walls)]
