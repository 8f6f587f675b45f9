"""Backing off, when two streams have locked in a doorway and squeezing has not helped."""

import numpy as np

from ..core.arrays import Floats, Ints, Mask
from .steering import LENGTHWISE, View
from .walkers import Walkers

LOCKED, BACKING = 8.0, 4.0
"""s without getting anywhere after which someone backs off, and for how long."""

BACK_SPEED = 0.4
"""m/s."""

CLOSE = 0.6
"""m within which whoever stands behind them has to back off too."""


class Deadlocks:
    def __init__(self, people: int) -> None:
        self.mark, self.since, self.until = np.zeros((3, people))

    def backing(self, walkers: Walkers, view: View, remaining: Floats, time: float) -> Ints:
        """The walkers who go backwards now. The stream that is further from its exit gives way."""
        urgent: Mask = walkers.urge > 0.9
        if not urgent.any() and self.until.max() <= time:
            return np.empty(0, np.int64)
        person = walkers.person
        moved = (np.abs(remaining - self.mark[person]) > 0.3) | ~urgent
        self.mark[person[moved]], self.since[person[moved]] = remaining[moved], time
        close = view.distance < CLOSE + LENGTHWISE * view.bulk
        me, other, opposed = view.me[close], view.other[close], view.opposed[close] > 0
        locked = time - self.since[person] > LOCKED
        gives_way = me[opposed & locked[me] & locked[other] & (remaining[me] > remaining[other])]
        self.until[person[gives_way]] = time + BACKING
        behind = ~view.apart[close]
        np.maximum.at(self.until, person[me[behind]], self.until[person[other[behind]]])
        return np.flatnonzero((self.until[person] > time) & ~walkers.out)
