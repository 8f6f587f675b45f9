"""The layers that show the method. A bake keeps their meshes; an object shows each one."""

from typing import Any

import bpy
import numpy as np

from ...engine.display.colours import to_linear
from ...engine.display.overlays import Layer
from ..blender import ownership
from ..blender.meshes import material_of, polygons_of
from ..blender.nodes import Tree, new_group
from ..properties import metres_per_unit, scene_settings
from .baked import bake_of, cut_height

LAYER, CHECK = "layer", "check"
NAMES = ("surface", "paths", "grid", "trails", "congestion")


def layer_mesh(make: ownership.Maker, name: str, layer: Layer) -> bpy.types.Mesh:
    """In metres from its `evac_origin`, since meshes are single precision."""
    origin = np.round(layer.quads[0, 0], -3) if len(layer.quads) else np.zeros(3)
    corners = np.arange(4 * len(layer.quads)).reshape(-1, 4)
    mesh = make(polygons_of(name, (layer.quads - origin).reshape(-1, 3), corners))
    mesh["evac_origin"] = origin.tolist()
    used, shade = np.unique(layer.shade, return_inverse=True)
    for number in used.tolist():
        mesh.materials.append(
            make(material_of(f"{name} {number}", to_linear(layer.colours[number])))
        )
    mesh.polygons.foreach_set("material_index", shade.astype(np.int32))
    # For Solid view while people are coloured by speed, when it shows no materials.
    paint: Any = mesh.color_attributes.new("Colour", "BYTE_COLOR", "POINT")
    opaque = np.column_stack([layer.colours, np.ones(len(layer.colours))]).astype(np.float32)
    paint.data.foreach_set("color_srgb", opaque[layer.shade].repeat(4, axis=0).ravel())
    mesh.color_attributes.active_color_name = mesh.color_attributes.default_color_name = "Colour"
    return mesh


def show(scene: bpy.types.Scene) -> None:
    """An object for each layer that is switched on, and for no other."""
    ownership.remove(scene, LAYER)
    bake, settings = bake_of(scene), scene_settings(scene)
    wanted = [name for name in NAMES if getattr(settings, f"show_{name}")]
    if bake and wanted:
        meshes = {f"Evac {name}": bake.collection["evac_layers"][name] for name in wanted}
        _place(scene, ownership.Maker(LAYER), "Evac layers", meshes)


def show_check(scene: bpy.types.Scene, layer: Layer) -> None:
    ownership.remove(scene, CHECK)
    with ownership.Maker(CHECK) as make:
        collection = _place(
            scene, make, "Evac check", {"Evac check": layer_mesh(make, "Evac check", layer)}
        )
    collection.hide_render = True
    # It is needed before anyone has taken the roof off.
    collection.objects[0].show_in_front = True


def _place(scene: bpy.types.Scene, make: ownership.Maker, name: str, meshes: dict[str, Any]) -> Any:
    collection, unit = make(bpy.data.collections.new(name)), metres_per_unit(scene)
    for label, mesh in meshes.items():
        obj: Any = make(bpy.data.objects.new(label, mesh))
        obj.location, obj.scale = np.array(mesh["evac_origin"]) / unit, (1 / unit,) * 3
        obj.visible_shadow, obj.hide_select = False, True
        if (cut := cut_height(scene)) is not None:
            tree = Tree(make(new_group("Evac cut")))
            height, limit = tree.parts(tree("InputPosition"))[2], (cut - obj.location.z) * unit
            tree.finish(tree.without_above(tree.inputs["Geometry"], height, limit, "FACE"))
            obj.modifiers.new("Evac cut", "NODES").node_group = tree.group
        collection.objects.link(obj)
    scene.collection.children.link(collection)
    return collection
