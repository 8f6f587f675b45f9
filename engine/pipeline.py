"""The four steps of the method, in order."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from time import perf_counter

import numpy as np

from . import notices
from .analysis.gauges import require_on_a_floor
from .errors import InputError, some_of
from .finding import find_exits
from .grouping import form_groups
from .grouping.groups import balancer_for
from .motion import move
from .motion.model import MODELS, Model
from .people import populate
from .progress import Progress, scaled, silent
from .results import Plan, Result
from .scenario import Scenario
from .site import Site, site_of
from .surface.plausibility import suspicion

_PLANNING_SHARE = 0.3


def simulate(scenario: Scenario, *, progress: Progress = silent) -> Result:
    """Run the whole evacuation. Raises `InputError` if the scenario cannot be run."""
    return walk(plan(scenario, progress=progress), progress=progress)


def plan(scenario: Scenario, *, progress: Progress = silent) -> Plan:
    """Everything before anyone moves: the surface, the routes, the people and their groups."""
    scenario = with_exits(scenario)
    with explained(scenario):
        site = site_of(scenario, scaled(progress, 0, _PLANNING_SHARE))
        progress("Grouping", 0.9 * _PLANNING_SHARE)
        return plan_crowds(scenario, site)


@contextmanager
def explained(scenario: Scenario) -> Iterator[None]:
    """A model on its side or in the wrong unit fails in many ways that do not say so."""
    try:
        yield
    except InputError as error:
        if "check " in str(error) or not (hint := suspicion(scenario.building)):
            raise
        raise InputError(f"{error} {hint}") from None


def with_exits(scenario: Scenario) -> Scenario:
    """The scenario itself, or with the exits that were found for it if it names none."""
    if scenario.exits:
        return scenario
    exits = find_exits(scenario.building)
    notice = f"No exit is marked, so these were found: {some_of([one.name for one in exits])}."
    return replace(scenario, exits=exits, warnings=(*scenario.warnings, notice))


def plan_crowds(scenario: Scenario, site: Site) -> Plan:
    """Step 3 alone, so that many seeds can share one surface and its routes."""
    surface, routes = site.surface, site.routes
    timings, settings = dict(site.timings), scenario.settings
    for measure in scenario.measures:
        require_on_a_floor(measure, surface)
    with _timed(timings, "people"):
        people = populate(
            scenario.crowds, surface, routes, np.random.default_rng([settings.seed, 0])
        )
    with _timed(timings, "grouping"):
        balancer = balancer_for(surface, routes, people, MODELS[settings.calibration].opening_flow)
        groups = form_groups(balancer, people, scenario.grouping, settings.strategy)
    warnings = tuple(notices.about_plan(scenario, surface, routes, people, groups))
    return Plan(scenario, surface, routes, people, groups, warnings, timings)


def walk(
    planned: Plan,
    *,
    model: Model | None = None,
    keep_tracks: bool = True,
    progress: Progress = silent,
) -> Result:
    """Step 4. `model` replaces the scenario's calibration, for fitting and convergence checks.

    Without `keep_tracks`, a frame is recorded only every ten seconds.
    """
    scenario, settings, timings = planned.scenario, planned.scenario.settings, dict(planned.timings)
    with _timed(timings, "motion"):
        outcome = move(
            scenario,
            planned.surface,
            planned.people,
            planned.groups,
            model=model or MODELS[settings.calibration],
            random=np.random.default_rng([settings.seed, 1]),
            progress=scaled(progress, _PLANNING_SHARE, 1),
            keep_tracks=keep_tracks,
        )
    late = notices.about_run(scenario, planned.people, planned.groups, outcome)
    return Result(planned, outcome, (*planned.warnings, *late), timings)


@contextmanager
def _timed(timings: dict[str, float], stage: str) -> Iterator[None]:
    start = perf_counter()
    yield
    timings[stage] = perf_counter() - start
