"""Taking off what hides the crowd. The user's objects are only hidden, and cut copies stand in."""

from collections import defaultdict
from typing import Any

import bmesh
import bpy
import numpy as np

from ...engine.scenario.building import is_solid
from ..blender.ownership import Maker, is_ours
from ..properties import metres_per_unit, object_settings, scene_settings
from ..scene.geometry import CUT_AWAY, SHAPED


def cut_away(scene: Any, layer: Any, make: Maker, collection: Any, height: float | None) -> None:
    """Hide what is above `height`, and the volumes and doors that people walk through."""
    layer.update()
    extents, copies = defaultdict[Any, list[float]](list), []
    for instance in layer.depsgraph.object_instances:
        shape = instance.object
        owner = instance.parent.original if instance.is_instance else shape.original
        if shape.type == "MESH" and not is_ours(owner) and not owner.hide_render:
            matrix = np.array(instance.matrix_world)
            z = np.array(shape.bound_box) @ matrix[2, :3] + matrix[2, 3]
            extents[owner] += [z.min(), z.max()]
    unit, figure = metres_per_unit(scene), scene_settings(scene).figure_object
    shaped = [obj for obj in layer.objects if obj.type in SHAPED or obj in extents]
    shaped = [obj for obj in shaped if not is_ours(obj) and not obj.hide_render]
    airy = {obj for obj in shaped if obj == figure or _is_air(obj, unit)}
    tall = {
        obj
        for obj in shaped
        # Whatever is hidden in the viewport alone was most likely hidden to look inside.
        if height is not None and max(extents.get(obj) or [np.inf]) > height
    }
    straddling = tall - airy
    for instance in layer.depsgraph.object_instances:
        shape = instance.object
        owner = instance.parent.original if instance.is_instance else shape.original
        if shape.type == "MESH" and owner in straddling and min(extents[owner]) < (height or 0):
            slots = [slot.material and slot.material.original for slot in shape.material_slots]
            cut = bmesh.new()
            cut.from_mesh(shape.to_mesh())
            shape.to_mesh_clear()
            copies.append((owner, cut, instance.matrix_world.copy(), slots))
    for owner, cut, matrix, slots in copies:
        mesh = make(bpy.data.meshes.new(f"{owner.name} (cut)"))
        _keep_below(cut, matrix, height, unit)
        cut.to_mesh(mesh)
        cut.free()
        for material in slots:
            mesh.materials.append(material)
        collection.objects.link(copy := make(bpy.data.objects.new(mesh.name, mesh)))
        copy.location, copy.color, copy.hide_select = matrix.translation, owner.color, True
    for obj in airy | tall:
        obj[CUT_AWAY], obj.hide_render = obj.hide_get(view_layer=layer), True
        obj.hide_set(True, view_layer=layer)


def put_back(scene: Any, layer: Any) -> None:
    for obj in scene.objects:
        if (was_hidden := obj.pop(CUT_AWAY, None)) is not None:
            obj.hide_render = False
            if obj.name in layer.objects:
                obj.hide_set(bool(was_hidden), view_layer=layer)


def _is_air(obj: Any, unit: float) -> bool:
    role = object_settings(obj).role
    if role == "CROWD":
        return bool(obj.dimensions.z * unit > 0.6) or not is_solid(obj.name)
    return role not in ("BUILDING", "IGNORE") or not is_solid(obj.name)


def _keep_below(mesh: Any, matrix: Any, height: Any, unit: float) -> None:
    """Turn and scale the mesh as placed, cut it, and close what was solid with a lid."""
    mesh.transform(matrix.to_3x3().to_4x4())
    cut = bmesh.ops.bisect_plane(
        mesh,
        geom=[*mesh.verts, *mesh.edges, *mesh.faces],
        plane_co=(0, 0, height - matrix.translation.z),
        plane_no=(0, 0, 1),
        clear_outer=True,
    )
    rim = [one for one in cut["geom_cut"] if isinstance(one, bmesh.types.BMEdge)]
    for lid in bmesh.ops.holes_fill(mesh, edges=rim)["faces"]:
        # Rooms outlined by walls with no thickness must stay open.
        if lid.calc_area() * unit > 0.35 * lid.calc_perimeter():
            mesh.faces.remove(lid)
