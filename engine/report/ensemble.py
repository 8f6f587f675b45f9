"""The report of an ensemble."""

import numpy as np
from matplotlib.figure import Figure

from ..analysis.summary import assumptions
from ..core.arrays import Floats
from ..studies.ensemble import Ensemble, headline
from ..studies.statistics import describe
from .pages import chart, embedded, fill
from .run import inputs_of


def ensemble_page(ensemble: Ensemble) -> str:
    times = times_of(ensemble)
    figure, axes = chart("Evacuation time (s)", "Runs")
    axes.hist(times[np.isfinite(times)], bins=int(np.clip(len(times) // 3, 5, 30)), ec="white")
    return fill(
        "ensemble.html",
        summary=ensemble.summary,
        headline=headline(ensemble.summary),
        assumptions=assumptions(ensemble.scenario),
        failed=[run for run in ensemble.runs if run["evacuation_time"] is None],
        histogram=embedded(figure),
        convergence=embedded(convergence(times)),
        **inputs_of(ensemble.scenario),
    )


def times_of(ensemble: Ensemble) -> Floats:
    return np.array([run["evacuation_time"] for run in ensemble.runs], float)


def convergence(times: Floats) -> Figure:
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
