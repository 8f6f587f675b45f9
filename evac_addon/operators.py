"""The small operators of the sidebar."""

from typing import TYPE_CHECKING, Any

import bpy

from .baking import baked_collection, clear
from .ownership import is_ours
from .properties import ROLES, Context, object_settings, scene_settings
from .simulating import status

MARKABLE = {"MESH", "EMPTY", "CURVE", "SURFACE", "FONT", "META"}


def _markable(context: Context) -> list[bpy.types.Object]:
    return [obj for obj in context.selected_objects if obj.type in MARKABLE and not is_ours(obj)]


class EVAC_OT_mark(bpy.types.Operator):
    bl_idname = "evac.mark"
    bl_label = "Mark"
    bl_options = {"UNDO"}

    if TYPE_CHECKING:
        role: str
    else:
        role: bpy.props.EnumProperty(name="Role", items=ROLES, default="EXIT")

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        name, meaning = next(role[1:3] for role in ROLES if role[0] == properties.role)
        return f"Mark the selected objects as {name}. {meaning}"

    @classmethod
    def poll(cls, context: Context) -> bool:
        if not (found := bool(_markable(context))):
            cls.poll_message_set("Select a mesh or an empty first")
        return found

    def execute(self, context: Context) -> set[Any]:
        for obj in _markable(context):
            object_settings(obj).role = self.role
        return {"FINISHED"}


class EVAC_OT_clear(bpy.types.Operator):
    bl_idname = "evac.clear"
    bl_label = "Clear"
    bl_description = "Remove the baked people and their results, and restore the frame range"
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        if not (
            found := bool(scene_settings(context.scene).summary or baked_collection(context.scene))
        ):
            cls.poll_message_set("Nothing is baked in this scene")
        return found

    def execute(self, context: Context) -> set[Any]:
        clear(context.scene)
        status.error = ""
        return {"FINISHED"}


CLASSES = (EVAC_OT_mark, EVAC_OT_clear)
