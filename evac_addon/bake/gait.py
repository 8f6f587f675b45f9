"""The modifier on every person. It swings the limbs, or shows the user's own figure instead."""

import math
from typing import Any

import bpy

from ..blender.nodes import Tree, new_group
from ..properties import own_figure

MODIFIER = "Evac figure"

STRIDE = 1.24
"""m that a figure of full height walks in two steps."""

_FOOT_LIFT = 0.07


def new_gait() -> Any:
    """Inputs: how many `Strides` it has walked, from 0 to 1 its `Swing`, and its `Colour`."""
    return new_group("New Evac figure", Strides="Float", Swing="Float", Colour="Material")


def add_gait(obj: bpy.types.Object, group: Any) -> Any:
    modifier: Any = obj.modifiers.new(MODIFIER, "NODES")
    modifier.node_group = group
    return modifier


def build_gait(group: Any, settings: Any, unit: float, cut: float | None) -> None:
    """`cut` is the height in scene units above which people are hidden."""
    tree = Tree(group)
    geometry = tree.inputs["Geometry"]
    if source := own_figure(settings):
        geometry = _stand_in(tree, source, unit)
        if not settings.keep_materials:
            geometry = tree("SetMaterial", geometry, Material=tree.inputs["Colour"])
    elif settings.figure != "MARKER":
        geometry = tree("SetPosition", geometry, Offset=_limbs(tree))
    if cut is not None:
        place = tree.node("ObjectInfo", tree("SelfObject")).outputs["Location"]
        below = tree.math("LESS_THAN", tree.parts(place)[2], cut)
        geometry = tree("Switch", Switch=below, input_type="GEOMETRY", **{"True": geometry})
    tree.finish(geometry)


def _limbs(tree: Tree) -> Any:
    """A foot on the ground goes back exactly as fast as the body goes on, so it does not skate.

    The mesh's `limb` attribute holds how far each vertex goes with the left foot, how far it rises
    and bends forward as its own leg comes through, and the side that it is on.
    """
    limb, side = tree.parts(tree.attribute("limb", "FLOAT_VECTOR")), tree.attribute("side")
    strides, swing = tree.inputs["Strides"], tree.inputs["Swing"]
    reach = tree.math("MULTIPLY_ADD", tree.math("PINGPONG", strides, 0.5), STRIDE, -STRIDE / 4)
    wave = tree.math("SINE", tree.math("MULTIPLY", strides, 2 * math.pi))
    lift = tree.math(
        "MAXIMUM", tree.math("MULTIPLY", side, tree.math("MULTIPLY", wave, _FOOT_LIFT)), 0
    )
    forward = tree.math("MULTIPLY_ADD", limb[0], reach, tree.math("MULTIPLY", limb[1], lift))
    offset = tree.vector(forward, 0, tree.math("MULTIPLY", limb[2], lift))
    return tree.vectors("MULTIPLY", offset, swing)


def _stand_in(tree: Tree, source: Any, unit: float) -> Any:
    """With its own size and turn, wherever it stands."""
    if isinstance(source, bpy.types.Collection):
        shape = tree("CollectionInfo", source)
        return tree("Transform", shape, Scale=(unit,) * 3)
    info = tree.node("ObjectInfo", source, As_Instance=True).outputs
    scale = tree.vectors("MULTIPLY", info["Scale"], (unit,) * 3)
    return tree("Transform", info["Geometry"], Rotation=info["Rotation"], Scale=scale)
