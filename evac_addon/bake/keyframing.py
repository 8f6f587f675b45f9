"""Bakes a crowd in the default way, as one keyframed object for each person."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...engine.core.arrays import Floats
from ...engine.display.animation import Channel, Keys
from ...engine.display.cars import Car
from ...engine.display.departures import FADE
from ...engine.display.footwork import FOOTFALLS_BEFORE
from ...engine.tasks.animating import Animation
from ..blender.edits import added_to_digest
from ..blender.meshes import material_of, mesh_of, points_of
from ..blender.ownership import KEY, Maker
from ..blender.timeline import CONSTANT, FIRST_FRAME, LINEAR, add_curve
from ..blender.versions import curves_of, input_path
from .gait import add_gait

_FAR = 5000
"""Scene units from the origin beyond which single-precision keys would be too coarse."""

_HIDING_INTERVAL = 0.75
"""Seconds between the frames in which people are hidden. Blender rebuilds the scene in each."""

_CAR_COLOUR = (0.75, 0.55, 0.1)

_LATER_INPUTS = {
    **{f"left_{name}": ("Left", axis) for axis, name in enumerate("xyz")},
    **{f"right_{name}": ("Right", axis) for axis, name in enumerate("xyz")},
    "borne": ("Borne", 0),
    "sit": ("Sit", 0),
}
"""The input and axis of the channels that the gait of an older bake may lack.

Only older bakes have keys for the x and y of a foot.
"""

ALPHA = ("color", 3)
"""The data path and the axis by which a person fades out."""


class _Curve(NamedTuple):
    """The arguments of `add_curve` for one F-curve."""

    path: str
    axis: int
    keys: Floats
    interpolation: int


class _CrowdCurve(NamedTuple):
    """One channel's keys for everybody. Those of person n start at the row `first[n]`."""

    path: str
    axis: int
    keys: Floats
    first: list[int]

    def has_keys_for(self, person: int) -> bool:
        return self.first[person] < self.first[person + 1]

    def of(self, person: int) -> _Curve:
        rows = slice(self.first[person], self.first[person + 1])
        return _Curve(self.path, self.axis, self.keys[rows], LINEAR)


def targets_of(gait: Any) -> dict[str, tuple[str, int]]:
    """Return the data path and the axis that each channel of an animation is keyed on."""
    targets = {name: ("location", axis) for axis, name in enumerate("xyz")}
    targets["facing"] = ("rotation_euler", 2)
    targets["strides"] = (input_path(gait, "Strides"), 0)
    targets["swing"] = (input_path(gait, "Swing"), 0)
    for channel, (name, axis) in _LATER_INPUTS.items():
        if name in gait.interface.items_tree:
            targets[channel] = (input_path(gait, name), axis)
    return targets


def keyframed_people(
    make: Maker,
    animation: Animation,
    keys: Keys,
    collection: Any,
    rate: float,
    unit: float,
) -> Iterator[bpy.types.Object]:
    """Yield an animated object for each person, with an empty mesh until they are dressed.

    `rate` is frames a second, and `unit` is metres per scene unit. The bake's `collection` gives
    the gait, and is given the footfalls.
    """
    gait = collection["evac_gait"]
    middle = np.round(animation.start.mean(axis=0) / unit)
    offset = (middle * (np.abs(middle) > _FAR)).astype(np.float32)
    motion = _crowd_curves(keys.channels, gait, rate, unit, offset)
    footfalls = keys.footfalls / [unit, unit, 1] - offset * [1, 1, 0]
    points = make(points_of("New Evac footfalls", footfalls))
    collection["evac_footfalls"] = make(bpy.data.objects.new("New Evac footfalls", points))
    blank = make(bpy.data.meshes.new("New Evac figure"))
    interval = max(round(_HIDING_INTERVAL * rate), 1)
    gone = np.floor(animation.gone * rate / interval) * interval
    for number in range(len(animation.group)):
        person = make(bpy.data.objects.new(f"New Person {number:05d}", blank))
        person.location = animation.start[number] / unit - offset
        person.delta_location = offset
        person.scale = (animation.stature[number] / unit,) * 3
        hidden = _hidden_keys(animation.appears[number] * rate, gone[number])
        last_frame = _frame_of_leaving(hidden)
        curves = [channel.of(number) for channel in motion if channel.has_keys_for(number)]
        curves += _visibility_curves(hidden, last_frame, rate)
        _label(person, animation, number)
        person["evac_scale"] = person.scale.z
        person["evac_gone"] = last_frame
        person["evac_keys"] = _digest(curves)
        person["evac_base"] = offset.tolist()
        person["evac_footfall"] = int(keys.first_footfall[number]) + FOOTFALLS_BEFORE - 1
        person["evac_seat"] = keys.to_seats[number].tolist()
        add_gait(person, gait)
        action_curves = curves_of(person, make(bpy.data.actions.new(person.name)))
        for curve in curves:
            add_curve(action_curves, *curve)
        yield person


def _crowd_curves(
    channels: dict[str, Channel], gait: Any, rate: float, unit: float, offset: Floats
) -> list[_CrowdCurve]:
    curves = []
    for name, (path, axis) in targets_of(gait).items():
        if name not in channels:
            continue
        channel = channels[name]
        value = channel.value / unit - offset[axis] if path == "location" else channel.value
        keys = np.column_stack([FIRST_FRAME + channel.time * rate, value]).astype(np.float32)
        curves.append(_CrowdCurve(path, axis, keys, channel.first.tolist()))
    return curves


def _label(person: Any, animation: Animation, number: int) -> None:
    person[KEY] = f"person {number}"
    person["evac_person"] = number
    person["evac_group"] = int(animation.group[number]) + 1
    person["evac_party"] = int(animation.party[number]) + 1
    person["evac_exit"] = int(animation.exit[number]) + 1
    person["evac_dose"] = int(animation.dose[number])
    person["evac_knowledge"] = int(animation.knowledge[number]) + 1
    person["evac_build"] = int(animation.build[number])
    person["evac_outfit"] = int(animation.outfit[number])
    person["evac_profile"] = int(animation.profile[number]) + 1
    person["evac_crowd"] = int(animation.crowd[number]) + 1
    person["evac_luck"] = animation.key[number]


def _hidden_keys(appears: float, gone: float) -> Floats:
    """Return the (frame, hidden) keys of someone who is seen between two counts of frames.

    `appears` is NaN for someone who is never seen, and `gone` for someone who never leaves.
    """
    if math.isnan(appears):
        return np.array([(FIRST_FRAME, 1)], np.float32)
    keys = [(0, 1), (math.ceil(appears), 0)] if appears > 0 else [(0, 0)]
    if not math.isnan(gone):
        keys.append((max(math.ceil(gone), keys[-1][0] + 1), 1))
    return np.array(keys, np.float32) + np.array([FIRST_FRAME, 0], np.float32)


def _frame_of_leaving(hidden: Floats) -> float:
    """Return the frame in which someone who has been seen disappears, or 0 if there is none."""
    frame, is_hidden = hidden[-1]
    return float(frame) if len(hidden) > 1 and is_hidden else 0.0


def _visibility_curves(hidden: Floats, last_frame: float, rate: float) -> list[_Curve]:
    curves = [_Curve(path, 0, hidden, CONSTANT) for path in ("hide_viewport", "hide_render")]
    if last_frame:
        fade = np.array([(last_frame - FADE * rate, 1), (last_frame, 0)], "f4")
        curves.append(_Curve(*ALPHA, fade, LINEAR))
    return curves


def _digest(curves: list[_Curve]) -> str:
    """Return what `edits.digest_of` will give for these curves, without reading them back."""
    digest = 0
    for curve in curves:
        interpolations = np.full(len(curve.keys), curve.interpolation, np.int32)
        digest = added_to_digest(digest, curve.keys, interpolations)
    return str(digest)


def keyframed_car(make: Maker, car: Car, rate: float, unit: float) -> bpy.types.Object:
    """Make a lift's car, with its height keyframed."""
    name = f"New Car of {car.name}"
    mesh = make(mesh_of(name, car.triangles / unit))
    paint = partial(material_of, "Evac car", _CAR_COLOUR)
    mesh.materials.append(make.edited_or_new(bpy.data.materials, "car", paint))
    obj = make(bpy.data.objects.new(name, mesh))
    obj.location = np.array([car.place.real, car.place.imag, car.path[0, 1]]) / unit
    obj.color = (*_CAR_COLOUR, 1)
    obj["evac_car"] = True
    keys = (car.path * [rate, 1 / unit] + [FIRST_FRAME, 0]).astype(np.float32)
    curves = curves_of(obj, make(bpy.data.actions.new(name)))
    add_curve(curves, "location", 2, keys, LINEAR)
    return obj
