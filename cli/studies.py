"""The commands for many runs."""

from argparse import Namespace
from dataclasses import replace

from .. import engine
from ..engine.analysis.summary import regime_of
from ..engine.core.errors import require_range
from ..engine.formats.folders import replacing, require_no_input
from ..engine.output.result_files import OWN_FILES, write_files
from ..engine.studies.ensemble import headline as ensemble_headline
from ..engine.studies.runner import Where
from ..engine.studies.study import headline as study_headline
from .console import Console
from .scenes import BAKED_FILE, SOMEBODY_INSIDE, bake_into, into, opened, warn

CHECK_MISSED = 1


def study(options: Namespace, console: Console) -> int:
    from ..engine.output.study_files import STUDY_FILES, write_study

    with opened(options) as (scenario, _):
        require_no_input(options.out, STUDY_FILES, [*scenario.inputs(), options.scene])
        done = engine.run_study(
            scenario,
            options.runs,
            jobs=options.jobs,
            scheduler=options.scheduler,
            settle=options.settle,
            resume_in=options.out,
            progress=console.progress,
        )
        with into(options, scenario, STUDY_FILES) as folder:
            write_study(done, folder)
    cases = done.summary["cases"]
    warnings = (one for case in cases for one in case["warnings"])
    warn((*done.summary["notes"], *dict.fromkeys(warnings)), console)
    for case in cases:
        console.answer(f"{case['name']}: {ensemble_headline(case)}")
    console.answer(f"{study_headline(done.summary)} The report is {options.out / 'study.html'}")
    return SOMEBODY_INSIDE if any(case["incomplete_runs"] for case in cases) else 0


def compare(options: Namespace, console: Console) -> int:
    from ..engine.output.study_files import table_of, write_comparison

    with opened(options) as (scenario, _), into(options, scenario) as folder:
        comparison = engine.compare(
            scenario,
            jobs=options.jobs,
            scheduler=options.scheduler,
            resume_in=options.out,
            progress=console.progress,
        )
        write_comparison(comparison, folder)
    rows = comparison.summary["strategies"]
    warn(tuple(dict.fromkeys(one for row in rows for one in row["warnings"])), console)
    columns = table_of(comparison.summary)
    for name, values in columns.items():
        cells = (f"{'-' if value is None else value:>11}" for value in values)
        console.answer(f"{name:<{max(map(len, columns))}}{''.join(cells)}")
    return SOMEBODY_INSIDE if None in columns["evacuation_time"] else 0


def ensemble(options: Namespace, console: Console) -> int:
    from ..engine.output.study_files import write_ensemble

    with opened(options, needs_scene=bool(options.bake)) as (scenario, scene):
        names = r"runs\.csv|ensemble\.\w+" + f"|{OWN_FILES}|{BAKED_FILE}" * bool(options.bake)
        require_no_input(options.out, names, [*scenario.inputs(), options.scene])
        cache = engine.Cache()
        done = engine.run_ensemble(
            scenario,
            options.runs,
            jobs=options.jobs,
            scheduler=options.scheduler,
            settle=options.settle,
            resume_in=options.out,
            cache=cache,
            progress=console.progress,
        )
        with into(options, scenario) as folder:
            write_ensemble(done, folder)
            if options.bake:
                settings = replace(scenario.settings, seed=done.summary[f"{options.bake}_seed"])
                result = engine.simulate(replace(scenario, settings=settings), cache=cache)
                write_files(result, folder)
                bake_into(scene, result, folder, console)
    warn(done.summary["warnings"], console)
    calibration = regime_of(vars(scenario.settings))
    console.answer(
        f"{ensemble_headline(done.summary)} Calibration: {calibration}. "
        f"Results are in {options.out}"
    )
    return SOMEBODY_INSIDE if done.summary["incomplete_runs"] else 0


def verify(options: Namespace, console: Console) -> int:
    from ..engine.verify import report, suite

    require_range("--seed", options.seed, 0, 2**31)
    checks = suite.select(options.only)
    with replacing(options.out) as folder:
        findings = suite.run_checks(
            checks,
            options.out / "cases",
            quick=options.quick,
            seed=options.seed,
            where=Where(options.jobs, options.scheduler),
            progress=console.progress,
        )
        report.write_report(findings, folder, quick=options.quick)
    for check in checks:
        finding = findings[check.name]
        console.answer(
            f"{'met   ' if finding.passed else 'MISSED'} {check.name}: {finding.figure} "
            f"[{check.kind}; margin {finding.margins()}]"
            + f" Known: {check.known_miss}."
            * bool(check.excuse(finding))
        )
    console.answer(f"The report is {options.out / 'report.html'}")
    met = (findings[one.name].passed or one.excuse(findings[one.name]) for one in checks)
    return 0 if all(met) else CHECK_MISSED
