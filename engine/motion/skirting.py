"""Going round a dense crowd, so that corners and wide passages use their width."""

import numpy as np

from ..arrays import Floats, Ints, Mask, Plan
from ..routes import Routes
from ..surface import Surface
from ..surface.sizes import CELL
from .model import Model
from .walkers import Walkers

ANGLES = np.radians([0, 30, -30, 60, -60]).astype(np.float32)
"""The directions that people weigh, from their route."""

LEG, LEGS = 1.3, 4
"""They look this many metres ahead, so many times over."""

MEMORY = 1.5
"""s over which the density of each block is averaged."""

LOOK_EVERY = 4
"""Looks at the people nearby for each look far ahead."""

FULL = 5.0
"""people/m2. Denser places look no worse, so people inside a queue do not mill about."""

WORTHWHILE = 1.1
"""A detour must be this many times as good."""


class Skirting:
    def __init__(self, surface: Surface, routes: Routes, model: Model) -> None:
        self.surface, self.routes, self.model = surface, routes, model
        self.area = np.maximum(np.bincount(surface.block) * CELL**2, 0.6)
        self.density = np.zeros(len(self.area), np.float32)
        self.looks = 0

    def update(self, walkers: Walkers, route: Plan, hindered: Mask) -> None:
        """Set each walker's `detour`."""
        self.looks += 1
        if self.looks % LOOK_EVERY != 1:
            return
        heads = np.bincount(self.surface.block[walkers.cell], ~walkers.beyond, len(self.area))
        share = min(LOOK_EVERY * self.model.reaction / MEMORY, 1)
        self.density += share * (heads / self.area - self.density)

        who = np.flatnonzero((hindered | (np.abs(walkers.detour) > 0.1)) & ~walkers.out)
        best = np.zeros(len(walkers), np.float32)
        if len(who):
            rates = self._progress(walkers, who, route[who])
            rates[0] *= WORTHWHILE
            best[who] = ANGLES[rates.argmax(axis=0)]
        walkers.detour += 0.6 * (best - walkers.detour)

    def _progress(self, walkers: Walkers, who: Ints, route: Plan) -> Floats:
        """(angles, n) m gained on the exit for the effort, as far as the floor goes on."""
        stride = (LEG * np.exp(1j * ANGLES)[:, None] * route).astype(np.complex64).ravel()
        exit_index, cell, position = (
            np.tile(values[who], len(ANGLES)) for values in (walkers.exit, walkers.cell, walkers.position)
        )
        start, effort = self.routes.remaining(exit_index, cell), np.zeros(len(cell), np.float32)
        going = np.arange(len(cell))
        for _ in range(LEGS):
            ahead = position[going] + stride[going]
            reached = self.surface.follow(cell[going], position[going], ahead)
            going, ahead, reached = (values[reached >= 0] for values in (going, ahead, reached))
            cell[going], position[going] = reached, ahead
            density = self.density[self.surface.block[reached]]
            effort[going] += LEG * (1 + self.model.crowd_aversion * np.minimum(density, FULL) ** 3)
        gain = start - self.routes.remaining(exit_index, cell)
        rates = (gain / np.maximum(effort, 1e-3)).reshape(len(ANGLES), -1)
        # With a wall straight ahead the route itself is about to turn, and is best followed.
        rates[0, effort[: len(who)] == 0] = np.inf
        return np.asarray(rates)
