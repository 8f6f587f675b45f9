"""Wheelchairs, refuges, helpers, lifts, escalators, doors and places."""

import csv
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evac.engine import Cache, InputError, case_of, load_scenario, plan, simulate, write_results
from evac.engine.analysis.plain import to_plain
from evac.engine.analysis.summary import headline, summarise
from evac.engine.formats.scenario_writer import write_scenario
from evac.engine.scenario import Case, Door, Escalator, Hazard, Lift, Refuge, Waypoint
from evac.engine.scenario.areas import Prism
from evac.engine.scenario.building import Part
from evac.engine.scenario.fingerprint import fingerprint
from evac.engine.scenario.shapes import box
from evac.engine.tasks.checking import check_model
from evac.engine.verify.cases import Bench, flight, rooms, storey, union
from evac.engine.verify.everyone import faults_of
from evac.engine.verify.mixes import random_mix
from helpers import (
    SAMPLES,
    across_two_rooms,
    area,
    crowd,
    listed,
    read_people,
    runs_of,
    said,
    scenario,
    track_of,
    two_rooms,
)

CACHE = Cache()
STEPS = (6, 0, 11, 1.5)
PARTS = [
    *storey(union((0, 0, 6, 5), (6, 1.7, 17, 5), (11.5, 0, 17, 1.7), (-1, 2, 0, 3.2)), 0, STEPS),
    *storey(union((11, 0, 17, 5)), 2.9, STEPS),
    flight(STEPS, 0, 2.9),
]


def block(x0, y0, x1, y1, bottom, top):
    return (Prism.of_box((x0, y0, bottom), (x1, y1, top)),)


UPSTAIRS = block(12, 0, 17, 5, 2.9, 4)
LIFT = Lift(name="Lift", area=block(17.1, 2.5, 19, 4.5, 0, 5), landing=(16.2, 3.5), capacity=8)
LOBBY = Refuge(name="Lobby", area=block(11, 3.4, 13.5, 5, 2.9, 4), capacity=2)
STAFF = listed((3, 3, 0), name="Staff", helps=("Chairs",), prepare=4.0, chair_speed=0.5)


def chairs(count):
    return crowd(count, UPSTAIRS, "Chairs", profile="wheelchair", in_parties=0)


def building(*crowds, **tables):
    return replace(scenario(PARTS, {"Out": area(-1, 2, -0.5, 3.2)}, *crowds), **tables)


def run(*crowds, **tables):
    result = simulate(building(*crowds, **tables), cache=CACHE)
    assert faults_of(result) == []
    return result


def test_a_wheelchair_takes_no_stairs_and_the_cause_is_named():
    result = run(chairs(2), crowd(3, UPSTAIRS))
    assert (result.evacuated, result.trapped, result.evacuation_time) == (3, 2, None)
    (cause,) = said(result, "2 wheelchair users cannot pass the steps of '")
    kind, stair = cause.topic
    assert kind == "wheelchair-barred-by-level"
    assert stair in [link.name for link in result.plan.routes.links if link.kind == "stair"]
    assert f"'{stair}'" in cause
    assert cause.place[0] == pytest.approx(11, abs=0.5)
    assert cause.place[2] == pytest.approx(2.9, abs=0.3)
    assert summarise(result.plan).trapped == 2


@pytest.mark.parametrize(("door", "size", "out"), [(0.7, None, 0), (0.8, None, 1), (0.9, 0.9, 0)])
def test_a_wheelchair_needs_its_width(door, size, out):
    chair = listed((2, 1), profile="wheelchair", size=size)
    result = simulate(across_two_rooms(chair, parts=two_rooms(door)))
    assert result.evacuated == out
    causes = said(result, f"it is {door:.2f} m wide")
    assert bool(causes) != out
    for cause in causes:
        assert cause.topic == ("wheelchair-barred-by-width", result.plan.routes.links[0].name)
        assert cause.place == pytest.approx((6, 3, 0), abs=0.5)


def test_a_kerb_stops_a_wheelchair_and_its_party_takes_the_level_exit_with_it():
    parts = [*rooms((0, 0, 20, 4)), Part("Kerb", box((0, 0, 0), (3, 4, 0.1)))]
    family = listed((5, 1), (5, 2), (5, 3), party="aaa")
    family = replace(family, people=replace(family.people, profile=("wheelchair", "", "child")))
    exits = {"Near": area(0, 0, 1, 4), "Far": area(19, 0, 20, 4)}
    result = simulate(scenario(parts, exits, family, listed((4, 2), name="Other")))
    assert result.outcome.exit.tolist() == [1, 1, 1, 0]
    assert np.ptp(result.exit_times[:3]) < 5
    groups = result.plan.groups
    assert groups.group_exit[groups.group].tolist() == [1, 1, 1, 0]
    assert said(simulate(scenario(parts, {"Near": exits["Near"]}, family)), "the 0.10 m step")


def test_a_refuge_takes_no_more_than_its_capacity_and_spoils_no_time(tmp_path):
    full = run(chairs(3), refuges=(LOBBY,))
    assert (full.sheltered, full.trapped) == (2, 1)
    result = run(chairs(2), crowd(2, UPSTAIRS), refuges=(LOBBY,))
    assert result.evacuation_time == np.nanmax(result.exit_times)
    assert "2 still wait in a refuge" in headline(to_plain(summarise(result)))
    x, y, _ = result.outcome.last_place[:2].T
    assert ((x < 13.6) & (y > 3.3)).all()
    write_results(result, tmp_path)
    assert [(row["status"], row["refuge"]) for row in read_people(tmp_path)[1:3]] == [
        ("sheltered", "Lobby"),
        ("evacuated", ""),
    ]
    assert "2 still wait in a refuge" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_helper_fetches_one_after_another_at_the_chairs_speed():
    result = run(chairs(2), STAFF, refuges=(LOBBY,))
    first, second, helper = np.sort(result.exit_times)
    assert (result.evacuated, result.log.helper.tolist()) == (3, [2, 2, -1])
    assert first + 25 < second < helper == result.exit_times[2]
    assert summarise(result).last_times.last_assisted_time == second
    heights = track_of(result, 0)[:, 2]
    on_the_flight = np.count_nonzero((heights > 0.5) & (heights < 2.4)) / 10
    assert on_the_flight == pytest.approx(1.9 * np.hypot(5, 2.9) / 2.9 / 0.5, rel=0.1)


def test_a_helper_with_no_evacuation_chair_leaves_them_in_the_refuge_or_takes_the_lift():
    staff = replace(STAFF, evacuation_chair=False)
    assert run(chairs(1), staff, refuges=(LOBBY,)).sheltered == 1
    (trip,) = run(chairs(1), staff, lifts=(LIFT,)).log.trips
    assert (trip.people, trip.places) == (2, 5)


@pytest.mark.slow
def test_a_lift_for_wheelchairs_takes_nobody_else_and_its_trips_are_written(tmp_path):
    result = run(chairs(3), crowd(4, UPSTAIRS), lifts=(LIFT,))
    assert (result.evacuated, sum(trip.people for trip in result.log.trips)) == (7, 3)
    write_results(result, tmp_path)
    tables = {
        name: list(csv.DictReader((tmp_path / f"{name}.csv").read_text().splitlines()))
        for name in ("trips", "waits", "links")
    }
    assert len(tables["trips"]) >= 2
    assert {row["id"] for row in tables["waits"] if row["what"] == "lift"} == {"0", "1", "2"}
    assert [tables["links"][-1][key] for key in ("kind", "people")] == ["lift", "3"]


def test_people_take_a_lift_only_where_they_expect_to_gain_by_it():
    lift = replace(LIFT, serves="everyone")
    assert run(crowd(5, UPSTAIRS), lifts=(lift,)).log.trips == []
    slow = crowd(5, UPSTAIRS, stair_down=0.05)
    assert sum(trip.people for trip in run(slow, lifts=(lift,)).log.trips) == 5


@pytest.mark.parametrize(("floors", "order"), [((), [2, 1]), (("Storey 1", "Storey 2"), [1, 2])])
def test_a_lift_clears_the_floors_in_their_order(floors, order):
    parts = [part for z in (0, 3, 6) for part in storey(union((0, 0, 6, 5)), z)]
    people = listed((1, 2.5, 3), (1, 2.5, 6), profile="wheelchair")
    lift = Lift(name="L", area=block(-2, 1.5, 0, 3.5, 0, 9), capacity=4, floors=floors)
    result = simulate(replace(scenario(parts, {"Out": area(5, 0, 6, 5)}, people), lifts=(lift,)))
    assert [trip.storeys[0] for trip in result.log.trips] == order
    (notice,) = said(result, "is taken to open at (0.8, 2.5) on 3 storeys")
    assert notice.place == pytest.approx((0.8, 2.5, 0), abs=0.05)


def test_the_check_proposes_a_shaft_that_nobody_rides_until_it_is_declared():
    shaft = (17.3, 2.5, 19, 4.3)
    sealed = [part for z in (0, 2.9) for part in storey(union(shaft), z)]
    roof = Part("Roof", box((-1, 0, 5.4), (19, 5, 5.6)))
    given = building(chairs(1))
    given = replace(given, building=replace(given.building, parts=(*PARTS, *sealed, roof)))
    (proposed,) = check_model(given).shafts
    assert proposed["centre"][:2] == pytest.approx([18.15, 3.4], abs=0.1)
    assert simulate(given).trapped == 1
    assert check_model(replace(given, lifts=(LIFT,))).shafts == []


def test_nobody_goes_against_an_escalator_and_a_stopped_one_is_a_stair():
    def time(*directions):
        where = block(7, 0, 8, 1, 0, 3)
        belts = [Escalator(name="E", area=where, direction=direction) for direction in directions]
        return run(listed((13, 1, 2.9)), escalators=tuple(belts)).evacuation_time

    assert time("up") is None
    assert time() == time("stopped") < time("down") - 3


@pytest.mark.parametrize("where", [area(5.9, 2.9, 6.1, 3.1), area(4, 1, 8, 5)])
def test_a_door_keeps_its_times_and_its_way_whatever_its_marker(where):
    def through(**keys):
        given = across_two_rooms(crowd(6, area(3, 1, 5, 5)))
        return simulate(replace(given, doors=(Door(name="D", area=where, **keys),)), cache=CACHE)

    assert through(opens_at=20).outcome.counts.link_times[0].min() == pytest.approx(20.4, abs=0.5)
    assert through(towards=(0, 0)).trapped == 6
    assert through(towards=(9, 0)).evacuated == 6
    shut = through(closes_at=5, flow=0.5)
    assert shut.outcome.counts.link_times[0].max() < 5.5
    assert (shut.evacuated + shut.trapped, shut.trapped >= 3) == (6, True)


def test_a_set_flow_holds_at_an_exit_and_the_forecast_sends_people_round_it():
    parts = rooms((0, 0, 10, 6), (-1, 2.5, 0, 3.5), (10, 2.5, 11, 3.5))
    exits = {"Slow": area(-1, 2.5, -0.5, 3.5), "Free": area(10.5, 2.5, 11, 3.5)}
    door = Door(name="D", area=area(-1, 2.5, 0, 3.5), flow=0.3)

    def run_with(strategy):
        given = scenario(parts, exits, crowd(20, area(0, 0, 4, 6)), strategy=strategy)
        return simulate(replace(given, doors=(door,)))

    nearest = run_with("nearest")
    guided = run_with("guided")
    assert np.ptp(nearest.exit_times) == pytest.approx(19 / 0.3, rel=0.03)
    assert summarise(nearest).hydraulic_time > 20 / 0.3
    assert guided.evacuation_time < 25


def test_people_call_at_their_places_in_order_and_stay():
    places = (
        Waypoint(name="A", area=area(8, 0, 10, 2), stay=5.0),
        Waypoint(name="B", area=area(0, 4, 2, 6), stay=3.0),
    )
    callers = crowd(4, area(0, 0, 4, 3), via=("a", "B"))
    result = simulate(replace(across_two_rooms(), crowds=(callers,), places=places))
    spells = result.log.spells
    assert [spells.labels[label][1] for label in spells.label] == ["A", "B"] * 4
    assert spells.end - spells.start == pytest.approx([5, 3] * 4, abs=0.21)
    assert (result.exit_times > spells.end[1::2] + 5).all()


@pytest.mark.slow
@pytest.mark.parametrize("calibration", ["measured", "sfpe"])
def test_people_gather_after_their_exit_which_keeps_its_time(calibration):
    parts = rooms((0, 0, 6, 6), (6, 2.5, 6.3, 3.5), (6.3, -2, 20, 8))
    given = scenario(
        parts, {"Out": area(6, 2.5, 6.3, 3.5)}, crowd(30, area(0, 0, 5, 6)), calibration=calibration
    )
    point = Waypoint(name="Yard", area=area(13, 0, 19, 6), assembly=True)
    gathering = runs_of(replace(given, places=(point,)), seeds=24)
    with_point, without = (
        np.mean([run.evacuation_time for run in runs]) for runs in (gathering, runs_of(given, 24))
    )
    assert with_point == pytest.approx(without, rel=0.1)
    result = gathering[0]
    assert (result.log.assembled_at > result.exit_times + 3).all()
    assert (result.outcome.last_place[:, 0] > 12.5).all()


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"lifts": (replace(LIFT, landing=(30, 3)),)}, "Lift 'Lift' has floor before its doors"),
        ({"lifts": (replace(LIFT, floors=("Attic",)),)}, "no landing on 'Attic'"),
        ({"refuges": (replace(LOBBY, area=area(40, 0, 42, 2)),)}, "'Lobby' is not on any floor"),
        ({"doors": (Door(name="D", area=area(2, 2, 2.5, 2.5)),)}, "'D': there is no door"),
        ({"escalators": (Escalator(name="E", area=area(1, 1, 3, 3)),)}, "no flight of steps"),
        ({"crowds": (STAFF,)}, "no crowd is called 'Chairs'"),
        ({"crowds": (crowd(1, via=("Bar",)),)}, "no place is called 'Bar'"),
    ],
)
def test_what_cannot_be_found_is_refused_by_name(tables, message):
    with pytest.raises(InputError, match=message):
        plan(building(chairs(1), **tables), cache=CACHE)


def test_a_case_can_lose_a_lift_and_every_table_is_written_as_it_was_read(tmp_path):
    given = building(chairs(1), lifts=(LIFT,), cases=(Case(name="Lost", close=("lift",)),))
    assert summarise(plan(case_of(given, "Lost"))).trapped == 1
    station = load_scenario(SAMPLES / "station.toml")
    write_scenario(station, tmp_path / "copy.toml")
    copy = load_scenario(tmp_path / "copy.toml")
    for table in ("places", "lifts", "escalators", "doors"):
        before = [replace(row, area=()) for row in getattr(station, table)]
        after = [replace(row, area=()) for row in getattr(copy, table)]
        assert before == after != []
    assert fingerprint(copy) != fingerprint(replace(copy, lifts=()))


@pytest.mark.slow
@settings(max_examples=4)
@given(seed=st.integers(0, 10**6))
def test_any_mix_accounts_for_everyone(seed, tmp_path_factory):
    assert faults_of(Bench(tmp_path_factory.mktemp("mix")).run(random_mix(seed))) == []


def test_those_whom_no_helper_can_reach_stay_and_a_helper_waits_out_a_hazard():
    patients = crowd(2, UPSTAIRS, "Chairs", profile="impaired")
    fire = Hazard(name="Fire", area=block(8, 0, 9, 1.5, 0, 3))
    result = run(patients, STAFF, hazards=(fire,))
    assert (result.evacuated, result.trapped) == (1, 2)
    assert said(result, "need help got none")
    result = run(chairs(1), STAFF, hazards=(replace(fire, ends_at=15),))
    assert (result.evacuated, result.log.helper[0]) == (2, 1)


def test_a_hazard_in_its_shaft_stops_a_lift_while_it_lasts():
    smoke = Hazard(name="Smoke", area=block(16.5, 2, 19, 5, 0, 1), co=10, speed_factor=1)
    result = run(chairs(1), lifts=(LIFT,), hazards=(smoke,))
    assert (result.trapped, bool(said(result, "out of service from 0 s"))) == (1, True)
    result = run(chairs(1), lifts=(LIFT,), hazards=(replace(smoke, ends_at=30),))
    assert result.log.trips[0].start > 30


def test_a_lift_takes_a_wheelchair_to_the_storey_with_a_level_exit():
    parts = [part for z in (0, 3) for part in storey(union((0, 0, 6, 5)), z)]
    parts.append(Part("Kerb", box((4, 0, 0), (6, 5, 0.15))))
    exits = {"Low": area(5, 0, 6, 5), "High": block(5.5, 4, 6, 5, 3, 4)}
    given = scenario(parts, exits, listed((2, 2, 0), profile="wheelchair"))
    lift = Lift(name="L", area=block(-2, 1.5, 0, 3.5, 0, 6), door_time=30)
    result = simulate(replace(given, lifts=(lift,)))
    assert (result.outcome.exit.tolist(), len(result.log.trips)) == ([1], 1)


def test_the_hand_calculation_queues_at_a_door_from_when_it_opens():
    door = Door(name="D", area=area(5.9, 2.9, 6.1, 3.1), opens_at=100, flow=0.25)
    planned = plan(replace(across_two_rooms(crowd(10, area(0, 0, 5, 6))), doors=(door,)))
    assert summarise(planned).hydraulic_time == pytest.approx(100 + 10 / 0.25 + 5 / 1.19, abs=1)


@pytest.mark.slow
def test_a_wheelchair_that_is_jostled_just_short_of_its_refuge_counts_as_sheltered(tmp_path):
    assert faults_of(Bench(tmp_path, first_seed=67).run(random_mix(67))) == []
