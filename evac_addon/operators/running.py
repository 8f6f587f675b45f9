"""Simulates, compares, checks and exports the scene as it is."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import BoolProperty, StringProperty

from ...engine.analysis.summary import EXPORTS, headline, is_good
from ...engine.core.errors import InputError
from ...engine.scenario import Exit, Scenario
from ...engine.tasks import checking, runs
from ..bake.overlays import show_check
from ..jobs.storing import bake_in_steps
from ..properties import Context, marked, scene_settings
from ..scene.importing import add_exit
from ..scene.staleness import without_seed
from ..scene.studies import list_rooms
from .background import EngineOperator
from .marking import select_only
from .viewing import then_look


def shown_baking(scene: bpy.types.Scene, answer: Any, state: str) -> Iterator[float]:
    """Bake a run in short steps, and then look inside if that is wanted and there is a window."""
    look_inside = scene_settings(scene).look_inside and not bpy.app.background
    return then_look(scene, bake_in_steps(scene, answer, state, look_inside=look_inside))


class EVAC_OT_simulate(EngineOperator):
    """Simulates the scene once, and bakes the run."""

    bl_idname = "evac.simulate"
    bl_label = "Simulate"
    bl_description = "Walk everyone out and bake them into the scene. Esc stops the run"
    bl_options = {"UNDO"}
    task = runs.simulate_for_bake

    def arguments(self, context: Context, scenario: Scenario) -> tuple[object, ...]:
        return scenario, scene_settings(context.scene).bake.lower()

    def store(self, scene: bpy.types.Scene, answer: Any, state: str) -> Iterator[float]:
        yield from shown_baking(scene, answer, state)
        self.report({"INFO" if is_good(answer.summary) else "WARNING"}, headline(answer.summary))


class EVAC_OT_compare(EngineOperator):
    """Runs every strategy on the same people, and stores the comparison."""

    bl_idname = "evac.compare"
    bl_label = "Compare"
    bl_description = "Run every strategy on the same people, and show them side by side"
    bl_options = {"UNDO"}
    task = runs.compare_strategies

    def store(self, scene: bpy.types.Scene, answer: Any, state: str) -> None:
        settings = scene_settings(scene)
        settings.comparison = json.dumps(answer.summary | {"signature": state})
        settings.comparison_report = answer.report


class EVAC_OT_check(EngineOperator):
    """Checks the model without simulating, shows its rooms, and lists them for a study."""

    bl_idname = "evac.check"
    bl_label = "Check"
    bl_description = "Show the rooms in blue with their doors, and what has no way out in orange"
    bl_options = {"UNDO"}
    task = checking.check_model

    def store(self, scene: bpy.types.Scene, answer: Any, state: str) -> None:
        findings = {key: value for key, value in vars(answer).items() if key != "layer"}
        scene_settings(scene).check = json.dumps(findings | {"signature": without_seed(state)})
        show_check(scene, answer.layer)
        list_rooms(scene, answer.rooms, len(marked(scene, "ROOM")))


class EVAC_OT_find_exits(EngineOperator):
    """Adds a marker for each exit that the engine proposes."""

    bl_idname = "evac.find_exits"
    bl_label = "Find Exits"
    bl_description = "Mark the outer doors and openings at ground level. Remove any that is no exit"
    bl_options = {"UNDO"}
    task = checking.propose_exits

    def store(self, scene: bpy.types.Scene, answer: tuple[Exit, ...], state: str) -> None:
        added = [add_exit(scene, way_out) for way_out in answer]
        if scene == bpy.context.scene:
            select_only(bpy.context, added)
        self.report({"INFO"}, f"Exits added: {len(added)}")


class EVAC_OT_export_results(EngineOperator):
    """Simulates the scene, and writes the results to a folder without baking them."""

    bl_idname = "evac.export_results"
    bl_label = "Export Results"
    bl_description = "Simulate the scene as it is, and write the report, tables and tracks"
    task = runs.simulate_to_folder

    if TYPE_CHECKING:
        directory: str
    else:
        directory: StringProperty(name="Folder", subtype="DIR_PATH")
        jupedsim: BoolProperty(name="JuPedSim SQLite", description="Also write the tracks so")
        pedpy: BoolProperty(name="PedPy Text", description="Also write the tracks so")
        csv: BoolProperty(name="Plain CSV", description="Also write the tracks so")

    def invoke(self, context: Context, event: bpy.types.Event) -> set[Any]:
        self._clicked = True
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: Context) -> set[Any]:
        # After a click, the file browser calls this once a folder is chosen.
        if getattr(self, "_clicked", False):
            return self.start(context)
        return super().execute(context)

    def arguments(self, context: Context, scenario: Scenario) -> tuple[object, ...]:
        if not self.directory:
            raise InputError("Choose a folder for the results.", "value", "directory")
        formats = [name for name in EXPORTS if getattr(self, name)]
        return scenario, Path(bpy.path.abspath(self.directory)), formats

    def store(self, scene: bpy.types.Scene, answer: Any, state: str) -> None:
        self.report({"INFO"}, f"The results are in {answer}")


CLASSES = (
    EVAC_OT_simulate,
    EVAC_OT_compare,
    EVAC_OT_check,
    EVAC_OT_find_exits,
    EVAC_OT_export_results,
)
