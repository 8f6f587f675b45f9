"""The bake for big crowds: one object, whose Geometry Nodes place an instance for each person.

Its mesh has a vertex for each person. Their samples are the vertices of a second mesh.
"""

from typing import Any

import bpy
import numpy as np

from ...engine.display.animation import SWINGING, Samples
from ...engine.display.colours import SPEED_STEP, SPEEDS
from ...engine.tasks import Animation
from ..blender.meshes import add_attribute, points_of
from ..blender.nodes import Tree, new_group
from ..blender.ownership import Maker
from ..blender.timeline import FIRST_FRAME
from .gait import STRIDE

POSES = 20
"""In one stride. Each colour has these, and then one of standing still."""

_NEVER = 1e9


def instanced_people(
    make: Maker, animation: Animation, samples: Samples, unit: float
) -> bpy.types.Object:
    tracks = make(points_of("New Evac tracks", samples.position))
    add_attribute(tracks, "facing", samples.facing)
    add_attribute(tracks, "walked", samples.walked)
    mesh = make(points_of("New Evac people", animation.start - samples.origin))
    columns = {
        "first": samples.first[:-1],
        "last": np.diff(samples.first) - 1,
        "appears": np.nan_to_num(animation.appears, nan=_NEVER),
        "leaves": np.nan_to_num(animation.leaves, nan=_NEVER),
        "stature": animation.stature,
        "group": animation.group + 1,
        "party": animation.party + 1,
        "exit": animation.exit + 1,
    }
    for name, values in columns.items():
        add_attribute(mesh, name, values)
    player = make(bpy.data.objects.new("New People", mesh))
    player.location, player.scale = (samples.origin / unit).tolist(), (1 / unit,) * 3
    player["evac_tracks"] = make(bpy.data.objects.new("New Evac tracks", tracks))
    player["evac_step"] = samples.step
    modifier: Any = player.modifiers.new("Evac crowd", "NODES")
    modifier.node_group = make(new_group("New Evac crowd"))
    return player


def build_player(
    player: Any, poses: bpy.types.Collection, rate: float, by_speed: bool, cut: float | None
) -> None:
    """Each vertex's `shade` picks its colour, unless that is `by_speed`."""
    tree, step = Tree(player.modifiers["Evac crowd"].node_group), player["evac_step"]
    math, value = tree.math, tree.attribute
    since = math("SUBTRACT", time := tree.seconds(FIRST_FRAME, rate), value("appears"))
    away = math(
        "MAXIMUM", math("LESS_THAN", since, -1e-4), math("GREATER_THAN", time, value("leaves"))
    )
    people = tree("DeleteGeometry", tree.inputs["Geometry"], away)
    place = math("MINIMUM", math("DIVIDE", math("MAXIMUM", since, 0), step), value("last"))
    rows = (
        math("FLOOR", place),
        math("MINIMUM", math("ADD", math("FLOOR", place), 1), value("last")),
    )
    tracks = tree.node("ObjectInfo", player["evac_tracks"]).outputs["Geometry"]

    def sampled(field: Any, kind: str) -> tuple[Any, Any]:
        """A field of the tracks now, and its change from one sample to the next."""
        before, after = (
            tree("SampleIndex", tracks, field, math("ADD", value("first"), row), data_type=kind)
            for row in rows
        )
        calculate = math if kind == "FLOAT" else tree.vectors
        change = calculate("SUBTRACT", after, before)
        return calculate("MULTIPLY_ADD", change, math("FRACT", place), before), change

    position, _ = sampled(tree("InputPosition"), "FLOAT_VECTOR")
    turn, _ = sampled(value("facing"), "FLOAT")
    walked, gain = sampled(value("walked"), "FLOAT")
    people = tree("SetPosition", people, Position=position)
    if cut is not None:
        height = (cut - player.location.z) / player.scale.z
        people = tree.without_above(people, tree.parts(tree("InputPosition"))[2], height)
    speed = math("DIVIDE", gain, step)
    strides = math("DIVIDE", walked, math("MULTIPLY", value("stature"), STRIDE))
    phase = math("FRACT", math("MULTIPLY_ADD", value("stature"), 997, strides))
    still = math("LESS_THAN", speed, sum(SWINGING) / 2)
    pose = math("FLOOR", math("MULTIPLY", math("MAXIMUM", phase, still), POSES))
    shade = value("shade")
    if by_speed:
        shade = math("MINIMUM", math("FLOOR", math("DIVIDE", speed, SPEED_STEP)), len(SPEEDS) - 1)
    tree.finish(
        tree(
            "InstanceOnPoints",
            people,
            Instance=tree("CollectionInfo", poses, Separate_Children=True, Reset_Children=True),
            Pick_Instance=True,
            Instance_Index=math("MULTIPLY_ADD", shade, POSES + 1, pose),
            Rotation=tree.vector(0, 0, turn),
            Scale=value("stature"),
        )
    )
