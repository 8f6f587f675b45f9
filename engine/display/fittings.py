"""The parts of a building that move: door leaves, gates, lifts' doors and escalators' steps.

They follow the people, and play no part in the simulation.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ..building.surface import Surface
from ..core.arrays import Floats, Ints, dot, to_plan, unit
from ..network.controls import Belt
from ..scenario.areas import Rectangle
from ..scenario.shapes import box
from ..simulation.results import Plan, Result
from .cars import Car

Corner = tuple[float, float, float]

_LEAF = "A9794B"
_HANDLE = "3A3C40"
_FLAP = "D9822B"
_STEEL = "AEB4BA"
_STEP = "4A4E55"
_NOSING = "E8C020"

# These are in metres.
_LEAF_THICKNESS = 0.04
_WIDEST_LEAF = 1.3
_HIGHEST_LEAF = 2.4
_USUAL_LEAF = 2.05
_FLAP_HEIGHTS = (0.35, 1.0)
_DOORWAY_DEPTH = 0.2
"""Someone is in a doorway while they are this near its line. At an exit it is twice that."""
_WIDEST_LIFT_DOOR = 1.2
_TREAD = 0.4

# These are in seconds.
_DOOR_TIMES = (0.7, 0.7, 1.0, 1.6)
"""A door opens in the first, stands open the second before and the third after someone is in it,
and closes in the fourth."""
_GATE_TIMES = (0.25, 0.3, 0.3, 0.3)
_LIFT_TIMES = (1.5, -1.5, -1.5, 1.5)
"""A lift's doors move while the car stands."""


@dataclass(frozen=True)
class Fitting:
    """A moving part, made of `boxes` with two corners and an sRGB code each.

    Its origin is at `place` in the scene, and it is turned by `turn` radians. `keys` are pairs of a
    time and a share, by which it turns by `swing` more and moves by `slide`.
    """

    name: str
    place: list[float]
    turn: float
    boxes: list[tuple[Corner, Corner, str]]
    keys: list[list[float]]
    swing: float = 0
    slide: Corner = (0, 0, 0)

    def pieces(self, highest: float = np.inf) -> dict[str, Floats]:
        """Give the triangles of each colour. All that is above the height `highest` is cut off."""
        by_colour: dict[str, list[Floats]] = {}
        for low, high, colour in self.boxes:
            if low[2] < highest:
                by_colour.setdefault(colour, []).append(
                    box(low, (high[0], high[1], min(high[2], highest)))
                )
        return {colour: np.concatenate(boxes) for colour, boxes in by_colour.items()}

    def path(self) -> tuple[Floats, Floats, Floats]:
        """Give the times of its keys, with its (n, 3) place and its turn at each."""
        time, share = np.array(self.keys).T
        return time, self.place + np.outer(share, self.slide), self.turn + share * self.swing


@dataclass(frozen=True)
class _Doorway:
    """A door or a gate. Its `plan` is local, and as long as it is wide."""

    name: str
    plan: Rectangle
    floor: float
    height: float
    is_gate: bool = False
    leads_out: bool = False


def fittings_of(result: Result, cars: list[Car], duration: float) -> list[Fitting]:
    """Make all that moves in a run of `duration` seconds."""
    plan = result.plan
    doorways = list(_doorways(plan))
    fittings = []
    for doorway, (times, sense) in zip(doorways, _passages(result, doorways), strict=True):
        fittings += _leaves(plan.surface, doorway, times, sense)
    for car in cars:
        fittings += _lift_doors(car, duration)
    belts = (belt for belt in plan.routes.controls.belts if belt.sense)
    return fittings + [_steps(plan.surface, belt, duration) for belt in belts]


def _doorways(plan: Plan) -> Iterator[_Doorway]:
    """List the model's doors, and the scenario's doors and gates that the model has no leaf for."""
    routes = plan.routes
    height_of = plan.surface.height
    link_of = {link.door: link for link in routes.links if link.door}
    for door in plan.site.faces.doors:
        prism = door.prism()
        height = min(prism.top - prism.bottom, _HIGHEST_LEAF)
        link = link_of.get(door)
        if link and link.chord.width < prism.rectangle().length + _DOORWAY_DEPTH:
            floor = float(height_of[link.chord.cell])
            yield _Doorway(link.name, link.chord.rectangle(), floor, height, False, link.leads_out)
        else:
            yield _Doorway(door.title, prism.rectangle(), prism.bottom, height)
    for control in routes.controls.doors:
        link = routes.links[control.gate] if control.gate < len(routes.links) else None
        is_gate = bool(np.isfinite(control.flow)) and not control.opening_time
        if (link and link.door) or not (is_gate or control.opening_time or control.shut):
            continue
        line = Rectangle(control.middle, control.normal * 1j, routes.gates.width[control.gate], 0)
        floor = float(height_of[routes.gates.cell[control.gate]])
        yield _Doorway(control.name, line, floor, _USUAL_LEAF, is_gate)


def _passages(result: Result, doorways: list[_Doorway]) -> list[tuple[Floats, float]]:
    """Give the times at which anybody is in each doorway, and the side that most go to: 1 or -1."""
    if not doorways:
        return []
    surface = result.plan.surface
    fps = result.tracks.fps
    doorway_of = _doorway_of_cells(surface, doorways, 1.5 / fps)
    found = []
    for _, part in result.tracks.parts():
        rows = np.flatnonzero(doorway_of[part.cell] >= 0)
        found.append((doorway_of[part.cell[rows]], part.frame[rows], part.facing[rows]))
    doorway, frame, facing = map(np.concatenate, zip(*found, strict=True))
    across = np.array([way.plan.along for way in doorways]) * 1j * surface.frame.turn
    onward = np.bincount(doorway, dot(np.exp(1j * facing), across[doorway]), len(doorways))
    order = np.argsort(doorway, kind="stable")
    frames = np.split(frame[order], np.cumsum(np.bincount(doorway, minlength=len(doorways))))
    return [
        (np.unique(own) / fps, 1 if sense >= 0 else -1)
        for own, sense in zip(frames, onward, strict=False)
    ]


def _doorway_of_cells(surface: Surface, doorways: list[_Doorway], stride: float) -> Ints:
    """Mark each cell with the doorway that it lies in, or -1. People go `stride` m a frame."""
    doorway_of = np.full(len(surface), -1)
    for number, doorway in enumerate(doorways):
        depth = 2 * max(_DOORWAY_DEPTH * (1 + doorway.leads_out), stride / 2)
        band = replace(doorway.plan, depth=depth)
        near = surface.cells_in_rectangle(band)
        is_level = np.abs(surface.height[near] - doorway.floor) < 1
        doorway_of[near[is_level]] = number
    return doorway_of


def _opening_keys(start: Floats, end: Floats, times: tuple[float, ...]) -> list[list[float]]:
    """Key a share that is 1 through some spans, which are in order, and 0 well away from them."""
    opening, before, after, closing = times
    if not len(start):
        return [[0, 0]]
    is_apart = start[1:] - end[:-1] > sum(times)
    opened = start[np.append(True, is_apart)] - before
    left = end[np.append(is_apart, True)] + after
    moments = np.column_stack([opened - opening, opened, left, left + closing]).ravel()
    keys = np.column_stack([moments.round(2), np.tile([0, 1, 1, 0], len(opened))])
    return list(keys.tolist())


def _leaves(surface: Surface, doorway: _Doorway, times: Floats, sense: float) -> list[Fitting]:
    """Hang one leaf or two, which swing the way that most people go."""
    line = doorway.plan
    count = 2 if doorway.is_gate or line.length > _WIDEST_LEAF else 1
    width = float(line.length / count)
    half = _LEAF_THICKNESS / 2
    bottom, top = _FLAP_HEIGHTS if doorway.is_gate else (0.01, float(doorway.height))
    boxes = [
        ((0.0, -half, bottom), (width - 0.005, half, top), _FLAP if doorway.is_gate else _LEAF)
    ]
    if not doorway.is_gate:
        boxes.append(((width - 0.2, -0.06, 1.0), (width - 0.06, 0.06, 1.03), _HANDLE))
    keys = _opening_keys(times, times, _GATE_TIMES if doorway.is_gate else _DOOR_TIMES)
    leaves = []
    for side in (1, -1)[:count]:
        along = side * line.along
        hinge = line.centre - along * line.length / 2
        place = surface.to_scene(np.array([hinge]), np.array([doorway.floor]))[0].tolist()
        turn = float(np.angle(along * surface.frame.turn))
        leaves.append(Fitting(doorway.name, place, turn, boxes, keys, side * sense * np.pi / 2))
    return leaves


def _lift_doors(car: Car, duration: float) -> Iterator[Fitting]:
    """Put two sliding panels at each landing, which open while the car stands there."""
    path = np.vstack([car.path, [max(duration, car.path[-1, 0]) + 10, car.path[-1, 1]]])
    stops = np.array(
        [
            (start, end, z)
            for (start, z), (end, next_z) in pairwise(path)
            if z == next_z and end - start > sum(map(abs, _LIFT_TIMES[1:3]))
        ]
    ).reshape(-1, 3)
    width = min(car.front.length, _WIDEST_LIFT_DOOR) / 2
    boxes = [((0.0, -0.02, 0.0), (width, 0.02, _USUAL_LEAF), _STEEL)]
    for level in car.landings:
        start, end, _ = stops[np.abs(stops[:, 2] - level) < 0.5].T
        keys = _opening_keys(start, end, _LIFT_TIMES)
        place = [car.front.centre.real, car.front.centre.imag, level]
        for along in (car.front.along, -car.front.along):
            slide = (along.real * width, along.imag * width, 0.0)
            yield Fitting(
                f"Door of {car.name}", place, float(np.angle(along)), boxes, keys, 0, slide
            )


def _steps(surface: Surface, belt: Belt, duration: float) -> Fitting:
    """Lay steps along an escalator. They move on by one step, and start again unseen."""
    points = surface.to_scene(surface.centre[belt.cells], surface.height[belt.cells])
    uphill = complex(unit(np.array(surface.slope[belt.cells].sum())) * surface.frame.turn)
    middle = points.mean(axis=0)
    local = to_plan(points - middle) * np.conj(uphill)
    grade = float(np.polyfit(local.real, points[:, 2], 1)[0])
    right = float(local.imag.min())
    left = float(local.imag.max())
    boxes: list[tuple[Corner, Corner, str]] = []
    for x in np.arange(local.real.min(), local.real.max() - 1.5 * _TREAD, _TREAD).tolist():
        top = grade * (x + _TREAD / 2) + 0.05
        boxes.append(((x + 0.04, right, top - 0.3), (x + _TREAD, left, top), _STEP))
        boxes.append(((x, right, top - 0.3), (x + 0.04, left, top), _NOSING))
    period = _TREAD * np.hypot(1, grade) / belt.speed
    starts = np.arange(0, duration + period, period)
    moments = np.column_stack([starts, starts + period - 1e-3]).ravel()
    shares = np.tile([0, 1][:: belt.sense], len(starts))
    slide = (_TREAD * uphill.real, _TREAD * uphill.imag, _TREAD * grade)
    keys = np.column_stack([moments.round(4), shares]).tolist()
    return Fitting(belt.name, middle.tolist(), float(np.angle(uphill)), boxes, keys, 0, slide)
