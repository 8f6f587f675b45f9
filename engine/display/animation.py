"""A result reduced to what a bake needs: few keys per person, or evenly spaced samples."""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Floats, Ints, Mask, ramp
from ..motion.tracks import Tracks

TOLERANCES = (0.0135, 0.0135, 0.005, 0.15, 0.04, 0.3)
"""By how much keys may miss the track: m in x, y and z, which make 2 cm together, rad of facing,
m walked, and the swing of the limbs."""

SWINGING = (0.05, 0.25)
"""m/s at which limbs begin to swing, and swing in full."""

MOST_SAMPLES = 16_000_000
"""Geometry Nodes counts in single precision, which is exact up to 16.7 million."""


@dataclass(frozen=True, eq=False)
class Channel:
    """Keys for one value, to be joined by straight lines.

    Person p has the rows from `first[p]` up to `first[p + 1]`.
    """

    first: Ints
    time: Floats
    value: Floats


@dataclass(frozen=True, eq=False)
class Samples:
    """Person p has the rows from `first[p]` up to `first[p + 1]`, `step` seconds apart.

    The first is when they appear. `position` is (n, 3) and relative to `origin`.
    """

    step: float
    first: Ints
    origin: Floats
    position: Floats
    facing: Floats
    walked: Floats


def first_frames(tracks: Tracks, people: int) -> Floats:
    """Each person's first and last frame, as (2, people). NaN for those who never came in."""
    frames = np.full((2, people), np.nan)
    for _, part in tracks.parts():
        frames[1, part.person] = part.frame
        new = np.flatnonzero(np.isnan(frames[0, part.person]))[::-1]
        frames[0, part.person[new]] = part.frame[new]
    return frames


class _Odometer:
    """Metres in plan that each person has walked, carried from one part to the next."""

    def __init__(self, people: int) -> None:
        self.total = np.zeros(people)

    def read(self, person: Ints, position: Floats) -> Floats:
        """For rows by person and then frame, each person's led by the last one read before."""
        is_first = np.diff(person, prepend=-1) != 0
        stride = np.hypot(*np.diff(position[:, :2], axis=0, prepend=0).T) * ~is_first
        walked = np.cumsum(stride)
        walked += (self.total[person[is_first]] - walked[is_first])[np.cumsum(is_first) - 1]
        self.total[person] = walked
        return np.asarray(walked)


def keys_of(tracks: Tracks, people: int) -> tuple[Channel, ...]:
    """x, y, z, facing, the metres walked, and from 0 to 1 how much the limbs swing."""
    odometer = _Odometer(people)
    found: list[list[tuple[Ints, Ints, Floats]]] = [[] for _ in TOLERANCES]
    for _, part in tracks.parts(overlap=1):
        order = np.argsort(part.person, kind="stable")
        person, frame, position = part.person[order], part.frame[order], part.position[order]
        ends = (np.diff(person, prepend=-1) != 0) | (np.diff(person, append=-1) != 0)
        walked = odometer.read(person, position)
        row, reach = np.arange(len(person)), max(round(0.3 * tracks.fps), 1)
        before = np.maximum(row - reach, np.searchsorted(person, person))
        after = np.minimum(row + reach, np.searchsorted(person, person, side="right") - 1)
        speed = (walked[after] - walked[before]) * tracks.fps / np.maximum(after - before, 1)
        swing = ramp(speed, *SWINGING)
        columns = (*position.T, part.facing[order], walked, swing)
        for rows, value, tolerance in zip(found, columns, TOLERANCES, strict=True):
            fixed = ends | _edges_of_rest(swing, tracks.fps) if value is swing else ends
            keys = thin(np.ascontiguousarray(value), fixed, tolerance)
            rows.append((person[keys], frame[keys], value[keys]))
    channels = []
    for rows in found:
        person, frame, value = map(np.concatenate, zip(*rows, strict=True))
        keys = np.unique((person.astype(np.int64) << 32) + frame, return_index=True)[1]
        first = np.searchsorted(person[keys], np.arange(people + 1))
        channels.append(Channel(first, frame[keys] / tracks.fps, value[keys]))
    return tuple(channels)


def _edges_of_rest(swing: Floats, fps: float) -> Mask:
    """The first and last rows of each rest of two seconds or more, which must be kept exact."""
    start, stop = np.flatnonzero(np.diff(swing == 0, prepend=False, append=False)).reshape(-1, 2).T
    edges, long = np.zeros(len(swing), bool), stop - start >= 2 * fps
    edges[start[long]] = edges[stop[long] - 1] = True
    return edges


def samples_of(tracks: Tracks, frames: Floats, origin: Floats) -> Samples:
    """Every few frames from each person's first, and their last in place of the one after it."""
    people = frames.shape[1]
    every = max(round(0.2 * tracks.fps), -(-len(tracks) // (MOST_SAMPLES - 2 * people)), 1)
    start, last = np.nan_to_num(frames).astype(np.int64)
    first = np.cumsum([0, *(-((start - last) // every) + 1)])
    position = np.zeros((first[-1], 3), np.float32)
    facing, walked = np.zeros((2, first[-1]), np.float32)
    for _, part in tracks.parts():
        since = part.frame - start[part.person]
        row = np.flatnonzero((since % every == 0) | (part.frame == last[part.person]))
        at = first[part.person[row]] - (-since[row] // every)
        position[at], facing[at] = part.position[row] - origin, part.facing[row]
    odometer, person = _Odometer(people), np.repeat(np.arange(people, dtype="i4"), np.diff(first))
    for low in range(0, people, 5000):
        rows = slice(first[low], first[min(low + 5000, people)])
        walked[rows] = odometer.read(person[rows], position[rows].astype(np.float64))
    return Samples(every / tracks.fps, first, origin, position, facing, walked)


def thin(value: Floats, fixed: Mask, tolerance: float) -> Ints:
    """The rows to keep, so that lines between them pass within `tolerance` of all the others.

    Rows are equally spaced in time, and the `fixed` ones stay. This is Douglas and Peucker's
    method, splitting every stretch that is still too far off in the same round.
    """
    kept = np.flatnonzero(fixed)
    found, start, end = [kept], kept[:-1], kept[1:]
    while len(start := start[(long := end - start > 1)]):
        end = end[long]
        span = end - start
        first = np.cumsum(span) - span
        steps = np.arange(span.sum()) - np.repeat(first, span)
        line = np.repeat(value[start], span) + steps * np.repeat(
            (value[end] - value[start]) / span, span
        )
        error = np.abs(value[np.repeat(start, span) + steps] - line)
        worst = np.maximum.reduceat(error, first)
        at = np.maximum.reduceat(np.where(error == np.repeat(worst, span), steps, 0), first)
        off = worst > tolerance
        middle = (start + at)[off]
        found.append(middle)
        start, end = np.append(start[off], middle), np.append(middle, end[off])
    return np.sort(np.concatenate(found))
