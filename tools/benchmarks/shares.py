"""Measures where the time of a run goes."""

import cProfile
from collections.abc import Callable, Iterator
from pathlib import Path
from time import perf_counter

from evac.engine import Plan, load_scenario, plan, simulate
from evac.engine.behaviour import Behaviour
from evac.engine.core.threads import on_cores
from evac.engine.locomotion.detours import Detours
from evac.engine.locomotion.leaving import Exits
from evac.engine.locomotion.neighbours import pairs_in_sight
from evac.engine.locomotion.repulsion import repulsion
from evac.engine.locomotion.stepping import step
from evac.engine.locomotion.view import look_ahead
from evac.engine.locomotion.waking import wake
from evac.engine.simulation.observers.counter import Counter
from evac.engine.simulation.observers.recorder import Recorder
from evac.engine.simulation.pipeline import walk
from evac.engine.tasks.animating import animation_of

from . import Row
from .motion import SECONDS
from .plans import hall

PARTS: dict[str, Callable[..., object]] = {
    "contact and the steps": step,
    "repulsion": repulsion,
    "looking ahead": look_ahead,
    "looking for a way round crowds": Detours.choose,
    "finding neighbours": pairs_in_sight,
    "waking and sorting by place": wake,
    "choosing routes": Behaviour.choose,
    "tracks": Recorder.see,
    "counts": Counter.see,
    "exits": Exits.count_out,
}
"""Each part of the motion is the time in one function. None of these calls another."""


def shares_of_motion(planned: Plan) -> dict[str, float]:
    """Profile the motion of a plan, and return the share of the time that each part takes."""
    profile = cProfile.Profile()
    with on_cores(1):
        profile.runcall(walk, planned)
    seconds = {entry.code: entry.totaltime for entry in profile.getstats()}
    shares = {
        part: seconds.get(function.__code__, 0) / seconds[walk.__code__]
        for part, function in PARTS.items()
    }
    return shares | {"steering, pace, parties and the rest": 1 - sum(shares.values())}


def rows(buildings: Path | None) -> Iterator[Row]:
    """Profile the motion in two halls, and time the stages of a real building."""
    for count in (1000, 100_000):
        shares = shares_of_motion(plan(hall(count).scenario(SECONDS)))
        figure = ", ".join(f"{part} {share:.0%}" for part, share in shares.items())
        yield f"Profile of the motion, {count:,} people", figure, "", True
    if buildings:
        result = simulate(load_scenario(buildings / "office_a.toml"))
        start = perf_counter()
        animation_of(result, "objects")
        stages = result.timings | {"keys and overlays": perf_counter() - start}
        figure = ", ".join(f"{stage} {seconds:.1f} s" for stage, seconds in stages.items())
        yield "Stages of `office_a`", figure, "", True
