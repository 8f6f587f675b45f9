"""The one place where a result is written into the scene, as an object per person."""

import json
import math
from typing import Any

import bpy
import numpy as np

from ..engine.animation import Animation
from ..engine.arrays import Floats
from ..engine.errors import InputError
from ..engine.pictures.colours import palette, to_linear
from . import ownership
from .figure import figure
from .meshes import material_of, mesh_of
from .properties import metres_per_unit, scene_settings
from .versions import curves_of

BAKE = "bake"
COLLECTION = "Evacuation"
FORMAT = 1
FIRST_FRAME = 1

_LAST_FRAME = 1_048_574
_CONSTANT, _LINEAR = 0, 1
_FAR = 5000
"""Scene units from the origin beyond which single-precision keys would be too coarse."""


def frame_rate(scene: bpy.types.Scene) -> float:
    return float(scene.render.fps / scene.render.fps_base)


def baked_collection(scene: bpy.types.Scene) -> bpy.types.Collection | None:
    return next(iter(ownership.made_for(BAKE, scene.collection.children_recursive)), None)


def baked_summary(scene: bpy.types.Scene) -> dict[str, Any] | None:
    text = scene_settings(scene).summary
    return json.loads(text) if text else None


def bake(scene: bpy.types.Scene, animation: Animation) -> None:
    """Replace the scene's last bake. If this fails, the scene is as it was."""
    rate = frame_rate(scene)
    last_frame = FIRST_FRAME + math.ceil(animation.duration * rate) + 1
    if last_frame > _LAST_FRAME:
        raise InputError(
            f"The run needs {last_frame:,} frames, more than Blender has: lower the frame rate."
        )
    with ownership.Maker(BAKE) as make:
        collection = make(bpy.data.collections.new("New evacuation"))
        people = _people(make, animation, rate, metres_per_unit(scene))
        for person in people:
            collection.objects.link(person)

    clear(scene)
    # Only now are the names of the last bake free.
    collection.name = COLLECTION
    for number, person in enumerate(people):
        animated: Any = person.animation_data
        person.name = animated.action.name = f"Person {number:05d}"
    for block in make.blocks:
        block.name = block.name.removeprefix("New ")
    collection["evac_format"] = FORMAT
    collection["evac_frame_range_before"] = (scene.frame_start, scene.frame_end)
    scene.collection.children.link(collection)
    scene.frame_start, scene.frame_end = FIRST_FRAME, last_frame
    scene_settings(scene).summary = json.dumps(animation.summary)
    scene.frame_set(FIRST_FRAME)


def clear(scene: bpy.types.Scene) -> None:
    collection = baked_collection(scene)
    if collection and (before := collection.get("evac_frame_range_before")):
        scene.frame_start, scene.frame_end = before
    ownership.remove(scene, BAKE)
    scene_settings(scene).summary = ""


def _people(
    make: ownership.Maker, animation: Animation, rate: float, unit: float
) -> list[bpy.types.Object]:
    colours = to_linear(palette(animation.group.max() + 1))
    body, meshes = figure() / unit, []
    for number, colour in enumerate(colours, start=1):
        meshes.append(mesh := make(mesh_of(f"New Evac group {number}", body, smooth=True)))
        mesh.materials.append(make(material_of(f"New Evac group {number}", colour, by_object=True)))

    middle = np.round(animation.start.mean(axis=0) / unit)
    offset = (middle * (np.abs(middle) > _FAR)).astype(np.float32)
    values = [
        channel.value / unit - shift
        for channel, shift in zip(animation.channels, offset, strict=False)
    ]
    keys = [
        np.column_stack([FIRST_FRAME + channel.time * rate, value]).astype(np.float32)
        for channel, value in zip(
            animation.channels, [*values, animation.channels[3].value], strict=True
        )
    ]
    targets = [("location", 0), ("location", 1), ("location", 2), ("rotation_euler", 2)]

    people = []
    for number, group in enumerate(animation.group.tolist()):
        person = make(bpy.data.objects.new(f"New person {number}", meshes[group]))
        person.color = (*colours[group], 1)
        person.location, person.delta_location = animation.start[number] / unit - offset, offset
        person["evac_person"], person["evac_group"] = number, group + 1
        curves = curves_of(person, make(bpy.data.actions.new(person.name)))
        for (path, axis), channel, rows in zip(targets, animation.channels, keys, strict=True):
            first, stop = channel.first[number : number + 2]
            _add_curve(curves, path, axis, rows[first:stop], _LINEAR)
        hidden = _hidden_keys(animation.appears[number] * rate, animation.leaves[number] * rate)
        for path in ("hide_viewport", "hide_render"):
            _add_curve(curves, path, 0, hidden, _CONSTANT)
        people.append(person)
    return people


def _hidden_keys(appears: float, leaves: float) -> Floats:
    """(frame, hidden) for someone on the floor between two frame counts, either of them NaN."""
    if math.isnan(appears):
        return np.array([(FIRST_FRAME, 1)], np.float32)
    keys = [(0, 1), (math.ceil(appears), 0)] if appears > 0 else [(0, 0)]
    if not math.isnan(leaves):
        keys.append((max(math.ceil(leaves), keys[-1][0] + 1), 1))
    return np.array(keys, np.float32) + np.array([FIRST_FRAME, 0], np.float32)


def _add_curve(curves: Any, path: str, axis: int, keys: Floats, interpolation: int) -> None:
    if len(keys):
        curve = curves.new(path, index=axis)
        curve.keyframe_points.add(len(keys))
        curve.keyframe_points.foreach_set("co", keys.ravel())
        curve.keyframe_points.foreach_set(
            "interpolation", np.full(len(keys), interpolation, np.int32)
        )
        curve.update()
