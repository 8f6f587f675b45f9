"""What must hold in every run: no jam, no wall crossed, a calm queue, and a fine enough step."""

from dataclasses import replace

import numpy as np

from ..motion.parameters import Parameters
from ..simulation.pipeline import plan, walk
from .cases import Bench, seeded
from .experiments import door
from .inspection import fastest_turn, nearest_distances, trembling, wall_crossings
from .layouts import random_layout
from .verdicts import Check, Finding, Plot, Series, listing, mean_time


def never_jams(bench: Bench) -> Finding:
    seeds, rows = bench.seeds(200, 6), []
    for seed in seeds:
        result = bench.run(random_layout(seed), seed)
        broken = wall_crossings(result) + np.count_nonzero(~np.isfinite(result.tracks.position))
        rows.append(
            (result.people, result.last_exit_time, result.people - result.evacuated, broken)
        )
    people, time, left, broken = np.array(rows, float).T
    failures = f"; see layouts {listing(np.array(seeds)[left + broken > 0], 0)}" * bool(
        (left + broken).any()
    )
    return Finding(
        f"{len(seeds)} layouts, {people.sum():,.0f} people: {left.sum():.0f} left inside, "
        f"{broken.sum():.0f} steps through a wall or floor or not finite{failures}",
        not (left + broken).any(),
        Plot("People", "Evacuation time (s)", [Series("Layouts", people, time, "points")]),
    )


def calm_queue(bench: Bench) -> Finding:
    results = bench.runs(door(0.9, 200, in_parties=0.5).case)
    nearest = np.concatenate([nearest_distances(result) for result in results])
    shaking, turn = max(map(trembling, results)), max(map(fastest_turn, results))
    shares = np.geomspace(1e-5, 0.5, 60)
    return Finding(
        f"Centres never nearer than {nearest.min():.2f} m; {shaking:.2%} of strides turn back; "
        f"fastest turn {np.degrees(turn):.0f} degrees a second",
        bool(nearest.min() > 0.28 and shaking < 0.002 and turn < np.radians(210)),
        Plot(
            "Share of the time (log10)",
            "Nearest person (m)",
            [Series("Evac", np.log10(shares), np.quantile(nearest, shares), "line")],
        ),
    )


def halved_step(bench: Bench) -> Finding:
    necks = (
        [door(1.2)] if bench.quick else [door(0.7), door(1.2), door(1.2, length=4), door(2.4, 300)]
    )
    steps, series, changes = [Parameters().time_step / 2, Parameters().time_step], [], []
    for neck in necks:
        scenario = bench.load(neck.case)
        plans = [plan(seeded(scenario, seed), cache=bench.cache) for seed in bench.seeds(5, 3)]
        times = [
            mean_time(walk(one, model=replace(Parameters(), time_step=step)) for one in plans)
            for step in steps
        ]
        series.append(Series(f"{neck.label}, {neck.width:g} m wide", steps, times))
        changes.append(times[0] / times[1] - 1)
    return Finding(
        f"The evacuation time changes by {listing(np.multiply(changes, 100))}%",
        bool((np.abs(changes) < 0.05).all()),
        Plot("Time step (s)", "Evacuation time (s)", series),
    )


CHECKS = [
    Check(
        "random-layouts",
        "Random buildings with opposing flows",
        "Everyone gets out, and nobody crosses a wall or floor",
        never_jams,
    ),
    Check(
        "queue",
        "A queue at a 0.9 m door",
        "Centres over 0.28 m apart, under 0.2% of strides turn back, "
        "turns under 210 degrees a second",
        calm_queue,
    ),
    Check(
        "time-step", "Halving the time step", "Changes the evacuation time by under 5%", halved_step
    ),
]
