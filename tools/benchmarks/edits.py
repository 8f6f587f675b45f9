"""Measures what the cache saves after an edit. Each figure is from a new process."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from evac.engine import Cache, load_scenario, plan
from evac.tools.benchmarks import Row, measured
from evac.tools.benchmarks.buildings import grid_of_rooms
from evac.tools.benchmarks.reading import write_offices

MOST_SHARE = 0.3
"""The aim is that work after an edit takes this share of what it took the first time."""


def head_count(buildings: Path | None) -> Iterator[Row]:
    """Time `evac run` twice, up to its answer and to its end, the second time with fewer people."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        scenes = {"the made-up IFC model": (_offices(folder), 100)}
        if buildings:
            scenes["`office_a`"] = (buildings / "office_a.toml", 600)
        for title, (scene, people) in scenes.items():
            first, second = (_run(scene, count, folder) for count in (people, people - 10))
            answer, end = (later / earlier for earlier, later in zip(first, second, strict=True))
            yield (
                f"A run of {title} with another head count, against the first",
                f"{end:.2f}: {second[1]:.1f} s against {first[1]:.1f} s. "
                f"To the answer {answer:.2f}: {second[0]:.1f} s against {first[0]:.1f} s",
                str(MOST_SHARE),
                end <= MOST_SHARE,
            )


def _run(scene: Path, people: int, folder: Path) -> tuple[float, float]:
    command = [sys.executable, "-m", "evac.cli", "run", str(scene), "--out", str(folder / "out")]
    command += ["--set", f"crowds.*.count={people}"]
    settings = os.environ | {"EVAC_CACHE": str(folder / "cache")}
    start = perf_counter()
    with subprocess.Popen(
        command, env=settings, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as process:
        assert process.stdout
        answer = process.stdout.readline()
        answered = perf_counter() - start
        process.communicate()
    if not answer:
        raise subprocess.CalledProcessError(process.returncode, command)
    return answered, perf_counter() - start


def moved_wall(_: Path | None) -> Iterator[Row]:
    """Read and plan a building, and do so again with one wall moved by half a metre."""
    for title, write in (("100 rooms", _rooms), ("the made-up IFC model", _offices)):
        with TemporaryDirectory() as folder:
            first, second = (
                measured("edits.py", write(Path(folder), moved), folder) for moved in (0, 0.5)
            )
        share = sum(second.values()) / sum(first.values())
        stages = (
            f"{stage} {second[stage]:.2f} s against {first[stage]:.2f} s"
            for stage in ("reading", "surface", "routes")
        )
        figure = f"{share:.2f}: {', '.join(stages)}"
        work = f"Planning {title} after one wall moved, against the first time"
        yield work, figure, str(MOST_SHARE), share <= MOST_SHARE


def _rooms(folder: Path, moved: float) -> Path:
    return grid_of_rooms(10, 10, moved).write(folder)


def _offices(folder: Path, moved: float = 0) -> Path:
    write_offices(folder / "offices.ifc", moved)
    scenario = folder / "offices.toml"
    scenario.write_text("building.model = 'offices.ifc'\ncrowds = [{count = 100}]")
    return scenario


def _timings(scene: str, cache: Cache) -> dict[str, float]:
    start = perf_counter()
    scenario = load_scenario(scene, cache=cache)
    return {"reading": perf_counter() - start} | plan(scenario, cache=cache).timings


if __name__ == "__main__":
    print(json.dumps(_timings(sys.argv[1], Cache(folder=sys.argv[2]))))
