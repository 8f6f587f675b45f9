"""Setting up a film, and rendering it."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import StringProperty

from ..bake.baked import STAGE, bake_of, collection_for
from ..film import staging
from ..film.rendering import render, scene_to_render
from ..properties import Context, scene_settings
from ..scene.geometry import CUT_AWAY
from .background import allowed


def _is_rendering() -> bool:
    app: Any = bpy.app
    return bool(app.is_job_running("RENDER"))


class EVAC_OT_set_up_film(bpy.types.Operator):
    bl_idname = "evac.set_up_film"
    bl_label = "Set Up Film"
    bl_description = "Frame a camera, light the scene, cut the building open, and add captions"
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return allowed(cls, {"Simulate first": not bake_of(context.scene)})

    def execute(self, context: Context) -> set[Any]:
        staging.set_up(context.scene)
        if view := getattr(context.space_data, "region_3d", None):
            view.view_perspective = "CAMERA"
        return {"FINISHED"}


class EVAC_OT_take_down_film(bpy.types.Operator):
    bl_idname = "evac.take_down_film"
    bl_label = "Take Down"
    bl_description = "Remove what Set Up Film added, and show the whole building again"
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        # Also after its collection was deleted by hand, which leaves the building hidden.
        hidden = collection_for(STAGE, context.scene) or any(
            CUT_AWAY in obj for obj in context.scene.objects
        )
        return allowed(cls, {"No film is set up": not hidden})

    def execute(self, context: Context) -> set[Any]:
        staging.take_down(context.scene)
        return {"FINISHED"}


class EVAC_OT_render(bpy.types.Operator):
    bl_idname = "evac.render"
    bl_label = "Render"
    bl_description = (
        "Render to a file with the chosen preset. Your render settings stay as they are"
    )

    if TYPE_CHECKING:
        filepath: str
    else:
        filepath: StringProperty(name="File", subtype="FILE_PATH")
        check_existing: bpy.props.BoolProperty(default=True, options={"HIDDEN"})

    @classmethod
    def poll(cls, context: Context) -> bool:
        busy = _is_rendering()
        return allowed(
            cls, {"Simulate first": not bake_of(context.scene), "A render is under way": busy}
        )

    def invoke(self, context: Context, event: bpy.types.Event) -> set[Any]:
        self._clicked, self.filepath = True, str(self._path(context, self.filepath or "evacuation"))
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: Context) -> set[Any]:
        scene, output = context.scene, scene_settings(context.scene).output
        path = self._path(context, bpy.path.abspath(self.filepath or "evacuation")).resolve()
        if output == "STILLS":
            path = path.with_stem(f"{path.stem}_#####")
        if not collection_for(STAGE, scene):
            staging.set_up(scene)
        if not getattr(self, "_clicked", False):
            render(scene, path, still=output == "STILL")
            return {"FINISHED"}
        copy, still = scene_to_render(scene, path), output == "STILL"
        bpy.ops.render.render(
            "INVOKE_DEFAULT", animation=not still, write_still=still, scene=copy.name
        )
        uid = copy.session_uid

        def tidy_up() -> float | None:
            if _is_rendering():
                return 0.5
            bpy.data.batch_remove([one for one in bpy.data.scenes if one.session_uid == uid])
            return None

        bpy.app.timers.register(tidy_up, first_interval=1)
        return {"FINISHED"}

    def _path(self, context: Context, name: str) -> Path:
        return Path(name).with_suffix(
            ".mp4" if scene_settings(context.scene).output == "FILM" else ".png"
        )


CLASSES = (EVAC_OT_set_up_film, EVAC_OT_take_down_film, EVAC_OT_render)
