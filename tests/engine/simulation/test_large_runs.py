"""What only large runs do, brought about on small ones by lowering the thresholds."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

from evac.engine import Cache, plan, simulate
from evac.engine.analysis.figures import analyse
from evac.engine.core import threads
from evac.engine.locomotion import detours
from evac.engine.network import districts
from evac.engine.scenario import Exit, Hazard
from evac.engine.simulation.pipeline import walk
from evac.engine.tasks.animating import animate
from evac.engine.verify.cases import rooms, seeded
from evac.engine.world import tracks
from evac.samples.stadium import stadium
from helpers import across_two_rooms, area, crowd, listed, scenario, track_of


def concourse(*crowds, closing=(), **settings):
    exits = [
        Exit(f"Gate {n}", area(30 * n + 1, 0, 30 * n + 3, 0.4), 3 if n in closing else None)
        for n in range(10)
    ]
    return scenario(rooms((0, 0, 274, 3)), exits, *crowds, **settings)


def test_districts_store_less_and_give_the_same_run(monkeypatch):
    one = concourse(crowd(80), strategy="nearest")
    whole = simulate(one)
    monkeypatch.setattr(districts, "MANY_VALUES", 0)
    parted = simulate(one)
    assert parted.plan.routes.table.store.used < 0.4 * whole.plan.routes.table.store.used
    assert parted.exit_times == pytest.approx(whole.exit_times, abs=0.2)
    lengths = [run.plan.exit_paths.edges["Gate 0", "Gate 9"]["length"] for run in (whole, parted)]
    assert lengths[1] == pytest.approx(lengths[0], rel=0.05)


@pytest.mark.slow
@pytest.mark.parametrize("strategy", ["grid", "quickest"])
def test_districts_trap_nobody_when_exits_close_burn_or_are_assigned(monkeypatch, strategy):
    monkeypatch.setattr(districts, "MANY_VALUES", 0)
    people = listed((3, 2), (270, 2), (200, 2), speed=3, exits=["", "", "Gate 3"])
    fire = Hazard(name="Fire", area=area(270.5, 0, 274, 1), starts_at=0.2)
    result = simulate(
        replace(concourse(people, closing=(0, 1, 2), strategy=strategy), hazards=(fire,))
    )
    assert result.outcome.exit[1:].tolist() == [8, 3]
    assert result.evacuated == 3


@pytest.mark.parametrize("cores", [1, 2, 5])
def test_a_run_is_the_same_in_any_pieces_on_any_number_of_cores(monkeypatch, cores):
    late = crowd(15, area(7, 0, 10, 6), name="Late", delay=4)
    planned = plan(across_two_rooms(crowd(70, area(0, 0, 5, 6)), late, time_limit=6))
    whole = walk(planned)
    monkeypatch.setattr(threads, "PIECE", 17)
    monkeypatch.setattr(detours, "AT_ONCE", 9)
    with threads.on_cores(cores):
        in_pieces = walk(planned)
    assert np.array_equal(in_pieces.tracks.position, whole.tracks.position)
    assert np.array_equal(in_pieces.pressures, whole.pressures)


def test_tracks_on_disk_and_read_in_parts_give_the_same_figures_and_keys(monkeypatch):
    whole = simulate(across_two_rooms())
    figures = analyse(whole).figures
    monkeypatch.setattr(tracks, "IN_MEMORY", 1000)
    monkeypatch.setattr(tracks, "PART_ROWS", 300)
    parted = simulate(across_two_rooms())
    assert np.array_equal(parted.tracks.position, whole.tracks.position)
    assert analyse(parted).figures == figures
    x = animate(parted).motion.channels["x"]
    for person in range(20):
        rows, exact = slice(*x.first[person : person + 2]), track_of(whole, person)[:, 0]
        keyed = np.interp(np.arange(len(exact)) / 10, x.time[rows], x.value[rows])
        assert keyed == pytest.approx(exact, abs=0.014)


def test_another_crowd_or_seed_reuses_the_surface_and_routes_and_another_exit_does_not():
    first = plan(base := across_two_rooms(), cache=(cache := Cache()))
    again = plan(seeded(across_two_rooms(crowd(7, area(1, 1, 4, 4))), 9), cache=cache)
    assert (again.surface, again.routes.table) == (first.surface, first.routes.table)
    moved = plan(replace(base, exits=(Exit("Out", area(10, 0, 11, 6)),)), cache=cache)
    assert moved.surface is first.surface
    assert moved.routes.table is not first.routes.table
    assert plan(base).surface is not first.surface, "nothing is kept unasked"


@pytest.mark.parametrize("in_memory", [1000, tracks.IN_MEMORY])
def test_a_result_can_be_pickled_wherever_its_tracks_are(monkeypatch, in_memory):
    monkeypatch.setattr(tracks, "IN_MEMORY", in_memory)
    result = simulate(across_two_rooms())
    assert len(result.plan.exit_paths) == 1
    copy = pickle.loads(pickle.dumps(result))
    assert np.array_equal(copy.tracks.position, result.tracks.position)
    assert analyse(copy).figures == analyse(result).figures


def test_the_stadium_has_its_people_and_exits():
    sample = stadium()
    assert (sum(one.count for one in sample.crowds), len(sample.exits)) == (50_000, 40)
