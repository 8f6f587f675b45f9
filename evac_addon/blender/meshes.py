"""Makes meshes and materials from arrays, and reads meshes back into arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

import bpy
import numpy as np

from ...engine.core.arrays import Floats, Ints, Mask
from .versions import nodes_of

_MATT_ROUGHNESS = 0.7


@dataclass(frozen=True, eq=False)
class Skin:
    """A triangle mesh as arrays, with everything that a render shows of it.

    `points` is (n, 3). The other arrays have a row for each triangle: `corners` holds three indices
    into `points`, `uv` is (3, 2), `slot` indexes `materials`, and `smooth` is its shading.
    """

    points: Floats
    corners: Ints
    uv: Floats
    slot: Ints
    smooth: Mask
    materials: list[Any]

    @classmethod
    def of(cls, evaluated: Any) -> "Skin":
        """Read an evaluated object, in its own coordinates."""
        mesh = evaluated.to_mesh()
        triangles = mesh.loop_triangles
        polygon = _read(triangles, "polygon_index", "i4")
        uv_layer = mesh.uv_layers.active
        if uv_layer:
            uv = _read(uv_layer.uv, "vector", "f4", 2)[_read(triangles, "loops", "i4", 3)]
        else:
            uv = np.zeros((len(triangles), 3, 2))
        materials = [slot.material and slot.material.original for slot in evaluated.material_slots]
        materials = materials or [None]
        skin = cls(
            points=_read(mesh.vertices, "co", "f4", 3),
            corners=_read(triangles, "vertices", "i4", 3),
            uv=uv,
            slot=_read(mesh.polygons, "material_index", "i4")[polygon].clip(0, len(materials) - 1),
            smooth=_read(mesh.polygons, "use_smooth", bool)[polygon],
            materials=materials,
        )
        evaluated.to_mesh_clear()
        return skin

    def placed(self, matrix: object, scale: float) -> "Skin":
        """Return a copy that is transformed by a 4 x 4 matrix and then scaled."""
        transform = np.array(matrix, np.float64)[:3] * scale
        return replace(self, points=self.points @ transform[:, :3].T + transform[:, 3])

    @classmethod
    def joined(cls, skins: Sequence["Skin"]) -> "Skin":
        """Join several skins into one, which lists each material once."""
        materials = list(dict.fromkeys(material for skin in skins for material in skin.materials))
        starts = np.cumsum([0, *(len(skin.points) for skin in skins)])
        corners = [skin.corners + start for skin, start in zip(skins, starts, strict=False)]
        slots = []
        for skin in skins:
            new_slots = np.array([materials.index(material) for material in skin.materials])
            slots.append(new_slots[skin.slot])
        return cls(
            points=np.concatenate([skin.points for skin in skins]),
            corners=np.concatenate(corners),
            uv=np.concatenate([skin.uv for skin in skins]),
            slot=np.concatenate(slots),
            smooth=np.concatenate([skin.smooth for skin in skins]),
            materials=materials,
        )

    def mesh(self, name: str) -> Any:
        """Make a new Blender mesh of this skin."""
        mesh: Any = polygons_of(name, self.points, self.corners)
        if self.uv.any():
            mesh.uv_layers.new().uv.foreach_set("vector", self.uv.astype("f4").ravel())
        for material in self.materials:
            mesh.materials.append(material)
        mesh.polygons.foreach_set("material_index", self.slot.astype("i4"))
        mesh.polygons.foreach_set("use_smooth", self.smooth)
        return mesh


def _read(items: Any, name: str, dtype: Any, *shape: int) -> Floats:
    """Read one property of all items in a single call. `shape` is that of one item's value."""
    values = np.empty((len(items), *shape), dtype)
    items.foreach_get(name, values.ravel())
    return values


def mesh_of(name: str, triangles: Floats) -> bpy.types.Mesh:
    """Make a mesh of (n, 3, 3) triangles. Equal corners are welded, and collapsed faces dropped."""
    all_points = triangles.reshape(-1, 3).astype(np.float32)
    points, corners = np.unique(all_points, axis=0, return_inverse=True)
    corners = corners.reshape(-1, 3).astype(np.int32)
    has_three_corners = (corners != np.roll(corners, 1, axis=1)).all(axis=1)
    return polygons_of(name, points, corners[has_three_corners])


def points_of(name: str, points: Floats) -> bpy.types.Mesh:
    """Make a mesh that has only vertices, at the (n, 3) points."""
    mesh: Any = bpy.data.meshes.new(name)
    mesh.vertices.add(len(points))
    if len(points):
        mesh.attributes["position"].data.foreach_set("vector", np.asarray(points, "f4").ravel())
    return cast("bpy.types.Mesh", mesh)


def polygons_of(name: str, points: Floats, corners: Ints) -> bpy.types.Mesh:
    """Make a flat-shaded mesh. `corners` has a row of indices into `points` for each face."""
    mesh: Any = points_of(name, points)
    mesh.loops.add(corners.size)
    mesh.polygons.add(len(corners))
    mesh.polygons.foreach_set("loop_start", np.arange(0, corners.size, corners.shape[1], "i4"))
    if len(corners):
        # Attributes are written as a whole, and `loops` and `polygons` item by item.
        mesh.attributes[".corner_vert"].data.foreach_set("value", corners.astype("i4").ravel())
        is_flat = mesh.attributes.new("sharp_face", "BOOLEAN", "FACE")
        is_flat.data.foreach_set("value", np.ones(len(corners), bool))
    mesh.update()
    return cast("bpy.types.Mesh", mesh)


def add_attribute(mesh: Any, name: str, values: Floats) -> None:
    """Store a number, or a vector, for each vertex. An attribute of that name is overwritten."""
    is_vector = values.ndim > 1
    kind = "FLOAT_VECTOR" if is_vector else "FLOAT"
    field = "vector" if is_vector else "value"
    attribute = mesh.attributes.get(name) or mesh.attributes.new(name, kind, "POINT")
    attribute.data.foreach_set(field, np.asarray(values, np.float32).ravel())
    mesh.update_tag()


def read_attribute(mesh: Any, name: str) -> Floats:
    """Read the number, or the vector, that each vertex has under a name."""
    attribute = mesh.attributes[name]
    is_vector = attribute.data_type != "FLOAT"
    count = len(mesh.vertices)
    values = np.empty((count, 3) if is_vector else count, "f4")
    attribute.data.foreach_get("vector" if is_vector else "value", values.ravel())
    return values


def glowing(name: str, colour: Sequence[float] | Floats) -> Any:
    """Make a material that shows its linear RGB colour in any light."""
    material = material_of(name, (0, 0, 0))
    material.diffuse_color = (*colour, 1)
    shader = shader_of(material)
    shader.inputs["Emission Color"].default_value = (*colour, 1)
    shader.inputs["Emission Strength"].default_value = 1
    shader.inputs["Specular IOR Level"].default_value = 0
    return material


def material_of(name: str, colour: Sequence[float] | Floats, alpha: float = 1) -> Any:
    """Make a matt material of a linear RGB colour."""
    material = bpy.data.materials.new(name)
    material.diffuse_color = (*colour, alpha)
    material.roughness = _MATT_ROUGHNESS
    shader = shader_of(material)
    shader.inputs["Base Color"].default_value = (*colour, 1)
    shader.inputs["Roughness"].default_value = _MATT_ROUGHNESS
    shader.inputs["Alpha"].default_value = alpha
    return material


def shader_of(material: Any) -> Any:
    """Return the Principled BSDF node of a material that Evac made."""
    return next(node for node in nodes_of(material).nodes if node.type == "BSDF_PRINCIPLED")
