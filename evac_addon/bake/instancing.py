"""Bakes a big crowd as one object, the player, whose Geometry Nodes place an instance for each.

The player's mesh has a vertex for each person. The samples of their tracks are the vertices of a
second mesh. A look is one figure in one colour, and has an object to instance for each pose.
"""

from collections.abc import Callable
from typing import Any

import bpy
import numpy as np

from ...engine.core.arrays import Floats, Ints
from ...engine.display.animation import PACES, Samples, walked
from ...engine.display.colours import SPEED_STEP, SPEEDS
from ...engine.display.departures import FADE
from ...engine.display.figure import BUILDS, CHILD
from ...engine.display.skeleton import LOOK_WAVES, foot_path
from ...engine.tasks.animating import Animation
from ..blender.meshes import add_attribute, points_of, read_attribute
from ..blender.nodes import Tree, new_group
from ..blender.ownership import Maker
from ..blender.timeline import FIRST_FRAME
from ..blender.versions import set_input
from .baked import Bake, StoreyView
from .cast import Cast
from .characters import PHASE_STEP
from .gait import add_gait

POSES = 20
"""Poses in one stride. Each look has the poses of `_AT_REST`, and then these for each pace."""

_LOOKS = (-0.8, -0.4, 0.0, 0.4, 0.8)
"""Those who wait turn their heads by these angles."""

_AT_REST = [{"Sit": 1.0}, *({"Look": look} for look in _LOOKS)]

_NEVER = 1e9
"""The time in seconds that is stored for someone who never appears, or never leaves."""

_MODIFIER = "Evac crowd"


def instanced_people(
    make: Maker, animation: Animation, samples: Samples, unit: float
) -> bpy.types.Object:
    """Make the player of a run. It shows nobody until `dress_player` has built its nodes."""
    tracks = make(points_of("New Evac tracks", samples.position))
    for name in ("facing", "strides", "pace"):
        add_attribute(tracks, name, getattr(samples, name))
    mesh = make(points_of("New Evac people", animation.start - samples.origin))
    is_seated = np.isfinite(animation.seats[:, 0])
    columns = {
        "first": samples.first[:-1],
        "last": np.diff(samples.first) - 1,
        "appears": np.nan_to_num(animation.appears, nan=_NEVER),
        "leaves": np.nan_to_num(animation.gone, nan=_NEVER),
        "stature": animation.stature,
        "build": animation.build,
        "outfit": animation.outfit,
        "profile": animation.profile + 1,
        "crowd": animation.crowd + 1,
        "rises": np.where(is_seated, _first_steps(samples), -1),
        "seat": np.where(is_seated[:, None], animation.seats - samples.origin * [1, 1, 0], 0),
        "dose": animation.dose,
        "knowledge": animation.knowledge + 1,
        "group": animation.group + 1,
        "party": animation.party + 1,
        "exit": animation.exit + 1,
    }
    for name, values in columns.items():
        add_attribute(mesh, name, values)
    player = make(bpy.data.objects.new("New People", mesh))
    player.location = (samples.origin / unit).tolist()
    player.scale = (1 / unit,) * 3
    player["evac_tracks"] = make(bpy.data.objects.new("New Evac tracks", tracks))
    player["evac_step"] = samples.step
    modifier: Any = player.modifiers.new(_MODIFIER, "NODES")
    modifier.node_group = make(new_group("New Evac crowd"))
    return player


def _first_steps(samples: Samples) -> Floats:
    """Give the seconds after which each person first walks."""
    walking = np.append(np.flatnonzero(samples.pace), len(samples.pace))
    first = walking[np.searchsorted(walking, samples.first[:-1])]
    return np.where(first < samples.first[1:], (first - samples.first[:-1]) * samples.step, _NEVER)


def dress_player(
    bake: Bake,
    make: Maker,
    cast: Cast,
    shade: Ints | None,
    mesh_for: Callable[[int, int], Any],
    view: StoreyView,
) -> None:
    """Give the player its figures and colours, and build the nodes that play the run.

    `shade` is each person's colour. Without it, their speed picks the colour in each frame.
    `mesh_for(shade, role)` gives the mesh of one look.
    """
    player = bake.player
    roles, figure = np.unique(cast.role, return_inverse=True)
    add_attribute(player.data, "figure", figure)
    shades = np.arange(len(SPEEDS))
    if shade is not None:
        shades = np.unique(shade)
        add_attribute(player.data, "shade", np.searchsorted(shades, shade))
    size = _sizes(bake, cast)
    add_attribute(player.data, "size", size)
    can_sit = np.array([character.can_sit for character in cast.figures])
    add_attribute(player.data, "can_sit", can_sit[cast.role] & (bake.labels("rises") > 0))
    if cast.has_rigs:
        walks = [character.clips.get("walk") for character in cast.figures]
        cycles = np.array([walk.length if walk else np.nan for walk in walks])
        _add_cycles(player, cycles[cast.role] * size[:, 2])
    # A rigged figure has only its own walk, on the level.
    paces = PACES if cast.has_humans else PACES[2 : 2 + cast.has_rigs]
    poses = [
        _poses(make, colour, [mesh_for(colour, role) for role in roles.tolist()], bake.gait, paces)
        for colour in shades.tolist()
    ]
    tree = _inner_tree(make, player)
    _build_nodes(tree, bake, poses, len(paces), cast, view, shade is None)


def _sizes(bake: Bake, cast: Cast) -> Floats:
    """Return each person's scale along x, y and z, as (n, 3)."""
    proportions = np.ones((len(cast.role), 3))
    is_human = np.array([character.is_human for character in cast.figures])[cast.role]
    adult_widths = [np.mean(build.widths[2:5]) for build in BUILDS[:CHILD]]
    # The child has a mesh of its own, which is not widened.
    widths = np.array([*adult_widths, 1])
    proportions[is_human, :2] = widths[bake.labels("build")[is_human], None]
    return np.asarray(read_attribute(bake.player.data, "stature")[:, None] * proportions)


def _add_cycles(player: Any, cycle: Floats) -> None:
    """Store the walk cycles done by each sample. `cycle` is each person's metres per cycle.

    Where that is NaN, their strides stand in.
    """
    tracks = player["evac_tracks"].data
    first = np.append(read_attribute(player.data, "first"), [len(tracks.vertices)]).astype(np.int64)
    person = np.repeat(np.arange(len(cycle)), np.diff(first))
    metres = walked(first, read_attribute(tracks, "position"))
    cycles = metres / cycle[person] + person * PHASE_STEP % 1
    add_attribute(
        tracks, "cycles", np.where(np.isnan(cycles), read_attribute(tracks, "strides"), cycles)
    )


def _poses(
    make: Maker, shade: int, meshes: list[Any], gait: Any, paces: Any
) -> bpy.types.Collection:
    """Make a collection, in no scene, with an object for each pose of one shade's meshes.

    Geometry Nodes takes a collection's objects in the order of their names.
    """
    collection = make(bpy.data.collections.new("Evac poses"))
    inputs: list[dict[str, Any]] = list(_AT_REST)
    for swing, grade in paces:
        for pose in range(POSES):
            phase = (pose + 0.5) / POSES
            left, right = (foot_path(phase + np.array([0, 0.5])).real * swing * grade).tolist()
            feet = {"Left": (0.0, 0.0, left), "Right": (0.0, 0.0, right)}
            inputs.append({"Strides": phase, "Cycles": phase, "Swing": swing, **feet})
    for figure, mesh in enumerate(meshes):
        for pose, values in enumerate(inputs):
            obj = make(bpy.data.objects.new(f"Evac pose {shade}-{figure:03d}-{pose:03d}", mesh))
            modifier = add_gait(obj, gait)
            for name, value in values.items():
                set_input(modifier, name, value)
            collection.objects.link(obj)
    return collection


class _TrackSampler:
    """Adds the nodes that look up each person's track, `elapsed` seconds after they appeared."""

    def __init__(self, tree: Tree, player: Any, elapsed: Any) -> None:
        self.tree = tree
        sample = tree.math("DIVIDE", tree.math("MAXIMUM", elapsed, 0), player["evac_step"])
        sample = tree.math("MINIMUM", sample, tree.attribute("last"))
        self.row_before = tree.math("ADD", tree.attribute("first"), tree.math("FLOOR", sample))
        self.row_after = tree.math("ADD", tree.attribute("first"), tree.math("CEIL", sample))
        self.tracks = tree.node("ObjectInfo", player["evac_tracks"]).outputs[-1]
        self.share = tree.math("FRACT", sample)

    def latest(self, name: str) -> Any:
        """Give an attribute at the last sample that has passed."""
        return self.tree("SampleIndex", self.tracks, self.tree.attribute(name), self.row_before)

    def now(self, name: str) -> Any:
        """Give an attribute, interpolated between two samples."""
        value, _ = self.with_change(self.tree.attribute(name), "FLOAT")
        return value

    def with_change(self, field: Any, kind: str) -> tuple[Any, Any]:
        """Give a field, interpolated between two samples, and its change from one to the other."""
        before = self.tree("SampleIndex", self.tracks, field, self.row_before, data_type=kind)
        after = self.tree("SampleIndex", self.tracks, field, self.row_after, data_type=kind)
        calculate = self.tree.math if kind == "FLOAT" else self.tree.vectors
        change = calculate("SUBTRACT", after, before)
        return calculate("MULTIPLY_ADD", change, self.share, before), change


def _inner_tree(make: Maker, player: Any) -> Tree:
    """Have the player's modifier call another group, and return that one to be written.

    Blender logs what passes each socket of a modifier's own group, with every pose's attributes.
    """
    inner = Tree(make(new_group("Evac player")))
    outer = Tree(player.modifiers[_MODIFIER].node_group)
    outer.finish(outer("Group", outer.inputs["Geometry"], node_tree=inner.group))
    return inner


def _build_nodes(
    tree: Tree,
    bake: Bake,
    poses: list[Any],
    paces: int,
    cast: Cast,
    view: StoreyView,
    by_speed: bool,
) -> None:
    """Write the player's nodes. `poses` has a collection for each shade."""
    player = bake.player
    time = tree.seconds(FIRST_FRAME, bake.rate)
    elapsed = tree.math("SUBTRACT", time, tree.attribute("appears"))
    remaining = tree.math("SUBTRACT", tree.attribute("leaves"), time)
    is_absent = tree.math("LESS_THAN", tree.math("MINIMUM", elapsed, remaining), -1e-4)
    people = tree("DeleteGeometry", tree.inputs["Geometry"], is_absent)
    sampler = _TrackSampler(tree, player, elapsed)
    position, move = sampler.with_change(tree("InputPosition"), "FLOAT_VECTOR")
    people = view.applied(tree, tree("SetPosition", people, Position=position), player, "POINT")
    pose = _pose_index(tree, sampler, paces, time, "cycles" if cast.has_rigs else "strides")
    facing = sampler.now("facing")
    if bake.labels("can_sit").any():
        is_early = tree.math("LESS_THAN", elapsed, tree.attribute("rises"))
        sits = tree.math("MULTIPLY", is_early, tree.attribute("can_sit"))
        seat = tree.attribute("seat", "FLOAT_VECTOR")
        to_seat = tree.vectors("MULTIPLY", tree.vectors("SUBTRACT", seat, position), (1, 1, 0))
        people = tree("SetPosition", people, sits, Offset=to_seat)
        pose = tree.math("MULTIPLY", pose, tree.math("SUBTRACT", 1, sits))
        turn = tree.math("SUBTRACT", tree.parts(seat)[2], facing)
        facing = tree.math("MULTIPLY_ADD", turn, sits, facing)
    shade = _speed_shade(tree, move, player["evac_step"]) if by_speed else tree.attribute("shade")
    people = _with(tree, people, "shade_now", shade, "INT")
    poses_per_figure = paces * POSES + len(_AT_REST)
    pose = tree.math("MULTIPLY_ADD", tree.attribute("figure"), poses_per_figure, pose)
    people = _with(tree, people, "pose", pose, "INT")
    people = _with(tree, people, "facing", facing)
    full_size = tree.attribute("size", "FLOAT_VECTOR")
    size = tree.vectors("MULTIPLY", full_size, tree.ramp(remaining, 0, FADE / 2))
    people = _with(tree, people, "size", size, "FLOAT_VECTOR")
    tree.finish(_instances(tree, people, poses))


def _with(tree: Tree, people: Any, name: str, field: Any, kind: str = "FLOAT") -> Any:
    """Store a field on the people, so that it is worked out once for all shades."""
    return tree("StoreNamedAttribute", people, Name=name, Value=field, data_type=kind)


def _instances(tree: Tree, people: Any, poses: list[Any]) -> Any:
    """Place each person's pose, one shade at a time.

    In every frame Blender compares each object that a node instances with all its others. With
    the thousands of poses of a stadium in one node, that takes longer than all the rest.
    """
    together = tree.node("GeometryToInstance")
    rotation = tree.vector(0, 0, tree.attribute("facing"))
    own_shade = tree.attribute("shade_now", "INT")
    for shade, collection in enumerate(poses):
        instances = tree(
            "InstanceOnPoints",
            people,
            tree("FunctionNodeCompare", own_shade, shade, data_type="INT", operation="EQUAL"),
            tree("CollectionInfo", collection, Separate_Children=True, Reset_Children=True),
            Pick_Instance=True,
            Instance_Index=tree.attribute("pose", "INT"),
            Rotation=rotation,
            Scale=tree.attribute("size", "FLOAT_VECTOR"),
        )
        tree.group.links.new(instances, together.inputs[0])
    return together.outputs[0]


def _pose_index(tree: Tree, sampler: _TrackSampler, paces: int, time: Any, beat: str) -> Any:
    """Give each person's pose within their look. The attribute `beat` counts their cycles."""
    pace = tree.math("MINIMUM", sampler.latest("pace"), paces)
    phase = tree.math("FRACT", sampler.now(beat))
    in_stride = tree.math(
        "MULTIPLY_ADD", tree.math("ADD", pace, phase), POSES, len(_AT_REST) - POSES
    )
    wave = tree.math(
        "SINE", tree.math("MULTIPLY_ADD", time, LOOK_WAVES[0], tree.attribute("first"))
    )
    looking = tree.math("MULTIPLY_ADD", wave, len(_LOOKS) / 2 - 0.01, 1 + len(_LOOKS) / 2)
    choices = {"False": looking, "True": in_stride}
    return tree.math("FLOOR", tree("Switch", Switch=pace, input_type="FLOAT", **choices))


def _speed_shade(tree: Tree, move: Any, seconds: float) -> Any:
    """Give the index of the colour for the speed in plan of someone who makes a move in a time."""
    velocity = tree.vectors("MULTIPLY", move, (1 / seconds, 1 / seconds, 0))
    speed = tree.vectors("LENGTH", velocity)
    shade = tree.math("FLOOR", tree.math("DIVIDE", speed, SPEED_STEP))
    return tree.math("MINIMUM", shade, len(SPEEDS) - 1)
