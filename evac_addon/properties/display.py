"""The part of `scene.evac` that decides how results are shown. No run depends on it."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, PointerProperty

from ..blender.ownership import is_ours
from . import choices

hooks: dict[str, Callable[..., None]] = {}
"""What reacts to a change reads these settings, so `register` hands it in."""


def _refresh(settings: Any, context: Any) -> None:
    hooks["refresh"](settings.id_data)


def _recolour(settings: Any, context: Any) -> None:
    _refresh(settings, context)
    hooks["show_colours"](settings.id_data, context.screen)


def _show_layers(settings: Any, context: Any) -> None:
    hooks["show_layers"](settings.id_data)


def _layer(name: str, description: str) -> Any:
    return BoolProperty(name=name, description=description, update=_show_layers)


def _active(settings: Any) -> int:
    obj = bpy.context.active_object
    return int(settings.id_data.objects.find(obj.name)) if obj else -1


def _activate(settings: Any, index: int) -> None:
    hooks["select"](bpy.context, settings.id_data.objects[max(index, 0) : index + 1])


def _is_the_users(_: Any, block: bpy.types.ID) -> bool:
    inner = getattr(block, "all_objects", ())
    return not is_ours(block) and not any(map(is_ours, inner))


class DisplaySettings:
    if TYPE_CHECKING:
        colour_by: str
        figure: str
        figure_object: bpy.types.Object | None
        figure_collection: bpy.types.Collection | None
        keep_materials: bool
        camera: str
        cut_away: bool
        storey: int
        captions: bool
        quality: str
        output: str
        playback_speed: int
    else:
        active: IntProperty(
            name="Marker",
            get=_active,
            set=_activate,
            description="Click to select it, and twice to rename it",
        )
        colour_by: EnumProperty(
            name="Colour By",
            items=choices.COLOURINGS,
            update=_recolour,
            description="What a person's colour shows",
        )
        figure: EnumProperty(
            name="Figure",
            items=choices.FIGURES,
            update=_refresh,
            description="What a person looks like",
        )
        figure_object: PointerProperty(
            name="Object",
            type=bpy.types.Object,
            poll=_is_the_users,
            update=_refresh,
            description="Shown for each person. It is no obstacle",
        )
        figure_collection: PointerProperty(
            name="Collection",
            type=bpy.types.Collection,
            poll=_is_the_users,
            update=_refresh,
            description="Shown for each person. It is no obstacle",
        )
        keep_materials: BoolProperty(
            name="Keep Materials",
            update=_refresh,
            description="Show its own materials, and not each person's colour",
        )
        show_surface: _layer(
            "Walkable Surface", "Rooms in blue, doors dark, and orange with no way out"
        )
        show_paths: _layer("Paths", "To the exits by group, and between the exits in black")
        show_grid: _layer("Grid", "The grouping's cells, darker with more value, and cores ringed")
        show_trails: _layer("Trails", "Where people walked")
        show_congestion: _layer("Congestion", "Peak density, from Fruin's A in blue to F in red")
        camera: EnumProperty(
            name="Camera", items=choices.CAMERAS, update=_refresh, description="Which camera films"
        )
        cut_away: BoolProperty(
            name="Cut Away",
            default=True,
            update=_refresh,
            description="Take off the roof and all above one storey",
        )
        storey: IntProperty(
            name="Storey",
            min=0,
            soft_max=10,
            update=_refresh,
            description="The one to look into, from 0 for the lowest that people use",
        )
        captions: BoolProperty(
            name="Captions",
            default=True,
            update=_refresh,
            description="Show a clock, the people still inside and a legend",
        )
        quality: EnumProperty(
            name="Preset", items=choices.QUALITIES, description="How it is rendered"
        )
        output: EnumProperty(name="Output", items=choices.OUTPUTS, description="What is written")
        playback_speed: IntProperty(
            name="Playback Speed",
            default=1,
            min=1,
            max=100,
            description="The film runs this many times as fast as life",
        )


def own_figure(settings: Any) -> Any:
    sources = {"OBJECT": settings.figure_object, "COLLECTION": settings.figure_collection}
    return sources.get(settings.figure)
