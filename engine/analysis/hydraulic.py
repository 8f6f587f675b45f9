"""The SFPE hand calculation for a run's own people, delays and routes.

Everyone walks unhindered to each gate on their way. A gate then passes them at its capacity, and
the last one walks on. The slowest gate governs, unless somebody's delay and walk alone take longer.
"""

from typing import Any

import numpy as np

from ..core.arrays import Floats, Ints, least_per_label
from ..routes.capacity import FLOWS, climbs, specific_flows, widths
from ..routes.paths import gates_along
from ..scenario.profiles import USUAL_GRADE
from ..simulation.results import Plan, Result
from .rooms import gate_name

MOST_LISTED = 5


def hand_calculation(source: Plan | Result) -> list[dict[str, Any]]:
    """The slowest gates and the slowest lone walk, slowest first; none if anyone has no way out.

    Each row's `time` is its `start`, plus `people` over `flow`, plus the walk `onward`.
    """
    plan = source.plan if isinstance(source, Result) else source
    routes, people, way = plan.groups.routes, plan.people, plan.groups.way
    if isinstance(source, Result):
        used = source.outcome.exit
        way = np.where((used < 0) | (used == plan.groups.exit), way, used)
        way = np.where(source.outcome.trapped, -1, way)
    if (way < 0).any() or not np.isfinite(routes.remaining(way, people.cell)).all():
        return []
    person, gate, reached, out = _unhindered(plan, way)
    last = int(out.argmax())
    start = float(people.arrival[last] + people.delay[last])
    rows = [_row("The longest delay and walk", 1, start, out[last] - start)]

    width = widths(routes, FLOWS["sfpe"])
    specific = specific_flows(routes, FLOWS["sfpe"])[gate, climbs(routes, way[person], gate)]
    order = np.lexsort((reached, gate))
    person, gate, reached, specific = (
        values[order] for values in (person, gate, reached, specific)
    )
    final = np.searchsorted(gate, gate, side="right") - 1
    waiting = final - np.arange(len(gate)) + 1
    onward = (out[person] - reached)[final]
    time = reached + waiting / (specific * width[gate]) + onward
    worst = least_per_label(gate, -time)
    for at in worst[np.argsort(-time[worst], kind="stable")][:MOST_LISTED].tolist():
        if waiting[at] > 1:
            sizes = routes.gates.width[gate[at]], width[gate[at]], specific[at]
            name = gate_name(plan, gate[at])
            rows.append(_row(name, waiting[at], reached[at], onward[at], sizes))
    return sorted(rows, key=lambda row: -row["time"])


def _row(
    name: str, people: int, start: float, onward: float, sizes: tuple[float, ...] | None = None
) -> dict[str, Any]:
    flow = sizes[1] * sizes[2] if sizes else None
    figures = dict(
        zip(("width", "effective_width", "specific_flow"), sizes or (None,) * 3, strict=True),
        flow=flow,
        start=start,
        onward=onward,
        time=start + (people / flow if flow else 0) + onward,
    )
    rounded = {key: None if one is None else round(float(one), 3) for key, one in figures.items()}
    return {"name": name, "people": int(people)} | rounded


def _unhindered(plan: Plan, way: Ints) -> tuple[Ints, Ints, Floats, Floats]:
    """(person, gate, when they reach it) along all the ways, and when each person is out."""
    routes, people, surface = plan.groups.routes, plan.people, plan.surface
    everyone, (person, gate, left) = np.arange(len(way)), gates_along(routes, way, people.cell)
    goals = np.array([pieces[0].goal[0] for pieces in routes.thresholds])
    # Each way is a row of points: its start, its gates and its end.
    who = np.concatenate([everyone, person, everyone])
    cell = np.concatenate([people.cell, routes.gates.cell[gate], goals[routes.exit_of_way[way]]])
    left = np.concatenate([routes.remaining(way, people.cell), left, np.zeros(len(way))])
    stage = np.repeat([0, 1, 2], [len(way), len(gate), len(way)])
    order = np.lexsort((-left, stage, who))
    who, cell, left, stage = (values[order] for values in (who, cell, left, stage))

    length = np.maximum(-np.diff(left, prepend=0), 0) * (stage > 0)
    rise = np.diff(surface.ground[cell], prepend=0)
    pitch = np.abs(routes.stairs.pitch[routes.stairs.nearest[cell]])
    pitch = np.maximum(pitch, np.roll(pitch, 1))
    grade, up = np.where(pitch > 0, pitch, USUAL_GRADE), (rise > 0).astype(np.int64)
    on_stairs = np.minimum(np.abs(rise) * np.hypot(1, 1 / grade), length) * (pitch > 0)
    level = people.sfpe_speeds[who, 0]
    stair = people.sfpe_speeds[who, 1 + up] * (USUAL_GRADE / grade) ** (
        people.by_steps[who, up] / 2
    )
    clock = np.cumsum((length - on_stairs) / level + on_stairs / np.minimum(stair, level))
    clock += (people.arrival + people.delay - clock[stage == 0])[who]
    return who[stage == 1], gate[order[stage == 1] - len(way)], clock[stage == 1], clock[stage == 2]
