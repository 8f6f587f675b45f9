"""Meshes and materials from arrays."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np

from ..engine.arrays import Floats
from .versions import nodes_of


def mesh_of(name: str, triangles: Floats, *, smooth: bool = False) -> bpy.types.Mesh:
    """A mesh of (n, 3, 3) triangles, with equal corners welded."""
    points, corners = np.unique(
        triangles.reshape(-1, 3).astype(np.float32), axis=0, return_inverse=True
    )
    corners = corners.reshape(-1, 3).astype(np.int32)
    corners = corners[(corners != np.roll(corners, 1, axis=1)).all(axis=1)]
    mesh = bpy.data.meshes.new(name)
    mesh.vertices.add(len(points))
    mesh.vertices.foreach_set("co", points.ravel())
    mesh.loops.add(corners.size)
    mesh.loops.foreach_set("vertex_index", corners.ravel())
    mesh.polygons.add(len(corners))
    mesh.polygons.foreach_set("loop_start", np.arange(0, corners.size, 3, dtype=np.int32))
    mesh.polygons.foreach_set("use_smooth", np.full(len(corners), smooth))
    mesh.update()
    return mesh


def material_of(
    name: str, colour: Sequence[float], *, by_object: bool = False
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
