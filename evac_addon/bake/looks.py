"""What baked people look like: their figure and their colours. Neither needs a new run."""

from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ...engine.core.arrays import Floats, Ints
from ...engine.display.colours import SPEED_STEP, SPEEDS, palette, srgb, to_linear
from ..blender import ownership
from ..blender.meshes import add_attribute, material_of, read_attribute
from ..blender.timeline import LINEAR, add_curve, keys_of
from ..blender.versions import curves_in, input_path, set_input
from ..properties import metres_per_unit, own_figure, scene_settings
from .baked import Bake, bake_of, cut_height
from .figure import figure_mesh
from .gait import MODIFIER, STRIDE, add_gait, build_gait
from .instancing import POSES, build_player

LOOK = "look"
PARTY_COLOURS = 20
_GREY = srgb("9A9A9A")


@dataclass(frozen=True, eq=False)
class Scheme:
    """Each person's `shade` indexes the linear `colours`. `labels` name them, for a legend."""

    title: str
    shade: Ints
    colours: Floats
    labels: dict[int, str]


def scheme_of(scene: bpy.types.Scene, bake: Bake) -> Scheme:
    kind, summary = scene_settings(scene).colour_by.lower(), bake.summary
    if kind == "speed":
        labels = [f"{n * SPEED_STEP:.1f} m/s and up" for n in range(len(SPEEDS))]
        shade = np.zeros(summary["people"], int)
        return Scheme("Speed", shade, to_linear(srgb(*SPEEDS)), dict(enumerate(labels)))
    if bake.player:
        label = read_attribute(bake.player.data, kind).astype(int)
    else:
        label = np.array([person[f"evac_{kind}"] for person in bake.people], int)
    if kind == "group":
        labels = [f"{one['id']}: {one['exit'] or 'no way out'}" for one in summary["groups"]]
        return Scheme("Group", label - 1, to_linear(palette(len(labels))), dict(enumerate(labels)))
    if kind == "exit":
        labels = ["Not out", *(one["name"] for one in summary["exits"])]
        colours = to_linear(np.vstack([_GREY, palette(len(labels) - 1)]))
        return Scheme("Exit", label, colours, {n: labels[n] for n in np.unique(label).tolist()})
    shade = np.where(label > 0, (label - 1) % PARTY_COLOURS + 1, 0)
    colours = to_linear(np.vstack([_GREY, palette(PARTY_COLOURS)]))
    return Scheme("Party", shade, colours, {0: "Alone", 1: "Any colour: in a party"})


def dress(scene: bpy.types.Scene) -> None:
    """Give the scene's baked people the figure and colours that its settings ask for."""
    if not (bake := bake_of(scene)):
        return
    settings, scheme, gait = scene_settings(scene), scheme_of(scene, bake), bake.gait
    by_speed, cut = settings.colour_by == "SPEED", cut_height(scene)
    build_gait(gait, settings, metres_per_unit(scene), None if bake.player else cut)
    body = figure_mesh(human=settings.figure != "MARKER" and not own_figure(settings))
    make, meshes = ownership.Maker(LOOK), []
    for number, colour in enumerate(scheme.colours):
        meshes.append(mesh := make(body.copy()))
        mesh.materials.append(make(material_of("Evac", colour, by_object=not bake.player)))
        mesh["evac_name"] = f"Evac {scheme.title.lower()} {number + 1}"
    bpy.data.meshes.remove(body)
    if bake.player:
        add_attribute(bake.player.data, "shade", scheme.shade)
        build_player(bake.player, _poses(make, meshes, gait), bake.rate, by_speed, cut)
    else:
        idle = settings.figure == "MARKER" and cut is None
        for person, shade in zip(bake.people, scheme.shade.tolist(), strict=False):
            person.data, person.color = meshes[shade], (*scheme.colours[shade], 1)
            if modifier := person.modifiers.get(MODIFIER):
                if modifier.show_render == idle:
                    modifier.show_viewport = modifier.show_render = not idle
                set_input(modifier, "Colour", meshes[shade].materials[0])
            _key_speed(person, gait, bake.rate * metres_per_unit(scene), by_speed, scheme.colours)
    ownership.purge(LOOK)
    kept: list[Any] = ownership.made_for(LOOK, bpy.data.meshes)
    for look in kept:
        if name := look.pop("evac_name", None):
            look.name = look.materials[0].name = name


def _poses(make: ownership.Maker, meshes: list[Any], gait: Any) -> bpy.types.Collection:
    """In no scene. Geometry Nodes takes a collection's objects in the order of their names."""
    collection = make(bpy.data.collections.new("Evac poses"))
    for shade, mesh in enumerate(meshes):
        for pose in range(POSES + 1):
            obj = make(bpy.data.objects.new(f"Evac pose {shade:03d}-{pose:02d}", mesh))
            modifier = add_gait(obj, gait)
            set_input(modifier, "Strides", (pose + 0.5) / POSES)
            set_input(modifier, "Swing", float(pose < POSES))
            set_input(modifier, "Colour", mesh.materials[0])
            collection.objects.link(obj)
    return collection


def _key_speed(person: Any, gait: Any, scale: float, wanted: bool, colours: Floats) -> None:
    """Key the object's colour from the slope of its strides, or take such keys away."""
    if (curves := curves_in(person)) is None:
        return
    for axis in range(3):
        if curve := curves.find("color", index=axis):
            curves.remove(curve)
    if wanted and (curve := curves.find(input_path(gait, "Strides"))):
        frame, strides = keys_of(curve).T
        speed = np.diff(strides) / np.diff(frame) * STRIDE * person.scale.z * scale
        shade = np.minimum(speed / SPEED_STEP, len(colours) - 1).astype(int)
        # Each stretch keeps its colour but for a short blend into the next.
        frames = np.column_stack([frame[:-1], frame[1:]]) + np.outer(np.diff(frame), [0.1, -0.1])
        for axis in range(3):
            keys = np.column_stack([frames.ravel(), np.repeat(colours[shade, axis], 2)])
            add_curve(curves, "color", axis, keys, LINEAR)


def show_keyed_colours(scene: Any, screen: Any) -> None:
    """Solid view shows no changing material. Its Attribute mode falls back on objects' colours."""
    bake = bake_of(scene)
    wanted = bake and not bake.player and scene_settings(scene).colour_by == "SPEED"
    for area in screen.areas if screen and bake else ():
        if area.type == "VIEW_3D" and (shading := area.spaces.active.shading).type == "SOLID":
            if wanted and shading.color_type == "MATERIAL":
                shading.color_type, scene["evac_shading_changed"] = "VERTEX", True
            elif not wanted and shading.color_type == "VERTEX" and "evac_shading_changed" in scene:
                shading.color_type = "MATERIAL"
    if not wanted:
        scene.pop("evac_shading_changed", None)
