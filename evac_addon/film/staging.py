"""The set-up for a film: camera, light, cutaway and captions. Taking it down restores all."""

from itertools import product
from typing import Any

import bpy
import numpy as np
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector

from ...engine.core.errors import InputError
from ..bake import overlays
from ..bake.baked import STAGE, bake_of, collection_for
from ..bake.looks import dress
from ..blender import ownership
from ..properties import metres_per_unit, scene_settings
from .captions import WIDTH, add_captions
from .cutaway import cut_away, put_back
from .daylight import new_camera, new_sky, new_sun

WALL_HEIGHT = 1.15
"""m above the storey at which the building is cut."""

PEOPLE_HEIGHT = 1.3
"""m above the storey from which people on stairs are hidden."""


def set_up(scene: Any) -> None:
    if not (bake := bake_of(scene)):
        raise InputError("There is nothing to film: simulate first.", "setup")
    take_down(scene, redress=False)
    settings, unit, layer = scene_settings(scene), metres_per_unit(scene), _layer(scene)
    make = ownership.Maker(STAGE)
    stage = make(bpy.data.collections.new("Evac film"))
    scene.collection.children.link(stage)
    try:
        low, high = np.reshape(bake.collection["evac_bounds"], (2, 3))
        storeys = list(bake.collection["evac_storeys"])
        level = storeys[min(settings.storey, len(storeys) - 1)]
        if settings.cut_away:
            stage["evac_cut"] = level + PEOPLE_HEIGHT / unit
            high[2] = level
        cut_away(
            scene, layer, make, stage, level + WALL_HEIGHT / unit if settings.cut_away else None
        )
        _add_light(scene, make, stage)
        margin = np.array([1, 1, 0]) / unit
        box = np.array(
            list(product(*zip(low - margin, high + margin + [0, 0, 2 / unit], strict=True)))
        )
        _add_camera(scene, make, stage, box)
        if settings.captions:
            add_captions(scene, bake, make, stage)
    except BaseException:
        take_down(scene)
        raise
    dress(scene)
    overlays.show(scene)


def take_down(scene: Any, *, redress: bool = True) -> None:
    put_back(scene, _layer(scene))
    if not (stage := collection_for(STAGE, scene)):
        return
    for name in ("camera", "world"):
        if (ours := getattr(scene, name)) and ours.get(ownership.TAG) == STAGE:
            setattr(scene, name, stage.get(f"evac_{name}_before"))
    ownership.remove(scene, STAGE)
    if redress:
        dress(scene)
        overlays.show(scene)


def refresh(scene: Any) -> None:
    """After a change to the colours, the figure or the film's settings."""
    if collection_for(STAGE, scene) and bake_of(scene):
        set_up(scene)
    else:
        dress(scene)


def _layer(scene: Any) -> Any:
    return bpy.context.view_layer if bpy.context.scene == scene else scene.view_layers[0]


def _add_light(scene: Any, make: ownership.Maker, stage: Any) -> None:
    """The one bulb of Blender's start-up scene lights no building, so it counts as none."""
    lights = [obj.data.type for obj in scene.objects if obj.type == "LIGHT" and not obj.hide_render]
    nodes = scene.world.node_tree.nodes if scene.world and scene.world.node_tree else ()
    if lights in ([], ["POINT"]) and len(nodes) <= 2:
        stage.objects.link(sun := make(new_sun()))
        make(sun.data)
        stage["evac_world_before"], scene.world = scene.world, make(new_sky())


def _add_camera(scene: Any, make: ownership.Maker, stage: Any, box: Any) -> None:
    settings, own = scene_settings(scene), scene.camera
    if own and own.type == "CAMERA" and settings.camera != "FRAMED":
        seen = np.array([world_to_camera_view(scene, own, Vector(point)) for point in box])
        in_view = (seen[:, 2] > 0).all() and (np.abs(seen[:, :2] - 0.5) < 0.65).all()
        if settings.camera == "OWN" or in_view:
            return
    camera = make(new_camera(scene, box, tilt=32, turn=10, clear=WIDTH * settings.captions))
    make(camera.data)
    stage.objects.link(camera)
    stage["evac_camera_before"], scene.camera = own, camera
