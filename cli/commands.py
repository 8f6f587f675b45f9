"""What each command does. The add-on is imported only where a .blend file is involved."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from .. import engine
from ..engine.analysis.summary import by_hand, headline, regime_of, summarise
from ..engine.core.errors import InputError, require_range
from ..engine.formats.folders import replacing, require_no_input
from ..engine.formats.scenario_file import LAYER
from ..engine.output.result_files import OWN_FILES, write_files
from ..engine.scenario import MAX_PEOPLE, TIME_RANGE
from ..engine.scenario.distributions import raised
from ..engine.studies.ensemble import headline as ensemble_headline
from ..engine.tasks import animate
from . import blender
from .console import Console

CHECK_MISSED = 1
SOMEBODY_INSIDE = 3
BAKED_FILE = "evacuation.blend"
_CAMERAS = {"overview": "FRAMED", "mine": "OWN"}


def plan(options: Namespace, console: Console) -> int:
    with _opened(options) as (scenario, _), _into(options, scenario, OWN_FILES) as folder:
        for label, role in scenario.source:
            if label.startswith(LAYER):
                console.answer(f"{label}: {role}")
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
        _into(options, scenario, OWN_FILES) as folder,
    ):
        result = engine.simulate(scenario, progress=console.progress)
        console.progress("Writing", 1)
        write_files(result, folder, options.export)
        if options.bake:
            _bake(scene, result, folder, console)
    return _conclude(result, options.out, console)


def demo(options: Namespace, console: Console) -> int:
    with blender.session() as scene, replacing(options.out, OWN_FILES) as folder:
        from ..evac_addon.film import rendering, staging
        from ..evac_addon.scene.reading import read_scenario
        from ..samples.school import build_school

        build_school(scene)
        result = engine.simulate(
            read_scenario(scene, scene.view_layers[0]), progress=console.progress
        )
        write_files(result, folder)
        _bake(scene, result, folder, console)
        with blender.quietly():
            scene.frame_set(_early_frame(scene))
            scene.evac.quality = "CYCLES"
            staging.set_up(scene)
            picture = folder.resolve() / "evacuation.png"
            rendering.render(scene, picture, still=True, width=960, progress=console.progress)
    return _conclude(result, options.out, console)


def render(options: Namespace, console: Console) -> int:
    out: Path = options.out
    if out.suffix.lower() not in (".mp4", ".png"):
        raise InputError(f"--out must end in .mp4 or .png, not '{out.name}'.", "value", "--out")
    require_range("--width", options.width, 16, 8192)
    require_range("--speed", 1 if options.speed is None else options.speed, 1, 100)
    require_range("--storey", options.storey or 0, 0, 1000)
    require_range("--person", options.person or 0, 0, MAX_PEOPLE)
    with blender.session(options.file) as scene:
        from ..evac_addon.bake import baked
        from ..evac_addon.film import rendering, staging

        if baked.bake_of(scene) is None:
            raise InputError(
                f"'{options.file}' holds no bake: make one with evac run --bake.",
                "file",
                options.file.name,
            )
        if options.frame is not None:
            require_range("--frame", options.frame, scene.frame_start, scene.frame_end)
        with replacing(out.parent) as folder, blender.quietly():
            _apply_film_flags(scene.evac, options)
            scene.frame_set(_early_frame(scene) if options.frame is None else options.frame)
            staging.set_up(scene)
            rendering.render(
                scene,
                folder.resolve() / f"render{out.suffix}",
                still=out.suffix.lower() == ".png",
                width=options.width,
                progress=console.progress,
            )
            # Blender would take a # in the user's own name for a frame number.
            (folder / f"render{out.suffix}").rename(folder / out.name)
    console.answer(f"Rendered {out}")
    return 0


def _early_frame(scene: Any) -> int:
    return int(scene.frame_start + (scene.frame_end - scene.frame_start) // 5)


def _apply_film_flags(settings: Any, options: Namespace) -> None:
    """Where no flag is given, the file's own settings stand."""
    cuts = options.storey is not None or options.view is not None
    if options.storey is not None and settings.view != "FLOOR":
        settings.view = "STOREY"
    flags = {
        "quality": options.quality and options.quality.replace("final", "cycles").upper(),
        "colour_by": options.colour_by and options.colour_by.upper(),
        "playback_speed": options.speed,
        "storey": options.storey,
        "view": options.view and options.view.upper(),
        "camera": options.camera and _CAMERAS.get(options.camera, options.camera.upper()),
        "followed": options.person,
        "cut_away": False if options.whole else cuts or None,
        "captions": False if options.no_captions else None,
        **{f"show_{name}": True for name in options.layer},
    }
    for name, value in flags.items():
        if value is not None:
            setattr(settings, name, value)


def compare(options: Namespace, console: Console) -> int:
    from ..engine.output.study_files import table_of, write_comparison

    with _opened(options) as (scenario, _), _into(options, scenario) as folder:
        comparison = engine.compare(scenario, progress=console.progress)
        write_comparison(comparison, folder)
    rows = comparison.summary["strategies"]
    _warn(tuple(dict.fromkeys(one for row in rows for one in row["warnings"])), console)
    columns = table_of(comparison.summary)
    for name, values in columns.items():
        cells = (f"{'-' if value is None else value:>11}" for value in values)
        console.answer(f"{name:<{max(map(len, columns))}}{''.join(cells)}")
    return SOMEBODY_INSIDE if None in columns["evacuation_time"] else 0


def ensemble(options: Namespace, console: Console) -> int:
    from ..engine.output.study_files import write_ensemble

    with _opened(options, needs_scene=bool(options.bake)) as (scenario, scene):
        names = r"runs\.csv|ensemble\.\w+" + f"|{OWN_FILES}|{BAKED_FILE}" * bool(options.bake)
        require_no_input(options.out, names, [*scenario.inputs(), options.scene])
        cache = engine.Cache()
        done = engine.run_ensemble(
            scenario,
            options.runs,
            jobs=options.jobs,
            scheduler=options.scheduler,
            resume_in=options.out,
            cache=cache,
            progress=console.progress,
        )
        with _into(options, scenario) as folder:
            write_ensemble(done, folder)
            if options.bake:
                settings = replace(scenario.settings, seed=done.summary[f"{options.bake}_seed"])
                result = engine.simulate(replace(scenario, settings=settings), cache=cache)
                write_files(result, folder)
                _bake(scene, result, folder, console)
    _warn(done.summary["warnings"], console)
    calibration = regime_of(vars(scenario.settings))
    console.answer(
        f"{ensemble_headline(done.summary)} Calibration: {calibration}. "
        f"Results are in {options.out}"
    )
    return SOMEBODY_INSIDE if done.summary["incomplete_runs"] else 0


def verify(options: Namespace, console: Console) -> int:
    from ..engine.verify import report, suite

    require_range("--seed", options.seed, 0, 2**31)
    checks = suite.select(options.only)
    with replacing(options.out) as folder:
        findings = suite.run_checks(
            checks,
            options.out / "cases",
            quick=options.quick,
            seed=options.seed,
            progress=console.progress,
        )
        report.write_report(findings, folder, quick=options.quick)
    for check in checks:
        finding = findings[check.name]
        console.answer(
            f"{'met   ' if finding.passed else 'MISSED'} {check.name}: {finding.figure} "
            f"[{check.kind}; margin {finding.margins()}]"
            + f" Known: {check.known_miss}."
            * bool(check.known_miss and not finding.passed)
        )
    console.answer(f"The report is {options.out / 'report.html'}")
    return 0 if all(findings[one.name].passed or one.known_miss for one in checks) else CHECK_MISSED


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
                from ..evac_addon.scene.reading import read_scenario

                _apply_flags_to_scene(scene, options)
                scenario = _with_flags(read_scenario(scene, blender.view_layer()), options)
            case ".toml":
                scenario = _with_flags(engine.load_scenario(path), options)
                if needs_scene:
                    scene = stack.enter_context(blender.session())
                    from ..evac_addon.scene.importing import add_scenario

                    add_scenario(scene, scenario)
            case _:
                raise InputError(
                    f"'{path}' must be a scenario .toml or a .blend file.", "file", path.name
                )
        yield scenario, scene


def _into(options: Namespace, scenario: engine.Scenario, outdated: str = "") -> Any:
    inputs = [*scenario.inputs(), options.scene]
    if getattr(options, "bake", None):
        require_no_input(options.out, BAKED_FILE, inputs)
    return replacing(options.out, outdated, inputs)


def _with_flags(scenario: engine.Scenario, options: Namespace) -> engine.Scenario:
    given = {
        key: value for key in ("seed", "strategy") if (value := getattr(options, key)) is not None
    }
    if options.design_check is not None:
        require_range("--design-check", options.design_check, *TIME_RANGE)
        delay = raised(scenario.settings.least_delay, options.design_check, options.design_check)
        given = {"calibration": "sfpe", "strategy": "nearest", "least_delay": delay} | given
    return replace(scenario, settings=replace(scenario.settings, **given))


def _apply_flags_to_scene(scene: Any, options: Namespace) -> None:
    """So that a baked copy holds the settings that it was simulated with."""
    if options.design_check is not None:
        from ..evac_addon.operators.marking import use_design_settings

        use_design_settings(scene, options.design_check, options.design_check)
    if options.strategy:
        scene.evac.strategy = options.strategy.upper()


def _bake(scene: Any, result: engine.Result, folder: Path, console: Console) -> None:
    from ..evac_addon.jobs.storing import bake

    console.progress("Baking", 1)
    scene.evac.seed = min(result.plan.scenario.settings.seed, 2**31 - 1)
    bake(scene, animate(result, scene.evac.bake.lower()), blender.view_layer())
    blender.save(folder / BAKED_FILE)


def _warn(warnings: tuple[str, ...], console: Console) -> None:
    for warning in warnings:
        console.tell(f"Warning: {warning}")


def _conclude(result: engine.Result, out: Path, console: Console) -> int:
    _warn(result.warnings, console)
    summary = summarise(result)
    calibration = f"Calibration: {regime_of(summary['settings'])}."
    parts = headline(summary), calibration, by_hand(summary), f"Results are in {out}"
    console.answer(" ".join(filter(None, parts)))
    return SOMEBODY_INSIDE if result.evacuation_time is None else 0
