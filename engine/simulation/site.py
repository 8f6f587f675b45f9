"""Stages 1 and 2, which many runs share while the building and its exits stay the same."""

from dataclasses import dataclass
from time import perf_counter

import numpy as np

from ..core.arrays import Floats
from ..core.digests import digest
from ..core.progress import Progress, silent
from ..routes import Routes, plan_routes
from ..scenario import Scenario
from ..surface import Surface, build_surface
from ..surface.faces import faces_of
from .cache import Cache


@dataclass(frozen=True, eq=False)
class Site:
    """`timings` is the seconds that the surface and the routes took this time."""

    surface: Surface
    routes: Routes
    timings: dict[str, float]


def site_of(scenario: Scenario, cache: Cache | None = None, progress: Progress = silent) -> Site:
    cache = cache or Cache()
    progress("Finding floors", 0)
    start = perf_counter()
    exits = tuple(prism for way_out in scenario.exits for prism in way_out.area)
    faces = faces_of(scenario.building, exits, _marks(scenario))
    key = digest(faces)
    if not isinstance(surface := cache.get("surface", key), Surface):
        cache.put("surface", key, surface := build_surface(faces))
    progress("Planning routes", 0.4)
    middle, assigned = perf_counter(), scenario.assigned_exits()
    key = digest(key, scenario.exits, scenario.hazards, sorted(assigned))
    if not isinstance(routes := cache.get("routes", key), Routes):
        routes = plan_routes(surface, scenario.exits, scenario.hazards, assigned)
        cache.put("routes", key, routes)
    return Site(surface, routes, {"surface": middle - start, "routes": perf_counter() - middle})


def _marks(scenario: Scenario) -> Floats:
    areas = [one.area or () for one in scenario.crowds] + [one.area for one in scenario.hazards]
    listed = [one.people.position[:, :2] for one in scenario.crowds if one.people]
    corners = [prism.points() for area in areas for prism in area]
    return np.vstack([np.empty((0, 2)), *listed, *corners])
