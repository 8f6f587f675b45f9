"""Routes drawn out as lines, with their true lengths."""

from typing import TypeAlias

import networkx as nx
import numpy as np

from ..arrays import Floats, Ints
from ..surface import Surface
from ..surface.floors import SIDES
from ..surface.sizes import CELL
from .fields import THROUGH_EXIT
from .ways import Routes

ExitGraph: TypeAlias = "nx.Graph[str]"


def trace(surface: Surface, routes: Routes, way: Ints, cell: Ints) -> list[Floats]:
    """The (n, 3) line in scene coordinates from each cell along its way, which must be open."""
    if len(cell) == 0:
        return []
    roomy, danger = np.append(surface.roomy, False), routes.terrain.danger
    cell = surface.anchor[cell]
    position, path = surface.centre[cell], np.arange(len(cell))
    visited, before = [], np.full(len(cell), np.inf)
    while len(path):
        visited.append((path, position, surface.foot_height(cell, position)))
        left = routes.remaining(way[path], cell)
        going, before = (left > 0) & (left < before), left
        path, cell, position, left, before = (
            values[going] for values in (path, cell, position, left, before)
        )
        target = way[path]
        ahead = position + 1.5 * CELL * routes.heading(target, cell)
        reached = surface.follow(cell, position, ahead)
        # Where a straight step would graze a wall, step to the best neighbour instead.
        beside = surface.links[cell][:, SIDES]
        allowed = roomy[beside] & (danger[beside] <= danger[cell, None])
        offers = np.where(allowed, routes.remaining(target[:, None], beside), np.inf)
        best = beside[np.arange(len(cell)), offers.argmin(axis=1)]
        straight = roomy[reached] & (routes.remaining(target, reached) < left)
        straight &= danger[reached] <= danger[cell]
        cell = np.where(straight, reached, best)
        position = np.where(straight, ahead, surface.centre[best])
    path, position, height = map(np.concatenate, zip(*visited, strict=True))
    points = surface.to_scene(position, height)[np.argsort(path, kind="stable")]
    return np.split(points, np.cumsum(np.bincount(path))[:-1])


def length_of(line: Floats) -> float:
    return float(np.linalg.norm(np.diff(line, axis=0), axis=1).sum())


def paths_between_exits(surface: Surface, routes: Routes) -> ExitGraph:
    """Exits by name, joined where one can be reached from the other without passing a third.

    Each edge has the `path`, an (n, 3) line that stays indoors if it can, and its `length`.
    """
    pairs, starts = [], []
    for index, pieces in enumerate(routes.thresholds):
        goal = np.concatenate([piece.goal for piece in pieces])
        beside = np.setdiff1d(surface.links[goal], [-1])
        distance = routes.fields.distance[index + 1 : len(routes.exits), beside]
        preference = distance + THROUGH_EXIT * ~routes.rooms.indoors[beside]
        preference[distance >= THROUGH_EXIT] = np.inf
        for later in np.flatnonzero(np.isfinite(preference.min(axis=1))):
            pairs.append((index, index + 1 + later))
            starts.append(beside[preference[later].argmin()])

    names = [way_out.name for way_out in routes.exits]
    graph: ExitGraph = nx.Graph()
    graph.add_nodes_from(names)
    lines = trace(surface, routes, np.array([b for _, b in pairs]), np.array(starts))
    for (a, b), line in zip(pairs, lines, strict=True):
        graph.add_edge(names[a], names[b], path=line, length=length_of(line))
    return graph
