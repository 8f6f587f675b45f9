"""Operators that run the engine: blocking for a script, and in the background if clicked."""

import time
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, field
from typing import Any, ClassVar

import bpy

from ...engine import Cache
from ...engine.core.errors import InputError
from ..jobs.job import Job, JobError
from ..properties import Context
from ..scene.reading import read_scenario
from ..scene.staleness import forget, signature

_SLICE = 0.1
"""s of storing an answer between two redraws."""


@dataclass
class Status:
    """What the sidebar shows of a run. Not in the scene, which a failed run must not change."""

    job: Job | None = None
    stage: str = ""
    done: float = 0
    error: Exception | None = None
    cache: Cache = field(default_factory=Cache)
    """For runs in this process. A job keeps its own on disk."""


status = Status()


def stop() -> None:
    if status.job:
        status.job.close()
    status.job = None


def allowed(operator: Any, reasons: dict[str, object]) -> bool:
    """For `poll`: false, and saying why, if any of the reasons against it holds."""
    for reason, holds in {
        "A run is under way. Press Esc to stop it": status.job,
        **reasons,
    }.items():
        if holds:
            operator.poll_message_set(reason)
            return False
    return True


def refuse(operator: bpy.types.Operator, error: Exception) -> set[Any]:
    status.error = error.with_traceback(None)
    operator.report({"ERROR"}, str(error))
    return {"CANCELLED"}


class EngineOperator(bpy.types.Operator):
    """Reads the scene, hands it to `task` with any `arguments`, and gives the answer to `store`."""

    task: ClassVar[Callable[..., Any]]
    needs_own_process = False

    def arguments(self, context: Context) -> tuple[object, ...]:
        return ()

    def store(self, scene: bpy.types.Scene, answer: Any, state: str) -> Iterator[float] | None:
        """`state` is the signature of what was read. A long job yields as it goes."""
        raise NotImplementedError

    @classmethod
    def poll(cls, context: Context) -> bool:
        empty = not context.scene.objects
        return allowed(cls, {"The scene is empty. Import a building or load a sample": empty})

    def execute(self, context: Context) -> set[Any]:
        task = type(self).task
        try:
            arguments = self._read(context)
            if self.needs_own_process:
                answer = Job(task, *arguments).wait()
            else:
                answer = task(*arguments, cache=status.cache)
            for _ in self.store(context.scene, answer, self._state) or ():
                pass
        except (InputError, JobError) as error:
            return refuse(self, error)
        forget()
        return {"FINISHED"}

    def invoke(self, context: Context, event: bpy.types.Event) -> set[Any]:
        return self.execute(context) if bpy.app.background else self.start(context)

    def start(self, context: Context) -> set[Any]:
        try:
            status.job = self._job = Job(type(self).task, *self._read(context))
        except InputError as error:
            return refuse(self, error)
        status.stage, status.done = "Starting", 0
        # An undo replaces every data block, so the scene is found again by a number that lasts.
        self._scene = context.scene.session_uid
        self._storing: Iterator[float] | None = None
        self._timer = context.window_manager.event_timer_add(0.05, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: bpy.types.Event) -> set[Any]:
        scene = next((one for one in bpy.data.scenes if one.session_uid == self._scene), None)
        if event.type == "ESC" or status.job is not self._job or scene is None:
            self.cancel(context)
            self.report({"INFO"}, "Stopped. The scene is unchanged")
            return {"CANCELLED"}
        # While data blocks are being made, nothing else may run: an undo would free them.
        waiting = {"RUNNING_MODAL" if self._storing else "PASS_THROUGH"}
        if event.type != "TIMER":
            return waiting
        try:
            if self._advance(scene):
                _redraw(context)
                return waiting
        except BaseException as error:
            self.cancel(context)
            if isinstance(error, InputError | JobError):
                return refuse(self, error)
            raise
        self.cancel(context)
        forget()
        return {"FINISHED"}

    def _advance(self, scene: bpy.types.Scene) -> bool:
        """Do a little, and say whether there is more."""
        if not self._job.finished:
            status.stage, status.done = self._job.progress()
            return True
        self._storing = self._storing or self.store(scene, self._job.answer(), self._state)
        until = time.monotonic() + _SLICE
        for done in self._storing or ():
            status.stage, status.done = "Baking", done
            if time.monotonic() > until:
                return True
        return False

    def cancel(self, context: Context) -> None:
        """Blender also calls this when it loads another file or closes."""
        if timer := getattr(self, "_timer", None):
            context.window_manager.event_timer_remove(timer)
            if isinstance(self._storing, Generator):
                self._storing.close()
            if status.job is self._job:
                stop()
        _redraw(context)

    def _read(self, context: Context) -> tuple[object, ...]:
        status.error = None
        scenario = read_scenario(context.scene, context.view_layer)
        self._state = signature(scenario)
        return (scenario, *self.arguments(context))


def _redraw(context: Context) -> None:
    for window in context.window_manager.windows:
        for area in window.screen.areas:
            for region in area.regions:
                if region.type == "UI":
                    region.tag_redraw()
