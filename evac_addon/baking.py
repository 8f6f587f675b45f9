"""The one place where a result is written into the scene."""

import json
import math
from collections.abc import Iterator

import bpy
import numpy as np

from ..engine.animation import Samples
from ..engine.errors import InputError
from ..engine.tasks import Animation
from . import overlays, ownership, staging
from .baked import BAKE, STAGE, collection_for
from .gait import new_gait
from .instancing import instanced_people
from .keyframing import keyframed_people
from .looks import LOOK, dress
from .properties import metres_per_unit, scene_settings
from .staleness import signature
from .timeline import FIRST_FRAME, LAST_FRAME, frame_rate

COLLECTION = "Evacuation"
FORMAT = 1


def bake(scene: bpy.types.Scene, animation: Animation) -> None:
    """Replace the scene's last bake. If this fails, the scene is as it was."""
    for _ in baking(scene, animation, signature(scene)):
        pass


def baking(scene: bpy.types.Scene, animation: Animation, state: str) -> Iterator[float]:
    """`bake` in short steps, each giving the share done. Closing it early takes all back.

    `state` is the signature of the scene that was simulated.
    """
    rate, unit, count = frame_rate(scene), metres_per_unit(scene), len(animation.group)
    last_frame = FIRST_FRAME + math.ceil(animation.duration * rate) + 1
    if last_frame > LAST_FRAME:
        raise InputError(
            f"The run needs {last_frame:,} frames, more than Blender has: lower the frame rate."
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

    was_staged = collection_for(STAGE, scene) is not None
    # It is in no scene yet, and clearing deletes what has no user.
    collection.use_fake_user = True
    clear(scene)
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
    scene.frame_start, scene.frame_end = FIRST_FRAME, last_frame
    settings = scene_settings(scene)
    settings.summary, settings.report = json.dumps(animation.summary), animation.report
    dress(scene)
    ownership.purge(BAKE)
    overlays.show(scene)
    if was_staged:
        staging.set_up(scene)
    scene.frame_set(FIRST_FRAME)


def clear(scene: bpy.types.Scene) -> None:
    staging.take_down(scene, redress=False)
    collection = collection_for(BAKE, scene)
    if collection and (before := collection.get("evac_frame_range_before")):
        scene.frame_start, scene.frame_end = before
    for purpose in (overlays.LAYER, BAKE):
        ownership.remove(scene, purpose)
    ownership.purge(BAKE, LOOK)
    scene_settings(scene).summary = scene_settings(scene).report = ""
