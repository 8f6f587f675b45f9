"""All that the report says about a run beyond its summary."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.arrays import Ints
from ..scenario import MeasuringLine
from ..simulation.results import Result
from .crowding import Crowding
from .flows import steady_flow
from .gauges import AreaGauge, LineGauge
from .strides import strides_of


@dataclass(frozen=True, eq=False)
class Analysis:
    """`figures` is what `analysis.json` holds."""

    figures: dict[str, Any]
    crowding: Crowding
    lines: list[LineGauge]
    areas: list[AreaGauge]


def analyse(result: Result) -> Analysis:
    plan, tracks = result.plan, result.tracks
    scenario, surface = plan.scenario, plan.surface
    crowding, lines, areas = Crowding(result), [], []
    for measure in scenario.measures:
        if isinstance(measure, MeasuringLine):
            lines.append(LineGauge(measure, result.people, tracks.fps))
        else:
            areas.append(AreaGauge(measure, surface, len(tracks.sizes)))
    for strides in strides_of(tracks):
        crowding.add(strides)
        for line in lines:
            line.add(strides)
        for area in areas:
            area.add(strides)
    storey = surface.storey[plan.people.cell]
    storeys = _times(result, storey, [f"Storey {n}" for n in range(len(surface.levels))])
    last = np.full(len(surface.levels), -np.inf)
    np.maximum.at(last, surface.storey, crowding.last_occupied[surface.block])
    for row, number in zip(storeys, np.unique(storey), strict=True):
        stays = (result.outcome.exit < 0)[storey == number].any()
        row["empty_at"] = None if stays else float(max(last[number], 0))
    groups = [f"Group {n + 1}" for n in range(len(plan.groups.group_exit))]
    figures = {
        "format": 1,
        "exits": [_at_exit(result, index) for index in range(len(scenario.exits))],
        "storeys": storeys,
        "crowds": _times(result, plan.people.crowd, [one.name for one in scenario.crowds]),
        "groups": _times(result, plan.groups.group, groups),
        "bottlenecks": crowding.bottlenecks(),
        "lines": [line.figures() for line in lines],
        "areas": [area.figures() for area in areas],
    }
    return Analysis(figures, crowding, lines, areas)


def _at_exit(result: Result, index: int) -> dict[str, Any]:
    times = result.exit_times[result.outcome.exit == index]
    return {
        "name": result.plan.scenario.exits[index].name,
        "people": len(times),
        "first": float(times.min()) if len(times) else None,
        "last": float(times.max()) if len(times) else None,
        "flow": steady_flow(times) or None,
    }


def _times(result: Result, label: Ints, names: list[str]) -> list[dict[str, Any]]:
    """For each label in use. `last` is None unless all of its people got out."""
    rows = []
    for number in np.unique(label):
        times = result.exit_times[label == number]
        out = times[np.isfinite(times)]
        rows.append(
            {
                "name": names[number],
                "people": len(times),
                "left_inside": len(times) - len(out),
                "median": float(np.median(out)) if len(out) else None,
                "last": float(out.max()) if len(out) == len(times) else None,
            }
        )
    return rows
