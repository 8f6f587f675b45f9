"""What the add-on asks of the engine. Each task takes a scenario and hands back plain data."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from .analysis.findings import analyse
from .animation import Channel, Samples, first_frames, keys_of, samples_of
from .arrays import Floats, Ints
from .comparison import compare
from .diagnosis import cut_off_cells, diagnose
from .ensemble import run_ensemble
from .finding import find_exits
from .formats.result_files import write_results
from .formats.summary import summarise
from .layers import Layer, layers_of, surface_layer
from .pipeline import explained, simulate, with_exits
from .progress import Progress, scaled, silent
from .results import Result
from .scenario import Exit, Scenario
from .site import site_of

MOST_KEYFRAMED = 2000
"""The largest crowd that is baked as keyframed objects unless the user asks otherwise."""


@dataclass(frozen=True, eq=False)
class Animation:
    """People show from `appears` until `leaves`, NaN for never, and move by keys or samples."""

    group: Ints
    party: Ints
    exit: Ints
    stature: Floats
    """As a share of the figure's."""
    start: Floats
    appears: Floats
    leaves: Floats
    duration: float
    motion: tuple[Channel, ...] | Samples
    layers: dict[str, Layer]
    storeys: list[float]
    """The heights of those that people use."""
    bounds: Floats
    """(2, 3): the least and greatest corner of the floors that they use."""
    summary: dict[str, Any]
    report: str


@dataclass(frozen=True, eq=False)
class Page:
    """Figures for the sidebar, and the HTML page that sets them out."""

    summary: dict[str, Any]
    report: str


@dataclass(frozen=True, eq=False)
class Check:
    layer: Layer
    sentences: list[str]


def animate(result: Result, kind: str = "auto") -> Animation:
    """`kind` is "objects", "instances", or "auto" to choose by the size of the crowd."""
    from .pictures.report import report_of

    plan, tracks, count = result.plan, result.tracks, result.people
    frames, analysis = first_frames(tracks, count), analyse(result)
    keyed = kind == "objects" or (kind == "auto" and count <= MOST_KEYFRAMED)
    middle = np.round(plan.people.position.mean(axis=0))
    small = np.array([crowd.profile == "child" for crowd in plan.scenario.crowds])
    stature = np.random.default_rng(plan.scenario.settings.seed).normal(1, 0.05, count)
    levels = plan.surface.storey_heights
    visited = np.isfinite(analysis.crowding.last_occupied)[plan.surface.block]
    used = visited | (
        plan.routes.rooms.indoors & np.isin(plan.surface.storey, plan.surface.storey[visited])
    )
    places = plan.surface.to_scene(plan.surface.centre[used], plan.surface.height[used])
    return Animation(
        group=plan.groups.group,
        party=plan.people.party,
        exit=result.outcome.exit,
        stature=stature.clip(0.88, 1.1) * np.where(small[plan.people.crowd], 0.76, 1),
        start=plan.people.position,
        appears=frames[0] / tracks.fps,
        leaves=result.exit_times,
        duration=max(np.nanmax(frames[1]) / tracks.fps, result.last_exit_time or 0),
        motion=keys_of(tracks, count) if keyed else samples_of(tracks, frames, middle),
        layers=layers_of(result, analysis.crowding),
        storeys=levels[np.unique(plan.surface.storey[used])].tolist(),
        bounds=np.array([places.min(axis=0), places.max(axis=0)]),
        summary=summarise(result),
        report=report_of(result, analysis),
    )


def simulate_for_bake(
    scenario: Scenario, kind: str = "auto", *, progress: Progress = silent
) -> Animation:
    result = simulate(scenario, progress=scaled(progress, 0, 0.85))
    progress("Writing the report", 0.85)
    return animate(result, kind)


def simulate_to_folder(
    scenario: Scenario, folder: Path, exports: list[str], *, progress: Progress = silent
) -> Path:
    result = simulate(scenario, progress=scaled(progress, 0, 0.8))
    progress("Writing", 0.8)
    write_results(result, folder, exports=exports)
    return folder


def propose_exits(scenario: Scenario, *, progress: Progress = silent) -> tuple[Exit, ...]:
    """Those that are not marked yet."""
    marked = [prism for way_out in scenario.exits for prism in way_out.area]

    def is_new(way_out: Exit) -> bool:
        prism = way_out.area[0]
        middle = np.array(prism.rectangle().centre)
        return not any(
            one.spans(np.array(prism.bottom + 0.3)) and one.rectangle().grown(0.5).contains(middle)
            for one in marked
        )

    return tuple(filter(is_new, find_exits(scenario.building, progress=progress)))


def check_model(scenario: Scenario, *, progress: Progress = silent) -> Check:
    scenario, nobody = with_exits(scenario), np.empty(0, np.int64)
    with explained(scenario):
        site = site_of(scenario, progress)
    surface, routes = site.surface, site.routes
    cells = cut_off_cells(surface, routes, nobody)
    found = diagnose(scenario.building.parts, surface, routes, cells)
    return Check(
        surface_layer(surface, routes, nobody),
        [*(one.sentence() for one in found), *scenario.warnings],
    )


def compare_strategies(scenario: Scenario, *, progress: Progress = silent) -> Page:
    from .pictures.comparison import comparison_page

    comparison = compare(scenario, progress=progress)
    return Page(comparison.summary, comparison_page(comparison))


def run_many(scenario: Scenario, runs: int, *, progress: Progress = silent) -> Page:
    from .pictures.ensemble import ensemble_page

    ensemble = run_ensemble(scenario, runs, progress=progress)
    return Page(ensemble.summary, ensemble_page(ensemble))
