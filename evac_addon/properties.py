"""The settings that a .blend file stores, as `object.evac` and `scene.evac`.

Files hold the names of properties, so those may never change.
"""

from typing import TYPE_CHECKING, Any, TypeAlias

import bpy
from bpy.props import (
    BoolProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from ..engine.ensemble.running import MAX_RUNS
from ..engine.scenario import MAX_PEOPLE
from . import choices
from .display import DisplaySettings
from .versions import RELATIVE_PATH

Context: TypeAlias = Any
"""Blender's context. Its stubs make every member optional, which in the sidebar none is."""


class Spread(bpy.types.PropertyGroup):
    """A quantity that may differ from person to person."""

    if TYPE_CHECKING:
        kind: str
        mean: float
        sd: float
        low: float
        high: float
    else:
        kind: EnumProperty(
            name="Spread", items=choices.SPREADS, description="How people differ in this"
        )
        mean: FloatProperty(name="Mean", default=1, min=0, description="The average")
        sd: FloatProperty(name="SD", default=0.2, min=0, description="The standard deviation")
        low: FloatProperty(name="Min", default=0.5, min=0, description="The least value")
        high: FloatProperty(name="Max", default=1.5, min=0, description="The greatest value")


def _is_exit(_: Any, obj: bpy.types.Object) -> bool:
    return object_settings(obj).role == "EXIT"


class ObjectSettings(bpy.types.PropertyGroup):
    if TYPE_CHECKING:
        role: str
        closes: bool
        closes_at: float
        amount: str
        count: int
        density: float
        people_file: str
        ties_file: str
        profile: str
        speed: Spread
        stair_up: Spread
        stair_down: Spread
        delay: Spread
        in_parties: float
        exit: bpy.types.Object | None
        rate: float
        everywhere: bool
        listed_in_parties: float
        starts_at: float
        speed_factor: float
        measures: str
    else:
        role: EnumProperty(
            name="Role", items=choices.ROLES, description="What this object is to Evac"
        )
        closes: BoolProperty(name="Closes", description="The exit closes during the run")
        closes_at: FloatProperty(
            name="Closes At", default=30, min=0, unit="TIME_ABSOLUTE", description="When it closes"
        )
        amount: EnumProperty(
            name="Size By", items=choices.AMOUNTS, description="How its size is given"
        )
        count: IntProperty(
            name="People", default=50, min=0, max=MAX_PEOPLE, description="How many start here"
        )
        density: FloatProperty(
            name="People per m²", default=0.5, min=0, max=10, description="How closely they stand"
        )
        people_file: StringProperty(
            name="People",
            subtype="FILE_PATH",
            options=RELATIVE_PATH,
            description="CSV with columns x and y, in metres",
        )
        ties_file: StringProperty(
            name="Ties",
            subtype="FILE_PATH",
            options=RELATIVE_PATH,
            description="Optional CSV with columns a, b and value",
        )
        profile: EnumProperty(
            name="Profile", items=choices.PROFILES, description="How fast they walk"
        )
        speed: PointerProperty(name="Speed (m/s)", type=Spread, description="On the level")
        stair_up: PointerProperty(name="Upstairs (m/s)", type=Spread, description="Along the slope")
        stair_down: PointerProperty(
            name="Downstairs (m/s)", type=Spread, description="Along the slope"
        )
        delay: PointerProperty(name="Delay (s)", type=Spread, description="Before they set off")
        in_parties: FloatProperty(
            name="In Parties",
            default=0.5,
            min=0,
            max=1,
            subtype="FACTOR",
            description="The share who come with family, friends or colleagues",
        )
        exit: PointerProperty(
            name="Exit",
            type=bpy.types.Object,
            poll=_is_exit,
            description="They use this exit while it is open. Empty lets the strategy choose",
        )
        rate: FloatProperty(
            name="Arrivals per s", min=0, description="0 puts everyone there from the start"
        )

        everywhere: BoolProperty(
            name="Everywhere", description="They start anywhere indoors, and not only in this area"
        )
        listed_in_parties: FloatProperty(
            name="In Parties",
            min=0,
            max=1,
            subtype="FACTOR",
            description="Make up parties among those listed alone, until this share is in one",
        )
        starts_at: FloatProperty(
            name="Starts At", min=0, unit="TIME_ABSOLUTE", description="When the hazard begins"
        )
        speed_factor: FloatProperty(
            name="Speed Factor",
            min=0,
            max=1,
            subtype="FACTOR",
            description="0 blocks the way. 0.5 halves the speed in it, as smoke does",
        )
        measures: EnumProperty(
            name="Measures", items=choices.MEASURES, description="What the report says of it"
        )


class SceneSettings(DisplaySettings, bpy.types.PropertyGroup):
    if TYPE_CHECKING:
        count: int
        delay: Spread
        runs: int
        bake: str
        seed: int
        strategy: str
        calibration: str
        time_limit: float
        fps: float
        density_weight: float
        relation_weight: float
        cell: float
        refine: bool
        consistency: float
        summary: str
        report: str
        check: str
        ensemble: str
        ensemble_report: str
        comparison: str
        comparison_report: str
    else:
        count: IntProperty(
            name="People",
            default=100,
            min=1,
            max=MAX_PEOPLE,
            description="With no crowd marked, this many people start anywhere indoors",
        )
        seed: IntProperty(
            name="Seed", default=1, min=0, description="The same seed gives the same run"
        )
        strategy: EnumProperty(
            name="Strategy", items=choices.STRATEGIES, description="How people get their exit"
        )
        calibration: EnumProperty(
            name="Calibration", items=choices.CALIBRATIONS, description="How fast people pass doors"
        )
        time_limit: FloatProperty(
            name="Time Limit",
            default=3600,
            min=0.1,
            max=86_400,
            unit="TIME_ABSOLUTE",
            description="People still inside by then count as unfinished",
        )
        fps: FloatProperty(
            name="Track Rate",
            default=10,
            min=0.1,
            max=120,
            description="Positions recorded per second. The bake follows the scene's frame rate",
        )
        density_weight: FloatProperty(
            name="Density Weight",
            default=0.5,
            min=0,
            soft_max=1,
            description="How much a crowded cell counts towards becoming a group's core",
        )
        relation_weight: FloatProperty(
            name="Relation Weight",
            default=0.5,
            min=0,
            soft_max=1,
            description="How much close ties in a cell count towards it becoming a group's core",
        )
        cell: FloatProperty(
            name="Cell Size (m)",
            min=0,
            description="The side of a grid cell. 0 chooses it from the area and the exits",
        )
        refine: BoolProperty(
            name="Refine",
            default=True,
            description="Follow walls, keep parties whole and balance the exits",
        )
        consistency: FloatProperty(
            name="Consistency",
            default=0.5,
            min=0,
            max=1,
            subtype="FACTOR",
            description="How strongly members take the pace of their group",
        )
        summary: StringProperty(description="The baked run's summary.json", options={"HIDDEN"})
        report: StringProperty(description="Its report.html", options={"HIDDEN"})
        check: StringProperty(description="What the last check found", options={"HIDDEN"})
        ensemble: StringProperty(description="The last ensemble.json", options={"HIDDEN"})
        ensemble_report: StringProperty(description="Its page", options={"HIDDEN"})
        comparison: StringProperty(description="The last comparison.json", options={"HIDDEN"})
        comparison_report: StringProperty(description="Its page", options={"HIDDEN"})
        delay: PointerProperty(name="Delay (s)", type=Spread, description="Before they set off")
        runs: IntProperty(
            name="Runs",
            default=20,
            min=1,
            max=MAX_RUNS,
            description="How many seeds Run Many tries",
        )
        bake: EnumProperty(
            name="Bake As", items=choices.BAKES, description="What the people become in the scene"
        )


INPUTS = (
    "count",
    "delay",
    "strategy",
    "calibration",
    "time_limit",
    "fps",
    "density_weight",
    "relation_weight",
    "cell",
    "refine",
    "consistency",
)
"""The scene's settings that a run depends on, besides the seed."""


CLASSES = (Spread, ObjectSettings, SceneSettings)
_OWNERS: dict[Any, Any] = {bpy.types.Object: ObjectSettings, bpy.types.Scene: SceneSettings}


def attach() -> None:
    for owner, settings in _OWNERS.items():
        owner.evac = PointerProperty(type=settings)  # type: ignore[func-returns-value]


def detach() -> None:
    for owner in _OWNERS:
        del owner.evac


def object_settings(obj: Any) -> ObjectSettings:
    settings: ObjectSettings = obj.evac
    return settings


def scene_settings(scene: Any) -> SceneSettings:
    settings: SceneSettings = scene.evac
    return settings


def metres_per_unit(scene: bpy.types.Scene) -> float:
    units = scene.unit_settings
    return 1.0 if units.system == "NONE" else float(units.scale_length)


def marked(scene: bpy.types.Scene, role: str) -> list[bpy.types.Object]:
    """The scene's objects with a role, by name."""
    found = (obj for obj in scene.objects if object_settings(obj).role == role)
    return sorted(found, key=lambda obj: obj.name)
