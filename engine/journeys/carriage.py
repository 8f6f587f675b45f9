"""Where those are who are off the floor: riders in their cars, and helpers behind a chair."""

import numpy as np

from ..core.arrays import Floats, Ints, Points, ramp
from ..motion.tracks import ROW
from .tasks import Tasks

BEHIND, TAKING_HOLD = 0.62, 2.0
"""m from a wheelchair's middle to its helper, and the s that the helper takes to get there."""


class Carriage:
    """A rider's last walk is a curve through three `points`, from `start` for `span` seconds."""

    def __init__(self, tasks: Tasks, cars: int) -> None:
        self.tasks, count = tasks, len(tasks.people)
        self.car, self.points = np.full(count, -1), np.zeros((3, count), np.complex64)
        self.start, self.span = np.zeros(count), np.ones(count)
        self.facing = np.zeros((2, count), np.float32)
        self.courses = [np.zeros((1, 2))] * cars
        self.offset, self.held_at = np.zeros(count, np.complex64), np.zeros(count)
        """For a helper: from their person to them when they took hold, and when that was."""
        self.turns = np.zeros(count, np.float32)
        """rad from their person's facing to theirs, in whole turns."""

    def set_course(self, car: int, course: Floats) -> None:
        self.courses[car] = course

    def walk(
        self, one: Ints, car: int, door: complex, to: complex, start: float, span: float
    ) -> None:
        state = self.tasks.state
        turn = np.angle((to - state.position[one]) * np.exp(-1j * state.facing[one]))
        self.points[:, one[0]] = state.position[one[0]], door, to
        self.facing[:, one] = state.facing[one], state.facing[one] + turn
        self.car[one], self.start[one], self.span[one] = car, start, span
        state.position[one], state.facing[one] = to, self.facing[1, one]

    def set_down(self, who: Ints, cell: Ints, position: Points) -> None:
        state, surface = self.tasks.state, self.tasks.surface
        state.cell[who], state.position[who], state.underfoot[who] = (
            cell,
            position,
            surface.underfoot[cell],
        )
        state.height[who] = surface.foot_height(cell, position)
        state.velocity[who] = state.urge[who] = state.wedged[who] = state.detour[who] = 0
        self.car[who], self.tasks.on_floor[who] = -1, True

    def take_hold(self, helper: Ints, person: Ints) -> None:
        state = self.tasks.state
        self.offset[helper] = state.position[helper] - state.position[person]
        self.turns[helper] = (
            2 * np.pi * np.rint((state.facing[helper] - state.facing[person]) / 2 / np.pi)
        )
        self.held_at[helper], self.tasks.on_floor[helper] = self.tasks.time, False

    def let_go(self, helper: Ints, person: Ints) -> None:
        state, rows = self.tasks.state, np.zeros(len(person), ROW)
        rows["person"], rows["cell"], rows["plan"] = (
            person,
            state.cell[person],
            state.position[person],
        )
        rows["facing"] = state.facing[person]
        own = self._helpers(rows, self.tasks.time)
        self.set_down(helper, own["cell"], own["plan"])
        state.facing[helper] = own["facing"]

    def with_others(self, rows: Floats, time: float) -> Floats:
        if len(riders := np.flatnonzero(self.car >= 0)):
            rows = np.append(rows, self._riders(riders, time))
        if (helped := self.tasks.helper[rows["person"]] >= 0).any():
            rows = np.append(rows, self._helpers(rows[helped], time))
        return rows

    def _riders(self, who: Ints, time: float) -> Floats:
        rows, (start, door, end) = np.empty(len(who), ROW), self.points[:, who]
        share = ((time - self.start[who]) / self.span[who]).clip(0, 1)
        rows["person"], rows["cell"] = who, self.tasks.state.cell[who]
        rows["plan"] = (1 - share) ** 2 * start + 2 * share * (1 - share) * door + share**2 * end
        rows["z"] = np.array([np.interp(time, *course.T) for course in self.courses])[self.car[who]]
        before, after = self.facing[:, who]
        rows["facing"] = before + (after - before) * ramp(share, 0, 0.5)
        return rows

    def _helpers(self, helped: Floats, time: float) -> Floats:
        """Behind each, or as near to that as there is floor."""
        surface, rows = self.tasks.surface, helped.copy()
        rows["person"] = helper = self.tasks.helper[helped["person"]]
        share, first = ramp(time - self.held_at[helper], 0, TAKING_HOLD), self.offset[helper]
        turn = np.angle(-np.exp(1j * helped["facing"]) * np.conj(first))
        offset = np.exp(1j * (np.angle(first) + share * turn))
        offset *= np.abs(first) + share * (BEHIND - np.abs(first))
        rows["facing"] += self.turns[helper]
        aboard = self.car[helped["person"]] >= 0
        rows["plan"][aboard] += 0.7 * offset[aboard]
        left = np.flatnonzero(~aboard)
        for part in (1, 0.8, 0.6, 0.4, 0.2):
            place = helped["plan"][left] + part * offset[left]
            cell = surface.follow(helped["cell"][left], helped["plan"][left], place)
            own, place, cell = left[cell >= 0], place[cell >= 0], cell[cell >= 0]
            rows["cell"][own], rows["plan"][own] = cell, place
            rows["z"][own] = surface.foot_height(cell, place)
            if not len(left := np.setdiff1d(left, own)):
                break
        return rows
