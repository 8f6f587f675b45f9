"""A result reduced to what a bake needs: few keys per person, and who belongs to which group."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .arrays import Floats, Ints, Mask
from .formats.summary import summarise
from .pipeline import simulate
from .progress import Progress, silent
from .results import Result
from .scenario import Scenario

TOLERANCES = (0.012, 0.012, 0.01, 0.1)
"""m in x, y and z, which together stay within 2 cm of the track, and rad of facing."""


@dataclass(frozen=True, eq=False)
class Channel:
    """Keys for one coordinate, to be joined by straight lines.

    Person p has the rows from `first[p]` up to `first[p + 1]`.
    """

    first: Ints
    time: Floats
    value: Floats


@dataclass(frozen=True, eq=False)
class Animation:
    """`channels` are x, y, z and facing. People show from `appears` until `leaves` (NaN: never)."""

    group: Ints
    party: Ints
    exit: Ints
    start: Floats
    appears: Floats
    leaves: Floats
    duration: float
    channels: tuple[Channel, ...]
    summary: dict[str, Any]


def animate(result: Result) -> Animation:
    tracks, count = result.tracks, result.people
    order = np.argsort(tracks.person, kind="stable")
    person, time = tracks.person[order], tracks.frame[order] / tracks.fps
    ends = (np.diff(person, prepend=-1) != 0) | (np.diff(person, append=-1) != 0)
    channels = []
    for column, tolerance in zip((*tracks.position.T, tracks.facing), TOLERANCES, strict=True):
        value = column[order]
        keys = thin(value, ends, tolerance)
        first = np.searchsorted(person[keys], np.arange(count + 1))
        channels.append(Channel(first, time[keys], value[keys]))

    appears = np.full(count, np.nan)
    present, row = np.unique(person, return_index=True)
    appears[present] = time[row]
    return Animation(
        group=result.plan.groups.group,
        party=result.plan.people.party,
        exit=result.outcome.exit,
        start=result.plan.people.position,
        appears=appears,
        leaves=result.exit_times,
        duration=max(float(time.max()), result.last_exit_time or 0),
        channels=tuple(channels),
        summary=summarise(result),
    )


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


def simulate_for_bake(scenario: Scenario, *, progress: Progress = silent) -> Animation:
    return animate(simulate(scenario, progress=progress))
