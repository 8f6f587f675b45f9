"""Stages 1 and 2, kept from one run to the next while the building and its exits stay the same."""

import pickle
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter

import numpy as np

from .arrays import Floats
from .digests import digest
from .progress import Progress, silent
from .routes import Routes, plan_routes
from .scenario import Scenario
from .surface import Surface, build_surface
from .surface.shell import shell_of


@dataclass(frozen=True, eq=False)
class Site:
    """`timings` is the seconds that the surface and the routes took this time."""

    surface: Surface
    routes: Routes
    timings: dict[str, float]


class Store:
    """The last surface and the last routes, in memory and in `folder` if one is set.

    The folder must be this user's own, since what is in it is unpickled.
    """

    def __init__(self) -> None:
        self.folder: Path | None = None
        self._last: dict[str, tuple[str, object]] = {}

    def get(self, kind: str, key: str) -> object:
        if self._last.get(kind, ("",))[0] == key:
            return self._last[kind][1]
        self._last.pop(kind, None)
        if self.folder and (path := self.folder / f"{kind}-{key}").exists():
            return pickle.loads(path.read_bytes())
        return None

    def put(self, kind: str, key: str, value: object) -> None:
        self._last[kind] = key, value
        if self.folder:
            for old in self.folder.glob(f"{kind}-*"):
                old.unlink()
            with (unfinished := self.folder / f"{kind}-unfinished").open("wb") as file:
                pickle.dump(value, file, pickle.HIGHEST_PROTOCOL)
            unfinished.replace(self.folder / f"{kind}-{key}")

    def forget(self) -> None:
        self._last.clear()


store = Store()


def site_of(scenario: Scenario, progress: Progress = silent) -> Site:
    progress("Finding floors", 0)
    start = perf_counter()
    exits = tuple(prism for way_out in scenario.exits for prism in way_out.area)
    shell = shell_of(scenario.building, exits, _marks(scenario))
    key = digest(shell)
    if not isinstance(surface := store.get("surface", key), Surface):
        store.put("surface", key, surface := build_surface(shell))
    progress("Planning routes", 0.4)
    middle, assigned = perf_counter(), scenario.assigned_exits()
    key = digest(key, scenario.exits, scenario.hazards, sorted(assigned))
    if not isinstance(routes := store.get("routes", key), Routes):
        routes = plan_routes(surface, scenario.exits, scenario.hazards, assigned)
        store.put("routes", key, routes)
    return Site(surface, routes, {"surface": middle - start, "routes": perf_counter() - middle})


def _marks(scenario: Scenario) -> Floats:
    areas = [one.area or () for one in scenario.crowds] + [one.area for one in scenario.hazards]
    listed = [one.people.position[:, :2] for one in scenario.crowds if one.people]
    corners = [prism.points() for area in areas for prism in area]
    return np.vstack([np.empty((0, 2)), *listed, *corners])
