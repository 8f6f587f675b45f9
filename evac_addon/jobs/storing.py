"""Replaces or clears a scene's bake, together with the film that is set up round it."""

from collections.abc import Generator

import bpy

from ...engine.tasks.animating import Animation
from ..bake import overlays
from ..bake.baked import BAKE, STAGE, collection_for, set_aside
from ..bake.baking import installing, new_bake, removing
from ..bake.looks import dressing
from ..blender import ownership
from ..blender.slicing import Steps, finish
from ..film import staging
from ..scene.reading import read_scenario
from ..scene.staleness import signature


def bake(
    scene: bpy.types.Scene,
    animation: Animation,
    layer: bpy.types.ViewLayer | None = None,
    *,
    is_current: bool = True,
) -> None:
    """Replace the last bake with a run.

    `is_current` says that the run is of the scene as it is. If not, the bake is marked as stale.
    """
    state = signature(read_scenario(scene, layer or scene.view_layers[0])) if is_current else ""
    finish(bake_in_steps(scene, animation, state))


def bake_in_steps(
    scene: bpy.types.Scene, animation: Animation, state: str, *, look_inside: bool = False
) -> Generator[float, None, None]:
    """Do what `bake` does in short steps, each of which yields the share that is done.

    `state` is the signature to store. If this fails or is closed before the share is 1, the scene
    is as it was. From then on the last bake is being taken apart, so closing it takes the remaining
    steps.
    """
    with set_aside(scene):
        made = yield from new_bake(scene, animation)
    steps = _replacing(scene, made, animation, state, look_inside)
    try:
        for _ in steps:
            yield 1
    finally:
        finish(steps)


def _replacing(
    scene: bpy.types.Scene,
    made: ownership.Maker,
    animation: Animation,
    state: str,
    look_inside: bool,
) -> Steps[None]:
    was_open = collection_for(STAGE, scene) is not None
    was_filmed = staging.is_filmed(scene)
    with set_aside(scene):
        yield from staging.taking_down(scene, redress=False, for_good=False)
    yield from installing(scene, made, animation, state)
    with set_aside(scene):
        if was_open or look_inside:
            yield from staging.setting_up(scene, film=was_filmed)
        else:
            yield from dressing(scene)
            overlays.show(scene)
        yield from ownership.purging(BAKE)
        yield
    for obj in collection_for(BAKE, scene).objects:
        ownership.hide_again(scene, obj)
    scene.frame_set(scene.frame_start)


def clear(scene: bpy.types.Scene) -> None:
    """Remove the bake and the film from a scene."""
    staging.take_down(scene, redress=False)
    finish(removing(scene))
    overlays.show(scene)
