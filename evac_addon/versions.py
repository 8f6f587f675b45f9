"""What differs between the Blender versions that Evac runs on, 4.2 to 5.x."""

from typing import Any

import bpy


def curves_of(obj: bpy.types.Object, action: Any) -> Any:
    """Give a new action to an object, and return the collection that its F-curves go in."""
    animation: Any = obj.animation_data_create()
    animation.action = action
    if bpy.app.version < (4, 4):
        return action.fcurves
    animation.action_slot = slot = action.slots.new("OBJECT", "Person")
    strip = action.layers.new("Layer").strips.new(type="KEYFRAME")
    return strip.channelbag(slot, ensure=True).fcurves


def nodes_of(block: Any) -> Any:
    """The node tree of a new material or world."""
    if bpy.app.version < (5, 0):
        block.use_nodes = True
    return block.node_tree


def set_output(settings: Any, file_format: str) -> None:
    """Choose "PNG" or "FFMPEG" in a scene's image settings."""
    if bpy.app.version >= (5, 0):
        settings.media_type = "VIDEO" if file_format == "FFMPEG" else "IMAGE"
    settings.file_format = file_format
