"""The default bake: one keyframed object for each person."""

import math
from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np

from ...engine.core.arrays import Floats
from ...engine.display.animation import Channel
from ...engine.tasks import Animation
from ..blender.ownership import Maker
from ..blender.timeline import CONSTANT, FIRST_FRAME, LINEAR, add_curve
from ..blender.versions import curves_of, input_path
from .gait import STRIDE, add_gait

_FAR = 5000
"""Scene units from the origin beyond which single-precision keys would be too coarse."""


def keyframed_people(
    make: Maker,
    animation: Animation,
    channels: tuple[Channel, ...],
    gait: Any,
    rate: float,
    unit: float,
) -> Iterator[bpy.types.Object]:
    middle = np.round(animation.start.mean(axis=0) / unit)
    offset = (middle * (np.abs(middle) > _FAR)).astype(np.float32)
    x, y, z, facing, walked, swing = (channel.value for channel in channels)
    walker = np.repeat(np.arange(len(animation.group)), np.diff(channels[4].first))
    strides = walked / (STRIDE * animation.stature[walker]) + walker * 0.618 % 1
    places = (values / unit - shift for values, shift in zip((x, y, z), offset, strict=True))
    keys = [
        np.column_stack([FIRST_FRAME + channel.time * rate, value]).astype(np.float32)
        for channel, value in zip(channels, (*places, facing, strides, swing), strict=True)
    ]
    targets = [("location", 0), ("location", 1), ("location", 2), ("rotation_euler", 2)]
    targets += [(input_path(gait, name), 0) for name in ("Strides", "Swing")]
    blank = make(bpy.data.meshes.new("New Evac figure"))
    for number, group in enumerate(animation.group.tolist()):
        person = make(bpy.data.objects.new(f"New Person {number:05d}", blank))
        person.location, person.delta_location = animation.start[number] / unit - offset, offset
        person.scale = (animation.stature[number] / unit,) * 3
        person["evac_person"], person["evac_group"] = number, group + 1
        person["evac_party"] = int(animation.party[number]) + 1
        person["evac_exit"] = int(animation.exit[number]) + 1
        add_gait(person, gait)
        curves = curves_of(person, make(bpy.data.actions.new(person.name)))
        for (path, axis), channel, rows in zip(targets, channels, keys, strict=True):
            add_curve(curves, path, axis, rows[slice(*channel.first[number : number + 2])], LINEAR)
        hidden = _hidden_keys(animation.appears[number] * rate, animation.leaves[number] * rate)
        for path in ("hide_viewport", "hide_render"):
            add_curve(curves, path, 0, hidden, CONSTANT)
        yield person


def _hidden_keys(appears: float, leaves: float) -> Floats:
    """(frame, hidden) for someone on the floor between two frame counts, either of them NaN."""
    if math.isnan(appears):
        return np.array([(FIRST_FRAME, 1)], np.float32)
    keys = [(0, 1), (math.ceil(appears), 0)] if appears > 0 else [(0, 0)]
    if not math.isnan(leaves):
        keys.append((max(math.ceil(leaves), keys[-1][0] + 1), 1))
    return np.array(keys, np.float32) + np.array([FIRST_FRAME, 0], np.float32)
