"""The Simulate operator: blocking when a script calls it, in the background when clicked."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import bpy

from ..engine.animation import simulate_for_bake
from ..engine.errors import InputError
from ..engine.formats.summary import headline
from ..engine.scenario import Scenario
from .baking import bake
from .job import Job, JobError
from .properties import Context
from .reading import read_scenario


@dataclass
class Status:
    """What the sidebar shows of a run. Not in the scene, which a failed run must not change."""

    job: Job | None = None
    stage: str = ""
    done: float = 0
    error: str = ""


status = Status()


def stop() -> None:
    if status.job:
        status.job.close()
    status.job = None


class EngineOperator(bpy.types.Operator):
    """Reads the scene, hands it to `task`, and gives the answer to `store`."""

    task: ClassVar[Callable[..., Any]]

    def store(self, scene: bpy.types.Scene, answer: Any) -> None:
        raise NotImplementedError

    @classmethod
    def poll(cls, context: Context) -> bool:
        if status.job:
            cls.poll_message_set("A simulation is running. Press Esc to stop it")
        return status.job is None

    def execute(self, context: Context) -> set[Any]:
        try:
            self.store(context.scene, type(self).task(_read(context)))
        except InputError as error:
            return self._refuse(error)
        return {"FINISHED"}

    def invoke(self, context: Context, event: bpy.types.Event) -> set[Any]:
        try:
            status.job = self._job = Job(type(self).task, _read(context))
        except InputError as error:
            return self._refuse(error)
        status.stage, status.done = "Starting", 0
        # An undo replaces every data block, so the scene is found again by a number that lasts.
        self._scene = context.scene.session_uid
        self._timer = context.window_manager.event_timer_add(0.1, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: bpy.types.Event) -> set[Any]:
        scene = next((one for one in bpy.data.scenes if one.session_uid == self._scene), None)
        if event.type == "ESC" or status.job is not self._job or scene is None:
            self.cancel(context)
            self.report({"INFO"}, "Stopped. The scene is unchanged")
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"PASS_THROUGH"}
        if not self._job.finished:
            status.stage, status.done = self._job.progress()
            _redraw(context)
            return {"PASS_THROUGH"}
        try:
            self.store(scene, self._job.answer())
        except (InputError, JobError) as error:
            return self._refuse(error)
        finally:
            self.cancel(context)
        return {"FINISHED"}

    def cancel(self, context: Context) -> None:
        """Blender also calls this when it loads another file or closes."""
        context.window_manager.event_timer_remove(self._timer)
        if status.job is self._job:
            stop()
        _redraw(context)

    def _refuse(self, error: Exception) -> set[Any]:
        status.error = str(error)
        self.report({"ERROR"}, str(error))
        return {"CANCELLED"}


def _read(context: Context) -> Scenario:
    status.error = ""
    return read_scenario(context.scene, context.view_layer)


def _redraw(context: Context) -> None:
    for window in context.window_manager.windows:
        for area in window.screen.areas:
            for region in area.regions:
                if region.type == "UI":
                    region.tag_redraw()


class EVAC_OT_simulate(EngineOperator):
    bl_idname = "evac.simulate"
    bl_label = "Simulate"
    bl_description = "Walk everyone out and bake them as keyframed objects. Esc stops the run"
    bl_options = {"UNDO"}

    task = simulate_for_bake

    def store(self, scene: bpy.types.Scene, answer: Any) -> None:
        bake(scene, answer)
        everyone_out = answer.summary["evacuation_time"] is not None
        self.report({"INFO" if everyone_out else "WARNING"}, headline(answer.summary))


CLASSES = (EVAC_OT_simulate,)
