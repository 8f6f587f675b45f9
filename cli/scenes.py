"""Opening a scene with its flags, and what every command does with a result."""

from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .. import engine
from ..engine.analysis.plain import Plain, to_plain
from ..engine.analysis.pressure import pressure_in_words
from ..engine.analysis.summary import by_hand, headline, regime_of, summarise
from ..engine.analysis.tenability import margin_in_words
from ..engine.analysis.timeline import required_in_words
from ..engine.analysis.verdict import are_met
from ..engine.core.errors import InputError
from ..engine.formats.folders import new_results
from ..engine.scenario.study_tables import Change
from ..engine.tasks.animating import animate
from . import blender
from .console import Console
from .flags import changes_of, with_flags

SOMEBODY_INSIDE = 3
"""The exit status when somebody did not get out."""

CRITERION_MISSED = 4
"""The exit status when everybody did, but one of the scenario's criteria is missed."""

BAKED_FILE = "evacuation.blend"

_MAX_BLENDER_INT = 2**31 - 1


@dataclass(frozen=True)
class Job:
    """What a command works on."""

    scenario: engine.Scenario
    scene: Any
    """Blender's scene, if the command has or needs one."""
    folder: Path
    """Where it writes its results, which move to `--out` once the command has succeeded."""
    cache: engine.Cache = field(default_factory=engine.Cache)
    is_in_scene: bool = True
    """False where flags change markers, which the scene then shows as they were."""


@contextmanager
def opened(options: Namespace, names: Sequence[str], console: Console) -> Iterator[Job]:
    """Read the scene, with its case and flags, for a command that writes files of these `names`."""
    path: Path = options.scene
    bakes = bool(getattr(options, "bake", None))
    if bakes:
        names = (*names, BAKED_FILE)
    cache = engine.Cache() if options.no_cache else engine.Cache.of_the_user()
    with ExitStack() as stack:
        scene = None
        match path.suffix.lower():
            case ".blend":
                scene = stack.enter_context(blender.session(path))
                from ..evac_addon.scene.reading import read_scenario

                scenario = read_scenario(scene, blender.view_layer())
            case ".toml":
                scenario = engine.load_scenario(path, cache=cache, progress=console.progress)
            case _:
                raise InputError(
                    f"'{path}' must be a scenario .toml or a .blend file.", "file", path.name
                )
        changes = changes_of(options)
        scenario = with_flags(scenario, changes, options.design_check)
        is_in_scene = scene is None or _store_flags(scene, scenario, changes)
        inputs = [*scenario.inputs(), str(path)]
        folder = stack.enter_context(new_results(options.out, names, inputs))
        if bakes and scene is None:
            scene = stack.enter_context(blender.session())
            from ..evac_addon.scene.importing import add_scenario

            add_scenario(scene, scenario)
        if getattr(options, "case", None):
            scenario = engine.case_of(scenario, options.case, cache=cache)
        yield Job(scenario, scene, folder, cache, is_in_scene)


def _store_flags(scene: Any, scenario: engine.Scenario, changes: Sequence[Change]) -> bool:
    """Write the flags' changes into the scene, and say whether it could take all of them.

    A baked copy then holds the settings that it was simulated with.
    """
    from ..evac_addon.properties.keys import write_keys

    changed = {change.table for change in changes}
    stores = {
        "settings": scene.evac,
        "grouping": scene.evac,
        "fire": scene.evac.fire,
        "criteria": scene.evac.criteria,
    }
    for name in changed & stores.keys():
        write_keys(getattr(scenario, name), stores[name])
    return changed <= stores.keys()


def bake_into(job: Job, result: engine.Result, console: Console) -> None:
    """Bake a run and save the file. A bake of something other than the scene is marked as stale."""
    from ..evac_addon.jobs.storing import bake

    console.progress("Baking", 1)
    scene = job.scene
    layer = blender.view_layer()
    scene.evac.seed = min(result.plan.scenario.settings.seed, _MAX_BLENDER_INT)
    bake(scene, animate(result, scene.evac.bake.lower()), layer, is_current=job.is_in_scene)
    blender.save(job.folder / BAKED_FILE)


def warn(warnings: Iterable[str], console: Console) -> None:
    """Print each of the warnings."""
    for warning in warnings:
        console.tell(f"Warning: {warning}")


def announce(result: engine.Result, console: Console) -> int:
    """Print a run's warnings and what came of it, and give the exit status."""
    warn(result.warnings, console)
    summary = to_plain(summarise(result))
    sentences = (
        headline(summary),
        margin_in_words(summary["smoke"]),
        pressure_in_words(summary),
        f"Pre-movement: {summary['delay']}.",
        required_in_words(summary),
        f"Calibration: {regime_of(summary['settings'])}.",
        by_hand(summary),
    )
    console.answer(" ".join(filter(None, sentences)))
    return status_of(result.evacuation_time is not None, summary["criteria"])


def status_of(all_are_safe: bool, criteria: list[Plain]) -> int:
    """Give the exit status of one run or of many."""
    if not all_are_safe:
        return SOMEBODY_INSIDE
    return 0 if are_met(criteria) else CRITERION_MISSED
