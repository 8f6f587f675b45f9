"""The rows of `rooms.csv` and `links.csv`. What only a run can tell is None for a plan."""

from typing import Any

import numpy as np

from ..core.arrays import Floats, Ints, least_per_label
from ..motion.counting import steady_flow
from ..rooms import OUTSIDE, Link
from ..routes import Routes
from ..routes.fields import THROUGH_EXIT
from ..routes.openings import SHORT
from ..routes.paths import length_of, trace
from ..simulation.results import Plan, Result


def rooms_of(source: Plan | Result) -> list[dict[str, Any]]:
    """With a row for the outside only if people start there."""
    plan = source.plan if isinstance(source, Result) else source
    layout, start = plan.routes.layout, plan.routes.layout.room[plan.people.cell]
    people, distance = np.bincount(start, minlength=len(layout.rooms)), _travel_distances(plan)
    rows = []
    for number, room in enumerate(layout.rooms):
        if (indoors := number != OUTSIDE) or people[number]:
            left = (
                source.outcome.counts.left_room[start == number]
                if isinstance(source, Result)
                else []
            )
            rows.append(
                {
                    "name": room.name,
                    "storey": room.storey if indoors else None,
                    "area": round(room.area, 1) if indoors else None,
                    "people": int(people[number]),
                    "travel_distance": distance.get(number),
                    "cleared_at": last_of(np.asarray(left)),
                    "storey_name": layout.storey_names[room.storey] if indoors else None,
                }
            )
    return rows


def last_of(times: Floats) -> float | None:
    """None if there are none, or if any is still to come."""
    return round(float(times.max()), 2) if len(times) and np.isfinite(times).all() else None


def _nearest(routes: Routes, cells: Ints) -> tuple[Floats, Ints]:
    """The distance to the nearest exit that is open at the start, and that exit."""
    least, way = np.full(len(cells), THROUGH_EXIT, np.float32), np.full(len(cells), -1)
    for index in np.flatnonzero(routes.is_open(0)).tolist():
        distance = routes.remaining(index, cells)
        nearer = distance < least
        way[nearer], least[nearer] = index, distance[nearer]
    return least, way


def _travel_distances(plan: Plan) -> dict[int, float]:
    """m along the floor from the furthest place in each room that has a way out."""
    surface, routes, room = plan.surface, plan.routes, plan.routes.layout.room
    cells = np.flatnonzero((room != OUTSIDE) & surface.roomy & (surface.clearance < 0.5))
    cells = np.union1d(cells, np.append(np.flatnonzero(room != OUTSIDE)[::13], plan.people.cell))
    distance, way = _nearest(routes, cells)
    cells, distance, way = cells[way >= 0], distance[way >= 0], way[way >= 0]
    furthest = least_per_label(room[cells], -distance)
    lines = trace(surface, routes, way[furthest], cells[furthest])
    return {
        int(number): round(length_of(line), 1)
        for number, line in zip(room[cells[furthest]], lines, strict=True)
    }


def links_of(source: Plan | Result) -> list[dict[str, Any]]:
    """`from` is the side that is further from an exit."""
    plan = source.plan if isinstance(source, Result) else source
    surface, routes, rows = plan.surface, plan.routes, []
    exits = {
        piece.link: one.name
        for one, pieces in zip(routes.exits, routes.thresholds, strict=True)
        for piece in pieces
    }
    for number, (link, turned) in enumerate(zip(routes.links, _lead_backwards(plan), strict=True)):
        chord, names = link.chord, [routes.layout.rooms[room].name for room in link.rooms]
        x, y, z = (
            surface.to_scene(np.array([chord.middle]), surface.height[[chord.cell]])[0].round(2)
            + 0.0
        )
        times = source.outcome.counts.link_times[number] if isinstance(source, Result) else None
        rows.append(
            {
                "name": link.name,
                "kind": link.kind,
                "exit": exits.get(number, ""),
                "from": names[turned],
                "to": names[not turned],
                "x": float(x),
                "y": float(y),
                "z": float(z),
                "width": round(chord.width, 2),
                "people": None if times is None else len(times),
                "flow": None if times is None else round(steady_flow(times), 3) or None,
            }
        )
    return rows


def _lead_backwards(plan: Plan) -> list[bool]:
    links: tuple[Link, ...] = plan.routes.links
    cells = np.array([link.chord.cell for link in links], np.int64)
    normal = np.array([link.chord.normal for link in links], complex)
    ahead, behind = (
        _nearest(plan.routes, plan.surface.free_run(cells, normal * side, 0.5)[1])[0]
        for side in (1, -1)
    )
    return [
        bool(turned) and link.rooms[1] != OUTSIDE
        for link, turned in zip(links, ahead > behind, strict=True)
    ]


def gate_name(plan: Plan, gate: int) -> str:
    """After the exit or the link that it is, or else by its kind and its room."""
    routes, gates = plan.routes, plan.routes.gates
    for way_out, pieces in zip(routes.exits, routes.thresholds, strict=True):
        if any(piece.link == gate for piece in pieces):
            return "Exit " * (not way_out.name.startswith("Exit")) + way_out.name
    if gate < len(routes.links):
        return routes.links[gate].name
    kind = (
        "Stair" if gates.on_stair[gate] else "Passage" if gates.length[gate] > SHORT else "Opening"
    )
    return f"{kind} in {routes.layout.rooms[routes.layout.room[gates.cell[gate]]].name}"
