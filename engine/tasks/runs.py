"""The tasks that simulate. Each takes a scenario and hands back plain data."""

from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from ..analysis.figures import tables_of
from ..analysis.plain import Plain
from ..core.cache import Cache
from ..core.progress import Progress, scaled, silent
from ..formats.folders import new_results
from ..output.result_files import run_files, write_files
from ..scenario import Scenario
from ..simulation.cases import case_of
from ..simulation.pipeline import simulate
from ..studies.comparison import compare
from ..studies.study import run_study
from .animating import NOTHING_EARLY, Animation, Early, animate


@dataclass(frozen=True, eq=False)
class Page:
    """Figures for the sidebar, and the HTML page that sets them out."""

    summary: Plain
    report: str


def simulate_for_bake(
    scenario: Scenario,
    kind: str = "auto",
    *,
    cache: Cache | None = None,
    progress: Progress = silent,
    early: Early = NOTHING_EARLY,
) -> Animation:
    """Simulate a scenario, and `animate` it."""
    result = simulate(scenario, cache=cache, progress=scaled(progress, 0, 0.85))
    progress("Finding the keys", 0.85)
    return animate(result, kind, early)


def simulate_to_folder(
    scenario: Scenario,
    folder: Path,
    exports: list[str],
    *,
    cache: Cache | None = None,
    progress: Progress = silent,
) -> Path:
    """Simulate a scenario, and write its result files."""
    with new_results(folder, run_files(exports), scenario.inputs()) as scratch:
        result = simulate(scenario, cache=cache, progress=scaled(progress, 0, 0.8))
        progress("Writing", 0.8)
        write_files(result, scratch, exports)
    return folder


def compare_strategies(
    scenario: Scenario, *, cache: Cache | None = None, progress: Progress = silent
) -> Page:
    """Run every strategy on the same people."""
    from ..report.comparison import comparison_page

    comparison = compare(scenario, cache=cache, progress=progress)
    return Page(comparison.summary, comparison_page(comparison))


def study_for_sidebar(
    scenario: Scenario,
    runs: int,
    settle: float | None,
    journal: Path,
    folder: Path | None,
    *,
    cache: Cache | None = None,
    progress: Progress = silent,
) -> Page:
    """Run a study, with its journal in the folder `journal`. A `folder` gets its files too."""
    from ..output.study_files import STUDY_FILES, write_study
    from ..report.study import study_page

    results = new_results(folder, STUDY_FILES, scenario.inputs()) if folder else nullcontext()
    with results as scratch:
        study = run_study(
            scenario, runs, settle=settle, resume_in=journal, cache=cache, progress=progress
        )
        progress("Writing the report", 1)
        if scratch:
            write_study(study, scratch)
    return Page(study.summary, study_page(study, tables_of(study.plan)))


def simulate_case(
    scenario: Scenario,
    name: str,
    seed: int,
    kind: str,
    *,
    cache: Cache | None = None,
    progress: Progress = silent,
    early: Early = NOTHING_EARLY,
) -> Animation:
    """Simulate the case of that name with one seed, and `animate` it."""
    cache = cache or Cache()
    case = case_of(scenario, name, cache=cache)
    seeded = replace(case, settings=replace(case.settings, seed=seed))
    return simulate_for_bake(seeded, kind, cache=cache, progress=progress, early=early)
