"""Heights: stairs smoothed into slopes, and level floors gathered into storeys."""

import numpy as np

from ..core.arrays import Floats, Ints, Points
from .floors import EAST, NORTH, SOUTH, WEST
from .sizes import CELL, ROOM_HEIGHT, STEP

SMOOTHING_PASSES = 4
"""Enough to iron out treads up to 0.4 m deep."""

STOREY_GAP = 2.0
"""m. Level floors closer together than this, such as half landings, are one storey."""

STOREY_AREA = 8.0
"""m2 of level floor that it takes to make a storey."""

_BIN = 0.1


def smooth(height: Floats, links: Ints) -> tuple[Floats, Points]:
    """The height that a walking body follows, and its gradient. Ramps keep their true height."""
    own = np.arange(len(height))
    axes = [(links[:-1, back], links[:-1, on]) for back, on in ((WEST, EAST), (SOUTH, NORTH))]
    ground = height.copy()
    for back, on in axes:
        between = np.flatnonzero((back >= 0) & (on >= 0))
        before, after = back[between], on[between]
        for _ in range(SMOOTHING_PASSES):
            ground[between] += (ground[before] + ground[after] - 2 * ground[between]) / 4
    x, y = (
        (ground[np.where(on >= 0, on, own)] - ground[np.where(back >= 0, back, own)])
        / (CELL * np.where((back >= 0) & (on >= 0), 2, 1))
        for back, on in axes
    )
    return ground, (x + 1j * y).astype(np.complex64)


def storeys(height: Floats, slope: Points, headroom: Floats) -> tuple[Ints, Floats]:
    """Each cell's storey, and the storeys' heights. Stairs and tiers go with the one below."""
    level = height[(np.abs(slope) < 0.02) & (headroom >= ROOM_HEIGHT)]
    bins = (level / _BIN).astype(np.int64)
    area = np.bincount(bins, minlength=1) * CELL**2
    least = max(STOREY_AREA, 0.02 * area.max())
    gap = round(STOREY_GAP / _BIN)
    found = []
    while area.max() >= least:
        peak = int(area.argmax())
        # A wide roof or terrace must not claim the storey of a smaller floor just below it.
        start = max(peak - gap // 2, 0)
        lowest = start + np.argmax(area[start : peak + 1] >= 0.2 * area[peak])
        found.append(np.median(level[bins == lowest]))
        area[max(peak - gap, 0) : peak + gap] = 0
    levels = np.sort(found or [height.min()])
    return np.maximum(np.searchsorted(levels, height + STEP) - 1, 0).astype(np.int16), levels
