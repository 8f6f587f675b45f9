"""The commands for one run. The add-on is imported only where a .blend file is involved."""

from argparse import Namespace

from .. import engine
from ..engine.formats.scenario_file import LAYER
from ..engine.output.result_files import OWN_FILES, write_files
from .console import Console
from .scenes import bake_into, conclude, into, opened, warn


def plan(options: Namespace, console: Console) -> int:
    with opened(options) as (scenario, _), into(options, scenario, OWN_FILES) as folder:
        for label, role in scenario.source:
            if label.startswith(LAYER):
                console.answer(f"{label}: {role}")
        planned = engine.plan(scenario, progress=console.progress)
        write_files(planned, folder)
    warn(planned.warnings, console)
    groups = len(planned.groups.group_exit)
    console.answer(
        f"People: {len(planned.people):,}. Groups: {groups}. The plan is in {options.out}"
    )
    return 0


def run(options: Namespace, console: Console) -> int:
    with (
        opened(options, needs_scene=options.bake) as (scenario, scene),
        into(options, scenario, OWN_FILES) as folder,
    ):
        result = engine.simulate(scenario, progress=console.progress)
        console.progress("Writing", 1)
        write_files(result, folder, options.export)
        if options.bake:
            bake_into(scene, result, folder, console)
    return conclude(result, options.out, console)
