"""People who come in over time."""

import numpy as np
from scipy.spatial import cKDTree

from ..core.arrays import Floats
from ..people.start_positions import TIGHTEST
from .walkers import Walkers


class Arrivals:
    """Lets each person in at their time, or as soon after it as their spot is free."""

    def __init__(self, everyone: Walkers, arrival: Floats) -> None:
        self.everyone, self.arrival = everyone, arrival
        self.points = everyone.points()
        self.outside = np.flatnonzero(arrival > 0)

    def admit(self, walkers: Walkers, time: float) -> Walkers:
        due = self.outside[self.arrival[self.outside] <= time + 1e-9]
        if len(due) == 0:
            return walkers
        # Of those waiting for one spot only the first is tried, so a long backlog stays cheap.
        due = due[np.unique(self.everyone.position[due], return_index=True)[1]]
        distance, _ = cKDTree(walkers.points()).query(self.points[due])
        due = np.sort(due[distance >= TIGHTEST])
        clashes = cKDTree(self.points[due]).query_pairs(0.99 * TIGHTEST, output_type="ndarray")
        due = np.delete(due, clashes[:, 1])
        self.outside = np.setdiff1d(self.outside, due)
        newcomers = self.everyone.where(due)
        newcomers.starts_at += time - self.arrival[due]
        return walkers + newcomers
