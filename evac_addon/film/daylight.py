"""A camera, a sun and a sky, not yet in any scene."""

import math
from typing import Any

import bpy
import numpy as np
from mathutils import Euler, Vector

from ...engine.core.arrays import Floats
from ..blender.versions import nodes_of


def new_camera(
    scene: bpy.types.Scene, points: Floats, tilt: float, turn: float, clear: float = 0
) -> Any:
    """A camera that sees all the (n, 3) points from above. Angles are degrees.

    The share `clear` of the picture, at its left, is kept free.
    """
    camera = bpy.data.objects.new("Evac camera", data := bpy.data.cameras.new("Evac camera"))
    camera.rotation_euler = angles = Euler((math.radians(tilt), 0, math.radians(turn)))
    axes = np.array(angles.to_matrix())
    right, up, back = (points @ axes).T
    wide = 0.94 * data.sensor_width / 2 / data.lens
    aspect = scene.render.resolution_y / scene.render.resolution_x
    # Each pair of opposite sides of the view's pyramid touches the points; the further apex wins.
    apexes = []
    for along, slope in (
        (right, wide * (1 - clear) * min(1, 1 / aspect)),
        (up, wide * min(1, aspect)),
    ):
        high, low = (along + slope * back).max(), (along - slope * back).min()
        apexes.append(((high + low) / 2, (high - low) / (2 * slope)))
    (x, depth_x), (y, depth_y) = apexes
    camera.location = Vector(axes @ [x, y, max(depth_x, depth_y)])
    distance = max(depth_x, depth_y) - back.mean()
    data.clip_start, data.clip_end = distance / 100, distance * 20
    data.shift_x = -clear / 2 * min(1, 1 / aspect)
    return camera


def new_sun() -> Any:
    light: Any = bpy.data.lights.new("Evac sun", "SUN")
    sun = bpy.data.objects.new("Evac sun", light)
    light.energy, light.angle = 2.2, math.radians(12)
    sun.rotation_euler = (math.radians(32), math.radians(-14), math.radians(-20))
    return sun


def new_sky() -> bpy.types.World:
    world = bpy.data.worlds.new("Evac sky")
    world.color = sky = (0.8, 0.84, 0.9)
    background = next(node for node in nodes_of(world).nodes if node.type == "BACKGROUND")
    background.inputs["Color"].default_value = (*sky, 1)
    background.inputs["Strength"].default_value = 0.65
    return world
