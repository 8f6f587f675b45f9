"""Whether the scene would still be simulated as it was for its results."""

from dataclasses import dataclass
from time import perf_counter
from typing import Any

import bpy

from ...engine.core.digests import digest
from ...engine.core.errors import InputError
from ...engine.core.version import VERSION
from ...engine.scenario import Scenario
from ...engine.scenario.fingerprint import fingerprint
from .reading import read_scenario

_WAIT = 0.4
"""s of quiet before the scene is read again, so that dragging and playback stay smooth."""

_PATIENCE = 5
"""A large scene waits this many times as long as its last reading took."""


@dataclass
class _Reading:
    """A scene's last signatures, the `moment` for which they hold, and the seconds that it took."""

    states: tuple[str, ...] = ()
    moment: tuple[object, ...] = ()
    seconds: float = 0


_readings: dict[int, _Reading] = {}
_busy: list[int] = []
"""The scene that is being read. Reading hidden objects sets off updates of its own."""


def signature(scenario: Scenario) -> str:
    """The same after saving and reopening. What stands before the slash holds for any seed."""
    return f"{VERSION}:{fingerprint(scenario)}/{scenario.settings.seed}"


def study_signature(state: str, scenario: Scenario) -> str:
    """`state` is its `signature`. A study also rests on the cases and the project."""
    return f"{state}+{digest(scenario.cases, scenario.project)}"


def is_of_this_version(state: str) -> bool:
    return state.startswith(f"{VERSION}:")


def is_stale(scene: bpy.types.Scene, state: str) -> bool:
    """The sidebar asks at every redraw. It gets the last answer, and a timer finds the next."""
    reading = _reading(scene)
    if reading.moment != _moment(scene):
        if bpy.app.background:
            _read(scene)
        else:
            _postpone(reading)
    return bool(reading.states) and state not in reading.states


def forget() -> None:
    """After a run, so that the answer for the last results is not shown for the new ones."""
    for reading in _readings.values():
        reading.states, reading.moment = (), ()


def _reading(scene: Any) -> _Reading:
    return _readings.setdefault(scene.session_uid, _Reading())


def _moment(scene: bpy.types.Scene) -> tuple[object, ...]:
    """What changes the reading, and sets off no update."""
    return (_layer(scene).name,)


def _layer(scene: bpy.types.Scene) -> Any:
    return bpy.context.view_layer if bpy.context.scene == scene else scene.view_layers[0]


def _read(scene: bpy.types.Scene) -> None:
    start, layer = perf_counter(), _layer(scene)
    _busy.append(scene.session_uid)
    try:
        state = signature(scenario := read_scenario(scene, layer))
        states = [state, state.partition("/")[0], study_signature(state, scenario)]
    except InputError:
        states = ["refused"]
    finally:
        layer.update()
        _busy.clear()
    reading = _reading(scene)
    reading.states, reading.moment = tuple(states), _moment(scene)
    reading.seconds = perf_counter() - start


def _postpone(reading: _Reading) -> None:
    if not bpy.app.timers.is_registered(_read_when_idle):
        bpy.app.timers.register(_read_when_idle, first_interval=_WAIT + _PATIENCE * reading.seconds)


def _read_when_idle() -> float | None:
    context: Any = bpy.context
    app: Any = bpy.app
    windows = context.window_manager.windows
    if app.is_job_running("RENDER") or any(map(_is_in_use, windows)):
        return _WAIT
    _read(context.scene)
    for area in (area for window in windows for area in window.screen.areas):
        if area.type == "VIEW_3D":
            area.tag_redraw()
    return None


def _is_in_use(window: Any) -> bool:
    """Other add-ons keep modal operators running for good, so only Blender's and ours count."""
    running = (one.bl_idname for one in window.modal_operators)
    return window.screen.is_animation_playing or any(
        name.startswith(("TRANSFORM_", "ANIM_", "EVAC_")) for name in running
    )


@bpy.app.handlers.persistent  # type: ignore[untyped-decorator]
def _changed(*_: object) -> None:
    if not _busy:
        for reading in _readings.values():
            reading.moment = ()
        if bpy.app.timers.is_registered(_read_when_idle):
            bpy.app.timers.unregister(_read_when_idle)
            _postpone(_reading(bpy.context.scene))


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
    if bpy.app.timers.is_registered(_read_when_idle):
        bpy.app.timers.unregister(_read_when_idle)
    _readings.clear()
