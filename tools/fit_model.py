"""Fit the walking model's constants to the door, corridor and single-file experiments.

    uv run --group fit python tools/fit_model.py [GENERATIONS]

Starts from the constants in engine/motion/model.py and prints better ones. All cases of a kind
are laid side by side in one building, because one large run costs far less than many small ones.
"""

import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache
from itertools import repeat
from pathlib import Path

import cma
import numpy as np
from scipy.spatial import cKDTree

from evac.engine import Plan, Scenario, plan
from evac.engine.analysis.walks import Walks
from evac.engine.core.arrays import Floats
from evac.engine.motion.parameters import Parameters
from evac.engine.scenario.areas import Area
from evac.engine.scenario.building import Building, Part
from evac.engine.simulation.pipeline import plan_crowds, walk
from evac.engine.surface.frame import Frame
from evac.engine.verify import experiments
from evac.engine.verify.cases import Bench, Case, seeded

# Kept to where people also look right: they brake for someone half a body to the side, say.
BOUNDS = {
    "relaxation": (0.22, 0.4),
    "time_gap": (0.7, 1.2),
    "standing_gap": (0.3, 0.4),
    "lane": (0.24, 0.4),
    "lane_edge": (2.0, 5.0),
    "anticipation": (0.0, 0.4),
    "crowd_flow": (1.6, 3.2),
    "jam_density": (3.6, 6.0),
    "door_press": (0.3, 1.6),
    "shuffle": (0.1, 0.25),
    "sidestep": (0.8, 2.0),
    "sidestep_width": (0.3, 0.7),
    "sidestep_limit": (0.6, 1.1),
    "repulsion": (1.0, 3.5),
    "personal_space": (0.48, 0.65),
    "from_behind": (0.1, 0.7),
    "wall_space": (0.17, 0.24),
}
LOW, HIGH = np.array(list(BOUNDS.values())).T
DOORS = experiments.bottlenecks()
CORRIDORS = [experiments.corridor(density) for density in (1.0, 1.5, 2.0, 2.5, 3.0, 3.5)]
FILES = [experiments.single_file(density) for density in (0.9, 1.1, 1.3, 1.5, 1.9, 2.3)]
DOOR_PITCH, LANE_PITCH = 22.0, 5j


def moved(area: Area, shift: Floats) -> Area:
    return tuple(map(Frame(-shift).local_prism, area))


def side_by_side(cases: list[Case], pitch: complex, time_limit: float) -> Plan:
    with tempfile.TemporaryDirectory() as folder:
        scenarios = [Bench(Path(folder)).load(case) for case in cases]
    parts, exits, crowds = [], [], []
    for number, one in enumerate(scenarios):
        shift, name = number * np.array([pitch.real, pitch.imag, 0]), str(number)
        parts += [Part(part.name, part.triangles + shift) for part in one.building.parts]
        exits.append(replace(one.exits[0], name=name, area=moved(one.exits[0].area, shift)))
        crowd = one.crowds[0]
        listed = crowd.people and replace(crowd.people, position=crowd.people.position + shift)
        area = crowd.area and moved(crowd.area, shift)
        crowds.append(replace(crowd, name=name, area=area, people=listed))
    settings = replace(scenarios[0].settings, time_limit=time_limit, fps=5)
    building = Building(tuple(parts))
    return plan(
        Scenario(building=building, exits=tuple(exits), crowds=tuple(crowds), settings=settings)
    )


@cache
def buildings() -> tuple[Plan, Plan]:
    return (
        side_by_side([one.case for one in DOORS], DOOR_PITCH, 150),
        side_by_side([one.case for one in CORRIDORS + FILES], LANE_PITCH, 20),
    )


@cache
def plans(seed: int) -> list[Plan]:
    return [plan_crowds(seeded(one.scenario, seed), one.site) for one in buildings()]


def figures(model: Parameters, seed: int) -> dict[str, Floats]:
    """Relative errors at doors, m/s outside the allowed speeds, and how the queues look."""
    doors, lanes = (Walks.of(walk(one, model=model).tracks) for one in plans(seed))
    flows = [one.flow(doors, n * DOOR_PITCH) / one.measured - 1 for n, one in enumerate(DOORS)]
    excess = []
    for number, one in enumerate(CORRIDORS + FILES):
        density, speed = one.density_and_speed(lanes, number * LANE_PITCH)
        if one in CORRIDORS:
            low, high = experiments.band_at(experiments.CORRIDOR_SPEEDS, density)
            excess.append(max(speed - high, low - speed) - 0.15)
        else:
            low, high = experiments.band_at(experiments.SINGLE_FILE_SPEEDS, density * one.width)
            excess.append(max(speed - high, low - speed))
    sample = doors.time % 5 == 0
    points = np.column_stack([doors.position[sample, :2], doors.time[sample]])
    nearest = cKDTree(points).query(points, k=[2])[0]
    jerk = np.linalg.norm(np.diff(doors.position, 2, axis=0), axis=1) * doors.fps**2
    queueing = (doors.person[2:] == doors.person[:-2]) & (doors.speed[1:-1] < 0.4)
    return {
        "doors": np.array(flows),
        "excess": np.array(excess),
        "closest": np.quantile(nearest, [0.002]),
        "shaking": np.array([jerk[queueing].mean()]),
    }


def model_at(point: Floats) -> Parameters:
    values = np.round(LOW + point * (HIGH - LOW), 3).tolist()
    return replace(Parameters(), **dict(zip(BOUNDS, values, strict=True)))


def misfit(point: Floats, seed: int) -> float:
    found = figures(model_at(point), seed)
    return float(
        np.sqrt(np.mean(found["doors"] ** 2))
        + 0.8 * np.linalg.norm(np.maximum(found["excess"] + 0.025, 0))
        + 2 * max(0.32 - found["closest"][0], 0)
        + 0.15 * max(found["shaking"][0] - 0.2, 0)
    )


def main(generations: int) -> None:
    start = (np.array([getattr(Parameters(), name) for name in BOUNDS]) - LOW) / (HIGH - LOW)
    options = {"bounds": [0, 1], "popsize": 12, "seed": 1, "verbose": -9}
    search = cma.CMAEvolutionStrategy(np.clip(start, 0.01, 0.99), 0.16, options)
    with ProcessPoolExecutor() as pool, np.printoptions(precision=2, suppress=True, linewidth=200):
        for generation in range(generations):
            # The seeds of `evac verify` are left out, so that its figures are not fitted ones.
            points, seed = search.ask(), 100 + generation
            search.tell(points, scores := list(pool.map(misfit, points, repeat(seed))))
            if generation % 4 == 3:
                model = model_at(search.result.xfavorite)
                print(
                    generation, f"{np.median(scores):.3f}", {n: getattr(model, n) for n in BOUNDS}
                )
                print(pool.submit(figures, model, seed).result(), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 60)
