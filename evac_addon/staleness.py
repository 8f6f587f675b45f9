"""Whether the scene still is what its results were simulated from."""

import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..engine.digests import digest
from .geometry import counts_for_nothing
from .properties import INPUTS, metres_per_unit, object_settings, scene_settings

_WAIT = 0.4
"""s after a change before the scene is looked over, so that dragging stays smooth."""

_known: dict[int, str] = {}


def signature(scene: bpy.types.Scene, *, seeded: bool = True) -> str:
    """Of all that a run reads, apart from names. It is the same after saving and reopening."""
    shapes: dict[Any, str] = {}
    ignored = counts_for_nothing(scene)
    objects = sorted(_object(obj, shapes) for obj in scene.objects if not ignored(obj))
    settings = [_plain(getattr(scene_settings(scene), name)) for name in INPUTS]
    return (
        digest(objects, settings, metres_per_unit(scene))
        + f"/{scene_settings(scene).seed}" * seeded
    )


def is_stale(scene: bpy.types.Scene, state: str) -> bool:
    """For the sidebar, which asks at every redraw. A `state` without a seed holds for any."""
    if scene.session_uid not in _known:
        _known[scene.session_uid] = signature(scene)
    return state not in (now := _known[scene.session_uid], now.partition("/")[0])


def _object(obj: Any, shapes: dict[Any, str]) -> str:
    settings = object_settings(obj)
    if obj.data not in shapes:
        shapes[obj.data] = digest(list(_shape(obj.data)))
    found: list[Any] = [shapes[obj.data], list(_placement(obj)), list(map(_plain, obj.modifiers))]
    if obj.instance_type == "COLLECTION" and obj.instance_collection:
        found.append(sorted(_object(one, shapes) for one in obj.instance_collection.all_objects))
    if settings.role != "BUILDING":
        files = (
            Path(bpy.path.abspath(name)) for name in (settings.people_file, settings.ties_file)
        )
        found += [_plain(settings), obj.empty_display_size]
        found += [zlib.crc32(file.read_bytes()) for file in files if file.is_file()]
    return digest(found)


def _placement(obj: Any) -> Iterator[Any]:
    """Not `matrix_world`, which is out of date for hidden objects and moves with animated ones."""
    while obj:
        if not (obj.animation_data and obj.animation_data.action):
            yield np.array(obj.matrix_parent_inverse @ obj.matrix_basis, np.float32)
        obj = obj.parent


def _shape(data: Any) -> Iterator[Any]:
    if isinstance(data, bpy.types.Mesh):
        points = np.empty(3 * len(data.vertices), np.float32)
        data.vertices.foreach_get("co", points)
        yield zlib.crc32(points.tobytes()), len(data.loops)
    elif isinstance(data, bpy.types.Curve):
        yield data.extrude, data.bevel_depth
        yield from (p.co[:] for one in data.splines for p in (*one.points, *one.bezier_points))


_OF_THE_INTERFACE = {
    "rna_type",
    "name",
    "is_active",
    "show_expanded",
    "execution_time",
    "persistent_uid",
}


def _plain(value: Any) -> Any:
    """Settings as nested lists. A data block counts by where it stands, and not by its name."""
    if isinstance(value, bpy.types.ID):
        return list(_placement(value)) if isinstance(value, bpy.types.Object) else True
    if isinstance(value, bpy.types.PropertyGroup | bpy.types.Modifier):
        return [
            _plain(getattr(value, one.identifier))
            for one in value.bl_rna.properties
            if one.identifier not in _OF_THE_INTERFACE
            and not one.identifier.startswith("open_")
            and not (one.type == "STRING" and one.subtype == "FILE_PATH")
            and (
                not one.is_readonly
                or isinstance(getattr(value, one.identifier), bpy.types.PropertyGroup)
            )
        ]
    if isinstance(value, set):
        return sorted(value)
    if isinstance(value, bpy.types.bpy_struct):
        return None
    return value if isinstance(value, str | int | float | None) else np.array(value)


def forget() -> None:
    _known.clear()
    manager: Any = bpy.context.window_manager
    for area in (area for window in manager.windows for area in window.screen.areas):
        if area.type == "VIEW_3D":
            area.tag_redraw()


@bpy.app.handlers.persistent  # type: ignore[untyped-decorator]
def _changed(*_: object) -> None:
    if bpy.app.background:
        _known.clear()
        return
    if bpy.app.timers.is_registered(forget):
        bpy.app.timers.unregister(forget)
    bpy.app.timers.register(forget, first_interval=_WAIT)


def _handlers() -> list[Any]:
    handlers = bpy.app.handlers
    return [
        handlers.depsgraph_update_post,
        handlers.undo_post,
        handlers.redo_post,
        handlers.load_post,
    ]


def watch() -> None:
    for handlers in _handlers():
        handlers.append(_changed)


def unwatch() -> None:
    for handlers in _handlers():
        handlers.remove(_changed)
    if bpy.app.timers.is_registered(forget):
        bpy.app.timers.unregister(forget)
    _known.clear()
