"""Finding a scene's bake again, by what it is tagged with and never by name."""

import json
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import bpy

from ..blender import ownership
from ..properties import scene_settings

BAKE = "bake"
STAGE = "stage"


@dataclass(frozen=True)
class Bake:
    collection: Any
    summary: dict[str, Any]

    @cached_property
    def people(self) -> list[Any]:
        """The keyframed objects, if it has such."""
        return [obj for obj in self.collection.all_objects if "evac_person" in obj]

    @cached_property
    def player(self) -> Any:
        """The one object of a bake of instances, or None."""
        return next((obj for obj in self.collection.objects[:5] if "evac_tracks" in obj), None)

    @property
    def gait(self) -> Any:
        return self.collection["evac_gait"]

    @property
    def rate(self) -> float:
        """Frames a second when it was baked."""
        return float(self.collection["evac_rate"])


def collection_for(purpose: str, scene: bpy.types.Scene) -> Any:
    return next(iter(ownership.made_for(purpose, scene.collection.children_recursive)), None)


def bake_of(scene: bpy.types.Scene) -> Bake | None:
    collection, summary = collection_for(BAKE, scene), parsed(scene_settings(scene).summary)
    return Bake(collection, summary) if collection and summary else None


@lru_cache(maxsize=8)
def parsed(text: str) -> dict[str, Any]:
    """Stored JSON, or nothing. The sidebar asks at every redraw."""
    return dict(json.loads(text or "{}"))


def cut_height(scene: bpy.types.Scene) -> float | None:
    """The height in scene units above which the film's set-up hides people and layers."""
    stage = collection_for(STAGE, scene)
    return stage.get("evac_cut") if stage else None
