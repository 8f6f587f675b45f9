"""This module fits steps to a walk: their length and beat, and the tread that each lands on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.ndimage import maximum_filter1d

from ..building.surface import Surface
from ..building.surface.sizes import STAIR_GRADE
from ..core.arrays import Floats, Ints, Mask, Points, expand_ranges, ramp, to_plan
from ..simulation.results import Plan
from .skeleton import SOLE, STEP, ease, foot_path

SHORTEST_STEP = 0.24
"""A step at no speed would be this many metres long, for the figure's height."""

STEP_PER_SPEED = 0.32
"""A step grows by this many metres for each m/s. At 1.34 m/s that makes two of 0.67 m a second."""

LONGEST_STEP = 0.9
"""No step is longer than this many metres, for the figure's height."""

SLOWEST_BEAT = 0.9
"""Nobody takes fewer steps a second than this. Anyone slower shuffles."""

AT_REST = 0.04
"""Anyone slower than this many m/s stands still."""

BLONDEL = 0.63
"""Two risers and a tread make this many metres, by Blondel's rule."""

_SPEED_WINDOW = 0.3
"""Speed is measured from this many seconds before to as many after."""

_PIVOT = 0.12
"""Turning on the spot takes as many steps as walking round a circle of this radius in metres."""

IN_THE_AIR = (0.04, 0.46)
"""A foot moves on between these shares of its stride, so that both stand for a moment."""

FOOTFALLS_BEFORE = 2
"""A person's footfalls start so many steps before the step 0, and end `_FOOTFALLS_AFTER` late."""

_FOOTFALLS_AFTER = 4

_ESCALATOR_MARGIN = 1.2
"""Feet are not put on treads within this many seconds of an escalator."""

_NEAR_STEPS = 0.8
"""Feet are put on treads within this many metres of walking from a slope."""

_PROBE_SPACING = 0.05
"""The floor is felt for a tread's edges at places this many metres apart."""

_PROBES = 6
"""It is felt at this many places each way."""

_HALF_FOOT = 0.15
"""The middle of a foot keeps this many metres from a tread's edges, if the tread allows."""


@dataclass(frozen=True, eq=False)
class WalkRows:
    """These are rows of tracks, sorted by person and then by time, and `dt` seconds apart.

    `position` is (n, 3), in the scene. `stature` is the person's height over the figure's.
    """

    person: Ints
    cell: Ints
    position: Floats
    facing: Floats
    stature: Floats
    dt: float

    @cached_property
    def spans(self) -> tuple[Ints, Ints]:
        """For each row, the first and the last row of its person."""
        starts = np.flatnonzero(np.diff(self.person, prepend=-1))
        sizes = np.diff(starts, append=len(self.person))
        return np.repeat(starts, sizes), np.repeat(starts + sizes - 1, sizes)

    def speed(self) -> Floats:
        """Measure m/s in plan, over most of a second so that being jostled is not walking."""
        row = np.arange(len(self.person))
        reach = max(round(_SPEED_WINDOW / self.dt), 1)
        first, last = self.spans
        place = to_plan(self.position)
        before = np.maximum(row - reach, first)
        after = np.minimum(row + reach, last)
        turned = _PIVOT * np.abs(self.facing[after] - self.facing[before])
        metres = np.maximum(np.abs(place[after] - place[before]), turned)
        speed = metres / (np.maximum(after - before, 1) * self.dt)
        return np.asarray(speed * ((speed >= AT_REST) & (row > first)))

    def strides(self, speed: Floats, swing: Floats) -> Floats:
        """Count the strides made so far. All start on both feet, and half with the right."""
        stride_length = 2 * STEP * self.stature * np.maximum(swing, 1e-3)
        gain = speed * self.dt / stride_length * (swing > 0)
        total = np.cumsum(gain) - gain / 2
        first, _ = self.spans
        return np.asarray(total - total[first] + self.person % 2 / 2)


def swing_of(plan: Plan, walks: WalkRows, speed: Floats) -> Floats:
    """Find the swing: the length of a step over the figure's `STEP`. On a stair that is a tread."""
    stairs = plan.routes.stairs
    step = SHORTEST_STEP * walks.stature + STEP_PER_SPEED * speed
    step = np.minimum(step, LONGEST_STEP * walks.stature)
    step = np.minimum(step, speed / SLOWEST_BEAT)
    tread = BLONDEL / (1 + 2 * np.abs(stairs.pitch[stairs.nearest[walks.cell]]))
    on_stair = ramp(np.abs(plan.surface.slope[walks.cell]), 0.3 * STAIR_GRADE, STAIR_GRADE)
    step -= np.maximum(step - tread, 0) * on_stair
    return np.asarray(step / (STEP * walks.stature) * ~is_borne(plan, walks))


def is_borne(plan: Plan, walks: WalkRows, margin: float = 0) -> Mask:
    """Mark the rows in a wheelchair, on a running escalator, or within `margin` seconds of one."""
    borne = plan.people.wheels[walks.person]
    belts = plan.routes.controls.belt_speeds(plan.surface)
    if belts is not None:
        borne = borne | maximum_filter1d(belts[walks.cell] > 0, 2 * round(margin / walks.dt) + 1)
    return np.asarray(borne)


def foot_heights(plan: Plan, walks: WalkRows, strides: Floats, swing: Floats) -> Floats:
    """Find how far the left and the right foot must rise from where the level walk has them.

    That is (2, n), in the figure's own size, and 0 on level floor.
    """
    rises = np.zeros((2, len(strides)))
    surface = plan.surface
    if surface.is_level:
        return rises
    row = np.flatnonzero(_near_steps(surface, walks) & ~is_borne(plan, walks, _ESCALATOR_MARGIN))
    if not len(row):
        return rises
    steps = _step_count(walks, strides)
    behind, planted, ahead = _footfalls_around(surface, walks, steps, row)[..., 2]
    left_is_planted = np.floor(steps[row]) % 2 == 1
    body = walks.position[row, 2]
    lifted = _height_in_the_air(behind, ahead, steps[row] % 1)
    # Whoever stops puts it down beside the other.
    lifted = planted + (lifted - planted) * ramp(swing[row], 0.02, 0.2)
    uneven = np.ptp([behind, planted, ahead, body], axis=0) > 0.005
    for side, is_planted in enumerate((left_is_planted, ~left_is_planted)):
        on_the_level = foot_path(strides[row] + side / 2).imag * swing[row]
        up = (np.where(is_planted, planted, lifted) - body) / walks.stature[row]
        rises[side, row] = (up - on_the_level) * uneven
    return rises


def footfalls_of(surface: Surface, walks: WalkRows, strides: Floats) -> tuple[Ints, Floats]:
    """List where each step lands: its person, and the (n, 3) x, y and facing of that foot.

    The foot that is on the ground during step k is the left one if k is odd.
    """
    first, last = (np.unique(ends) for ends in walks.spans)
    steps = _step_count(walks, strides)
    stop = np.floor(2 * strides[last]).astype(np.int64) + _FOOTFALLS_AFTER
    owner, number = expand_ranges(np.zeros_like(stop), stop + FOOTFALLS_BEFORE)
    number = number - FOOTFALLS_BEFORE
    count = number + np.rint(steps[first] - 2 * strides[first])[owner]
    row = _mid_steps(steps, count).clip(first[owner], last[owner])
    row = np.where(number <= 2 * strides[first][owner], first[owner], row)
    all_rows = np.arange(len(steps))
    facing = np.interp(row, all_rows, walks.facing)
    is_left = number % 2 == 1
    sole = np.where(is_left, SOLE, np.conj(SOLE)) * walks.stature[first][owner]
    place = np.interp(row, all_rows, to_plan(walks.position)) + sole * np.exp(1j * facing)
    if not surface.is_level:
        on_steps = np.flatnonzero(_near_steps(surface, walks)[row.astype(np.int64)])
        place[on_steps] = to_plan(_footfalls(surface, walks, row[on_steps], is_left[on_steps]))
    return walks.person[first][owner], np.column_stack([place.real, place.imag, facing])


def soles_at(footfalls: Floats, strides: Floats) -> Floats:
    """Give the (n, 2, 3) x, y and facing of both soles, from one person's `footfalls_of`."""
    lag = np.array([0, 0.5])
    whole, part = np.divmod(strides[:, None] + lag, 1)
    lifted_from = (2 * whole - 1 - 2 * lag + FOOTFALLS_BEFORE).astype(np.int64)
    start, end = (footfalls.take(lifted_from + later, axis=0, mode="clip") for later in (0, 2))
    return np.asarray(start + (end - start) * ease(ramp(part, *IN_THE_AIR))[..., None])


def _mid_steps(steps: Floats, numbers: Floats) -> Floats:
    """Find the fractional rows in the middle of some steps, where the foot is beside the body."""
    all_rows = np.arange(len(steps))
    # The count must rise even at rest.
    return np.asarray(np.interp(numbers + 0.5, steps + 1e-9 * all_rows, all_rows))


def _near_steps(surface: Surface, walks: WalkRows) -> Mask:
    sloping_rows = np.cumsum(np.append([0], np.abs(surface.slope[walks.cell]) > 0.01))
    place = to_plan(walks.position)
    first, last = walks.spans
    walked = np.cumsum(np.abs(np.diff(place, prepend=place[:1])))
    before = np.maximum(np.searchsorted(walked, walked - _NEAR_STEPS), first)
    after = np.minimum(np.searchsorted(walked, walked + _NEAR_STEPS), last)
    return np.asarray(sloping_rows[after + 1] > sloping_rows[before])


def _step_count(walks: WalkRows, strides: Floats) -> Floats:
    """Count everyone's steps in one rising sequence, with an even gap between two people."""
    first, last = walks.spans
    is_first = np.arange(len(first)) == first
    strides_of_previous = np.roll(strides[last], 1)
    return np.asarray(2 * strides + np.cumsum(is_first * 2 * np.ceil(strides_of_previous + 3)))


def _footfalls_around(surface: Surface, walks: WalkRows, steps: Floats, row: Ints) -> Floats:
    """Find the (3, n, 3) footfalls of the step before, the step at and the step after each row."""
    first, last = walks.spans
    around = np.floor(steps[row]).astype(np.int64) + np.array([[-1], [0], [1]])
    numbers, index = np.unique(around, return_inverse=True)
    row_of_step = np.zeros(len(numbers), np.int64)
    row_of_step[index.ravel()] = np.tile(row, 3)
    mid_step = _mid_steps(steps, numbers).clip(first[row_of_step], last[row_of_step])
    footfalls = _footfalls(surface, walks, mid_step, is_left=numbers % 2 == 1)
    return np.asarray(footfalls[index.reshape(3, -1)])


def _height_in_the_air(start: Floats, end: Floats, share: Floats) -> Floats:
    """Lift a foot between two footfalls. It goes up before it goes on, and on before down."""
    climb = ease(np.where(end > start, ramp(share, 0, 0.6), ramp(share, 0.3, 1)))
    return np.asarray(start + (end - start) * climb + 0.05 * np.sin(np.pi * share))


def _footfalls(surface: Surface, walks: WalkRows, row: Floats, is_left: Mask) -> Floats:
    """Put a foot beside the body at each fractional row, on a whole tread: (n, 3) in the scene."""
    before = np.floor(row).astype(np.int64)
    after = np.ceil(row).astype(np.int64)
    share = (row - before)[:, None]
    start = to_plan(surface.frame.local(walks.position[before]))
    body = walks.position[before] * (1 - share) + walks.position[after] * share
    heading = np.exp(1j * walks.facing[before]) * np.conj(surface.frame.turn)
    sole = np.where(is_left, SOLE, np.conj(SOLE)) * walks.stature[before]
    place = to_plan(surface.frame.local(body)) + sole * heading
    # A row between two frames has a frame's cell, which may be a tread away from its position.
    cell = surface.follow(walks.cell[before], surface.centre[walks.cell[before]], place)
    place = np.where(cell < 0, start, place)
    cell = np.where(cell < 0, walks.cell[before], cell)

    back = _to_edge_of_tread(surface, cell, place, -heading)
    front = _to_edge_of_tread(surface, cell, place, heading)
    margin = np.minimum((back + front) / 2, _HALF_FOOT)
    shift = np.clip(0, margin - back, front - margin)
    return surface.to_scene(place + shift * heading, surface.height[cell])


def _to_edge_of_tread(surface: Surface, cell: Ints, place: Points, direction: Points) -> Floats:
    """Measure the metres for which the floor stays level, as far as the probes reach."""
    stride = _PROBE_SPACING * direction
    reached = cell
    is_level = np.ones(len(cell), bool)
    distance = np.zeros(len(cell))
    for probe in range(_PROBES):
        reached = surface.follow(reached, place + probe * stride, place + (probe + 1) * stride)
        is_level &= (reached < 0) | (np.abs(surface.height[reached] - surface.height[cell]) < 0.04)
        distance += _PROBE_SPACING * is_level
    return distance + _PROBE_SPACING / 2
