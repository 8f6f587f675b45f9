"""Draws the steps of the grouping method from a run's own data, and the correction of speed.

The layer of the steps has a clock of its own, which reads 1 at the first of the `STEPS`.
"""

from typing import NamedTuple

import numpy as np

from ..building.surface.quads import patterned_quads
from ..building.surface.sizes import CELL
from ..core.arrays import Floats, Ints, Points, least_per_label, mean_per_label, to_plan
from ..grouping.published import Grid
from ..locomotion.pace import pace_of_groups
from ..locomotion.parameters import CALIBRATED
from ..simulation.results import Plan, Result
from .colours import CELL_VALUES, palette, srgb
from .overlays import HIDDEN, Layer, grid_squares, ribbons, square_key


class Step(NamedTuple):
    """A step has a title and a sentence, and a legend of sRGB codes by their labels."""

    title: str
    text: str
    legend: dict[str, str]


_EMPTY = "FAFAFA"
_TIE = "D81B60"
_RING = "E6007E"
_DENSITIES = ("FFF7BC", "FEE391", "FEC44F", "FE9929", "D95F0E", "993404")
CORRECTIONS = {"Held back": "C2185B", "Own pace": "FFFFFF", "Sped up": "00E5FF"}

STEPS = (
    Step("Grid", "The floor is cut into square cells.", {"A cell": _EMPTY}),
    Step(
        "Density",
        "The people in each cell are counted. Darker cells hold more.",
        {"Few people": _DENSITIES[0], "Many people": _DENSITIES[-1]},
    ),
    Step(
        "Ties",
        "Lines join friends and families. A cell's value is its density plus its ties.",
        {"A tie": _TIE, "Low value": CELL_VALUES[0], "High value": CELL_VALUES[-1]},
    ),
    Step(
        "Cores",
        "Of the cells that are nearest to each exit, the most valuable becomes its group's core.",
        {"A core's border": _RING, "High value": CELL_VALUES[-1]},
    ),
    Step(
        "Merging",
        "Each core takes in the cells next to it. The rest join the group nearest on foot.",
        {"A core's border": _RING},
    ),
    Step("Paths", "Everyone takes their group's colour, and the path to its exit.", {}),
    Step(
        "Walking together",
        "The quick are held back and the slow sped up, so that each group advances together.",
        CORRECTIONS,
    ),
)
GRID, DENSITY, TIES, CORES, MERGING, PATHS, WALKING = range(1, len(STEPS) + 1)

MOST_TIES = 3000
MOST_MARKS = 12_000
"""The correction of speed is drawn with about so many quads."""

CORRECTED = 0.03
"""A speed that is changed by more than this share counts as held back or sped up."""

_SHOWN_FOR = 20
"""The correction is drawn for so many seconds, round the time at which half have set off."""

_TAIL = 1.6
"""Each stretch that someone walked shows for so many seconds behind them."""

_GAP = 1.0 * CELL
_RING_WIDTH = 0.35


def method_layers(result: Result) -> dict[str, Layer]:
    """Draw the layers "method" and "correction". A strategy that makes no groups has neither."""
    groups = result.plan.groups
    if groups.grid is None or groups.cores is None or not len(groups.cores):
        return {}
    steps = _steps(result.plan, groups.grid, groups.cores)
    return {"method": steps, "correction": _correction(result)}


def telling_level(plan: Plan) -> float:
    """Give the height of the storey with the most cores, and of those the most people."""
    storey = plan.surface.storey[plan.people.cell]
    score = np.bincount(storey) / (len(storey) + 1)
    if plan.groups.grid is not None:
        np.add.at(score, plan.groups.grid.index[plan.groups.cores, 0], 1)
    return float(plan.surface.storey_heights[score.argmax()])


def walking_time(result: Result) -> float:
    """Give the time from which the walk is shown: shortly before half of the people set off."""
    started = result.outcome.alerted_at[np.isfinite(result.outcome.alerted_at)]
    return max(float(np.median(started)) - _SHOWN_FOR / 4, 0) if len(started) else 0


def _steps(plan: Plan, grid: Grid, cores: Ints) -> Layer:
    group_colours = palette(len(plan.groups.group_exit))
    fixed = srgb(_EMPTY, _TIE, _RING, *_DENSITIES, *CELL_VALUES)
    empty, tie, ring, first_density = range(4)
    first_value = first_density + len(_DENSITIES)
    colours = np.vstack([fixed, group_colours])
    heads = np.bincount(grid.cell_of)
    counts = np.zeros((len(heads), len(group_colours)))
    np.add.at(counts, (grid.cell_of, plan.groups.group), 1)
    quads, cell, is_ring = _cells(plan, grid, cores)

    def by_cell(values: Floats, otherwise: float) -> Floats:
        return np.asarray(np.append(values, otherwise)[cell])

    merges_at = by_cell(_merging_times(plan, grid, cores), PATHS)
    group = np.where(is_ring, ring, by_cell(len(fixed) + counts.argmax(axis=1), empty))
    density = by_cell(first_density + _bands(heads, len(_DENSITIES)), empty)
    value = by_cell(first_value + _bands(grid.value, len(CELL_VALUES)), empty)
    spells: list[tuple[Floats, Floats | int, Floats | int, Floats | int]] = [
        (quads, empty, GRID, DENSITY),
        (quads, density, DENSITY, TIES),
        (quads, value, TIES, merges_at),
        (quads, group, merges_at, PATHS),
    ]
    pairs = plan.people.ties.pairs
    lines = plan.people.position[pairs[:: len(pairs) // MOST_TIES + 1]]
    ties = ribbons(list(lines), np.zeros(len(lines), int), colours, half_width=0.09)
    sample, routes = plan.sample_paths
    shade = len(fixed) + plan.groups.group[sample]
    paths = ribbons([line[::-3] for line in routes], shade, colours, half_width=0.06)
    spells += [(ties.quads, tie, TIES, CORES), (paths.quads, paths.shade, PATHS, WALKING)]
    columns = [np.broadcast_arrays(np.empty(len(spell[0])), *spell[1:])[1:] for spell in spells]
    shades, start, end = np.hstack(columns)
    shown = end > start
    # A step's picture goes just before the next comes.
    during = np.column_stack([start, end - 1e-3])
    all_quads = np.concatenate([spell[0] for spell in spells])
    return Layer(all_quads[shown], shades[shown].astype(int), colours, during[shown])


def _bands(values: Floats, count: int) -> Ints:
    return np.asarray(np.rint(values / (values.max() or 1) * (count - 1)).astype(int))


def _cells(plan: Plan, grid: Grid, cores: Ints) -> tuple[Floats, Ints, Floats]:
    """Cover the floor with quads. Give each one's cell, or -1, and whether it rings a core.

    Where walls part a square, each room has the cell of the most value that has people in it.
    """
    surface = plan.surface
    layout = plan.routes.layout
    is_floor = layout.indoors.copy()
    is_floor[np.isin(layout.room, layout.room[plan.people.cell]) & plan.routes.has_way_out] = True
    squares = np.unique(square_key(*grid.index.astype(np.int64).T))
    rooms = len(layout.rooms)
    own_square = np.searchsorted(squares, square_key(*grid.index[grid.cell_of].astype(np.int64).T))
    own_key = own_square * rooms + layout.room[plan.people.cell]
    worth = grid.value + np.isin(np.arange(len(grid.value)), cores) * grid.value.max()
    best = least_per_label(own_key, -worth[grid.cell_of])
    keys = own_key[best]

    def shade_at(cells: Ints, points: Points) -> Ints:
        x, y, to_border = grid_squares(surface, points, grid.side)
        wanted = square_key(surface.storey[cells], x, y)
        square = np.searchsorted(squares, wanted).clip(0, len(squares) - 1)
        key = square * rooms + layout.room[cells]
        entry = np.searchsorted(keys, key).clip(0, len(keys) - 1)
        is_occupied = (squares[square] == wanted) & (keys[entry] == key)
        cell = np.where(is_occupied, grid.cell_of[best[entry]], -1)
        is_ring = np.isin(cell, cores) & (to_border < _RING_WIDTH + _GAP)
        return np.where((to_border > _GAP) & is_floor[cells], 2 * (cell + 1) + is_ring, HIDDEN)

    _, _, to_border = grid_squares(surface, surface.centre, grid.side)
    plain_within = np.where(is_floor, to_border - _RING_WIDTH - _GAP, np.inf)
    quads, shade = patterned_quads(surface, shade_at, plain_within, lift=0.05)
    return quads, shade // 2 - 1, shade % 2


def _merging_times(plan: Plan, grid: Grid, cores: Ints) -> Floats:
    """Say when each cell takes its colour: the cores, their neighbours, and the rest outwards."""
    centre = np.column_stack([mean_per_label(grid.cell_of, row) for row in plan.people.position.T])
    distance = np.linalg.norm(centre[:, None] - centre[cores], axis=2).min(axis=1)
    time = MERGING + 0.2 + 0.6 * distance / (distance.max() or 1)
    time[np.any([grid.is_around(core) for core in cores], axis=0)] = MERGING
    time[cores] = CORES
    return np.asarray(time)


def _correction(result: Result) -> Layer:
    """Draw a tail behind people, coloured by what the group's term does to their speed.

    The term is worked out again, from where everyone was.
    """
    plan = result.plan
    tracks = result.tracks
    model = CALIBRATED[plan.scenario.settings.regime]
    every = max(round(tracks.fps / 2), 1)
    first = round(walking_time(result) * tracks.fps)
    frames = range(first, min(first + round(_SHOWN_FOR * tracks.fps), len(tracks.sizes)), every)
    person_step = result.people * len(frames) // MOST_MARKS + 1
    last_place = np.full((result.people, 3), np.nan)
    lines = [np.empty((0, 2, 3))]
    shades = [np.empty(0, int)]
    times = [np.empty(0)]
    for frame in frames:
        now = tracks.between(frame, frame + 1)
        if not len(now.person):
            continue
        route = plan.groups.route[now.person]
        remaining = plan.groups.routes.open_distances(now.cell, 0)[route, np.arange(len(route))]
        is_walking = result.outcome.alerted_at[now.person] < frame / tracks.fps
        is_walking &= np.isfinite(remaining) & (route >= 0)
        speed = plan.people.speed[now.person]
        band = plan.groups.group[now.person] * len(plan.surface.levels)
        band += plan.surface.storey[now.cell]
        along = np.where(is_walking, remaining, 0)
        consistency = plan.scenario.grouping.consistency
        change = pace_of_groups(speed, band, is_walking, along, consistency, model) / speed - 1
        line = np.stack([last_place[now.person], now.position], axis=1)
        has_moved = np.abs(to_plan(line[:, 1] - line[:, 0])) > 0.1
        shown = is_walking & has_moved & (now.person % person_step == 0)
        lines.append(line[shown])
        shades.append(np.digitize(change[shown], [-CORRECTED, CORRECTED]))
        times.append(np.full(shown.sum(), frame / tracks.fps))
        last_place[now.person] = now.position
    colours = srgb(*CORRECTIONS.values())
    tails = ribbons(list(np.concatenate(lines)), np.concatenate(shades), colours, half_width=0.16)
    during = np.concatenate(times)[:, None] + [-every / tracks.fps / 2, _TAIL]
    return Layer(tails.quads, tails.shade, colours, during)
