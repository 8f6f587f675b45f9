"""What differs between the Blender versions that Evac runs on, 4.2 to 5.x."""

from typing import Any

import bpy

RELATIVE_PATH: set[Any] = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()
"""Options for a path property that may start with //."""

_INPUTS_ARE_PROPERTIES = "properties" in bpy.types.NodesModifier.bl_rna.properties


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


def curves_in(obj: Any) -> Any:
    """The F-curves of an object's action, or None."""
    animation = obj.animation_data
    if not (animation and animation.action):
        return None
    if bpy.app.version < (4, 4):
        return animation.action.fcurves
    bag = animation.action.layers[0].strips[0].channelbag(animation.action_slot)
    return bag and bag.fcurves


def input_path(group: Any, name: str, modifier: str = "Evac figure") -> str:
    """The data path of an input of a Geometry Nodes modifier."""
    key = group.interface.items_tree[name].identifier
    tail = f".properties.inputs.{key}.value" if _INPUTS_ARE_PROPERTIES else f'["{key}"]'
    return f'modifiers["{modifier}"]{tail}'


def set_input(modifier: Any, name: str, value: object) -> None:
    key = modifier.node_group.interface.items_tree[name].identifier
    if _INPUTS_ARE_PROPERTIES:
        getattr(modifier.properties.inputs, key).value = value
    else:
        modifier[key] = value


def eevee() -> str:
    return "BLENDER_EEVEE" if bpy.app.version >= (5, 0) else "BLENDER_EEVEE_NEXT"
