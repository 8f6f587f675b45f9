"""Check the advice against every candidate, and its promises on fresh seeds: docs/advice.md.

uv run python tools/check_advice.py [LAYOUT ...]
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from evac.engine import Scenario, advise, load_scenario, run_ensemble
from evac.engine.output.advice_files import write_advice
from evac.tools.advice_layouts import LAYOUTS

BUDGET = 1.0
"""The width of door that may be added, in m."""

MOST_BEHIND_BEST = 0.05
"""The advised change may take this share longer than the best of all candidates."""

MOST_OFF_PROMISE = 0.07
"""On fresh seeds, a change's time may differ from the promised one by this share."""

FRESH_SEED = 300
FRESH_RUNS = 16


def mean_time(scenario: Scenario, seed: int, runs: int) -> float:
    """Return the mean evacuation time of some runs, from `seed` on."""
    seeded = replace(scenario, settings=replace(scenario.settings, seed=seed))
    return float(run_ensemble(seeded, runs, jobs=1).summary["evacuation_time"]["mean"])


def best_time(candidates: list[Scenario]) -> float:
    """Find the best of the candidates in two rounds, and return its mean time."""
    shortlist = sorted(candidates, key=lambda candidate: mean_time(candidate, 100, 4))[:4]
    winner = min(shortlist, key=lambda candidate: mean_time(candidate, 200, 12))
    # The least of many noisy means is too low, so the winner's figure comes from other seeds.
    return mean_time(winner, FRESH_SEED, FRESH_RUNS)


def check(name: str) -> bool:
    """Print the row of one layout, and say whether its advice is good enough."""
    layout = LAYOUTS[name]
    scenario = layout.scenario()
    candidates = [replace(scenario, openings=openings) for openings in layout.changes(BUDGET)]
    best = best_time(candidates)
    advice = advise(scenario, budget=BUDGET)
    changes = advice.summary["changes"]
    if not changes:
        print(f"| {name} | {len(candidates)} | | {best:.1f} | Nothing is advised | | |", flush=True)
        return False
    with tempfile.TemporaryDirectory() as folder:
        write_advice(advice, Path(folder))
        advised = (load_scenario(Path(folder, change["scenario"])) for change in changes)
        fresh = [mean_time(changed, FRESH_SEED, FRESH_RUNS) for changed in advised]
    promised = [change["evacuation_time"] for change in changes]
    misses = (time / promise - 1 for time, promise in zip(fresh, promised, strict=True))
    behind_best = fresh[0] / best - 1
    worst_miss = max(misses, key=abs)
    print(
        f"| {name} | {len(candidates)} | {advice.summary['baseline']:.1f} | {best:.1f} "
        f"| {fresh[0]:.1f} | {behind_best:+.1%} | {worst_miss:+.1%} of {len(changes)} |",
        flush=True,
    )
    return behind_best <= MOST_BEHIND_BEST and abs(worst_miss) <= MOST_OFF_PROMISE


if __name__ == "__main__":
    print("| Layout | Candidates | As it is | Best | Advised | Against the best | Worst promise |")
    print("|---|---|---|---|---|---|---|")
    results = [check(name) for name in sys.argv[1:] or LAYOUTS]
    sys.exit(0 if all(results) else 1)
