"""Planning the ways: plain ones to every exit, others round a gate, and all anew for a hazard."""

from dataclasses import replace

import numpy as np

from ..core.arrays import Floats, Ints, least_per_label, ramp
from ..core.errors import InputError
from ..rooms import Layout
from ..rooms.thresholds import Marking, Threshold
from ..scenario import Exit, Hazard
from ..surface import Surface
from ..surface.openings import Openings
from ..surface.sizes import CELL, NARROWEST, SHOULDERS
from .field_store import Field, Fields, cells_on
from .fields import EDGE_OF_DANGER, IN_DANGER, THROUGH_EXIT, Solver, Terrain
from .openings import cells_across, door_nearness, gates_of
from .routes import JOSTLING_ROOM, Routes, Way
from .stairs import Stairs

WALL_SHYNESS = 0.2
"""Extra cost of a metre walked right at a wall, falling to none at `SHY_DISTANCE`."""

SHY_DISTANCE = 0.5
"""m."""

SQUEEZE_WIDTH = 0.45
"""m. People turn sideways for a gap narrower than this, and avoid it if they can."""

SQUEEZE_DETOUR = 9.0
"""m that they walk to avoid such a gap."""

SIDLING = 0.5
"""The share of their speed that people keep in the narrowest gap. This project's assumption."""

FROM_OUTSIDE = 200.0
"""m charged for coming at an outer exit door from outdoors, so that it serves one side only."""

DANGER_COST = 20
"""A metre in a hazard that blocks counts as this many, so those caught in it leave it first."""

DANGER_MARGIN = 2
"""Cells that routes keep from such a hazard."""

MANY_EXITS, MANY_VALUES = 8, 40_000_000
"""Over both, in exits and in exits times cells, each exit is planned only for its own district."""

DISTRICT = 40.0
"""m. A district ends where its exit is this much further than the nearest that stays open."""

# The eikonal update crosses a cell diagonally for 0.7 of its cost.
_BARRED = 1.5 * THROUGH_EXIT


def plan_routes(
    surface: Surface,
    layout: Layout,
    exits: tuple[Exit, ...],
    marking: Marking,
    hazards: tuple[Hazard, ...] = (),
    assigned: frozenset[int] = frozenset(),
) -> Routes:
    """The routes at the start, with the hazards that are there by then."""
    pieces = [piece for found in marking.thresholds for piece in found]
    gates = gates_of(surface, marking.links)
    terrain = _terrain(surface, gates, pieces)
    for hazard in hazards:
        cells = hazard_cells(surface, hazard)
        if hazard.starts_at == 0:
            terrain = _endangered(surface, terrain, cells, hazard.speed_factor)
    has_way_out = np.isin(surface.patch, surface.patch[_goal(pieces)])
    stairs = Stairs.of(surface, has_way_out)
    unsolved = Routes(
        exits=exits,
        thresholds=marking.thresholds,
        gates=gates,
        at_door=door_nearness(surface, gates) * (stairs.nearest < 0),
        stairs=stairs,
        layout=layout,
        links=marking.links,
        has_way_out=has_way_out,
        terrain=terrain,
        ways=tuple(map(Way, range(len(exits)))),
        fields=Fields.none(len(surface)),
        assigned=assigned,
    )
    return _solved(surface, unsolved)


def _solved(surface: Surface, routes: Routes) -> Routes:
    """The routes with their plain ways, and no others, solved for their terrain."""
    solver, goals = Solver(surface, routes.terrain), list(map(_goal, routes.thresholds))
    lasting = [goal for goal, one in zip(goals, routes.exits, strict=True) if one.closes_at is None]
    if lasting and len(goals) > MANY_EXITS and len(goals) * len(surface) > MANY_VALUES:
        ceiling = solver.totals([np.concatenate(lasting)])[0] + (DISTRICT + JOSTLING_ROOM)
        fields = solver.fields(goals, ceiling)
        for index in routes.assigned:
            fields[index] = solver.fields([goals[index]])[0]
    else:
        ceiling, fields = None, solver.fields(goals)
    return replace(
        routes,
        ways=routes.ways[: len(goals)],
        fields=Fields.none(len(surface)).extended(fields),
        ceiling=None if ceiling is None else np.append(ceiling[surface.anchor], np.inf),
    )


def with_way(surface: Surface, routes: Routes, way: Way, cells: Ints | None = None) -> Routes:
    """Unchanged if `cells` are given, and it offers none of them another way."""
    if (field := _avoiding(surface, routes, way, cells)) is None:
        return routes
    return replace(routes, ways=(*routes.ways, way), fields=routes.fields.extended([field]))


def with_hazards(surface: Surface, routes: Routes, hazards: list[Hazard]) -> Routes:
    terrain = routes.terrain
    for hazard in hazards:
        terrain = _endangered(surface, terrain, hazard_cells(surface, hazard), hazard.speed_factor)
    changed = _solved(surface, replace(routes, terrain=terrain))
    for way in routes.ways[len(routes.exits) :]:
        changed = with_way(surface, changed, way)
    return changed


def hazard_cells(surface: Surface, hazard: Hazard) -> Ints:
    cells = np.concatenate([surface.cells_in(prism, least_depth=2 * CELL) for prism in hazard.area])
    if len(cells) == 0:
        raise InputError(f"Hazard '{hazard.name}' is not on any floor.", "place", hazard.name)
    return np.asarray(np.unique(cells))


def _goal(pieces: tuple[Threshold, ...] | list[Threshold]) -> Ints:
    return np.concatenate([piece.goal for piece in pieces])


def _terrain(surface: Surface, gates: Openings, pieces: list[Threshold]) -> Terrain:
    shyness = 1 + WALL_SHYNESS * ramp(surface.clearance, SHY_DISTANCE, 0) ** 2
    cost: Floats = CELL * shyness * np.hypot(1, np.abs(surface.slope))
    around = surface.links[gates.cell[gates.width < SQUEEZE_WIDTH]]
    cost[around[around >= 0]] += SQUEEZE_DETOUR / 3
    speed = SIDLING + (1 - SIDLING) * ramp(surface.gap, NARROWEST, SHOULDERS)
    cost /= speed
    for piece in pieces:
        if piece.behind is not None:
            cost[piece.behind] = FROM_OUTSIDE / 2
    for piece in pieces:
        if piece.divides:
            cost[piece.goal] = _BARRED

    # Lines are thickened so that no diagonal step slips through, and the narrower gate wins a cell.
    gate, cell = cells_across(surface, gates)
    gate, cell = np.repeat(gate, 3), surface.links[cell][:, [4, 5, 7]].ravel()
    gate, cell = gate[cell >= 0], cell[cell >= 0]
    best = least_per_label(cell, gates.width[gate])
    size = len(surface)
    return Terrain(cost, np.zeros(size, np.int8), speed, cell[best], gate[best])


def _endangered(surface: Surface, terrain: Terrain, cells: Ints, speed_factor: float) -> Terrain:
    """Where hazards overlap, the worst one counts."""
    cost, danger, factor = terrain.cost.copy(), terrain.danger.copy(), terrain.speed_factor.copy()
    if speed_factor > 0:
        factor[cells] = np.minimum(factor[cells], speed_factor)
        cost *= terrain.speed_factor / factor
    else:
        margin = cells
        for _ in range(DANGER_MARGIN):
            margin = np.setdiff1d(surface.links[margin], [-1])
        cost[margin[danger[margin] == 0]] *= DANGER_COST
        danger[margin] = np.maximum(danger[margin], EDGE_OF_DANGER)
        danger[cells] = IN_DANGER
    return replace(terrain, cost=cost, danger=danger, speed_factor=factor)


def _avoiding(surface: Surface, routes: Routes, way: Way, wanted: Ints | None) -> Field | None:
    """Where there is no way round, this is the plain way, marked as unusable by its distance."""
    gate, cell = cells_across(surface, routes.gates)
    cost = routes.terrain.cost.copy()
    cost[barred := cell[np.isin(gate, list(way.avoids))]] = _BARRED
    ceiling = np.minimum(
        np.full(len(surface) + 1, np.inf) if routes.ceiling is None else routes.ceiling,
        THROUGH_EXIT - 1,
    )
    plain, pages = routes.fields, routes.fields.pages_of(way.exit)
    cells = cells_on(pages, len(surface))
    old, total = plain.index(way.exit, cells), np.full(len(surface) + 1, np.inf, np.float32)
    total[cells] = np.where(surface.roomy[cells], plain.distance[old], np.inf)
    solver = Solver(surface, replace(routes.terrain, cost=cost))
    amended = solver.amended(total, barred[total[barred] > 0], ceiling)
    if wanted is not None:
        before, after = total[surface.anchor[wanted]], amended[surface.anchor[wanted]]
        if not (np.isfinite(after) & (after > before + 0.05)).any():
            return None
    found = Fields.none(len(surface)).extended([solver.field(amended)])
    new = found.index(0, cells)
    lost = np.isinf(found.distance[new])
    return Field(
        pages,
        np.where(lost, plain.distance[old] + np.float32(THROUGH_EXIT), found.distance[new]),
        np.where(lost, plain.bearing[old], found.bearing[new]),
        np.where(lost, plain.crossing[old], found.crossing[new]),
    )
