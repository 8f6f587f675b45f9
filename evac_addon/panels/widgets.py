"""What the panels are made of."""

import re
import textwrap
from typing import TYPE_CHECKING, Any

import bpy

from ..operators.results import points_somewhere
from ..properties import Context, ObjectSettings, Spread, object_settings, scene_settings
from ..properties.choices import ROLES
from ..scene.staleness import is_of_this_version, is_stale

ICONS: dict[str, Any] = {role[0]: role[3] for role in ROLES}
_SPREAD_FIELDS = {
    "DEFAULT": (),
    "FIXED": ("mean",),
    "NORMAL": ("mean", "sd"),
    "UNIFORM": ("low", "high"),
}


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
            if isinstance(spread := getattr(settings, name), Spread):
                together = column.column(align=True)
                together.prop(spread, "kind", text=settings.bl_rna.properties[name].name)
                for number in _SPREAD_FIELDS[spread.kind]:
                    together.prop(spread, number)
            else:
                column.prop(settings, name)

    def markers(self, context: Context, role: str) -> ObjectSettings | None:
        """A list of the objects with a role. Returns the settings of the active one among them."""
        row, scene = self.layout.row(), context.scene
        row.template_list(
            "EVAC_UL_markers", role, scene, "objects", scene_settings(scene), "active", rows=3
        )
        buttons, settings = row.column(align=True), active_with(context, role)
        buttons.operator("evac.add", text="", icon="ADD").role = role
        if settings:
            buttons.operator("evac.remove", text="", icon="REMOVE")
        buttons.separator()
        buttons.operator("evac.mark", text="", icon="RESTRICT_SELECT_OFF").role = role
        return settings


class EVAC_UL_markers(bpy.types.UIList):
    """The list's id is the role that it shows."""

    def draw_item(  # type: ignore[override]
        self, context: Context, layout: Any, data: Any, item: Any, icon: Any, owner: Any, key: Any
    ) -> None:
        layout.prop(item, "name", text="", emboss=False, icon=ICONS[self.list_id])

    def filter_items(self, context: Context, data: Any, name: Any) -> Any:
        shown, role, text = self.bitflag_filter_item, self.list_id, self.filter_name.lower()
        return [
            shown * (object_settings(obj).role == role and text in obj.name.lower())
            for obj in data.objects
        ], []


def active_with(context: Context, role: str) -> ObjectSettings | None:
    obj = context.active_object
    return object_settings(obj) if obj and object_settings(obj).role == role else None


def paragraph(layout: Any, context: Context, text: str, icon: Any = "NONE", spare: int = 0) -> None:
    """Labels do not wrap by themselves. `spare` is pixels to leave for a button beside it."""
    width = context.region.width / (context.preferences.system.ui_scale or 1) - 60 - spare
    column = layout.column(align=True)
    column.scale_y = 0.85
    text = re.sub(r"(?<=\d) (?=(s|m|m2)\b)", "\N{NO-BREAK SPACE}", text)
    lines = textwrap.wrap(text, max(int((width - 22 * (icon != "NONE")) / 6), 15))
    for number, line in enumerate(lines):
        column.label(
            text=line, icon="BLANK1" if number and icon != "NONE" else icon, translate=False
        )


def warning(layout: Any, context: Context, sentence: str, subject: str = "") -> None:
    row = layout.row()
    paragraph(row, context, sentence, "ERROR", spare=30)
    if points_somewhere(context.scene, sentence, subject):
        button = row.operator("evac.show_cause", text="", icon="VIEWZOOM")
        button.sentence, button.subject = sentence, subject


def staleness(layout: Any, context: Context, state: str) -> None:
    if not is_of_this_version(state):
        text = "Made by another version of Evac: run it again to be sure that it holds."
    elif is_stale(context.scene, state):
        text = "Out of date: the scene has changed."
    else:
        return
    box = layout.box()
    box.alert = True
    paragraph(box, context, text, "FILE_REFRESH")


def table(layout: Any, rows: list[tuple[str, str]]) -> list[Any]:
    """Names at the left and figures at the right. Returns the rows' right halves."""
    column, ends = layout.box().column(align=True), []
    for name, figure in rows:
        row = column.split(factor=0.55)
        row.label(text=name, translate=False)
        ends.append(row.row())
        ends[-1].alignment = "RIGHT"
        ends[-1].label(text=figure)
    return ends


CLASSES = (EVAC_UL_markers,)
