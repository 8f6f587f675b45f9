"""A light human figure, 1.72 m tall, standing on the origin and facing +X."""

import bpy
import numpy as np

from ...engine.core.arrays import Floats, Ints
from ..blender.meshes import add_attribute, polygons_of

# Each limb is a stack of level ellipses: (x, y, z) of the centre, then the radii in x and y.
_HEAD = [
    (0.0, 0, 1.44, 0.045, 0.045),
    (0.005, 0, 1.5, 0.05, 0.048),
    (0.015, 0, 1.54, 0.085, 0.07),
    (0.01, 0, 1.62, 0.102, 0.084),
    (0.0, 0, 1.69, 0.078, 0.066),
    (0.0, 0, 1.72, 0.03, 0.028),
]
_TRUNK = [
    (-0.005, 0, 0.82, 0.08, 0.13),
    (-0.01, 0, 0.92, 0.108, 0.158),
    (0.0, 0, 1.08, 0.095, 0.135),
    (0.01, 0, 1.28, 0.113, 0.158),
    (0.0, 0, 1.41, 0.08, 0.175),
    (0.0, 0, 1.46, 0.045, 0.06),
]
_LEG = [
    (0.045, 0.08, 0.0, 0.12, 0.045),
    (0.035, 0.08, 0.05, 0.1, 0.044),
    (-0.01, 0.08, 0.1, 0.04, 0.036),
    (-0.01, 0.08, 0.34, 0.058, 0.053),
    (0.005, 0.08, 0.48, 0.054, 0.052),
    (0.0, 0.078, 0.9, 0.085, 0.078),
]
_ARM = [
    (0.035, 0.195, 0.74, 0.02, 0.012),
    (0.03, 0.195, 0.82, 0.038, 0.022),
    (0.02, 0.195, 0.88, 0.026, 0.024),
    (-0.01, 0.19, 1.12, 0.04, 0.035),
    (0.0, 0.178, 1.36, 0.05, 0.043),
    (0.0, 0.16, 1.425, 0.035, 0.03),
]
_SIDES = 8


_PAWN = [(0, 0, 0, 0.15, 0.18), (0.02, 0, 1.35, 0.13, 0.18), (0.04, 0, 1.72, 0.06, 0.06)]

_HIP, _KNEE, _SHOULDER = 0.9, 0.48, 1.4


def figure_mesh(*, human: bool) -> bpy.types.Mesh:
    """With the attributes `limb` and `side`, by which `gait` moves it."""
    mirror = np.array([1, -1, 1, 1, 1])
    limbs = [
        (_HEAD, 0),
        (_TRUNK, 0),
        (_LEG, 1),
        (_ARM, 1),
        (_LEG * mirror, -1),
        (_ARM * mirror, -1),
    ]
    points, faces, weights, sides = (list[Floats]() for _ in range(4))
    for rings, side in limbs if human else [(_PAWN, 0)]:
        skin, corners = _skin(np.array(rings))
        faces.append(corners + sum(map(len, points)))
        points.append(skin)
        weights.append(_weights(skin[:, 2], side))
        sides.append(np.full(len(skin), side))
    mesh = polygons_of("Evac figure", np.vstack(points), np.vstack(faces))
    mesh.shade_smooth()
    add_attribute(mesh, "limb", np.vstack(weights))
    add_attribute(mesh, "side", np.concatenate(sides))
    return mesh


def _weights(z: Floats, side: int) -> Floats:
    """How far each vertex swings with the left foot, and bends forward and rises with its own."""
    if z.min() > _KNEE:
        swing = -0.6 * side * np.clip((_SHOULDER - z) / 0.66, 0, 1)
        return np.column_stack([swing, np.zeros((len(z), 2))])
    down = np.clip((_HIP - z) / (_HIP - 0.1), 0, 1)
    bend = np.interp(z, [0.1, _KNEE, _HIP], [0, 1.8, 0])
    return np.column_stack([side * down, bend * abs(side), down * abs(side)])


def _skin(rings: Floats) -> tuple[Floats, Ints]:
    """The points of the rings and a pole at either end, and the triangles between them."""
    turn = np.linspace(0, 2 * np.pi, _SIDES, endpoint=False)
    circle = np.column_stack([np.cos(turn), np.sin(turn)])
    points = rings[:, None, :3] + np.pad(rings[:, None, 3:] * circle, ((0, 0), (0, 0), (0, 1)))
    count = len(rings) * _SIDES
    index = np.pad(np.arange(count).reshape(-1, _SIDES), ((1, 1), (0, 0)))
    index[0], index[-1] = count, count + 1
    a, d = index[:-1], index[1:]
    b, c = np.roll(a, -1, axis=1), np.roll(d, -1, axis=1)
    corners = np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3)
    corners = corners[(corners != np.roll(corners, 1, axis=1)).all(axis=1)]
    return np.vstack([points.reshape(-1, 3), rings[[0, -1], :3]]), corners
