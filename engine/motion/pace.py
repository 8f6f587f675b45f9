"""How fast people would walk with nobody in the way: on stairs, in a group and in a party."""

import numpy as np

from ..core.arrays import Floats, Ints, Mask, dot, ramp
from ..routes.stairs import Stairs
from ..scenario.profiles import USUAL_GRADE
from ..surface import Surface
from ..surface.sizes import RAMP_GRADE, STAIR_GRADE
from .neighbours import Pairs
from .parameters import Parameters
from .walkers import Walkers

STAIR_FORESIGHT = 0.4
"""m."""

CHAIR_GRADES = (0.02, 0.05)
"""Rise over run between which a wheelchair comes down to its speed on a ramp."""

GROUP_REACH = 20.0
"""m along the route over which the members of a group take their pace from each other."""

_BINS = 16

PARTY_LEAD = (1.0, 3.0)
"""m ahead of the last companion at which someone begins to hang back, and stops to wait."""

STRANGER_RANGE = (1.5, 1.0)
"""m to the nearest stranger at which a party begins to give up its own pace, and has done so."""

STREAM_PACE = (0.7, 0.9)
"""Shares of a party's pace from which a stranger begins to count, and counts in full. Much slower
people are no stream to go with."""


def own_speed(walkers: Walkers, surface: Surface, stairs: Stairs) -> Floats:
    """m/s in plan. People slow down for a stair just before they reach it."""
    if surface.is_level:
        return walkers.level_speed
    ahead = walkers.position + STAIR_FORESIGHT * walkers.heading
    cell = surface.follow(walkers.cell, walkers.position, ahead)
    here, there = (_speed_at(walkers, surface, stairs, at) for at in (walkers.cell, cell))
    return np.where(cell < 0, here, np.minimum(here, there))


def _speed_at(walkers: Walkers, surface: Surface, stairs: Stairs, cell: Ints) -> Floats:
    """Stair speeds are along the slope, and go with the root of tread over riser, as SFPE's do."""
    grade = dot(surface.slope.take(cell), walkers.heading)
    on_stairs = np.where(grade > 0, walkers.speed_up, walkers.speed_down)
    pitch = np.abs(stairs.pitch.take(stairs.nearest.take(cell)))
    ease = np.sqrt(USUAL_GRADE / np.where(pitch > 0, pitch, np.float32(USUAL_GRADE)))
    eased = np.minimum(on_stairs * ease, np.maximum(walkers.level_speed, on_stairs))
    on_stairs += np.where(grade > 0, walkers.by_steps.imag, walkers.by_steps.real) * (
        eased - on_stairs
    )
    share = ramp(np.abs(grade), RAMP_GRADE, STAIR_GRADE)
    if walkers.rolls.any():
        share = np.where(walkers.rolls, ramp(np.abs(grade), *CHAIR_GRADES), share)
    speed = walkers.level_speed + share * (on_stairs - walkers.level_speed)
    return np.asarray(speed / np.sqrt(1 + grade * grade))


def keep_with_group(
    walkers: Walkers,
    walking: Mask,
    storey: Ints,
    remaining: Floats,
    consistency: float,
    model: Parameters,
) -> Floats:
    """The speed correction: each walker's level speed, moved towards the pace of those around.

    The pace is the mean free speed of the group's walking members on the same storey and about as
    far from the exit, less a quarter of their mean deviation, since the slow cannot hurry much.
    """
    speed = walkers.level_speed
    if consistency == 0:
        return speed
    along = np.where(walking, remaining, 0) / GROUP_REACH
    near = along.astype(np.int64)
    first = (walkers.group * (storey.max() + 1) + storey) * _BINS
    bins = first + np.stack([near, near + 1]) % _BINS
    weight = np.stack([1 - (along - near), along - near]) * walking

    def around(values: Floats | float) -> Floats:
        totals = np.bincount(bins.ravel(), (weight * values).ravel())
        return np.asarray((totals[bins] * weight).sum(axis=0))

    members = np.maximum(around(1.0), 1e-9)
    mean = around(speed) / members
    pace = mean - 0.25 * around(np.abs(speed - mean)) / members
    corrected = speed + (1 - (1 - consistency) ** 2) * (pace - speed)
    return np.where(walking, np.minimum(corrected, model.hurry * speed), speed).astype(np.float32)


def keep_with_party(
    walkers: Walkers,
    speed: Floats,
    walking: Mask,
    storey: Ints,
    remaining: Floats,
    tight: Floats,
    pairs: Pairs,
) -> Floats:
    """`speed`, held to that of the slowest companion, and lowered for those who are ahead.

    Only companions who are walking to the same exit on the same storey count. Among strangers,
    and sooner where the place is `tight`, people go with the stream instead, so a party never
    stops a doorway; it regathers beyond.
    """
    members = np.flatnonzero(walking & (walkers.party >= 0) & ~walkers.out)
    if len(members) == 0:
        return speed
    key = (walkers.party[members] << 24) + (walkers.way[members] << 16) + storey[members]
    order = np.lexsort((-remaining[members], key))
    members, key = members[order], key[order]
    is_first = np.concatenate([[True], key[1:] != key[:-1]])
    starts, band = np.flatnonzero(is_first), np.cumsum(is_first) - 1
    slowest = np.minimum.reduceat(speed[members], starts)[band]
    # A tight gap counts as many metres of route, and who waited just behind it would block it.
    last = members[starts][band]
    apart = np.abs(walkers.position[last] - walkers.position[members])
    lead = np.minimum(remaining[last] - remaining[members], 1.5 * apart)
    length = 0.25 * np.bincount(band)[band]
    # The same lead is a longer wait in a slow party, so that keeps closer.
    together = slowest * ramp(lead / slowest.clip(0.5, 1) - length, PARTY_LEAD[1], PARTY_LEAD[0])

    closeness = ramp(pairs.distance, *STRANGER_RANGE) * (
        walkers.party[pairs.a] != walkers.party[pairs.b]
    )
    pace = speed.copy()
    pace[members] = slowest
    strangers = sum(
        np.bincount(me, closeness * ramp(speed[other] / pace[me], *STREAM_PACE), len(walkers))
        for me, other in ((pairs.a, pairs.b), (pairs.b, pairs.a))
    )
    swept_along = ramp(np.asarray(strangers)[members] * (1 + 3 * tight[members]), 2, 7)
    speed = speed.copy()
    speed[members] = together + swept_along * (speed[members] - together)
    return speed
