"""The one place where a result is written into the scene."""

import json
import math
from collections.abc import Generator
from typing import Any

import bpy
import numpy as np

from ...engine.core.errors import InputError
from ...engine.display.animation import Samples
from ...engine.tasks import Animation
from ..blender import ownership
from ..blender.timeline import FIRST_FRAME, LAST_FRAME, frame_rate
from ..properties import metres_per_unit, scene_settings
from . import overlays
from .baked import BAKE, collection_for
from .gait import new_gait
from .instancing import instanced_people
from .keyframing import keyframed_people
from .looks import LOOK, dress

COLLECTION = "Evacuation"
FORMAT = 1


def new_bake(
    scene: bpy.types.Scene, animation: Animation
) -> Generator[float, None, ownership.Maker]:
    """Make a bake that is in no scene yet, in short steps that each give the share done.

    Closing it early takes all back. The first block of the result is the bake's collection.
    """
    rate, unit, count = frame_rate(scene), metres_per_unit(scene), len(animation.group)
    if (last_frame := _last_frame(scene, animation)) > LAST_FRAME:
        raise InputError(
            f"The run needs {last_frame:,} frames, more than Blender has: lower the frame rate.",
            "limit",
        )
    with ownership.Maker(BAKE) as make:
        collection = make(bpy.data.collections.new(f"New {COLLECTION}"))
        collection["evac_gait"] = gait = make(new_gait())
        if isinstance(animation.motion, Samples):
            collection.objects.link(instanced_people(make, animation, animation.motion, unit))
        else:
            for number, person in enumerate(
                keyframed_people(make, animation, animation.motion, gait, rate, unit)
            ):
                collection.objects.link(person)
                yield 0.9 * number / count
        layers = {}
        for name, layer in animation.layers.items():
            layers[name] = overlays.layer_mesh(make, f"New Evac {name}", layer)
            yield 0.9
        collection["evac_layers"] = layers
    return make


def _last_frame(scene: bpy.types.Scene, animation: Animation) -> int:
    return FIRST_FRAME + math.ceil(animation.duration * frame_rate(scene)) + 1


def install(
    scene: bpy.types.Scene, make: ownership.Maker, animation: Animation, state: str
) -> None:
    """Put a new bake in place of the last. `state` is the signature of what was simulated."""
    collection: Any = make.blocks[0]
    rate, unit = frame_rate(scene), metres_per_unit(scene)
    # It is in no scene yet, and clearing deletes what has no user.
    collection.use_fake_user = True
    remove(scene)
    collection.use_fake_user = False
    # Only now are the names of the last bake free.
    for block in make.blocks:
        block.name = block.name.removeprefix("New ")
    leaves = np.sort(animation.leaves[np.isfinite(animation.leaves)])
    stored = {
        "evac_format": FORMAT,
        "evac_rate": rate,
        "evac_signature": state,
        "evac_frame_range_before": (scene.frame_start, scene.frame_end),
        "evac_storeys": [height / unit for height in animation.storeys],
        "evac_bounds": (np.ravel(animation.bounds) / unit).tolist(),
        "evac_exit_times": leaves.tolist(),
    }
    for key, value in stored.items():
        collection[key] = value
    scene.collection.children.link(collection)
    scene.frame_start, scene.frame_end = FIRST_FRAME, _last_frame(scene, animation)
    settings = scene_settings(scene)
    settings.summary, settings.report = json.dumps(animation.summary), animation.report
    dress(scene)
    ownership.purge(BAKE)
    overlays.show(scene)


def remove(scene: bpy.types.Scene) -> None:
    collection = collection_for(BAKE, scene)
    if collection and (before := collection.get("evac_frame_range_before")):
        scene.frame_start, scene.frame_end = before
    for purpose in (overlays.LAYER, BAKE):
        ownership.remove(scene, purpose)
    ownership.purge(BAKE, LOOK)
    scene_settings(scene).summary = scene_settings(scene).report = ""
