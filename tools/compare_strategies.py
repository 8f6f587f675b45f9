"""Compare the strategies over ten seeds, on the built-in layouts and any scenario files given.

    uv run python tools/compare_strategies.py [--seeds N] [SCENARIO.toml ...]

Prints a Markdown table, and exits with 1 if `grid` misses one of its aims (docs/grouping.md).
"""

import argparse
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat
from pathlib import Path

import numpy as np

from evac.engine import Result, load_scenario, plan
from evac.engine.analysis.walks import Walks
from evac.engine.studies.comparison import ROWS, parties_split, run_row
from evac.engine.verify.venues import venues


def imbalance(nearest: Result) -> float:
    """How long the worst exit has a queue, over the least that its people could have had elsewhere.

    A queue is three or more people under 0.5 m/s within 3 m of the exit, for 5 s in all or more.
    """
    planned, used, walks = nearest.plan, nearest.outcome.exit, Walks.of(nearest.tracks)
    last = walks.position[np.cumsum(np.bincount(walks.person)) - 1]
    close = np.linalg.norm(walks.position - last[walks.person], axis=1) < 3
    slow = close & (walks.speed < 0.5) & (walks.time > 1)
    distance = planned.routes.open_distances(planned.people.cell, 0)
    frames = (
        np.unique(walks.time[slow & (used[walks.person] == one)], return_counts=True)[1]
        for one in range(len(distance))
    )
    queueing = np.array([np.count_nonzero(heads >= 3) / walks.fps for heads in frames])
    if queueing.max() < 5:
        return 1
    reachable = np.isfinite(distance[:, used == queueing.argmax()]).mean(axis=1) > 0.5
    return float(queueing.max() / max(queueing[reachable].min(), 1))


def table_row(path: Path, seeds: int) -> tuple[str, bool]:
    planned = plan(load_scenario(path))
    times, split, uneven = np.zeros((len(ROWS), seeds)), np.zeros(len(ROWS), int), []
    for seed in range(seeds):
        for row, name in enumerate(ROWS):
            result = run_row(planned, name, seed + 1)
            times[row, seed] = result.evacuation_time or np.nan
            split[row] += parties_split(result)
            uneven += [imbalance(result)] if name == "nearest" else []
    grid, _, nearest, quickest = means = times.mean(axis=1)
    lopsided = np.median(uneven) >= 2
    aims = {
        "0.75 of nearest": grid <= 0.75 * nearest or not lopsided,
        "1.05 of nearest": grid <= 1.05 * nearest,
        "1.10 of quickest": grid <= 1.1 * quickest,
        "whole parties": not split[[0, 2, 3]].any(),
    }
    missed = ", ".join(aim for aim, met in aims.items() if not met)
    cells = [
        path.stem,
        len(planned.people),
        "yes" if lopsided else "no",
        *(f"{mean:.1f}" for mean in means),
    ]
    cells += [f"{grid / nearest:.2f}", f"{grid / quickest:.2f}", f"{split[0]} / {split[1]}", missed]
    return f"| {' | '.join(map(str, cells))} |", not missed


def main() -> int:
    parser = argparse.ArgumentParser(description="Compare the strategies over many seeds.")
    parser.add_argument("scenarios", nargs="*", type=Path)
    parser.add_argument("--seeds", type=int, default=10)
    options = parser.parse_args()
    head = ["Layout", "People", "Lopsided", *ROWS, "grid / nearest", "grid / quickest"]
    head += ["Parties split: grid / published", "Missed"]
    print(f"| {' | '.join(head)} |\n{'|---' * len(head)}|")
    met = []
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor() as pool:
        paths = [case.write(Path(folder)) for case in venues()] + options.scenarios
        for line, fine in pool.map(table_row, paths, repeat(options.seeds)):
            print(line, flush=True)
            met.append(fine)
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
