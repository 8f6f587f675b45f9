"""The warnings of a run: whatever an engineer should know before quoting its figures."""

from collections.abc import Iterator

import numpy as np

from ..core.arrays import Floats, Ints, Mask
from ..grouping import Groups
from ..motion import Outcome
from ..people import People
from ..rooms.diagnosis import diagnose
from ..routes import Routes
from ..scenario import Scenario
from ..surface import Surface
from ..surface.plausibility import suspicion


def about_plan(
    scenario: Scenario, surface: Surface, routes: Routes, people: People, groups: Groups
) -> Iterator[str]:
    yield from scenario.warnings
    yield from people.warnings
    for index, way_out in enumerate(scenario.exits):
        if not routes.within_reach(surface, index, people.cell):
            yield f"Nobody can reach exit '{way_out.name}'."
        elif way_out.closes_at != 0 and (
            count := np.count_nonzero((people.assigned_exit == index) & (groups.exit != index))
        ):
            yield f"{_people(count)} assigned to exit '{way_out.name}' cannot reach it."
    yield from _who(scenario, people.crowd, people.position, groups.exit < 0, "with no way out")
    if (groups.exit < 0).any():
        sealed = np.isin(surface.patch, surface.patch[people.cell]) & ~routes.rooms.has_way_out
        found = diagnose(scenario.building.parts, surface, routes.rooms, sealed)
        yield from (one.sentence() for one in found)
        if np.mean(groups.exit < 0) > 0.5 and (hint := suspicion(scenario.building)):
            yield hint


def about_run(
    scenario: Scenario, people: People, groups: Groups, outcome: Outcome
) -> Iterator[str]:
    place = outcome.last_place
    cut_off = outcome.trapped & (groups.exit >= 0)
    yield from _who(scenario, people.crowd, place, cut_off, "cut off during the run")
    caught = "inside a hazard when it started, who left it by the shortest way if there was one"
    yield from _who(scenario, people.crowd, people.position, outcome.caught, caught)
    late = f"still inside at the time limit of {scenario.settings.time_limit:g} s"
    yield from _who(scenario, people.crowd, place, (outcome.exit < 0) & ~outcome.trapped, late)


def _who(scenario: Scenario, crowd: Ints, place: Floats, chosen: Mask, fate: str) -> Iterator[str]:
    for index in np.unique(crowd[chosen]):
        members = np.flatnonzero(chosen & (crowd == index))
        x, y, z = np.round(place[members[0]], 1) + 0.0
        yield (
            f"Crowd '{scenario.crowds[index].name}' has {_people(len(members))} "
            f"{fate}, for instance at ({x}, {y}, {z})."
        )


def _people(count: int) -> str:
    return "1 person" if count == 1 else f"{count:,} people"
