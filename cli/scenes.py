"""Opening a scene with its flags, and what every command does with a result."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from .. import engine
from ..engine.analysis.summary import by_hand, headline, regime_of, summarise
from ..engine.analysis.tenability import margin_in_words
from ..engine.core.errors import InputError, require_range
from ..engine.formats.folders import replacing, require_no_input
from ..engine.scenario import TIME_RANGE
from ..engine.scenario.distributions import raised
from ..engine.tasks import animate
from . import blender
from .console import Console

SOMEBODY_INSIDE = 3
BAKED_FILE = "evacuation.blend"


@contextmanager
def opened(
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
        if name := getattr(options, "case", None):
            scenario = engine.case_of(scenario, name)
        yield scenario, scene


def into(options: Namespace, scenario: engine.Scenario, outdated: str = "") -> Any:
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


def bake_into(scene: Any, result: engine.Result, folder: Path, console: Console) -> None:
    from ..evac_addon.jobs.storing import bake

    console.progress("Baking", 1)
    scene.evac.seed = min(result.plan.scenario.settings.seed, 2**31 - 1)
    bake(scene, animate(result, scene.evac.bake.lower()), blender.view_layer())
    blender.save(folder / BAKED_FILE)


def warn(warnings: tuple[str, ...], console: Console) -> None:
    for warning in warnings:
        console.tell(f"Warning: {warning}")


def conclude(result: engine.Result, out: Path, console: Console) -> int:
    warn(result.warnings, console)
    summary = summarise(result)
    calibration = f"Calibration: {regime_of(summary['settings'])}."
    smoke = margin_in_words(summary["smoke"])
    parts = headline(summary), smoke, calibration, by_hand(summary), f"Results are in {out}"
    console.answer(" ".join(filter(None, parts)))
    return SOMEBODY_INSIDE if result.evacuation_time is None else 0
