"""Going round dense crowds and oncoming streams, so that corners use their width and lanes form."""

import numpy as np

from ..core.arrays import Floats, Ints, Mask, Points, dot
from ..routes import Routes
from ..surface import Surface
from .parameters import Parameters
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


class Detours:
    def __init__(self, surface: Surface, model: Parameters) -> None:
        self.surface, self.model = surface, model
        self.area = np.maximum(surface.block_areas, 0.6)
        self.density = np.zeros(len(self.area), np.float32)
        self.drift = np.zeros(len(self.area), np.complex64)
        """The sum of everybody's direction, per m2."""
        self.looks = 0

    def update(self, walkers: Walkers, routes: Routes, route: Points, hindered: Mask) -> None:
        """Set each walker's `detour`."""
        self.looks += 1
        if self.looks % LOOK_EVERY != 1:
            return
        block, present = self.surface.block[walkers.cell], ~walkers.beyond
        heads, x, y = (
            np.bincount(block, present * one, len(self.area)) for one in (1, route.real, route.imag)
        )
        share = min(LOOK_EVERY * self.model.reaction / MEMORY, 1)
        self.density += share * (heads / self.area - self.density)
        self.drift += share * ((x + 1j * y) / self.area - self.drift)

        who = np.flatnonzero((hindered | (np.abs(walkers.detour) > 0.1)) & ~walkers.out)
        best = np.zeros(len(walkers), np.float32)
        if len(who):
            rates = self._progress(walkers, routes, who, route[who])
            rates[0] *= WORTHWHILE
            best[who] = ANGLES[rates.argmax(axis=0)]
        walkers.detour += 0.6 * (best - walkers.detour)

    def _progress(self, walkers: Walkers, routes: Routes, who: Ints, route: Points) -> Floats:
        """(angles, n) m gained on the exit for the effort, as far as the floor goes on."""
        stride = (LEG * np.exp(1j * ANGLES)[:, None] * route).astype(np.complex64).ravel()
        way, cell, position = (
            np.tile(values[who], len(ANGLES))
            for values in (walkers.way, walkers.cell, walkers.position)
        )
        start, effort = routes.remaining(way, cell), np.zeros(len(cell), np.float32)
        going, routed = np.arange(len(cell)), np.tile(route, len(ANGLES))
        density = np.minimum(self.density, FULL)
        crowded = 1 + self.model.crowd_aversion * density * density * density
        for _ in range(LEGS):
            ahead = position[going] + stride[going]
            reached = self.surface.follow(cell[going], position[going], ahead)
            free = (reached >= 0) & (routes.terrain.danger[reached] == 0)
            going, ahead, reached = (values[free] for values in (going, ahead, reached))
            cell[going], position[going] = reached, ahead
            block = self.surface.block[reached]
            oncoming = np.maximum(-dot(self.drift[block], routed[going]), 0)
            effort[going] += LEG * (crowded[block] + self.model.counterflow_aversion * oncoming)
        gain = np.clip(np.nan_to_num(start, posinf=0) - routes.remaining(way, cell), -100, 100)
        rates = (gain / np.maximum(effort, 1e-3)).reshape(len(ANGLES), -1)
        # With a wall straight ahead the route itself is about to turn, and is best followed.
        rates[0, effort[: len(who)] == 0] = np.inf
        return np.asarray(rates)
