"""Forecasting queues: when each cohort of people would be out by each of its ways.

Every gate on a way is a first-come, first-served queue that drains at its capacity. Whoever takes
the way is out no sooner than they clear any of its gates and walk the rest.
"""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Floats, Ints, least_per_label, ramp
from ..routes import Routes
from ..routes.openings import LONG, SHORT
from ..surface.openings import Openings

MOST_OPTIONS = 6
"""People weigh their current way and the shortest few."""

DOOR_FLOW, PASSAGE_FLOW, STAIR_FLOW = 2.35, 1.8, 1.1
"""people/(m s) that the walking model passes, as `evac verify` and stair runs measure."""

SINGLE_FILE_WIDTH = 0.55
"""m. A narrower gate still passes one lane."""

_TIME_BINS = 128


def capacities(gates: Openings, opening_flow: float | None, mean_speed: float) -> Floats:
    """People a second. A slower crowd follows more closely, so loses less than its speed."""
    flow = PASSAGE_FLOW + (DOOR_FLOW - PASSAGE_FLOW) * ramp(gates.length, LONG, SHORT)
    flow = np.where(gates.on_stair, STAIR_FLOW, flow) * min(mean_speed / 1.34, 1.2) ** 0.5
    capacity = flow * np.maximum(gates.width, SINGLE_FILE_WIDTH)
    return np.asarray(np.minimum(capacity, (opening_flow or np.inf) * np.maximum(gates.width, 0.3)))


@dataclass(frozen=True, eq=False)
class Cohorts:
    """People who choose as one: a person, a party, or a patch of a group.

    They stand at `cell` and set off in `wait` seconds. `distance` is (ways, cohorts), and infinite
    for ways that they cannot or may not take.
    """

    cell: Ints
    size: Ints
    wait: Floats
    slowest: Floats
    distance: Floats


@dataclass(frozen=True, eq=False)
class Outlook:
    """(cohorts, options): seconds until they are out, and the gate that decides it or -1."""

    time: Floats
    gate: Ints


class Queues:
    """`ways` is (cohorts, options), with the way that each cohort has now in column 0."""

    def __init__(
        self, routes: Routes, cohorts: Cohorts, current: Ints, capacity: Floats, pace: float
    ) -> None:
        rows = np.arange(len(current))
        ranking = cohorts.distance.T.copy()
        ranking[rows, current] = -1
        self.ways = np.argsort(ranking, axis=1, kind="stable")[:, :MOST_OPTIONS]
        distance = cohorts.distance[self.ways, rows[:, None]]
        self.cohorts, self.capacity = cohorts, capacity
        self.walk = distance / pace
        self.unhindered = cohorts.wait[:, None] + distance / cohorts.slowest[:, None]

        # One entry for each gate along each option, with when it is reached and what is left.
        option = np.flatnonzero(np.isfinite(distance))
        cell, found = (
            cohorts.cell[option // self.ways.shape[1]],
            [(option[:0], option[:0], np.empty(0))],
        )
        while len(option):
            crossing = routes.next_crossing(self.ways.flat[option], cell)
            option, crossing = option[crossing >= 0], crossing[crossing >= 0]
            cell = routes.terrain.line_cell[crossing]
            found.append(
                (
                    option,
                    routes.terrain.line_gate[crossing],
                    routes.remaining(self.ways.flat[option], cell),
                )
            )
        option, gate, left = map(np.concatenate, zip(*found, strict=True))
        once = least_per_label(option * len(capacity) + gate, left)
        self.option, self.gate, self.rest = option[once], gate[once], left[once] / pace
        self.cohort, self.column = np.divmod(self.option, self.ways.shape[1])
        self.reached = np.maximum(
            cohorts.wait[self.cohort] + self.walk.flat[self.option] - self.rest, 0
        )
        self.used_gates, self.slot = np.unique(self.gate, return_inverse=True)

    def outlook(self, chosen: Ints) -> Outlook:
        """What each option would bring if everyone else kept their `chosen` column."""
        time, deciding = self.unhindered.copy(), np.full(self.ways.shape, -1)
        if len(self.option):
            out = self._cleared(self.column == chosen[self.cohort]) + self.rest
            is_first = np.diff(self.option, prepend=-1) != 0
            worst = np.maximum.reduceat(out, np.flatnonzero(is_first))[np.cumsum(is_first) - 1]
            at = np.flatnonzero(out == worst)
            time.flat[self.option[at]] = np.maximum(time.flat[self.option[at]], out[at])
            deciding.flat[self.option[at]] = self.gate[at]
        return Outlook(time, deciding)

    def _cleared(self, taken: Ints) -> Floats:
        """When each entry would be through its gate, behind all who reach it sooner."""
        span = (self.reached[taken].max(initial=0) + 1) / _TIME_BINS
        place = np.minimum(self.reached / span, _TIME_BINS - 1e-3)
        step = place.astype(np.int64)
        service = self.cohorts.size[self.cohort] / self.capacity[self.gate]
        shape = len(self.used_gates), _TIME_BINS
        at = self.slot * _TIME_BINS + step
        work = np.bincount(at[taken], service[taken], shape[0] * shape[1]).reshape(shape)
        before = np.cumsum(work, axis=1) - work
        free = before + np.maximum.accumulate(np.arange(_TIME_BINS) * span - before, axis=1)
        ahead = (work.flat[at] - service * taken) * (place - step)
        return np.asarray(np.maximum(free.flat[at] + ahead, self.reached) + service)
