"""Replacing or clearing a scene's bake, together with the film that is set up round it."""

from collections.abc import Iterator

import bpy

from ...engine.tasks import Animation
from ..bake import overlays
from ..bake.baked import BAKE, STAGE, collection_for
from ..bake.baking import install, new_bake, remove
from ..blender import ownership
from ..film import staging
from ..scene.reading import read_scenario
from ..scene.staleness import signature


def bake(
    scene: bpy.types.Scene, animation: Animation, layer: bpy.types.ViewLayer | None = None
) -> None:
    """Replace the scene's last bake with a run of the scene as it is now."""
    state = signature(read_scenario(scene, layer or scene.view_layers[0]))
    for _ in baking(scene, animation, state):
        pass


def baking(
    scene: bpy.types.Scene, animation: Animation, state: str, *, look_inside: bool = False
) -> Iterator[float]:
    """`bake` in short steps. If it fails or is closed early, the scene is as it was."""
    made = yield from new_bake(scene, animation)
    stage = collection_for(STAGE, scene)
    opened, film = stage is not None, staging.is_filmed(scene)
    staging.take_down(scene, redress=False, for_good=False)
    install(scene, made, animation, state)
    if opened or look_inside:
        staging.set_up(scene, film=film)
    else:
        staging.refresh(scene)
    ownership.purge(BAKE)
    scene.frame_set(scene.frame_start)


def clear(scene: bpy.types.Scene) -> None:
    staging.take_down(scene, redress=False)
    remove(scene)
    overlays.show(scene)
