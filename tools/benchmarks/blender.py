"""Measures the work that ends in a Blender scene."""

import resource
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

import numpy as np

from evac.cli.blender import quietly, session
from evac.engine import Result, simulate, write_results
from evac.engine.display.animation import keys_of
from evac.engine.display.departures import departures, last_rows
from evac.engine.scenario.distributions import Uniform
from evac.engine.tasks.animating import animate
from evac.samples.stadium import stadium

from . import Row, measured
from .plans import hall


def office(buildings: Path | None) -> Iterator[Row]:
    """Time two clicks on Simulate. Each figure is the median of three rounds."""
    if not buildings:
        return
    rounds = [measured("clicking.py", buildings / "office_a.toml") for _ in range(3)]
    aims = {
        "`office_a`, 600 people, from the click to a playable bake": 8,
        "The same after an edit to the head count": 4,
    }
    for click, (work, aim) in enumerate(aims.items()):
        times = {key: median(clicks[click][key] for clicks in rounds) for key in rounds[0][0]}
        yield (
            work,
            f"{times['bake']:.1f} s, of which motion {times['motion']:.1f} s. The answer shows "
            f"after {times['answer']:.1f} s, and the report after {times['report']:.1f} s",
            f"{aim} s",
            times["bake"] <= aim,
        )
        stall = times["stall"]
        yield "Its longest stall, without drawing", f"{stall:.2f} s", "0.25 s", stall <= 0.25


def stadium_run(_: Path | None) -> Iterator[Row]:
    """Time the sample stadium, and the playback of its bake."""
    start = perf_counter()
    result = simulate(stadium())
    with tempfile.TemporaryDirectory() as folder:
        write_results(result, folder)
    minutes = (perf_counter() - start) / 60
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    stages = ", ".join(f"{stage} {seconds:.0f} s" for stage, seconds in result.timings.items())
    yield (
        "Stadium, 50,000 people, with the result files",
        f"{minutes:.1f} min and {gigabytes:.1f} GB ({stages}); "
        f"{result.evacuated:,} out in {result.last_exit_time:.0f} s",
        "10 min; 4 GB",
        minutes <= 10 and gigabytes <= 4 and result.evacuation_time is not None,
    )
    with session() as scene:
        from evac.evac_addon.jobs.storing import bake

        bake(scene, animate(result))
        rate = _frames_a_second(scene)
    yield "Playback, 50,000 people", f"{rate:.0f} frames a second", "24", rate >= 24


def _frames_a_second(scene: Any) -> float:
    scene.frame_set(99)
    start = perf_counter()
    for frame in range(100, 200):
        scene.frame_set(frame)
    return 100 / (perf_counter() - start)


def keyframes(_: Path | None) -> Iterator[Row]:
    """Time a bake to keyframes, and measure its size and its error.

    People set off at different times and crowd at the doors, so the run lasts three minutes.
    """
    scenario = hall(2000).scenario(180)
    crowd = replace(scenario.crowds[0], delay=Uniform(0, 30))
    result = simulate(replace(scenario, crowds=(crowd,), exits=scenario.exits[:1]))
    start = perf_counter()
    keys_of(result, departures(result, last_rows(result)), np.ones(result.people))
    thinning = perf_counter() - start
    animation = animate(result)
    with session() as scene, tempfile.TemporaryDirectory() as folder:
        import bpy

        from evac.evac_addon.jobs.storing import bake

        start = perf_counter()
        bake(scene, animation)
        seconds = thinning + perf_counter() - start
        with quietly():
            bpy.ops.wm.save_as_mainfile(filepath=f"{folder}/bake.blend", compress=True)
        megabytes = Path(folder, "bake.blend").stat().st_size / 1e6
        error = _worst_error(scene, result)
        rate = _frames_a_second(scene)
    yield (
        f"Bake, 2,000 people for {animation.duration:.0f} s",
        f"{seconds:.1f} s and {megabytes:.0f} MB, keys within {100 * error:.1f} cm",
        "5 s; 60 MB; 2 cm",
        seconds <= 5 and megabytes <= 60 and error <= 0.02,
    )
    yield "Playback of those keyframed people", f"{rate:.1f} frames a second", "", True


def _worst_error(scene: Any, result: Result) -> float:
    """Find the largest distance between the objects and the tracks in m, every five seconds."""
    objects = sorted(scene.collection.children["Evacuation"].objects, key=lambda obj: obj.name)
    errors = []
    fps = round(result.tracks.fps)
    for second in range(0, len(result.tracks.sizes) // fps, 5):
        scene.frame_set(scene.frame_start + second * scene.render.fps)
        places = np.array([obj.location + obj.delta_location for obj in objects])
        frame = result.tracks.between(second * fps, second * fps + 1)
        errors.append(np.linalg.norm(places[frame.person] - frame.position, axis=1).max())
    return float(max(errors))
