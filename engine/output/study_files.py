"""The files of an ensemble, and of a comparison of the strategies."""

from pathlib import Path
from typing import Any

from ..formats.writing import as_text, write_csv, write_json
from ..report.comparison import comparison_figure, comparison_page
from ..report.ensemble import convergence, ensemble_page, times_of
from ..report.pages import png
from ..studies.comparison import Comparison
from ..studies.ensemble import Ensemble

_COLUMNS = ("seed", "evacuation_time", "trapped", "unfinished", "last_exit_time", "people")


def write_ensemble(ensemble: Ensemble, folder: Path) -> None:
    write_json(ensemble.summary, folder / "ensemble.json")
    write_csv({key: [run[key] for run in ensemble.runs] for key in _COLUMNS}, folder / "runs.csv")
    (folder / "convergence.png").write_bytes(png(convergence(times_of(ensemble))))
    (folder / "ensemble.html").write_text(ensemble_page(ensemble), encoding="utf-8")


def write_comparison(comparison: Comparison, folder: Path) -> None:
    write_json(comparison.summary, folder / "comparison.json")
    write_csv(table_of(comparison.summary), folder / "comparison.csv")
    (folder / "comparison.png").write_bytes(png(comparison_figure(comparison)))
    (folder / "comparison.html").write_text(comparison_page(comparison), encoding="utf-8")


def table_of(summary: dict[str, Any]) -> dict[str, list[Any]]:
    """Columns, with a row for each strategy."""
    rows = summary["strategies"]
    keys = ("strategy", "evacuation_time", "trapped", "unfinished", "parties_split", "speed_spread")
    columns = {key: [row[key] for row in rows] for key in keys}
    for index, one in enumerate(rows[0]["exits"]):
        columns[as_text(f"exit {one['name']}")] = [row["exits"][index]["people"] for row in rows]
    return columns
