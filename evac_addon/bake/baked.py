"""Finds a scene's bake again, by what it is tagged with and never by name.

The bake is the result of a run as animated objects. The stage is what is added to look at it: the
cut copy of the building, and for a film the camera, light and signs.
"""

import json
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import bpy
import numpy as np

from ...engine.building.surface.sizes import STEP
from ...engine.core.arrays import Floats, Ints
from ...engine.display.fittings import Fitting
from ..blender import collections, ownership
from ..blender.meshes import read_attribute
from ..blender.nodes import Tree
from ..blender.timeline import FIRST_FRAME
from ..properties import scene_settings
from ..upgrades import stored

# The purposes with which their data blocks are tagged.
BAKE = "bake"
STAGE = "stage"


@dataclass(frozen=True)
class Bake:
    """A run's collection in the scene, with the run's summary.

    It holds either a keyframed object for each person, or one `player` that instances them all.
    """

    collection: Any
    summary: dict[str, Any]

    @cached_property
    def people(self) -> list[Any]:
        """The keyframed people. A bake of instances has none."""
        return [obj for obj in self.collection.all_objects if "evac_person" in obj]

    @cached_property
    def player(self) -> Any:
        """The object that instances the crowd, or None in a keyframed bake."""
        return next((obj for obj in self.collection.objects[:5] if "evac_tracks" in obj), None)

    @property
    def cars(self) -> list[Any]:
        """The keyframed lift cars."""
        if not self.summary["lifts"]:
            return []
        return [obj for obj in self.collection.objects if "evac_car" in obj]

    @property
    def gait(self) -> Any:
        """The node group that poses each figure."""
        return self.collection["evac_gait"]

    @property
    def rate(self) -> float:
        """The scene's frames a second when it was baked."""
        return float(self.collection["evac_rate"])

    @cached_property
    def landmarks(self) -> dict[str, Any]:
        """The storeys' `names`, and the `signs`, `hazards`, `places` and `holes`."""
        return dict(json.loads(self.collection["evac_landmarks"]))

    @cached_property
    def shots(self) -> dict[str, Any]:
        """What the shots are about, as `Animation.shots` has it. An older bake has none."""
        return dict(json.loads(self.collection.get("evac_shots", "{}")))

    @property
    def fittings(self) -> list[Fitting]:
        """The parts of the building that move."""
        return [
            Fitting(**entry) for entry in json.loads(self.collection.get("evac_fittings", "[]"))
        ]

    def frame_at(self, seconds: float) -> int:
        """Return the frame at which the run's clock reads a time."""
        return FIRST_FRAME + round(seconds * self.rate)

    def labels(self, kind: str) -> Ints:
        """Return a whole number for each person, such as their "group", "exit" or "build".

        The kind "person" gives their own numbers. The order is that of `people`, or of the
        player's vertices.
        """
        if not self.player:
            return np.array([person.get(f"evac_{kind}", 0) for person in self.people], int)
        name = "last" if kind == "gone" else kind
        mesh = self.player.data
        if name in mesh.attributes:
            return read_attribute(mesh, name).astype(int)
        count = len(mesh.vertices)
        return np.arange(count) if kind == "person" else np.zeros(count, int)

    def storey_name(self, index: int) -> str:
        """Return the name of a storey, counted from the lowest."""
        names = self.landmarks["names"]
        return str(names[index]) if names else f"Storey {index}"


@dataclass(frozen=True, eq=False)
class StoreyView:
    """How the building is opened for viewing, in scene units.

    People and layers above `cut` are hidden. Each of the `thresholds` is the height at which the
    next storey begins, and `shifts` is (storeys, 3): how far each storey is moved.
    """

    cut: float | None
    thresholds: Floats
    shifts: Floats

    @classmethod
    def unshifted(cls, cut: float | None = None) -> "StoreyView":
        """Make a view in which every storey stays where it is."""
        return cls(cut, np.empty(0), np.zeros((1, 3)))

    def shift(self, height: Floats) -> Floats:
        """Return how far whatever is at each height is moved."""
        return np.asarray(self.shifts[np.searchsorted(self.thresholds, height)])

    def applied(self, tree: Tree, geometry: Any, obj: Any, domain: str) -> Any:
        """Add the nodes that cut and shift an object's geometry. The object must not be rotated."""
        position = tree(
            "FieldOnDomain", tree("InputPosition"), data_type="FLOAT_VECTOR", domain=domain
        )
        height = tree.parts(position)[2]
        scale = obj.scale.z
        if self.cut is not None:
            local_cut = (self.cut - obj.location.z) / scale
            geometry = tree.without_above(geometry, height, local_cut, domain)
        if not self.shifts.any():
            return geometry
        offset: Any = (0, 0, 0)
        for threshold, step in zip(self.thresholds, np.diff(self.shifts, axis=0), strict=True):
            above = tree.math("GREATER_THAN", height, (threshold - obj.location.z) / scale)
            offset = tree.vectors("MULTIPLY_ADD", above, (step / scale).tolist(), offset)
        return tree("SetPosition", geometry, Offset=offset)


def view_of(scene: Any, unit: float) -> StoreyView:
    """Return how the scene's building is opened just now. `unit` is metres per scene unit."""
    stage = collection_for(STAGE, scene)
    bake = collection_for(BAKE, scene)
    if not (stage and bake and "evac_shifts" in stage):
        return StoreyView.unshifted(stage.get("evac_cut") if stage else None)
    thresholds = np.array(bake["evac_storeys"][1:]) - STEP / unit
    return StoreyView(None, thresholds, np.reshape(stage["evac_shifts"], (-1, 3)))


def collection_for(purpose: str, scene: bpy.types.Scene) -> Any:
    """Return the scene's collection for a purpose such as `BAKE` or `STAGE`, or None."""
    return next(iter(ownership.made_for(purpose, scene.collection.children_recursive)), None)


def set_aside(scene: bpy.types.Scene) -> AbstractContextManager[None]:
    """Keep the scene's bake, if it has one, out of the view layers during work in short steps.

    Nearly every step makes Blender go through all that is in the view layer before it redraws.
    """
    collection = collection_for(BAKE, scene)
    return collections.excluded(scene, collection) if collection else nullcontext()


def bake_id(scene: bpy.types.Scene) -> int | None:
    """Return a number that no other bake has until Blender ends, and that outlasts an undo."""
    collection = collection_for(BAKE, scene)
    return int(collection.session_uid) if collection else None


def bake_of(scene: bpy.types.Scene) -> Bake | None:
    """Return the scene's bake, or None if it has none or only part of one."""
    collection = collection_for(BAKE, scene)
    summary = stored(scene_settings(scene), "summary")
    return Bake(collection, summary) if collection and summary else None
