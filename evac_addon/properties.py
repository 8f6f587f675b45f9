"""The settings that a .blend file stores, as `object.evac` and `scene.evac`.

Files hold the numbers of enum items and the names of properties, so neither may ever change.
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

from ..engine.scenario import MAX_PEOPLE

Context: TypeAlias = Any
"""Blender's context. Its stubs make every member optional, which in the sidebar none is."""

ROLES = (
    ("BUILDING", "Building", "People walk on it or round it", "HOME", 0),
    ("EXIT", "Exit", "People who reach it are out", "TRACKING_FORWARDS", 1),
    ("CROWD", "Crowd", "People start on the floor in its footprint", "COMMUNITY", 2),
    ("PASSABLE", "Passable", "A door: people pass it and the wall behind it", "MOD_EDGESPLIT", 5),
    ("IGNORE", "Ignore", "Plays no part in the simulation", "GHOST_DISABLED", 6),
)
_AMOUNTS = (
    ("COUNT", "Count", "A number of people", 0),
    ("DENSITY", "Density", "People per square metre of floor", 1),
    ("FILE", "File", "People listed in a CSV file", 2),
)
_PROFILES = (
    ("ADULT", "Adults", "1.34 m/s on average", 0),
    ("CHILD", "Children", "1.07 m/s on average", 1),
    ("ELDERLY", "Elderly", "1.07 m/s on average, and slow on stairs", 2),
    ("IMPAIRED", "Impaired", "0.46 to 0.76 m/s", 3),
    ("IMO", "IMO Mix", "The ship's passengers of IMO MSC.1/Circ.1533", 4),
)
_SPREADS = (
    ("DEFAULT", "Default", "Speeds follow the profile, and there is no delay", 0),
    ("FIXED", "Fixed", "The same for everyone", 1),
    ("NORMAL", "Normal", "A mean and a standard deviation", 2),
    ("UNIFORM", "Uniform", "Evenly spread between two values", 3),
)
_STRATEGIES = (
    ("GRID", "Grid", "Guided: groups by grid, density and relationship, each sent to an exit", 0),
    ("NEAREST", "Nearest", "Unguided: everyone takes the nearest exit", 1),
)
_CALIBRATIONS = (
    ("MEASURED", "Measured", "Door flows as measured in experiments with alert people", 0),
    ("DESIGN", "Design", "Cautious: at most 1.33 people per metre and second at any door", 1),
)


class Spread(bpy.types.PropertyGroup):
    """A quantity that may differ from person to person."""

    if TYPE_CHECKING:
        kind: str
        mean: float
        sd: float
        low: float
        high: float
    else:
        kind: EnumProperty(name="Spread", items=_SPREADS, description="How people differ in this")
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
    else:
        role: EnumProperty(name="Role", items=ROLES, description="What this object is to Evac")
        closes: BoolProperty(name="Closes", description="The exit closes during the run")
        closes_at: FloatProperty(
            name="Closes At", default=30, min=0, unit="TIME_ABSOLUTE", description="When it closes"
        )
        amount: EnumProperty(name="Size By", items=_AMOUNTS, description="How its size is given")
        count: IntProperty(
            name="People", default=50, min=0, max=MAX_PEOPLE, description="How many start here"
        )
        density: FloatProperty(
            name="People per m²", default=0.5, min=0, max=10, description="How closely they stand"
        )
        people_file: StringProperty(
            name="People", subtype="FILE_PATH", description="CSV with columns x and y, in metres"
        )
        ties_file: StringProperty(
            name="Ties", subtype="FILE_PATH", description="Optional CSV with columns a, b and value"
        )
        profile: EnumProperty(name="Profile", items=_PROFILES, description="How fast they walk")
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


class SceneSettings(bpy.types.PropertyGroup):
    if TYPE_CHECKING:
        count: int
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
            name="Strategy", items=_STRATEGIES, description="How people get their exit"
        )
        calibration: EnumProperty(
            name="Calibration", items=_CALIBRATIONS, description="How fast people pass doors"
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
