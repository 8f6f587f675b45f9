"""The air over every cell at any time, from a fire's slices and from hazards."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from ..core.arrays import Floats, Ints, Mask
from ..formats.fds import read_index
from ..rooms import Layout
from ..routes.terrain import hazard_cells
from ..scenario import Fire, Hazard, Scenario
from ..scenario.tables import AIR
from ..surface import Surface
from .coverage import about_coverage, usable_slices
from .effects import SIGN, gas_rate, heat_rate
from .slices import Finder, Sheet

LIMITS = ("visibility", "temperature", "gas dose", "heat dose", "end of the fire's data")

FINEST = 1.0
"""s between two readings of the slices."""

MOST_VALUES = 100_000_000
"""Zones times moments at which tenability is judged. Beyond, the moments are further apart."""


@dataclass(frozen=True, eq=False)
class Tenability:
    """For each zone: when a limit is first passed, and which of `LIMITS`.

    Where none is, `aset` is the end of the fire's data, or infinite with no fire model. Where the
    air is not known, it is NaN.
    """

    aset: Floats
    limit: Ints


@dataclass(eq=False)
class Air:
    """Cells of one `zone` breathe the same.

    `sources` has for each quantity its sheets, and each zone's index into them or -1. `inside` is
    (hazards, zones). The fire's data lasts `until`, in our time. The `horizon` is then too, or
    with no fire model the time limit.
    """

    fire: Fire
    zone: Ints
    sources: dict[str, tuple[list[Sheet], Ints]]
    hazards: tuple[Hazard, ...]
    inside: Mask
    until: float
    horizon: float
    warnings: tuple[str, ...]

    def __post_init__(self) -> None:
        self._time, self._values = np.nan, dict[str, Floats]()

    def gives(self, *quantities: str) -> bool:
        """Whether any of them is known. With no fire model, what is not given is absent."""
        given = any(getattr(one, name) is not None for one in self.hazards for name in quantities)
        return not self.fire.fds or given or any(name in self.sources for name in quantities)

    @cached_property
    def known(self) -> Mask:
        """For each zone."""
        covered = [source >= 0 for _, source in self.sources.values()]
        return np.asarray(np.any([*covered, self.inside.any(axis=0)], axis=0) | (not self.fire.fds))

    def at(
        self, time: float, zone: Ints, quantities: tuple[str, ...] = tuple(AIR)
    ) -> dict[str, Floats]:
        """Slices are read anew every `FINEST`. Of a fire and hazards, the worst counts."""
        own = (time - self.fire.starts_at) // FINEST * FINEST + FINEST / 2
        if own != self._time:
            self._time, self._values = own, {}
        found = {}
        for name in quantities:
            found[name] = value = np.full(len(zone), AIR[name], np.float32)
            if name in self.sources and own > 0:
                sheets, source = self.sources[name]
                if name not in self._values:
                    self._values[name] = np.concatenate(
                        [*(one.at(own) for one in sheets), [AIR[name]]], dtype="f4"
                    )
                value[:] = self._values[name].take(source.take(zone))
            for hazard, inside in zip(self.hazards, self.inside, strict=True):
                if (given := getattr(hazard, name)) is not None and hazard.lasts_at(time):
                    (np.minimum if name == "o2" else np.maximum)(
                        value, given, out=value, where=inside.take(zone)
                    )
        return found

    def times(self, start: float, end: float) -> Floats:
        """From one to the other, closely enough to follow the fire and every hazard."""
        step = max(FINEST, min(end - start, self.until) * len(self.known) / MOST_VALUES)
        edges = [time for one in self.hazards for time in (one.starts_at, one.ends_at or 0)]
        even = np.arange(start, min(end, self.until), step)[: None if self.fire.fds else 0]
        return np.asarray(np.unique(np.clip([start, end, *edges, *even], start, end)))

    @cached_property
    def tenability(self) -> Tenability:
        fire, count = self.fire, len(self.known)
        end = max(self.horizon, 0)
        aset = np.where(self.known, end if fire.fds else np.inf, np.nan)
        limit, zone = np.full(count, len(LIMITS) - 1, np.int8), np.flatnonzero(self.known)
        doses, times = np.zeros((2, len(zone))), self.times(0, end)
        for time, span in zip(times.tolist(), np.diff(times, append=end).tolist(), strict=True):
            air = self.at(time, zone)
            rates = np.array([gas_rate(air), heat_rate(air)])
            at_once = (
                air["extinction"] >= SIGN / fire.visibility,
                air["temperature"] >= fire.temperature,
            )
            left = np.vstack(
                [np.where(at_once, 0, np.inf), (fire.dose - doses) / np.maximum(rates, 1e-30)]
            )
            over = left.min(axis=0) <= span
            aset[zone[over]], limit[zone[over]] = (
                time + left.min(axis=0)[over],
                left.argmin(axis=0)[over],
            )
            zone, doses = zone[~over], (doses + rates * span)[:, ~over]
        return Tenability(aset, limit)


def air_of(scenario: Scenario, surface: Surface, layout: Layout) -> Air:
    fire, hazards = scenario.fire, tuple(one for one in scenario.hazards if one.is_smoke)
    readings, warnings, until = {}, list[str](), np.inf
    if fire.fds:
        case = read_index(path := Path(fire.fds.path))
        (slices, warnings), finder = usable_slices(case, path.name), Finder(fire, surface)
        readings = {name: finder.reading(name, slices) for name in AIR}
        warnings += about_coverage(fire, case, readings, surface, layout)
        readings = {name: one for name, one in readings.items() if one.sheets}
        times = [sheet.slice.times for one in readings.values() for sheet in one.sheets]
        until = min(own[-1] for own in times) + fire.starts_at
        if (first := max(own[0] for own in times)) > max(-fire.starts_at, 0) + 2 * FINEST:
            warnings.append(
                f"The fire's slices begin at {first:.0f} s: before, they count as then."
            )
    warnings += [
        (
            f"Hazard '{one.name}' has smoke, but also blocks the way: to let people in, set its "
            f"speed factor to 1."
        )
        for one in hazards
        if one.speed_factor == 0
    ]
    inside = np.zeros((len(hazards), len(surface)), bool)
    for row, hazard in zip(inside, hazards, strict=True):
        row[hazard_cells(surface, hazard)] = True
    zone = np.zeros(len(surface), np.int64)
    for column in (*(one.source + 1 for one in readings.values()), *inside):
        zone = np.unique(zone * (int(column.max()) + 1) + column, return_inverse=True)[1]
    member = np.unique(zone, return_index=True)[1]
    sources = {name: (one.sheets, one.source[member]) for name, one in readings.items()}
    limit = until if fire.fds else scenario.settings.time_limit
    return Air(
        fire,
        zone.astype(np.int32),
        sources,
        hazards,
        inside[:, member],
        until,
        limit,
        tuple(warnings),
    )
