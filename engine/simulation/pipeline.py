"""The four steps of the method, in order."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from time import perf_counter

import numpy as np

from ..core.progress import Progress, scaled, silent
from ..grouping import form_groups
from ..grouping.groups import balancer_for
from ..journeys import Guide, is_needed
from ..motion import move
from ..motion.parameters import CALIBRATED, Parameters
from ..people import People, populate
from ..rooms.diagnosis import CutOff, diagnose
from ..scenario import Scenario
from ..smoke import Exposure
from ..smoke.sight import Sight
from .cache import Cache
from .cases import cases_of
from .measures import require_on_a_floor
from .results import Plan, Result
from .site import Site, explained, site_of
from .warnings import about_plan, about_run

_PLANNING_SHARE = 0.3


def simulate(
    scenario: Scenario, *, cache: Cache | None = None, progress: Progress = silent
) -> Result:
    """Run the whole evacuation. Raises `InputError` if the scenario cannot be run."""
    return walk(plan(scenario, cache=cache, progress=progress), progress=progress)


def plan(scenario: Scenario, *, cache: Cache | None = None, progress: Progress = silent) -> Plan:
    """Everything before anyone moves: the surface, the routes, the people and their groups."""
    with explained(scenario):
        scenario, site = site_of(scenario, cache, scaled(progress, 0, _PLANNING_SHARE))
        cases_of(scenario, site)  # A faulty case is refused now, and not after a night of runs.
        progress("Grouping", 0.9 * _PLANNING_SHARE)
        return plan_crowds(scenario, site)


def plan_crowds(scenario: Scenario, site: Site) -> Plan:
    """Step 3 alone, so that many seeds can share one surface and its routes."""
    surface, routes = site.surface, site.routes
    timings, settings = dict(site.timings), scenario.settings
    for measure in scenario.measures:
        require_on_a_floor(measure, surface)
    with _timed(timings, "people"):
        people = populate(scenario, surface, routes)
    with _timed(timings, "grouping"):
        balancer = balancer_for(surface, routes, people, settings.regime)
        groups = form_groups(balancer, people, scenario.grouping, settings.strategy)
        causes = list[str]()
        if is_needed(scenario, people):
            aim, causes = Guide(scenario, copy(balancer), people, groups, 1).first_aims()
            groups = groups.aimed(aim)
    cut_off = _cut_off(site, people)
    warnings = (*about_plan(scenario, site, people, groups, cut_off), *causes, *site.notes)
    return Plan(scenario, site, people, groups, cut_off, warnings, timings)


def _cut_off(site: Site, people: People) -> list[CutOff]:
    """The site's own, and any other floor with no way out that people were put on."""
    surface, routes = site.surface, site.routes
    occupied = np.isin(surface.patch, surface.patch[people.cell[~routes.has_way_out[people.cell]]])
    if not (more := occupied & ~np.isin(surface.patch, [one.patch for one in site.cut_off])).any():
        return site.cut_off
    return site.cut_off + diagnose(site.faces, surface, routes.layout, routes.has_way_out, more)


def walk(
    planned: Plan,
    *,
    model: Parameters | None = None,
    progress: Progress = silent,
) -> Result:
    """Step 4. `model` replaces the scenario's calibration, for fitting and convergence checks."""
    scenario, settings, timings = planned.scenario, planned.scenario.settings, dict(planned.timings)
    people, groups, model = planned.people, planned.groups, model or CALIBRATED[settings.regime]
    with _timed(timings, "motion"):
        balancer = balancer_for(planned.surface, groups.routes, people, settings.regime)
        air, smoke, sight, guide = planned.site.air, None, None, None
        if air:
            smoke = Exposure(air, planned.surface, groups.routes.layout, len(people))
            sight = Sight(air, planned.surface, groups.routes)
        if is_needed(scenario, people):
            is_smoky = sight.is_smoky if sight else None
            guide = Guide(scenario, balancer, people, groups, model.reaction, is_smoky)
        outcome = move(
            scenario,
            balancer,
            people,
            groups,
            guide=guide,
            smoke=smoke,
            sight=sight,
            model=model,
            progress=scaled(progress, _PLANNING_SHARE, 1),
        )
    notes = planned.site.notes
    early = (one for one in planned.warnings if one not in notes)
    result = Result(
        planned,
        outcome,
        (),
        timings,
        guide.log() if guide else None,
        smoke.doses() if smoke else None,
    )
    return replace(result, warnings=tuple(dict.fromkeys((*early, *about_run(result), *notes))))


@contextmanager
def _timed(timings: dict[str, float], stage: str) -> Iterator[None]:
    start = perf_counter()
    yield
    timings[stage] = perf_counter() - start
