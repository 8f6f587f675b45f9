"""Writes the result of a run into the scene, and takes it out again."""

import json
import math
from collections.abc import Generator
from typing import Any

import bpy
import numpy as np

from ...engine.core.errors import InputError
from ...engine.display.animation import Samples
from ...engine.tasks.animating import Animation
from ..blender import collections, ownership
from ..blender.edits import changes
from ..blender.meshes import add_attribute, points_of
from ..blender.slicing import Steps
from ..blender.timeline import FIRST_FRAME, LAST_FRAME, frame_rate
from ..properties import metres_per_unit, scene_settings
from ..upgrades import BAKE_FORMAT
from . import overlays, people
from .baked import BAKE, collection_for, set_aside
from .gait import new_gait
from .instancing import instanced_people
from .keyframing import keyframed_car, keyframed_people
from .looks import LOOK

COLLECTION = "Evacuation"

LEAD_IN = 2.0
"""Seconds for which the film runs before the first person moves."""

_LANDMARKS = ("names", "signs", "hazards", "places", "holes")

_PEOPLE_SHARE = 0.9
"""The share of the progress bar that making the people takes up."""


def new_bake(
    scene: bpy.types.Scene, animation: Animation
) -> Generator[float, None, ownership.Maker]:
    """Make a bake that is in no scene yet, in short steps that each yield the share done.

    Closing the generator early deletes all that it made. The first block of the returned maker is
    the bake's collection.
    """
    rate = frame_rate(scene)
    unit = metres_per_unit(scene)
    last_frame = _last_frame(scene, animation)
    if last_frame > LAST_FRAME:
        raise InputError(
            f"The run needs {last_frame:,} frames, more than Blender has: lower the frame rate.",
            "limit",
        )
    with ownership.Maker(BAKE) as make:
        collection = make(bpy.data.collections.new(f"New {COLLECTION}"))
        collection["evac_gait"] = _edited_gait(scene) or make(new_gait())
        if isinstance(animation.motion, Samples):
            collection.objects.link(instanced_people(make, animation, animation.motion, unit))
        else:
            crowd = keyframed_people(make, animation, animation.motion, collection, rate, unit)
            for number, person in enumerate(crowd):
                collection.objects.link(person)
                yield _PEOPLE_SHARE * number / len(animation.group)
        for car in animation.cars:
            collection.objects.link(keyframed_car(make, car, rate, unit))
        layers = {}
        for name, layer in animation.layers.items():
            layers[name] = overlays.layer_mesh(make, f"New Evac {name}", layer)
            yield _PEOPLE_SHARE
        collection["evac_layers"] = layers
        collection["evac_floor"] = _floor_points(make, animation)
    return make


def _edited_gait(scene: bpy.types.Scene) -> Any:
    """Return the last bake's gait if the user has edited it, and otherwise None."""
    last_bake = collection_for(BAKE, scene)
    gait = last_bake.get("evac_gait") if last_bake else None
    return gait if changes(gait) else None


def _floor_points(make: ownership.Maker, animation: Animation) -> bpy.types.Mesh:
    landmarks = animation.landmarks
    floor = make(points_of("New Evac floor", landmarks.floor - landmarks.bounds[0]))
    add_attribute(floor, "used", landmarks.used)
    return floor


def _first_frame(scene: bpy.types.Scene, animation: Animation) -> int:
    start = min(animation.summary["timeline"]["first_start"] or 0, animation.duration)
    return FIRST_FRAME + math.floor(max(start - LEAD_IN, 0) * frame_rate(scene))


def _last_frame(scene: bpy.types.Scene, animation: Animation) -> int:
    return FIRST_FRAME + math.ceil(animation.duration * frame_rate(scene)) + 1


def installing(scene: Any, make: ownership.Maker, animation: Animation, state: str) -> Steps[None]:
    """Put a new bake, not yet dressed, in place of the last.

    `state` is the signature of the scene as it was simulated.
    """
    collection: Any = make.blocks[0]
    # It is in no scene yet, and clearing deletes what has no user.
    collection.use_fake_user = True
    yield from removing(scene)
    collection.use_fake_user = False
    # Only now are the names of the last bake free.
    for block in make.blocks:
        block.name = block.name.removeprefix("New ")
        yield
    saved_actions = people.take_over(scene, collection)
    for key, value in _run_properties(scene, animation, state).items():
        collection[key] = value
    collection["evac_saved_keys"] = json.dumps(saved_actions)
    collections.link(scene, collection, BAKE)
    range_is_the_users = scene.pop("evac_own_range", None) == _range_text(scene)
    if not range_is_the_users:
        scene.frame_start, scene.frame_end = collection["evac_frame_range"]
    settings = scene_settings(scene)
    settings.summary = json.dumps(animation.summary)
    settings.report = animation.report


def _run_properties(scene: Any, animation: Animation, state: str) -> dict[str, Any]:
    """Return the custom properties by which the bake's collection describes its run."""
    unit = metres_per_unit(scene)
    landmarks = animation.landmarks
    people_out = np.isfinite(animation.leaves).sum()
    leaving_order = np.argsort(animation.leaves)[:people_out]
    return {
        "evac_format": BAKE_FORMAT,
        "evac_rate": frame_rate(scene),
        "evac_signature": state,
        "evac_frame_range_before": (scene.frame_start, scene.frame_end),
        "evac_frame_range": (_first_frame(scene, animation), _last_frame(scene, animation)),
        "evac_storeys": [height / unit for height in landmarks.storeys],
        "evac_bounds": (np.ravel(landmarks.bounds) / unit).tolist(),
        "evac_exit_times": animation.leaves[leaving_order].tolist(),
        "evac_exits_used": animation.exit[leaving_order].tolist(),
        "evac_landmarks": json.dumps({name: getattr(landmarks, name) for name in _LANDMARKS}),
        "evac_shots": json.dumps(animation.shots),
        "evac_fittings": json.dumps(list(map(vars, animation.fittings))),
    }


def _range_text(scene: bpy.types.Scene) -> str:
    return f"{scene.frame_start} {scene.frame_end}"


def removing(scene: bpy.types.Scene) -> Steps[None]:
    """Take the bake out of a scene in short steps, keeping what the user has edited."""
    collection = collection_for(BAKE, scene)
    is_edited = people.edit_test()
    edited = set()
    with set_aside(scene):
        for obj in ownership.made_for(BAKE, scene.objects):
            if is_edited(obj):
                edited.add(obj)
            yield
        # With no summary the sidebar shows nothing of a bake that is half gone.
        settings = scene_settings(scene)
        settings.summary = ""
        settings.report = ""
        if collection:
            _restore_frame_range(scene, collection)
        yield from ownership.removing(scene, overlays.LAYER)
    yield from ownership.removing(scene, BAKE, lambda obj: obj in edited)
    yield from ownership.purging(BAKE, LOOK)


def _restore_frame_range(scene: bpy.types.Scene, collection: Any) -> None:
    """Go back to the range from before the bake, unless the user has since set their own."""
    if (scene.frame_start, scene.frame_end) == tuple(collection["evac_frame_range"]):
        scene.frame_start, scene.frame_end = collection["evac_frame_range_before"]
    else:
        scene["evac_own_range"] = _range_text(scene)
