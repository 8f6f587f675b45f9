"""This module reduces a result to what a bake needs: few keys per person, or even samples."""

from dataclasses import dataclass, fields, replace
from itertools import chain

import numpy as np

from ..building.surface.sizes import STAIR_GRADE
from ..core.arrays import Floats, Ints, Mask, batches, expand_ranges, ramp, rows_of, to_plan
from ..simulation.results import Plan, Result
from ..world.tracks import PART_ROWS, Frames, Tracks
from .footwork import WalkRows, foot_heights, footfalls_of, is_borne, swing_of
from .sitting import RISING
from .skeleton import foot_path

TOLERANCES = {"x": 0.0135, "y": 0.0135, "z": 0.005, "facing": 0.15, "strides": 0.04, "swing": 0.1}
"""Keys may miss the track by this much: metres in x, y and z, 2 cm together, and radians."""

RARE = {"left_z": 0.012, "right_z": 0.012, "borne": 0.1, "sit": 0.01}
"""These are the tolerances of the channels that only some people have keys for.

Feet rise to the treads of a stair, leave their footfalls on an escalator, and people sit.
"""

PACES = ((0.5, 0.0), (0.8, 0.0), (1.1, 0.0), (0.47, -0.6), (0.47, 0.6))
"""Each walk that an instance can show has a swing, and a grade of the floor."""

MOST_SAMPLES = 16_000_000
"""Geometry Nodes counts in single precision, which is exact up to 16.7 million."""

_LEVEL_PACE_FROM = (0.12, 0.65, 0.95)
"""Each of the level `PACES` is shown from this swing up."""

_DOWNSTAIRS = 4
_UPSTAIRS = 5

_FOOT_RATE = 10
"""It takes this many rows a second to follow a foot."""

_SAMPLE_STEP = 0.2
"""Samples are this many seconds apart, unless that makes too many."""

_LONGEST_FOOT_STEP = 0.3
"""Samples that are more seconds apart than this cannot tell one step from the next."""

_LONG_REST = 2
"""A rest of this many seconds or more must start and end exactly."""

_BEFORE_STIRRING = 2 * _LONG_REST + RISING
"""Keys begin so many seconds before someone first moves, which leaves time to get up."""


@dataclass(frozen=True, eq=False)
class Channel:
    """These are everyone's keys for one value, to be joined by straight lines.

    Person p has the rows from `first[p]` up to `first[p + 1]`.
    """

    first: Ints
    time: Floats
    value: Floats


@dataclass(frozen=True, eq=False)
class Keys:
    """The motion of a bake of objects has a channel for each of `TOLERANCES` and `RARE`."""

    channels: dict[str, Channel]
    footfalls: Floats
    """The (n, 3) x, y and facing of every step. Those of person p start at `first_footfall[p]`."""
    first_footfall: Ints
    to_seats: Floats
    """The (people, 3) move forward and left, and the turn, that put each on their seat."""


@dataclass(frozen=True, eq=False)
class Samples:
    """These are everyone's poses at even times, `step` seconds apart.

    Person p has the rows from `first[p]` up to `first[p + 1]`, and the first is when they appear.
    `position` is (n, 3) and relative to `origin`. `pace` is 0 at rest, and else counts `PACES`
    from 1.
    """

    step: float
    first: Ints
    origin: Floats
    position: Floats
    facing: Floats
    strides: Floats
    pace: Floats


def first_frames(tracks: Tracks, people: int) -> Floats:
    """Find the frame in which each person appears. It is NaN for those who never came in."""
    frames = np.full(people, np.nan)
    for _, part in tracks.parts():
        # The rows are reversed so that each person's earliest is written last.
        new = np.flatnonzero(np.isnan(frames[part.person]))[::-1]
        frames[part.person[new]] = part.frame[new]
    return frames


def keys_of(result: Result, onward: Frames, stature: Floats, seats: Floats | None = None) -> Keys:
    """Find everyone's keys. `onward` rows follow the tracks, and `seats` are the `seats_taken`."""
    tracks = result.tracks
    people = result.people
    seats = np.full((people, 3), np.nan) if seats is None else seats
    pieces: dict[str, list[tuple[Ints, Floats, Floats]]] = {name: [] for name in TOLERANCES | RARE}
    steps = []
    to_seats = np.zeros((people, 3))
    rows_per_frame = int(np.ceil(_FOOT_RATE / tracks.fps - 0.2))
    for batch in batches(np.full(people, rows_per_frame * len(tracks) / people), PART_ROWS):
        walks, time = _walks_of(tracks, onward, batch, stature, rows_per_frame)
        if len(time) == 0:
            continue
        keys, played = _common_keys(result.plan, walks)
        # The feet make up for what the other keys miss.
        position = np.column_stack([played["x"], played["y"], played["z"]])
        as_played = replace(walks, position=position, facing=played["facing"])
        rare = _rare_values(result.plan, as_played, played, seats)
        for name, (rows, values) in (keys | _rare_keys(walks, rare)).items():
            pieces[name].append((walks.person[rows], time[rows], values))
        steps.append(footfalls_of(result.plan.surface, as_played, played["strides"]))
        starts = np.unique(walks.spans[0])
        to_seats[walks.person[starts]] = _to_seats(walks, starts, seats)
    everyone = np.arange(people + 1)
    channels = {}
    for name, found in pieces.items():
        person, time, value = map(np.concatenate, zip(*found, strict=True))
        channels[name] = Channel(np.searchsorted(person, everyone), time, value)
    person, footfalls = map(np.concatenate, zip(*steps, strict=True))
    return Keys(channels, footfalls, np.searchsorted(person, everyone), to_seats)


def _common_keys(
    plan: Plan, walks: WalkRows
) -> tuple[dict[str, tuple[Ints, Floats]], dict[str, Floats]]:
    """Give the rows and values of each channel's keys, and its values in all rows as played."""
    row = np.arange(len(walks.person))
    first, last = walks.spans
    is_end = (row == first) | (row == last)
    speed = walks.speed()
    swing = swing_of(plan, walks, speed)
    columns = (*walks.position.T, walks.facing, walks.strides(speed, swing), swing)
    keys = {}
    played = {}
    for (name, tolerance), value in zip(TOLERANCES.items(), columns, strict=True):
        is_gait = name in ("swing", "strides")
        fixed = is_end | _edges_of_rest(swing, 1 / walks.dt) if is_gait else is_end
        kept = thin(np.ascontiguousarray(value), fixed, tolerance)
        keys[name] = kept, value[kept]
        played[name] = np.interp(row, kept, value[kept])
    return keys, played


def _rare_values(
    plan: Plan, walks: WalkRows, played: dict[str, Floats], seats: Floats
) -> dict[str, Floats]:
    left, right = foot_heights(plan, walks, played["strides"], played["swing"])
    borne = is_borne(plan, walks) & ~plan.people.wheels[walks.person]
    sits = np.zeros(len(left))
    if np.isfinite(seats).any():
        sits = _sitting(walks, played["swing"] > 0, seats)
    return {"left_z": left, "right_z": right, "borne": borne.astype(float), "sit": sits}


def _sitting(walks: WalkRows, is_walking: Mask, seats: Floats) -> Floats:
    """Give 1 for each row in which someone sits, falling to 0 by the time of their first step."""
    row = np.arange(len(is_walking))
    first, last = walks.spans
    next_step = np.minimum.accumulate(np.where(is_walking, row, 2 * len(row))[::-1])[::-1][first]
    seconds_left = np.where(next_step > last, np.inf, (next_step - row) * walks.dt)
    has_time = (next_step - first) * walks.dt > RISING
    return np.asarray(
        ramp(seconds_left, 0, RISING) * has_time * np.isfinite(seats[walks.person, 0])
    )


def _to_seats(walks: WalkRows, starts: Ints, seats: Floats) -> Floats:
    """Give the move forward and left, and the turn, that put each figure on its seat, or zeros."""
    seat = seats[walks.person[starts]]
    turned_back = np.exp(-1j * walks.facing[starts])
    move = (to_plan(seat) - to_plan(walks.position[starts])) * turned_back / walks.stature[starts]
    turn = np.angle(np.exp(1j * np.nan_to_num(seat[:, 2])) * turned_back)
    return np.where(np.isfinite(seat), np.column_stack([move.real, move.imag, turn]), 0)


def _rare_keys(walks: WalkRows, values: dict[str, Floats]) -> dict[str, tuple[Ints, Floats]]:
    """Thin each of the `RARE` channels, for those people in whom it is not always 0."""
    row = np.arange(len(walks.person))
    first, last = walks.spans
    is_end = (row == first) | (row == last)
    keys = {}
    for name, value in values.items():
        idle = value == 0
        borders_a_move = idle & ~(np.roll(idle, 1) & np.roll(idle, -1))
        rows = np.flatnonzero(np.isin(walks.person, np.unique(walks.person[~idle])))
        kept = rows[thin(value[rows], (is_end | borders_a_move)[rows], RARE[name])]
        keys[name] = kept, value[kept]
    return keys


def _walks_of(
    tracks: Tracks, onward: Frames, batch: slice, stature: Floats, rows_per_frame: int
) -> tuple[WalkRows, Floats]:
    """Gather the whole walks of a batch of people, and the time of each row in seconds."""
    pieces = []
    for part in chain((part for _, part in tracks.parts(people=batch)), [onward]):
        rows = np.flatnonzero((part.person >= batch.start) & (part.person < batch.stop))
        pieces.append([getattr(part, field.name)[rows] for field in fields(part)])
    frame, person, cell, position, facing = map(np.concatenate, zip(*pieces, strict=True))
    order = np.argsort(person, kind="stable")
    order = order[_after_waiting(person[order], position[order], facing[order], tracks.fps)]
    walk = Frames(frame[order], person[order], cell[order], position[order], facing[order])
    if rows_per_frame > 1:
        walk = _interpolated(walk, rows_per_frame)
    dt = 1 / (tracks.fps * rows_per_frame)
    walks = WalkRows(walk.person, walk.cell, walk.position, walk.facing, stature[walk.person], dt)
    return walks, walk.frame / tracks.fps


def _after_waiting(person: Ints, position: Floats, facing: Floats, fps: float) -> Mask:
    """Mark each person's rows from shortly before they first stir. A first key holds until then."""
    row = np.arange(len(person))
    is_last = np.diff(person, append=-1) != 0
    stirs = np.zeros(len(row), bool)
    for column in (*position.T, facing):
        stirs[:-1] |= column[1:] != column[:-1]
    first = rows_of(np.roll(is_last, 1))
    first_stir = np.minimum.reduceat(np.where(stirs | is_last, row, len(row)), first)
    kept_from = first_stir - np.ceil(_BEFORE_STIRRING * fps)
    return np.asarray(row >= kept_from.repeat(np.diff(first, append=len(row))))


def _interpolated(walk: Frames, rows_per_frame: int) -> Frames:
    """Put more rows between each person's frames, whose numbers then have fractions."""
    goes_on = np.diff(walk.person, append=-1) == 0
    row, beat = expand_ranges(np.zeros(len(goes_on), int), np.where(goes_on, rows_per_frame, 1))
    later = row + goes_on[row]
    share = beat / rows_per_frame
    position = walk.position[row] + (walk.position[later] - walk.position[row]) * share[:, None]
    facing = walk.facing[row] + (walk.facing[later] - walk.facing[row]) * share
    return Frames(walk.frame[row] + share, walk.person[row], walk.cell[row], position, facing)


def _edges_of_rest(swing: Floats, rows_per_second: float) -> Mask:
    """Mark the first and the last row of each long rest."""
    changes = np.flatnonzero(np.diff(swing == 0, prepend=False, append=False))
    start, stop = changes.reshape(-1, 2).T
    is_long = stop - start >= _LONG_REST * rows_per_second
    edges = np.zeros(len(swing), bool)
    edges[start[is_long]] = True
    edges[stop[is_long] - 1] = True
    return edges


def samples_of(
    result: Result, onward: Frames, stature: Floats, start: Floats, last: Ints
) -> Samples:
    """Sample everyone every few frames from their `start`. `onward` rows follow the tracks.

    A person's `last` frame stands in for the sample that would come next.
    """
    tracks = result.tracks
    people = result.people
    origin = np.round(result.plan.people.position.mean(0))
    least_every = _divided_up(len(tracks) + len(onward.frame), MOST_SAMPLES - 2 * people)
    every = max(round(_SAMPLE_STEP * tracks.fps), int(least_every), 1)
    start = np.nan_to_num(start).astype(np.int64)
    last = np.maximum(last, 0)
    last[onward.person] = onward.frame
    first = np.append([0], np.cumsum(_divided_up(last - start, every) + 1))

    count = first[-1]
    samples = Samples(
        step=every / tracks.fps,
        first=first,
        origin=origin,
        position=np.zeros((count, 3), np.float32),
        facing=np.zeros(count, np.float32),
        strides=np.zeros(count, np.float32),
        pace=np.zeros(count, np.float32),
    )
    cell = np.zeros(count, np.int32)
    for part in chain((part for _, part in tracks.parts()), [onward]):
        since = part.frame - start[part.person]
        row = np.flatnonzero((since % every == 0) | (part.frame == last[part.person]))
        sample = first[part.person[row]] + _divided_up(since[row], every)
        samples.position[sample] = part.position[row] - origin
        samples.facing[sample] = part.facing[row]
        cell[sample] = part.cell[row]
    _add_footwork(result.plan, samples, cell, stature)
    return samples


def _divided_up(number: Ints | int, divisor: int) -> Ints:
    """Divide whole numbers, rounding up."""
    return np.asarray(-(-number // divisor))


def _add_footwork(plan: Plan, samples: Samples, cell: Ints, stature: Floats) -> None:
    """Fill in the samples' strides and paces, and lift people onto their treads."""
    sizes = np.diff(samples.first)
    person_of_sample = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    for batch in batches(sizes, PART_ROWS / 3):
        rows = slice(samples.first[batch.start], samples.first[batch.stop])
        person = person_of_sample[rows]
        position = samples.position[rows] + samples.origin
        facing = samples.facing[rows]
        walks = WalkRows(person, cell[rows], position, facing, stature[person], samples.step)
        strides, pace, lift = _paces(plan, walks)
        samples.strides[rows] = strides
        samples.pace[rows] = pace
        samples.position[rows, 2] += lift


def _paces(plan: Plan, walks: WalkRows) -> tuple[Floats, Ints, Floats]:
    """Find the strides, the nearest of the `PACES`, and the metres that put a foot on its tread."""
    surface = plan.surface
    speed = walks.speed()
    pace = np.searchsorted(_LEVEL_PACE_FROM, swing_of(plan, walks, speed))
    heading = np.exp(1j * walks.facing) * np.conj(surface.frame.turn)
    grade = (surface.slope[walks.cell] * np.conj(heading)).real
    is_climbing = (pace > 0) & (np.abs(grade) > STAIR_GRADE)
    pace = np.where(is_climbing, np.where(grade > 0, _UPSTAIRS, _DOWNSTAIRS), pace)
    shown_swing, shown_grade = np.array([(0, 0), *PACES])[pace].T
    strides = walks.strides(speed, shown_swing)
    if walks.dt > _LONGEST_FOOT_STEP:
        return strides, pace, np.zeros(len(pace))
    left, right = foot_heights(plan, walks, strides, shown_swing)
    on_left = strides % 1 >= 0.5
    planted_ahead = foot_path(strides + np.where(on_left, 0, 0.5)).real * shown_swing
    lift = np.where(on_left, left, right) - shown_grade * planted_ahead
    return strides, pace, lift * walks.stature


def walked(first: Ints, position: Floats) -> Floats:
    """Measure the metres in plan that each person has come, for rows that start at `first`."""
    total = np.cumsum(np.abs(np.diff(to_plan(position), prepend=0)), dtype=np.float64)
    return np.asarray(total - np.repeat(total[first[:-1]], np.diff(first)))


def thin(value: Floats, fixed: Mask, tolerance: float) -> Ints:
    """Choose rows to keep, so that lines between them pass within `tolerance` of all the others.

    Rows are equally spaced in time, and the `fixed` ones stay. This is Douglas and Peucker's
    method, splitting every stretch that is still too far off in the same round.
    """
    fixed_rows = np.flatnonzero(fixed)
    kept = [fixed_rows]
    start = fixed_rows[:-1]
    end = fixed_rows[1:]
    while True:
        has_rows_between = end - start > 1
        start = start[has_rows_between]
        end = end[has_rows_between]
        if not len(start):
            return np.sort(np.concatenate(kept))
        worst_row, error = _furthest_from_line(value, start, end)
        is_off = error > tolerance
        split = worst_row[is_off]
        kept.append(split)
        start = np.append(start[is_off], split)
        end = np.append(split, end[is_off])


def _furthest_from_line(value: Floats, start: Ints, end: Ints) -> tuple[Ints, Floats]:
    """Find the row of each stretch that is furthest from the line between its ends, and how far."""
    span = end - start
    first = np.cumsum(span) - span
    steps = np.arange(span.sum()) - np.repeat(first, span)
    gradient = (value[end] - value[start]) / span
    line = np.repeat(value[start], span) + steps * np.repeat(gradient, span)
    error = np.abs(value[np.repeat(start, span) + steps] - line)
    worst = np.maximum.reduceat(error, first)
    worst_step = np.maximum.reduceat(np.where(error == np.repeat(worst, span), steps, 0), first)
    return start + worst_step, worst
