"""The report of an ensemble, and the files that go with it."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from ..arrays import Floats
from ..ensemble import Ensemble
from ..ensemble.running import headline
from ..ensemble.statistics import describe
from ..formats.result_files import write_csv, write_json
from ..formats.summary import assumptions
from .pages import chart, embedded, fill, png
from .report import inputs_of

_COLUMNS = ("seed", "evacuation_time", "trapped", "unfinished", "last_exit_time", "people")


def write_ensemble(ensemble: Ensemble, folder: Path) -> None:
    write_json(ensemble.summary, folder / "ensemble.json")
    write_csv({key: [run[key] for run in ensemble.runs] for key in _COLUMNS}, folder / "runs.csv")
    (folder / "convergence.png").write_bytes(png(_convergence(_times(ensemble))))
    (folder / "ensemble.html").write_text(ensemble_page(ensemble), encoding="utf-8")


def ensemble_page(ensemble: Ensemble) -> str:
    times = _times(ensemble)
    figure, axes = chart("Evacuation time (s)", "Runs")
    axes.hist(times[np.isfinite(times)], bins=int(np.clip(len(times) // 3, 5, 30)), ec="white")
    return fill(
        "ensemble.html",
        summary=ensemble.summary,
        headline=headline(ensemble.summary),
        assumptions=assumptions(ensemble.scenario),
        failed=[run for run in ensemble.runs if run["evacuation_time"] is None],
        histogram=embedded(figure),
        convergence=embedded(_convergence(times)),
        **inputs_of(ensemble.scenario),
    )


def _times(ensemble: Ensemble) -> Floats:
    return np.array([run["evacuation_time"] for run in ensemble.runs], float)


def _convergence(times: Floats) -> Figure:
    figure, axes = chart("Runs", "Evacuation time (s)")
    counts = np.unique(np.linspace(min(3, len(times)), len(times), 100).round().astype(int))
    so_far = [describe(times[:count]) for count in counts]
    for key, label in (("mean", "Mean"), ("p95", "95th percentile")):
        line = axes.plot(counts, np.array([one[key] for one in so_far], float), label=label)[0]
        low, high = np.array([one[f"{key}_interval"] for one in so_far], float).T
        axes.fill_between(counts, low, high, color=line.get_color(), alpha=0.15, lw=0)
    axes.plot(np.arange(len(times)) + 1, times, ".", color="grey", markersize=3, label="Each run")
    for index, number in enumerate(np.flatnonzero(np.isnan(times))):
        axes.axvline(number + 1, color="#b3261e", lw=0.6, label="Somebody inside" * (index == 0))
    axes.legend(frameon=False, fontsize=8)
    return figure
