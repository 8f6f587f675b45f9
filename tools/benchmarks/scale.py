"""Large models, and many runs."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from time import perf_counter

import numpy as np

from evac.engine import plan, run_ensemble
from evac.engine.arrays import Floats
from evac.engine.building import Building, Part

from . import Row
from .plans import hall


def _quartered(triangles: Floats, times: int) -> Floats:
    for _ in range(times):
        a, b, c = triangles.transpose(1, 0, 2)
        ab, bc, ca = (a + b) / 2, (b + c) / 2, (c + a) / 2
        pieces = ((a, ab, ca), (ab, b, bc), (ca, bc, c), (ab, bc, ca))
        triangles = np.concatenate([np.stack(corners, axis=1) for corners in pieces])
    return triangles


def triangles(_: Path | None) -> Iterator[Row]:
    """A hall of 10,000 m2 whose faces are cut ever finer."""
    scenario, seconds, counts = hall(10_000).scenario(), [], []
    parts = scenario.building.parts
    coarse = sum(len(part.triangles) for part in parts)
    enough = int(np.ceil(np.log(1e6 / coarse) / np.log(4)))
    for times in (enough - 2, enough):
        fine = tuple(Part(part.name, _quartered(part.triangles, times)) for part in parts)
        seconds.append(plan(replace(scenario, building=Building(fine))).timings["surface"])
        counts.append(coarse * 4**times)
    yield (
        f"Surface of {counts[1]:,} triangles",
        f"{seconds[1]:.1f} s; {seconds[0]:.1f} s for {counts[0]:,}",
        "20 s for a million",
        seconds[1] <= 20,
    )


def ensemble(_: Path | None) -> Iterator[Row]:
    scenario, seconds = hall(1000).scenario(), []
    plan(scenario)
    for jobs in (1, 2):
        start = perf_counter()
        run_ensemble(scenario, 20, jobs=jobs)
        seconds.append(perf_counter() - start)
    one, two = seconds
    yield (
        "20 runs of 1,000 people, two workers against one",
        f"{one / two:.2f} x: {two:.1f} s against {one:.1f} s",
        "1.7 x",
        one >= 1.7 * two,
    )
