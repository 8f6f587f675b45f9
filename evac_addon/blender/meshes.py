"""Meshes and materials from arrays."""

from collections.abc import Sequence
from typing import Any, cast

import bpy
import numpy as np

from ...engine.core.arrays import Floats, Ints
from .versions import nodes_of


def mesh_of(name: str, triangles: Floats) -> bpy.types.Mesh:
    """A mesh of (n, 3, 3) triangles, with equal corners welded."""
    points, corners = np.unique(
        triangles.reshape(-1, 3).astype(np.float32), axis=0, return_inverse=True
    )
    corners = corners.reshape(-1, 3).astype(np.int32)
    corners = corners[(corners != np.roll(corners, 1, axis=1)).all(axis=1)]
    return polygons_of(name, points, corners)


def points_of(name: str, points: Floats) -> bpy.types.Mesh:
    mesh: Any = bpy.data.meshes.new(name)
    mesh.vertices.add(len(points))
    if len(points):
        mesh.attributes["position"].data.foreach_set("vector", np.asarray(points, "f4").ravel())
    return cast("bpy.types.Mesh", mesh)


def polygons_of(name: str, points: Floats, corners: Ints) -> bpy.types.Mesh:
    """`corners` has a row of indices into `points` for each face."""
    mesh = points_of(name, points)
    mesh.loops.add(corners.size)
    mesh.loops.foreach_set("vertex_index", corners.astype(np.int32).ravel())
    mesh.polygons.add(len(corners))
    mesh.polygons.foreach_set("loop_start", np.arange(0, corners.size, corners.shape[1], "i4"))
    mesh.polygons.foreach_set("use_smooth", np.zeros(len(corners), bool))
    mesh.update()
    return mesh


def add_attribute(mesh: Any, name: str, values: Floats) -> None:
    """A number or a vector for each vertex."""
    kind, field = ("FLOAT", "value") if values.ndim == 1 else ("FLOAT_VECTOR", "vector")
    attribute = mesh.attributes.get(name) or mesh.attributes.new(name, kind, "POINT")
    attribute.data.foreach_set(field, np.asarray(values, np.float32).ravel())
    mesh.update_tag()


def read_attribute(mesh: Any, name: str) -> Floats:
    values = np.empty(len(mesh.vertices), np.float32)
    mesh.attributes[name].data.foreach_get("value", values)
    return values


def glowing(name: str, colour: Sequence[float]) -> bpy.types.Material:
    """A material that has its colour in any light."""
    material = material_of(name, (0, 0, 0))
    shader: Any = next(node for node in nodes_of(material).nodes if node.type == "BSDF_PRINCIPLED")
    material.diffuse_color = shader.inputs["Emission Color"].default_value = (*colour, 1)
    shader.inputs["Emission Strength"].default_value = 1
    shader.inputs["Specular IOR Level"].default_value = 0
    return material


def material_of(
    name: str, colour: Sequence[float] | Floats, *, by_object: bool = False
) -> bpy.types.Material:
    """A matt material of a linear RGB colour. `by_object` renders each object's own colour."""
    material = bpy.data.materials.new(name)
    material.diffuse_color = (*colour, 1)
    material.roughness = 0.7
    tree = nodes_of(material)
    shader: Any = next(node for node in tree.nodes if node.type == "BSDF_PRINCIPLED")
    shader.inputs["Base Color"].default_value = (*colour, 1)
    shader.inputs["Roughness"].default_value = 0.7
    if by_object:
        info = tree.nodes.new("ShaderNodeObjectInfo")
        info.location = (-250, 300)
        tree.links.new(info.outputs["Color"], shader.inputs["Base Color"])
    return material
