"""What each command does. The add-on is imported only where a .blend file is involved."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from .. import engine
from ..engine.animation import animate
from ..engine.errors import InputError, require_range
from ..engine.formats.folders import replacing
from ..engine.formats.result_files import OWN_FILES, write_files
from ..engine.formats.summary import headline, summarise
from . import blender
from .console import Console

CHECK_MISSED = 1
SOMEBODY_INSIDE = 3
BAKED_FILE = "evacuation.blend"


def plan(options: Namespace, console: Console) -> int:
    with _opened(options) as (scenario, _), replacing(options.out, OWN_FILES) as folder:
        planned = engine.plan(scenario, progress=console.progress)
        write_files(planned, folder)
    _warn(planned.warnings, console)
    groups = len(planned.groups.group_exit)
    console.answer(
        f"People: {len(planned.people):,}. Groups: {groups}. The plan is in {options.out}"
    )
    return 0


def run(options: Namespace, console: Console) -> int:
    with (
        _opened(options, needs_scene=options.bake) as (scenario, scene),
        replacing(options.out, OWN_FILES) as folder,
    ):
        result = engine.simulate(scenario, progress=console.progress)
        write_files(result, folder)
        if options.bake:
            _bake(scene, result, folder, console)
    return _conclude(result, options.out, console)


def demo(options: Namespace, console: Console) -> int:
    with blender.session() as scene, replacing(options.out, OWN_FILES) as folder:
        from ..evac_addon import rendering
        from ..evac_addon.reading import read_scenario
        from ..samples.school import build_school

        build_school(scene)
        result = engine.simulate(
            read_scenario(scene, scene.view_layers[0]), progress=console.progress
        )
        write_files(result, folder)
        _bake(scene, result, folder, console)
        console.progress("Rendering", 1)
        with blender.quietly():
            rendering.render(scene, folder.resolve() / "evacuation.png", final=True, width=1280)
    return _conclude(result, options.out, console)


def render(options: Namespace, console: Console) -> int:
    out: Path = options.out
    if out.suffix.lower() not in (".mp4", ".png"):
        raise InputError(f"--out must end in .mp4 or .png, not '{out.name}'.")
    require_range("--width", options.width, 16, 8192)
    require_range("--speed", options.speed, 1, 100)
    with blender.session(options.file) as scene:
        from ..evac_addon import baking, rendering

        if baking.baked_collection(scene) is None:
            raise InputError(f"'{options.file}' holds no bake: make one with evac run --bake.")
        if options.frame is not None:
            require_range("--frame", options.frame, scene.frame_start, scene.frame_end)
        with replacing(out.parent) as folder, blender.quietly():
            rendering.render(
                scene,
                folder.resolve() / f"render{out.suffix}",
                final=options.quality == "final",
                width=options.width,
                frame=options.frame,
                speed=options.speed,
                progress=console.progress,
            )
            # Blender would take a # in the user's own name for a frame number.
            (folder / f"render{out.suffix}").rename(folder / out.name)
    console.answer(f"Rendered {out}")
    return 0


def verify(options: Namespace, console: Console) -> int:
    from ..engine.verify import report, suite

    checks = suite.select(options.only)
    with replacing(options.out) as folder:
        findings = suite.run_checks(
            checks, options.out / "cases", quick=options.quick, progress=console.progress
        )
        report.write_report(findings, folder, quick=options.quick)
    for name, finding in findings.items():
        console.answer(f"{'met   ' if finding.passed else 'MISSED'} {name}: {finding.figure}")
    console.answer(f"The report is {options.out / 'report.html'}")
    return 0 if all(finding.passed for finding in findings.values()) else CHECK_MISSED


@contextmanager
def _opened(
    options: Namespace, *, needs_scene: bool = False
) -> Iterator[tuple[engine.Scenario, Any]]:
    """The scenario with the flags applied, and its Blender scene if it has or needs one."""
    path: Path = options.scene
    with ExitStack() as stack:
        scene = None
        match path.suffix.lower():
            case ".blend":
                scene = stack.enter_context(blender.session(path))
                from ..evac_addon.reading import read_scenario

                scenario = read_scenario(scene, blender.view_layer())
            case ".toml":
                scenario = engine.load_scenario(path)
                if needs_scene:
                    scene = stack.enter_context(blender.session())
                    from ..evac_addon.importing import add_building

                    add_building(scene, scenario)
            case _:
                raise InputError(f"'{path}' must be a scenario .toml or a .blend file.")
        flags = {key: getattr(options, key, None) for key in ("seed", "strategy")}
        given = {key: value for key, value in flags.items() if value is not None}
        yield replace(scenario, settings=replace(scenario.settings, **given)), scene


def _bake(scene: Any, result: engine.Result, folder: Path, console: Console) -> None:
    from ..evac_addon.baking import bake
    from ..evac_addon.properties import scene_settings

    console.progress("Baking", 1)
    bake(scene, animate(result))
    used, settings = result.plan.scenario.settings, scene_settings(scene)
    settings.seed, settings.strategy = min(used.seed, 2**31 - 1), used.strategy.upper()
    blender.save(folder / BAKED_FILE)


def _warn(warnings: tuple[str, ...], console: Console) -> None:
    for warning in warnings:
        console.tell(f"Warning: {warning}")


def _conclude(result: engine.Result, out: Path, console: Console) -> int:
    _warn(result.warnings, console)
    calibration = result.plan.scenario.settings.calibration
    console.answer(
        f"{headline(summarise(result))} Calibration: {calibration}. Results are in {out}"
    )
    return SOMEBODY_INSIDE if result.evacuation_time is None else 0
