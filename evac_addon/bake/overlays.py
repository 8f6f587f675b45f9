"""Shows the layers that explain a run, such as the walkable surface and the congestion.

A bake keeps the meshes of all its layers. An object is made for each one that is switched on.
"""

from functools import partial
from typing import Any

import bpy
import numpy as np

from ...engine.building.surface.sizes import STEP
from ...engine.core.arrays import Floats
from ...engine.display.colours import to_linear
from ...engine.display.method import WALKING
from ...engine.display.overlays import Layer
from ..blender import collections, ownership
from ..blender.meshes import add_attribute, material_of, polygons_of
from ..blender.nodes import Tree, new_group
from ..blender.timeline import FIRST_FRAME
from ..properties import metres_per_unit, scene_settings
from ..upgrades import stored
from .baked import STAGE, bake_of, collection_for, view_of
from .fog import volume_of

# The purposes with which a run's layers, and the layer of a check of the model, are tagged.
LAYER = "layer"
CHECK = "check"

NAMES = ("surface", "paths", "grid", "trails", "congestion", "pressure", "unsigned", "repairs")
"""The layers that have a switch of their own, `show_<name>`, and are shown even when empty."""

_MODIFIER = "Evac view"

_UNBOUNDED = 1e9
"""A height in metres beyond any building."""


def layer_mesh(make: ownership.Maker, name: str, layer: Layer) -> bpy.types.Mesh:
    """Make the mesh of a layer, in metres from its `evac_origin`: meshes are single precision."""
    origin = np.round(layer.quads[0, 0], -3) if len(layer.quads) else np.zeros(3)
    corners = np.arange(4 * len(layer.quads)).reshape(-1, 4)
    mesh = make(polygons_of(name, (layer.quads - origin).reshape(-1, 3), corners))
    mesh["evac_origin"] = origin.tolist()
    shades, slot = np.unique(layer.shade, return_inverse=True)
    for shade in shades.tolist():
        new = partial(_paint, f"{name} {shade}", to_linear(layer.colours[shade]), layer.opacity)
        key = f"{name.removeprefix('New ')} {shade}"
        mesh.materials.append(make.edited_or_new(bpy.data.materials, key, new))
    if layer.during is not None:
        add_attribute(mesh, "from", layer.during[:, 0].repeat(4))
        add_attribute(mesh, "until", layer.during[:, 1].repeat(4))
    slots: Any = mesh.attributes.new("material_index", "INT", "FACE")
    slots.data.foreach_set("value", slot.astype(np.int32))
    if layer.opacity < 1:
        # With no colours of its own it takes its object's, which can be seen through.
        mesh["evac_tint"] = [*to_linear(layer.colours[0]).tolist(), layer.opacity]
    else:
        _add_vertex_colours(mesh, layer)
    return mesh


def _add_vertex_colours(mesh: Any, layer: Layer) -> None:
    """Colour a layer for Solid view, which shows no materials while it shows people's colours."""
    attribute = mesh.color_attributes.new("Colour", "BYTE_COLOR", "POINT")
    opaque = np.column_stack([layer.colours, np.ones(len(layer.colours))]).astype(np.float32)
    attribute.data.foreach_set("color_srgb", opaque[layer.shade].repeat(4, axis=0).ravel())
    mesh.color_attributes.active_color_name = "Colour"
    mesh.color_attributes.default_color_name = "Colour"


def _paint(name: str, colour: Any, opacity: float) -> Any:
    material = material_of(name, colour, opacity)
    if opacity < 1:
        material.surface_render_method = "BLENDED"
    return material


def show(scene: bpy.types.Scene) -> None:
    """Give the scene an object for each layer that is switched on, and for no other."""
    ownership.remove(scene, LAYER)
    bake = bake_of(scene)
    meshes = bake.collection["evac_layers"] if bake else {}
    shown = shown_layers(scene)
    if bake and shown:
        make = ownership.Maker(LAYER)
        collection = make(bpy.data.collections.new("Evac layers"))
        collections.link(scene, collection, LAYER)
        for name in shown:
            mesh = meshes[name]
            if name == "smoke" and bake.shots and _is_seen_from_inside(scene):
                mesh = volume_of(make, mesh)
            obj = _object_of(scene, make, f"Evac {name}", mesh)
            step = scene_settings(scene).method_step if name == "method" else None
            _build_nodes(
                scene, obj, rate=bake.rate if "from" in mesh.attributes else None, step=step
            )
            make.place(scene, collection, f"layer {name}", obj)
    _show_checked_storey(scene)


def shown_layers(scene: bpy.types.Scene) -> list[str]:
    """Name the layers of the scene's bake that are switched on, and are not left out as empty."""
    bake = bake_of(scene)
    meshes = bake.collection["evac_layers"] if bake else {}
    wanted = _switched_on(scene)
    return [name for name in wanted if name in meshes and (name in NAMES or meshes[name].polygons)]


def _is_seen_from_inside(scene: bpy.types.Scene) -> bool:
    stage = collection_for(STAGE, scene)
    return bool(stage and stage.get("evac_indoors"))


def _switched_on(scene: bpy.types.Scene) -> list[str]:
    settings = scene_settings(scene)
    if settings.method_step:
        return ["built", "method" if settings.method_step < WALKING else "correction"]
    names = [name for name in NAMES if getattr(settings, f"show_{name}")]
    names.append("built")
    if collection_for(STAGE, scene):
        names.append("hazards")
    if collection_for(STAGE, scene) and not _is_seen_from_inside(scene):
        names += ["places", "signs"]
        if settings.live_congestion:
            names.append("queues")
    if settings.show_smoke:
        names.append("smoke")
    return names


def show_check(scene: bpy.types.Scene, layer: Layer) -> None:
    """Show the layer of a check of the model in the viewport, in place of the last one."""
    ownership.remove(scene, CHECK)
    with ownership.Maker(CHECK) as make:
        collection = make(bpy.data.collections.new("Evac check"))
        obj = _object_of(scene, make, "Evac check", layer_mesh(make, "Evac check", layer))
        collection.objects.link(make(obj))
    collection.hide_render = True
    scene.collection.children.link(collection)
    _show_checked_storey(scene)


def _show_checked_storey(scene: Any) -> None:
    """Limit the layer of a check to the storey that is chosen in the sidebar."""
    settings = scene_settings(scene)
    heights = list(stored(settings, "check").get("storeys", {}).values())
    borders = [-_UNBOUNDED, *heights[1:], _UNBOUNDED]
    storey = min(settings.check_storey, len(borders) - 2)
    for obj in ownership.made_for(CHECK, scene.objects):
        # It is needed before anyone has taken the roof off, but must not cover people.
        obj.show_in_front = bake_of(scene) is None
        if _MODIFIER in obj.modifiers:
            _build_nodes(scene, obj, band=np.array(borders[storey : storey + 2]) - STEP)


def _object_of(scene: Any, make: ownership.Maker, name: str, mesh: Any) -> Any:
    obj: Any = bpy.data.objects.new(name, mesh)
    unit = metres_per_unit(scene)
    obj.location = np.array(mesh["evac_origin"]) / unit
    obj.scale = (1 / unit,) * 3
    obj.color = mesh.get("evac_tint", obj.color)[:]
    obj.visible_shadow = False
    obj.hide_select = True
    obj.modifiers.new(_MODIFIER, "NODES").node_group = make(new_group("Evac view"))
    return obj


def _build_nodes(
    scene: Any,
    obj: Any,
    *,
    rate: float | None = None,
    step: float | None = None,
    band: Floats | None = None,
) -> None:
    """Write the nodes that cut and shift a layer with the building.

    With a `rate` in frames a second, each face is shown only during its own time, for which a
    `step` of the method may stand. With a `band`, only the faces between those two heights in
    metres are shown.
    """
    tree = Tree(obj.modifiers[_MODIFIER].node_group)
    geometry = tree.inputs["Geometry"]
    unit = metres_per_unit(scene)
    if rate:
        now = step or tree.seconds(FIRST_FRAME, rate)
        too_early = tree.math("LESS_THAN", now, tree.attribute("from"))
        too_late = tree.math("GREATER_THAN", now, tree.attribute("until"))
        geometry = tree("DeleteGeometry", geometry, tree.math("MAXIMUM", too_early, too_late))
    if band is not None:
        height = tree.parts(tree("InputPosition"))[2]
        low, high = band - obj.location.z * unit
        geometry = tree.without_above(geometry, height, high, "FACE")
        depth = tree.math("MULTIPLY", height, -1)
        geometry = tree.without_above(geometry, depth, -low, "FACE")
    tree.finish(view_of(scene, unit).applied(tree, geometry, obj, "FACE"))
