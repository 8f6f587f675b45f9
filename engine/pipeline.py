"""The four steps of the method, in order."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter

import numpy as np

from . import notices
from .grouping import form_groups
from .grouping.groups import balancer_for
from .motion import move
from .motion.model import MODELS, Model
from .people import populate
from .progress import Progress, silent
from .results import Plan, Result
from .routes import Routes, plan_routes
from .scenario import Scenario
from .surface import Surface, build_surface

_PLANNING_SHARE = 0.3


def simulate(scenario: Scenario, *, progress: Progress = silent) -> Result:
    """Run the whole evacuation. Raises `InputError` if the scenario cannot be run."""
    return walk(plan(scenario, progress=progress), progress=progress)


def plan(scenario: Scenario, *, progress: Progress = silent) -> Plan:
    """Everything before anyone moves: the surface, the routes, the people and their groups."""
    timings: dict[str, float] = {}
    progress("Finding floors", 0)
    with _timed(timings, "surface"):
        surface = build_surface(scenario.building)
    progress("Planning routes", 0.4 * _PLANNING_SHARE)
    with _timed(timings, "routes"):
        routes = plan_routes(surface, scenario.exits, scenario.hazards)
    progress("Grouping", 0.9 * _PLANNING_SHARE)
    return plan_crowds(scenario, surface, routes, timings)


def plan_crowds(
    scenario: Scenario, surface: Surface, routes: Routes, timings: dict[str, float]
) -> Plan:
    """Step 3 alone, so that many seeds can share one surface and its routes."""
    timings, settings = dict(timings), scenario.settings
    with _timed(timings, "people"):
        people = populate(
            scenario.crowds, surface, routes, np.random.default_rng([settings.seed, 0])
        )
    with _timed(timings, "grouping"):
        balancer = balancer_for(surface, routes, people, MODELS[settings.calibration].opening_flow)
        groups = form_groups(balancer, people, scenario.grouping, settings.strategy)
    warnings = tuple(notices.about_plan(scenario, surface, routes, people, groups))
    return Plan(scenario, surface, routes, people, groups, warnings, timings)


def walk(planned: Plan, *, model: Model | None = None, progress: Progress = silent) -> Result:
    """Step 4. `model` replaces the scenario's calibration, for fitting and convergence checks."""
    scenario, settings, timings = planned.scenario, planned.scenario.settings, dict(planned.timings)
    with _timed(timings, "motion"):
        outcome = move(
            scenario,
            planned.surface,
            planned.people,
            planned.groups,
            model=model or MODELS[settings.calibration],
            random=np.random.default_rng([settings.seed, 1]),
            progress=lambda stage, done: progress(stage, 1 - (1 - _PLANNING_SHARE) * (1 - done)),
        )
    late = notices.about_run(scenario, planned.people, planned.groups, outcome)
    return Result(planned, outcome, (*planned.warnings, *late), timings)


@contextmanager
def _timed(timings: dict[str, float], stage: str) -> Iterator[None]:
    start = perf_counter()
    yield
    timings[stage] = perf_counter() - start
