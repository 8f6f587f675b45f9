"""Quantities that differ from person to person."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from scipy.special import ndtr, ndtri

from ..core.arrays import Floats

NORMAL_CUT = 3.0
"""Normal distributions are cut off this many standard deviations from the mean."""


@dataclass(frozen=True)
class Normal:
    mean: float
    sd: float


@dataclass(frozen=True)
class Uniform:
    min: float
    max: float


Distribution: TypeAlias = float | Normal | Uniform


def quantiles(distribution: Distribution, shares: Floats, least: float) -> Floats:
    """The values below which `shares` of the people lie. A normal is also cut off at `least`."""
    if isinstance(distribution, Uniform):
        return distribution.min + shares * (distribution.max - distribution.min)
    if not isinstance(distribution, Normal):
        return np.full(len(shares), float(distribution))
    if distribution.sd == 0:
        return np.full(len(shares), float(distribution.mean))
    low = ndtr(max(-NORMAL_CUT, (least - distribution.mean) / distribution.sd))
    deviations = ndtri(low + shares * (ndtr(NORMAL_CUT) - low))
    return np.asarray(distribution.mean + distribution.sd * deviations)


def mean_of(distribution: Distribution) -> float:
    if isinstance(distribution, Uniform):
        return (distribution.min + distribution.max) / 2
    return distribution.mean if isinstance(distribution, Normal) else distribution


def raised(distribution: Distribution, low: float, high: float) -> Distribution:
    """An even spread in which nobody's value is below that of either it or `low` to `high`."""
    first, last = quantiles(distribution, np.array([0.0, 1.0]), 0).tolist()
    if isinstance(distribution, Normal):
        first = last
    low, high = max(first, low), max(last, high)
    return low if low == high else Uniform(low, high)
