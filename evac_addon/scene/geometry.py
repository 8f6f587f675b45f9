"""The scene's evaluated meshes as triangles in metres."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ...engine.core.arrays import Floats
from ...engine.formats.ifc import space_facts
from ...engine.scenario.building import Part, ifc_class, is_solid, require_few_enough
from ...engine.scenario.shapes import box
from ..blender.ownership import is_ours
from ..properties import metres_per_unit, object_settings, own_figure, scene_settings

SHAPED = {"MESH", "CURVE", "SURFACE", "FONT", "META"}


CUT_AWAY = "evac_cut_away"
"""A custom property on the objects that a film's set-up hides. They still count."""


@dataclass(frozen=True)
class Piece:
    """The triangles that one object adds to the scene, and the object whose role they have."""

    owner: bpy.types.Object
    part: Part


def read_pieces(
    scene: bpy.types.Scene, layer: bpy.types.ViewLayer
) -> tuple[list[Piece], list[str]]:
    """Everything with a shape, by name, and the names of hidden objects that were left out.

    People hide roofs and storeys to look inside, so hidden objects count. Those that are also
    kept from renders or from the view layer are taken for helpers, unless they have a role.
    """
    layer.update()
    cutters, ignored = _boolean_operands(scene), counts_for_nothing(scene)
    in_layer = set(layer.objects)
    wanted, hidden, left_out = set(), [], []
    for obj in scene.objects:
        role = object_settings(obj).role
        if ignored(obj):
            continue
        renders = not obj.hide_render or obj.get(CUT_AWAY) is not None
        visible = obj.visible_get(view_layer=layer)
        if role == "BUILDING" and obj in cutters and (not visible or obj.hide_render):
            continue
        if visible:
            wanted.add(obj)
        elif role != "BUILDING" or (obj in in_layer and renders) or not is_solid(obj.name):
            hidden.append(obj)
        else:
            left_out.append(obj.name)

    scale = metres_per_unit(scene)
    pieces = list(_pieces(layer.depsgraph, wanted, scale))
    if hidden:
        with _revealed(scene, hidden) as depsgraph:
            pieces += _pieces(depsgraph, set(hidden), scale)
    return sorted(pieces, key=lambda piece: piece.part.name), sorted(left_out)


def counts_for_nothing(scene: bpy.types.Scene) -> Callable[[bpy.types.Object], bool]:
    """A test for Evac's own objects, ignored ones, the user's figure, and those with no shape."""
    source = own_figure(scene_settings(scene))
    figure = set(getattr(source, "all_objects", [source]))

    def test(obj: bpy.types.Object) -> bool:
        if is_ours(obj) or obj in figure or (role := object_settings(obj).role) == "IGNORE":
            return True
        return role == "BUILDING" and not (
            obj.type in SHAPED or obj.is_instancer or _is_storey(obj)
        )

    return test


def _boolean_operands(scene: bpy.types.Scene) -> set[bpy.types.Object]:
    operands = set()
    for modifier in (modifier for obj in scene.objects for modifier in obj.modifiers):
        if isinstance(modifier, bpy.types.BooleanModifier):
            operands.add(modifier.object)
            operands.update(modifier.collection.all_objects if modifier.collection else ())
    return {obj for obj in operands if obj}


@contextmanager
def _revealed(scene: bpy.types.Scene, objects: list[bpy.types.Object]) -> Iterator[Any]:
    """Hidden objects evaluated in a scene of their own, since Blender does not evaluate them."""
    stage = bpy.data.scenes.new("Evac hidden objects")
    disabled = [obj for obj in objects if obj.hide_viewport]
    try:
        stage.frame_current = scene.frame_current
        for obj in objects:
            stage.collection.objects.link(obj)
        for obj in disabled:
            obj.hide_viewport = False
        stage.view_layers[0].update()
        yield stage.view_layers[0].depsgraph
    finally:
        for obj in disabled:
            obj.hide_viewport = True
        bpy.data.scenes.remove(stage)


def _pieces(depsgraph: Any, wanted: set[bpy.types.Object], scale: float) -> Iterator[Piece]:
    meshes: dict[int, Floats] = {}
    found: dict[tuple[bpy.types.Object, str], list[Floats]] = defaultdict(list)
    count = 0
    for instance in depsgraph.object_instances:
        shape = instance.object
        source = shape.original
        placer = instance.parent.original if instance.is_instance else source
        # Curves and text come round a second time, as instances of a mesh.
        if placer not in wanted or shape.type != "MESH" or object_settings(source).role == "IGNORE":
            continue
        if (key := shape.data.as_pointer()) not in meshes:
            meshes[key] = _triangles(shape)
        require_few_enough(count := count + len(meshes[key]))
        if object_settings(placer).role != "BUILDING" or source == placer:
            owner, name = placer, placer.name
        else:
            owner, name = source, f"{source.name} in {placer.name}"
        found[owner, name].append(_placed(meshes[key], instance.matrix_world, scale))

    shaped = {owner for owner, _ in found}
    for obj in wanted - shaped:
        if obj.type == "EMPTY" and object_settings(obj).role != "BUILDING":
            cube = box((-1, -1, -1), (1, 1, 1)) * obj.empty_display_size
            found[obj, obj.name].append(
                _placed(cube, obj.evaluated_get(depsgraph).matrix_world, scale)
            )
        elif _is_storey(obj):
            place = np.array(obj.evaluated_get(depsgraph).matrix_world.translation) * scale
            yield Piece(obj, Part.point(obj.name, place))
    for (owner, name), lists in found.items():
        if len(triangles := np.concatenate(lists)):
            yield Piece(owner, Part(name, triangles, *_space_facts(owner)))


def _is_storey(obj: bpy.types.Object) -> bool:
    """Bonsai makes an empty for each."""
    return obj.type == "EMPTY" and ifc_class(obj.name) == "IfcBuildingStorey"


def _space_facts(obj: bpy.types.Object) -> tuple[str, bool]:
    """A space's long name and whether it is outdoors. Bonsai keeps those in its IFC file."""
    bonsai = sys.modules.get("bonsai.tool")
    if bonsai and ifc_class(obj.name) == "IfcSpace" and (product := bonsai.Ifc.get_entity(obj)):
        return space_facts(product)
    return "", bool(obj.get("evac_external"))


def _triangles(evaluated: bpy.types.Object) -> Floats:
    # In Edit Mode `data` is empty; `to_mesh` has the geometry.
    mesh = evaluated.to_mesh()
    points = np.empty(len(mesh.vertices) * 3, np.float32)
    corners = np.empty(len(mesh.loop_triangles) * 3, np.int32)
    mesh.vertices.foreach_get("co", points)
    mesh.loop_triangles.foreach_get("vertices", corners)
    evaluated.to_mesh_clear()
    return points.reshape(-1, 3)[corners].reshape(-1, 3, 3)


def _placed(triangles: Floats, matrix: object, scale: float) -> Floats:
    transform = np.array(matrix, np.float64)[:3] * scale
    points = triangles.reshape(-1, 3) @ transform[:, :3].T + transform[:, 3]
    return np.asarray(points.reshape(-1, 3, 3))
