"""The "Evac" tab of the 3D viewport's sidebar."""

import textwrap
from typing import TYPE_CHECKING, Any

import bpy

from ..engine.formats.summary import headline
from .baking import baked_summary
from .operators import MARKABLE
from .ownership import is_ours
from .properties import ROLES, Context, ObjectSettings, marked, object_settings, scene_settings
from .simulating import status


class Sidebar(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Evac"

    if TYPE_CHECKING:
        layout: Any

    def fields(self, settings: Any, *names: str) -> None:
        column = self.layout.column()
        column.use_property_split, column.use_property_decorate = True, False
        for name in names:
            column.prop(settings, name)


def paragraph(layout: Any, context: Context, text: str, icon: Any = "NONE") -> None:
    """Labels do not wrap by themselves."""
    letters = (context.region.width / (context.preferences.system.ui_scale or 1) - 75) / 6.2
    column = layout.column(align=True)
    for number, line in enumerate(textwrap.wrap(text, max(int(letters), 15))):
        column.label(
            text=line, icon="BLANK1" if number and icon != "NONE" else icon, translate=False
        )


def _active(context: Context) -> ObjectSettings | None:
    obj = context.active_object
    return object_settings(obj) if obj and obj.type in MARKABLE and not is_ours(obj) else None


class EVAC_PT_marking(Sidebar):
    bl_label = "Exits and Crowds"

    def draw(self, context: Context) -> None:
        layout, scene = self.layout, context.scene
        layout.label(text="Mark the selected objects as")
        buttons = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        for role, name, _, icon, _ in (*ROLES[1:], ROLES[0]):
            buttons.operator("evac.mark", text=name, icon=icon).role = role
        crowds = marked(scene, "CROWD")
        layout.label(text=f"Exits: {len(marked(scene, 'EXIT'))}    Crowds: {len(crowds)}")
        if not crowds:
            self.fields(scene_settings(scene), "count")

        if settings := _active(context):
            layout.separator()
            layout.label(text=context.active_object.name, icon="OBJECT_DATA", translate=False)
            self.fields(settings, "role")
            if settings.role == "EXIT":
                self.fields(settings, "closes", *["closes_at"] * settings.closes)
            if settings.role == "CROWD":
                size = {
                    "COUNT": ("count", "in_parties"),
                    "DENSITY": ("density", "in_parties"),
                    "FILE": ("people_file", "ties_file"),
                }
                self.fields(settings, "amount", *size[settings.amount], "profile")


class EVAC_PT_behaviour(Sidebar):
    bl_label = "Behaviour"
    bl_parent_id = "EVAC_PT_marking"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        settings = _active(context)
        return settings is not None and settings.role == "CROWD"

    def draw(self, context: Context) -> None:
        settings = object_settings(context.active_object)
        self.fields(settings, "exit", "rate")
        numbers = {
            "DEFAULT": (),
            "FIXED": ("mean",),
            "NORMAL": ("mean", "sd"),
            "UNIFORM": ("low", "high"),
        }
        for name in ("delay", "speed", "stair_up", "stair_down"):
            spread, column = getattr(settings, name), self.layout.column(align=True)
            column.use_property_split, column.use_property_decorate = True, False
            column.prop(spread, "kind", text=settings.bl_rna.properties[name].name)
            for number in numbers[spread.kind]:
                column.prop(spread, number)


class EVAC_PT_groups(Sidebar):
    bl_label = "Groups"

    def draw(self, context: Context) -> None:
        settings = scene_settings(context.scene)
        self.fields(settings, "strategy")
        if settings.strategy == "GRID":
            self.fields(
                settings, "density_weight", "relation_weight", "consistency", "cell", "refine"
            )


class EVAC_PT_simulate(Sidebar):
    bl_label = "Simulate"

    def draw(self, context: Context) -> None:
        layout = self.layout
        self.fields(scene_settings(context.scene), "seed", "calibration", "time_limit")
        row = layout.row(align=True)
        row.scale_y = 1.5
        if status.job:
            row.progress(factor=status.done, text=f"{status.stage} (Esc stops)")
        else:
            row.operator("evac.simulate", icon="PLAY")
            row.operator("evac.clear", icon="TRASH")
        if status.error:
            box = layout.box()
            box.alert = True
            paragraph(box, context, status.error, "ERROR")


class EVAC_PT_results(Sidebar):
    bl_label = "Results"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(scene_settings(context.scene).summary)

    def draw(self, context: Context) -> None:
        layout, summary = self.layout, baked_summary(context.scene) or {}
        everyone_out, settings = summary["evacuation_time"] is not None, summary["settings"]
        box = layout.box()
        box.alert = not everyone_out
        paragraph(box, context, headline(summary), "CHECKMARK" if everyone_out else "ERROR")
        used = f"Strategy {settings['strategy']}, {settings['calibration']} calibration"
        paragraph(layout, context, f"{used}, seed {summary['seed']}")
        for warning in summary["warnings"]:
            paragraph(layout, context, warning, "ERROR")
        _counts(layout, "Exits", [(one["name"], one["people"]) for one in summary["exits"]])
        groups = [
            (f"{one['id']}: {one['exit'] or 'no way out'}", one["people"])
            for one in summary["groups"]
        ]
        _counts(layout, "Groups", groups)


def _counts(layout: Any, title: str, rows: list[tuple[str, int]]) -> None:
    column = layout.box().column(align=True)
    for name, count in [(title, "People"), *rows]:
        row = column.split(factor=0.7)
        row.label(text=name, translate=False)
        figure = row.row()
        figure.alignment = "RIGHT"
        figure.label(text=str(count))


CLASSES = (EVAC_PT_marking, EVAC_PT_behaviour, EVAC_PT_groups, EVAC_PT_simulate, EVAC_PT_results)
