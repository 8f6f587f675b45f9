"""The files that a plan or a run leaves in its output folder."""

import csv
import json
import os
import re
from pathlib import Path

import numpy as np

from ..arrays import Ints
from ..results import Plan, Result
from .folders import replacing
from .summary import summarise

OWN_FILES = r"trajectories\.npz|plan_storey_\d+\.png"
"""Files of an earlier plan or run that would contradict a newer summary."""


def write_results(source: Plan | Result, folder: str | os.PathLike[str]) -> None:
    """Write `summary.json`, `people.csv`, and a run's tracks or a plan's pictures."""
    with replacing(Path(folder), OWN_FILES) as scratch:
        write_files(source, scratch)


def write_files(source: Plan | Result, folder: Path) -> None:
    summary = json.dumps(summarise(source), indent=2, ensure_ascii=False, allow_nan=False)
    (folder / "summary.json").write_text(summary + "\n", encoding="utf-8")
    _write_people(source, folder / "people.csv")
    if isinstance(source, Result):
        tracks = source.tracks
        np.savez(
            folder / "trajectories.npz",
            fps=tracks.fps,
            frame=tracks.frame,
            person=tracks.person,
            position=tracks.position,
            facing=tracks.facing,
        )
    else:
        from ..pictures.plan import draw_plan  # matplotlib is slow to import

        draw_plan(source, folder)


def as_text(text: str) -> str:
    """The user's text, safe from being run as a formula by a spreadsheet."""
    is_formula = re.match(r"\s*[=+\-@]|[\t\r]", text) and not re.fullmatch(r"[+-]?\d+", text)
    return f"'{text}" if is_formula else text


def _write_people(source: Plan | Result, path: Path) -> None:
    plan = source.plan if isinstance(source, Result) else source
    people, scenario = plan.people, plan.scenario
    if isinstance(source, Result):
        used, times = source.outcome.exit, source.exit_times
        status = np.where(source.outcome.trapped, "trapped", "unfinished")
        status = np.where(used >= 0, "evacuated", status)
    else:
        used, times = plan.groups.exit, np.full(len(people), np.nan)
        status = np.where(used < 0, "trapped", "")

    def named(names: list[str], index: Ints) -> list[str]:
        return list(np.array([*map(as_text, names), ""], object)[index])

    x, y, z = (np.round(people.position, 6) + 0.0).T.tolist()
    columns = {
        "id": list(map(as_text, people.ids)),
        "crowd": named([crowd.name for crowd in scenario.crowds], people.crowd),
        "group": (plan.groups.group + 1).tolist(),
        "party": named(list(people.party_names), people.party),
        "x": x,
        "y": y,
        "z": np.round(z, 4).tolist(),
        "status": status.tolist(),
        "exit": named([way_out.name for way_out in scenario.exits], used),
        "exit_time": np.where(np.isnan(times), "", times.astype(str)).tolist(),
    }
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        writer.writerows(zip(*columns.values(), strict=True))
