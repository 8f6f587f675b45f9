"""The controlled doors as they stand: which are shut, whose turn it is, and who has passed."""

from bisect import bisect_right

import numpy as np

from ..building.surface import Surface
from ..core.arrays import Floats, Ints, Mask, Points, dot
from ..network.controls import Doorway
from .flow_meter import FlowMeter

CREDIT = 0.6
"""Someone may be so many seconds late for their turn at a door, and delay nobody after them."""

HELD_OPEN = 5.0
"""A door that has been opened falls closed once nobody has come for so many seconds. Assumed."""


class Doors:
    """Arrays have an entry per door, but for `band`, which is each cell's door or -1."""

    def __init__(
        self, surface: Surface, doors: tuple[Doorway, ...], people: int, runs: int
    ) -> None:
        self.doorways = doors
        self.middle = np.array([door.middle for door in doors], complex)
        self.normal = np.array([door.normal for door in doors], complex)
        self.sense = np.array([door.sense for door in doors], int)
        turn = np.array([1 / door.flow for door in doors], float)
        self.meter = FlowMeter(turn, np.full(len(turn), CREDIT), runs)
        self.band = np.full(len(surface) if doors else 0, -1, np.int32)
        for number, door in enumerate(doors):
            self.band[door.band] = number
        self.ticket = np.full(people, -1)
        """The door and side that each has come in by, so that being jostled back costs no turn."""
        self.passages: list[tuple[Ints, Ints, float]] = []
        """Who came out behind which door, and when."""

        self._opening_time = np.tile([door.opening_time for door in doors], runs)
        self.ajar_from = np.zeros(len(self._opening_time))
        """When whoever last found each door closed has it open, by the `meter`'s index."""
        self._ajar_until = np.full(len(self._opening_time), -np.inf)

        edges = {time for door in doors for span in door.shut for time in span}
        self.changes_at = sorted(edges - {0, np.inf})
        """The times at which any door opens or shuts."""
        self._changes_so_far = -1
        self._opens_at = np.zeros(len(doors))

    def __len__(self) -> int:
        return len(self.doorways)

    def opens_at(self, time: float) -> Floats:
        """When each door is next open. That is no later than `time` for one that is open."""
        changes = bisect_right(self.changes_at, time)
        if changes != self._changes_so_far:
            self._changes_so_far = changes
            since = self.changes_at[changes - 1] if changes else 0.0
            self._opens_at = np.array([door.shut_until(since) for door in self.doorways])
        return self._opens_at

    def pull(self, index: Ints, time: float) -> Mask:
        """Have people open the doors with these indices of the `meter`, and say which are open."""
        closed = index[time > self._ajar_until[index]]
        self.ajar_from[closed] = time + self._opening_time[closed]
        self._ajar_until[index] = np.maximum(self.ajar_from[index], time) + HELD_OPEN
        return np.asarray(self.ajar_from[index] <= time)

    def sides(self, door: Ints, position: Points) -> Ints:
        """1 for each position from which the door is passed along its normal, and else -1."""
        return np.where(dot(position - self.middle[door], self.normal[door]) < 0, 1, -1)

    @staticmethod
    def ticket_for(door: Ints, side: Ints) -> Ints:
        """The ticket for passing each door from that side."""
        return np.asarray(2 * door + (side > 0))

    def passing_times(self, people: slice) -> list[Floats]:
        """For each door, when those of some people who passed it did so."""
        times: list[list[float]] = [[] for _ in self.doorways]
        for person, door, time in self.passages:
            for number in door[(person >= people.start) & (person < people.stop)].tolist():
                times[number].append(time)
        return list(map(np.array, times))
