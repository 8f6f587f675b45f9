"""A scenario file's building as Blender objects, for its people to be baked into."""

import bpy
import numpy as np

from ..engine.scenario import Scenario
from .meshes import material_of, mesh_of


def add_building(scene: bpy.types.Scene, scenario: Scenario) -> None:
    collection = bpy.data.collections.new("Building")
    material = material_of("Building", (0.75, 0.75, 0.73))
    building = scenario.building
    slabs = [part for part in building.crowd_markers if np.ptp(part.triangles[..., 2]) < 0.6]
    for part in (*building.parts, *slabs):
        if part.is_solid:
            # Meshes are single precision, so survey coordinates go in the object's location.
            middle = np.round(part.triangles[0, 0], -3)
            obj = bpy.data.objects.new(
                part.name, mesh := mesh_of(part.name, part.triangles - middle)
            )
            obj.location = middle
            mesh.materials.append(material)
            collection.objects.link(obj)
    scene.collection.children.link(collection)
