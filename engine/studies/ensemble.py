"""An ensemble from start to finish."""

import os
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..core.digests import digest
from ..core.errors import require_range
from ..core.progress import Progress, scaled, silent
from ..core.version import VERSION, code_digest
from ..scenario import MAX_SEED, Scenario
from ..simulation.cache import Cache
from ..simulation.pipeline import explained
from ..simulation.site import site_of
from . import cluster, runner
from .journal import journal_in
from .runner import Run
from .statistics import describe

FORMAT = 1
MAX_RUNS = 10_000


@dataclass(frozen=True, eq=False)
class Ensemble:
    """`runs` are in order of seed. `summary` is what `ensemble.json` holds."""

    runs: list[Run]
    summary: dict[str, Any]
    scenario: Scenario


def run_ensemble(
    scenario: Scenario,
    runs: int,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    resume_in: str | os.PathLike[str] | None = None,
    cache: Cache | None = None,
    progress: Progress = silent,
) -> Ensemble:
    """Runs with the seeds from the scenario's on. `resume_in` keeps each as soon as it is done."""
    require_range("The number of runs", runs, 1, MAX_RUNS)
    require_range("The number of jobs", 1 if jobs is None else jobs, 1, 61)
    require_range("The last seed", scenario.settings.seed + runs - 1, 0, MAX_SEED)
    seeds = range(scenario.settings.seed, scenario.settings.seed + runs)
    with explained(scenario):
        work = scenario, _ = site_of(scenario, cache, scaled(progress, 0, 0.05))
    unseeded = replace(scenario, settings=replace(scenario.settings, seed=0), warnings=())
    with journal_in(
        Path(resume_in) if resume_in else None, digest(code_digest(), unseeded)
    ) as journal:
        done = journal.runs()
        if wanted := [seed for seed in seeds if seed not in done]:
            progress("Running", 0.05)
            finished = (
                cluster.on_cluster(work, wanted, scheduler)
                if scheduler
                else runner.locally(work, wanted, jobs or min(os.cpu_count() or 1, 16))
            )
            for number, run in enumerate(finished, start=runs - len(wanted) + 1):
                journal.add(run)
                done[run["seed"]] = run
                progress("Running", 0.05 + 0.95 * number / runs)
    found = [done[seed] for seed in seeds]
    return Ensemble(found, _summary(scenario, found), scenario)


def _summary(scenario: Scenario, runs: list[Run]) -> dict[str, Any]:
    times = np.array([run["evacuation_time"] for run in runs], float)
    complete = times[np.isfinite(times)]
    ranked = sorted(
        runs, key=lambda run: (run["trapped"] + run["unfinished"], run["last_exit_time"] or 0)
    )
    return {
        "format": FORMAT,
        "version": VERSION,
        "runs": len(runs),
        "incomplete_runs": len(runs) - len(complete),
        "evacuation_time": describe(times),
        "complete_runs_only": describe(complete) if 0 < len(complete) < len(runs) else None,
        "median_seed": ranked[(len(runs) - 1) // 2]["seed"],
        "worst_seed": ranked[-1]["seed"],
        "warnings": ranked[-1]["warnings"],
        "settings": asdict(scenario.settings),
    }


def headline(summary: dict[str, Any]) -> str:
    figures, runs = summary["evacuation_time"], summary["runs"]
    if summary["incomplete_runs"]:
        return f"In {summary['incomplete_runs']:,} of {runs:,} runs somebody did not get out."
    spread = "" if figures["sd"] is None else f", sd {figures['sd']:.1f} s"
    return (
        f"Over {runs:,} run{'s' * (runs > 1)}: mean {figures['mean']:.1f} s{spread}, "
        f"95th percentile {figures['p95']:.1f} s."
    )
