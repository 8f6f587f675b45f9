"""Rendering a baked scene to a film or a still. It changes the scene's render settings."""

import sys
from ctypes.util import find_library
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..engine.building import joined
from ..engine.progress import Progress, silent
from .baking import baked_collection
from .geometry import read_pieces
from .properties import metres_per_unit
from .staging import add_camera, add_daylight
from .versions import set_output


def render(
    scene: bpy.types.Scene,
    path: Path,
    *,
    final: bool,
    width: int,
    frame: int | None = None,
    speed: int = 1,
    progress: Progress = silent,
) -> None:
    """An .mp4 of every `speed`-th frame, or a .png of `frame`, by default a fifth of the way in."""
    settings: Any = scene.render
    height = width * settings.resolution_y / settings.resolution_x
    # H.264 needs even sizes.
    settings.resolution_x, settings.resolution_y = width // 2 * 2, max(round(height / 2), 1) * 2
    settings.resolution_percentage = 100
    _stage(scene)
    _choose_engine(scene, final)
    settings.filepath, settings.use_file_extension = str(path), False

    if path.suffix.lower() == ".png":
        set_output(settings.image_settings, "PNG")
        default = scene.frame_start + (scene.frame_end - scene.frame_start) // 5
        scene.frame_set(default if frame is None else frame)
        progress("Rendering", 0)
        bpy.ops.render.render(write_still=True, scene=scene.name)
        return

    set_output(settings.image_settings, "FFMPEG")
    settings.ffmpeg.format, settings.ffmpeg.codec = "MPEG4", "H264"
    scene.frame_step = speed

    def report(*_: object) -> None:
        progress(
            "Rendering",
            (scene.frame_current - scene.frame_start + 1)
            / (scene.frame_end - scene.frame_start + 1),
        )

    bpy.app.handlers.render_post.append(report)
    try:
        bpy.ops.render.render(animation=True, scene=scene.name)
    finally:
        bpy.app.handlers.render_post.remove(report)


def _stage(scene: bpy.types.Scene) -> None:
    if scene.camera is None:
        pieces, _ = read_pieces(scene, scene.view_layers[0])
        points = joined(piece.part for piece in pieces).reshape(-1, 3) / metres_per_unit(scene)
        collection = baked_collection(scene)
        people = (
            [person.location + person.delta_location for person in collection.objects]
            if collection
            else []
        )
        add_camera(scene, np.concatenate([points, np.array(people).reshape(-1, 3)]))
    if not any(obj.type == "LIGHT" for obj in scene.objects):
        add_daylight(scene)


def _choose_engine(scene: Any, final: bool) -> None:
    # Without EGL, Workbench aborts the whole process. Cycles needs no graphics library.
    if final or (sys.platform == "linux" and not find_library("EGL")):
        scene.render.engine = "CYCLES"
        scene.cycles.samples = 12 if final else 2
        scene.cycles.max_bounces = 4
        scene.render.use_persistent_data = True
    else:
        scene.render.engine = "BLENDER_WORKBENCH"
        scene.display.render_aa = "FXAA"
        scene.display.shading.color_type = "MATERIAL"
        scene.display.shading.show_cavity = True
        scene.display.shading.cavity_type = "SCREEN"
