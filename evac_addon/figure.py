"""A light human figure, 1.72 m tall, standing on the origin and facing +X."""

import numpy as np

from ..engine.arrays import Floats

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


def figure() -> Floats:
    """(n, 3, 3) triangles."""
    mirror = np.array([1, -1, 1, 1, 1])
    limbs = [_HEAD, _TRUNK, _LEG, _ARM, _LEG * mirror, _ARM * mirror]
    return np.concatenate([_skin(np.array(limb)) for limb in limbs])


def _skin(rings: Floats) -> Floats:
    caps = rings[[0, -1]] * [1, 1, 1, 0, 0]
    rings = np.concatenate([caps[:1], rings, caps[1:]])
    turn = np.linspace(0, 2 * np.pi, _SIDES, endpoint=False)
    circle = np.column_stack([np.cos(turn), np.sin(turn)])
    points = rings[:, None, :3] + np.pad(rings[:, None, 3:] * circle, ((0, 0), (0, 0), (0, 1)))
    a, d = points[:-1], points[1:]
    b, c = np.roll(a, -1, axis=1), np.roll(d, -1, axis=1)
    return np.asarray(np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, 3))
