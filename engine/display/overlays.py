"""Overlays make the method visible, as coloured sheets and ribbons just above the floors."""

from collections.abc import Sequence
from dataclasses import dataclass

import networkx as nx
import numpy as np

from ..analysis.crowding import DENSE, Crowding, fruin_level
from ..behaviour.journeys.places import cells_of
from ..building.rooms import OUTSIDE
from ..building.surface import Surface
from ..building.surface.faces import Repair
from ..building.surface.quads import patterned_quads, shaded_quads
from ..building.surface.sizes import CELL
from ..core.arrays import Floats, Ints, Points, dot, expand_ranges, to_plan, unit
from ..core.spreading import spread_evenly
from ..network import Routes
from ..network.controls import Doorway
from ..network.gates import cells_across
from ..network.terrain import hazard_cells
from ..simulation.results import MOST_PATHS, Plan, Result
from .blocks import BlockBoxes
from .colours import (
    CELL_VALUES,
    FRUIN_COLOURS,
    HAZARD_COLOURS,
    QUEUE_COLOURS,
    SIGN_COLOURS,
    palette,
    srgb,
)
from .pressure import PRESSURE_COLOURS, pressure_bands

MOST_TRAILS = 600
"""At most this many people have the trail drawn that they walked."""

MOST_TRAIL_POINTS = 200_000
"""All trails together have about this many points at most."""

MOST_QUADS = 300_000
"""A layer that changes over time is coarsened to about this many quads."""

FOREVER = 1e9
"""A quad that never goes shows until this time in seconds."""

HIDDEN = -1
"""Cells with this shade are not drawn."""

_LEAF_DEPTH = 0.16
_LEAF_HEIGHT = 1.0
"""A shut door is drawn as a box of these sizes in metres."""

_SIGN_OUTLINE = np.array([0.5j, -0.5j, 0.6, 0.6])
"""A sign is drawn as a wedge that points to its readers, with these corners in metres."""

_NO_WAY_OUT, _LINK, _EXIT, _OUTDOORS, _FIRST_ROOM = range(5)
SURFACE_COLOURS = ("D55E00", "1B2A41", "009E73", "B8C4B0")
ROOM_COLOURS = ("56B4E9", "8CCBF0", "3A97CF", "B3DDF5", "6F9FE0", "7FD0DD")

_PLACE, _ASSEMBLY_POINT, _REFUGE, _ESCALATOR = range(4)
PLACE_COLOURS = ("C8C2A8", "7FC99A", "8FB8E8", "555B66")

REPAIR_COLOUR = "CC3399"
_BUILT_COLOUR = "C9C7C0"
CORE_COLOUR = "E69F00"
BETWEEN_EXITS = "202020"


@dataclass(frozen=True, eq=False)
class Layer:
    """An overlay is (n, 4, 3) `quads` in scene coordinates.

    The `shade` of each indexes the (m, 3) sRGB `colours`.
    """

    quads: Floats
    shade: Ints
    colours: Floats
    during: Floats | None = None
    """These are the (n, 2) seconds from and until which each quad shows, if not always."""
    opacity: float = 1.0

    def beside(self, other: "Layer") -> "Layer":
        """Join two layers that always show."""
        shade = np.append(self.shade, other.shade + len(self.colours))
        quads = np.concatenate([self.quads, other.quads])
        return Layer(quads, shade, np.vstack([self.colours, other.colours]))


def layers_of(result: Result, crowding: Crowding) -> dict[str, Layer]:
    """Draw every overlay of a run but the smoke, by name."""
    plan = result.plan
    surface = plan.surface
    level = np.where(crowding.peak > 0, fruin_level(crowding.peak), HIDDEN)
    return {
        "surface": surface_layer(surface, plan.routes),
        "paths": _paths(plan),
        "grid": _grid(plan),
        "trails": _trails(result),
        "congestion": _sheet(surface, level[surface.block], srgb(*FRUIN_COLOURS), lift=0.025),
        "pressure": _sheet(surface, pressure_bands(result), srgb(*PRESSURE_COLOURS), lift=0.042),
        "queues": _queues(surface, crowding),
        "hazards": _hazards(plan),
        "places": _places(plan),
        "signs": _signs(plan),
        "unsigned": _unsigned(plan),
        "repairs": repairs_layer(plan.site.faces.repairs),
        "built": _built(plan.site.faces.repairs),
    }


def surface_layer(surface: Surface, routes: Routes) -> Layer:
    """Draw rooms in blues, links dark, exits green, and floor with no way out in orange."""
    outdoors = np.where(routes.has_way_out, _OUTDOORS, HIDDEN)
    shade = np.where(routes.layout.indoors, _FIRST_ROOM + room_shades(routes), outdoors)
    gate, cell = cells_across(surface, routes.gates)
    shade[cell[gate < len(routes.links)]] = _LINK
    shade[routes.cut_off_cells()] = _NO_WAY_OUT
    shade[routes.marked_cells()] = _EXIT
    return _sheet(surface, shade, srgb(*SURFACE_COLOURS, *ROOM_COLOURS), lift=0.015)


def repairs_layer(repairs: Sequence[Repair]) -> Layer:
    """Draw all that was added, cut or taken for a door in magenta, just clear of the model."""
    return _layer_of(repairs, REPAIR_COLOUR, lift=0.01)


def _built(repairs: Sequence[Repair]) -> Layer:
    """Draw the stairs and steps that were added, which people would else walk on unseen."""
    return _layer_of([repair for repair in repairs if repair.is_built], _BUILT_COLOUR, lift=0.002)


def _layer_of(repairs: Sequence[Repair], colour: str, lift: float) -> Layer:
    triangles = np.concatenate([np.empty((0, 3, 3)), *(repair.triangles for repair in repairs)])
    quads = triangles[:, [0, 1, 2, 2]] + lift
    return Layer(quads, np.zeros(len(quads), int), srgb(colour))


def room_shades(routes: Routes) -> Ints:
    """Give each cell a shade from 0 to 5 by its room, so that linked rooms differ."""
    graph = nx.Graph([link.rooms for link in routes.links if OUTSIDE not in link.rooms])
    colouring = nx.greedy_color(graph)
    shades = np.array([colouring.get(room, 0) for room in range(len(routes.layout.rooms))])
    return np.asarray((shades % len(ROOM_COLOURS))[routes.layout.room])


def _sheet(surface: Surface, shade: Ints, colours: Floats, lift: float) -> Layer:
    return Layer(*shaded_quads(surface, shade, lift), colours)


def _queues(surface: Surface, crowding: Crowding) -> Layer:
    """Draw a quad for each dense block and each spell that it spends at one level of service."""
    block, level, during = _dense_spells(crowding)
    blocks, box = np.unique(block, return_inverse=True)
    boxes = BlockBoxes.around(surface, np.flatnonzero(np.isin(surface.block, blocks)))
    corners = boxes.corners[box]
    mean_slope = np.add.reduceat(surface.slope[boxes.cells], boxes.starts) / boxes.sizes
    slope = mean_slope[box, None]
    mid_height = (boxes.low[2, box] + boxes.high[2, box]) / 2
    height = mid_height[:, None] + dot(slope, corners - corners.mean(axis=1, keepdims=True))
    # Quads must clear the steps of a stair, and those that overlap at one height render black.
    height += 0.03 + 0.2 * np.abs(slope) + 0.01 * spread_evenly(box[:, None])
    quads = surface.to_scene(corners.ravel(), height.ravel()).reshape(-1, 4, 3)
    return Layer(quads, level - DENSE, srgb(*QUEUE_COLOURS), during)


def _dense_spells(crowding: Crowding) -> tuple[Ints, Ints, Floats]:
    """Find the block, level of service and (n, 2) start and end of each spell, in s."""
    block, sample, level = map(np.concatenate, zip(*crowding.dense, strict=True))
    every = len(block) // MOST_QUADS + 1
    kept = np.flatnonzero(sample % every == 0)
    kept = kept[np.lexsort((sample[kept], block[kept]))]
    breaks = np.diff(block[kept]) != 0
    breaks |= np.diff(sample[kept]) != every
    breaks |= np.diff(level[kept]) != 0
    first = np.append(kept[:1], kept[1:][breaks])
    last = np.append(kept[:-1][breaks], kept[-1:])
    during = np.column_stack([sample[first] - every / 2, sample[last] + every / 2])
    return block[first], level[first], during * crowding.period


def _hazards(plan: Plan) -> Layer:
    """Draw shut doors and the hazards that block or slow, while they last. Smoke has its own."""
    surface = plan.surface
    quads = [np.empty((0, 4, 3))]
    shades = [np.empty(0, int)]
    during = [np.empty((0, 2))]
    for number, hazard in enumerate(plan.scenario.hazards):
        if hazard.extinction and hazard.speed_factor == 1:
            continue
        shade = np.full(len(surface), HIDDEN)
        shade[hazard_cells(surface, hazard)] = 1 if hazard.speed_factor > 0 else 0
        hazard_quads, shade = shaded_quads(surface, shade, lift=0.045 + 0.001 * (number % 10))
        quads.append(hazard_quads)
        shades.append(shade)
        during.append(np.tile([hazard.starts_at, hazard.ends_at or FOREVER], (len(shade), 1)))
    for door in plan.routes.controls.doors:
        leaf = _shut_leaf(plan, door)
        for start, end in door.shut:
            quads.append(leaf)
            shades.append(np.zeros(len(leaf), int))
            during.append(np.tile([start, min(end, FOREVER)], (len(leaf), 1)))
    colours = srgb(*HAZARD_COLOURS)
    return Layer(np.concatenate(quads), np.concatenate(shades), colours, np.concatenate(during))


def _shut_leaf(plan: Plan, door: Doorway) -> Floats:
    """Draw a low box across a door, as its two faces and its top, so that it shows from above."""
    gates = plan.routes.gates
    left, right = door.middle + door.normal * gates.width[door.gate] * np.array([0.5j, -0.5j])
    depth = door.normal * _LEAF_DEPTH / 2
    faces = [np.array([left, right, right, left]) + side for side in (depth, -depth)]
    top = np.array([left - depth, right - depth, right + depth, left + depth])
    rise = _LEAF_HEIGHT * np.array([0, 0, 1, 1, 0, 0, 1, 1, 1, 1, 1, 1])
    height = plan.surface.height[gates.cell[door.gate]] + rise
    return plan.surface.to_scene(np.concatenate([*faces, top]), height).reshape(-1, 4, 3)


def _places(plan: Plan) -> Layer:
    """Draw refuges in blue, assembly points in green, and other places and escalators in greys."""
    surface = plan.surface
    shade = np.full(len(surface), HIDDEN)
    for place in plan.scenario.places:
        shade[cells_of(place, surface)] = _ASSEMBLY_POINT if place.assembly else _PLACE
    for refuge in plan.scenario.refuges:
        shade[cells_of(refuge, surface, 0.5)] = _REFUGE
    shade[~plan.routes.has_way_out] = HIDDEN
    for belt in plan.routes.controls.belts:
        shade[belt.cells] = _ESCALATOR
    return _sheet(surface, shade, srgb(*PLACE_COLOURS), lift=0.02)


def _signs(plan: Plan) -> Layer:
    """Draw the scenario's signs on the floor before them, where they show in an opened building."""
    surface = plan.surface
    placed = plan.site.sights.placed
    cell = np.array([sign.cell for sign in placed], int)
    facing = np.array([sign.facing for sign in placed], complex)
    corners = surface.centre[cell, None] + facing[:, None] * _SIGN_OUTLINE
    quads = surface.to_scene(corners.ravel(), surface.height[cell].repeat(4) + 0.06)
    return Layer(quads.reshape(-1, 4, 3), np.ones(len(cell), int), srgb(*SIGN_COLOURS))


def _unsigned(plan: Plan) -> Layer:
    """Draw the floor from which no sign or exit is seen, if signs matter to anybody."""
    shade = np.full(len(plan.surface), HIDDEN)
    if plan.has_wayfinding:
        shade[plan.site.sights.unsigned] = 0
    return _sheet(plan.surface, shade, srgb(*SIGN_COLOURS), lift=0.035)


def _grid(plan: Plan) -> Layer:
    """Draw each occupied square of the grouping's grid by its value, and ring the cores."""
    surface = plan.surface
    grid = plan.groups.grid
    cores = plan.groups.cores
    colours = srgb(*CELL_VALUES, CORE_COLOUR)
    if grid is None or cores is None:
        return _sheet(surface, np.full(len(surface), HIDDEN), colours, lift=0.02)
    ring_shade = len(CELL_VALUES)
    ring_width = max(0.3, 0.06 * grid.side)
    is_floor = plan.routes.layout.indoors | plan.routes.has_way_out
    relative_value = grid.value / (grid.value.max() or 1)
    value_shade = np.rint(relative_value * (len(CELL_VALUES) - 1)).astype(int)
    keys = square_key(*grid.index.astype(np.int64).T)
    order = np.lexsort((grid.value, keys))

    def shade_at(cells: Ints, points: Points) -> Ints:
        x, y, to_border = grid_squares(surface, points, grid.side)
        key = square_key(surface.storey[cells], x, y)
        # Of several entries for one square, this finds that with the greatest value.
        square = order[np.maximum(np.searchsorted(keys[order], key, side="right") - 1, 0)]
        on_ring = np.isin(key, keys[cores]) & (to_border < ring_width)
        # A gap is left all round each square.
        shown = (keys[square] == key) & (to_border > 0.5 * CELL) & is_floor[cells]
        return np.where(shown, np.where(on_ring, ring_shade, value_shade[square]), HIDDEN)

    _, _, to_border = grid_squares(surface, surface.centre, grid.side)
    plain_within = np.where(is_floor, to_border - ring_width, np.inf)
    return Layer(*patterned_quads(surface, shade_at, plain_within, lift=0.02), colours)


def grid_squares(surface: Surface, points: Points, side: float) -> tuple[Ints, Ints, Floats]:
    """Find the x and y of the square that each local point is in, and the metres to its border."""
    place = surface.frame.scene_plan(points) / side
    x = np.floor(place.real).astype(np.int64)
    y = np.floor(place.imag).astype(np.int64)
    off_centre = place - x - 1j * y - (0.5 + 0.5j)
    return x, y, (0.5 - np.maximum(np.abs(off_centre.real), np.abs(off_centre.imag))) * side


def square_key(storey: Ints, x: Ints, y: Ints) -> Ints:
    """Give each square of the grid a number of its own."""
    return np.asarray((storey.astype(np.int64) << 52) + (x << 26) + y)


def _paths(plan: Plan) -> Layer:
    """Draw paths to the exits in each group's colour, and those between the exits in black."""
    sample, to_exits = plan.sample_paths
    between = [edge["path"] for edge in plan.exit_paths.edges.values()][:MOST_PATHS]
    colours = np.vstack([palette(len(plan.groups.group_exit)), srgb(BETWEEN_EXITS)])
    shade = np.append(plan.groups.group[sample], np.full(len(between), len(colours) - 1))
    return ribbons([line[::-3] for line in to_exits + between], shade, colours, half_width=0.04)


def _trails(result: Result) -> Layer:
    """Draw where some of the people walked, in their groups' colours."""
    tracks = result.tracks
    person_step = result.people // MOST_TRAILS + 1
    frame_step = max(round(0.3 * tracks.fps), len(tracks) // person_step // MOST_TRAIL_POINTS, 1)
    sampled = []
    for _, part in tracks.parts():
        rows = np.flatnonzero((part.person % person_step == 0) & (part.frame % frame_step == 0))
        sampled.append((part.person[rows], part.position[rows]))
    person, position = map(np.concatenate, zip(*sampled, strict=True))
    people, sizes = np.unique(person, return_counts=True)
    lines = np.split(position[np.argsort(person, kind="stable")], np.cumsum(sizes))[:-1]
    groups = result.plan.groups
    return ribbons(lines, groups.group[people], palette(len(groups.group_exit)), half_width=0.025)


def ribbons(lines: list[Floats], shade: Ints, colours: Floats, half_width: float) -> Layer:
    """Draw lines of (n, 3) points as flat strips over the floor, each in its `shade`."""
    points = np.vstack([np.empty((0, 3)), *lines])
    sizes = np.array([len(line) for line in lines], int)
    stops = np.cumsum(sizes)
    line, row = expand_ranges(stops - sizes, stops - 1)
    start = points[row]
    end = points[row + 1]
    aside: Points = unit(to_plan(end - start)) * 1j * half_width
    offset = np.column_stack([aside.real, aside.imag, np.zeros(len(row))])
    quads = np.stack([start - offset, end - offset, end + offset, start + offset], axis=1)
    # Ribbons that overlap at one height would render black.
    quads[..., 2] += (0.09 + 0.02 * spread_evenly(np.arange(len(row))))[:, None]
    return Layer(quads, shade[line].astype(np.int64), colours)
