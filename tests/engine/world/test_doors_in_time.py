"""Doors that are shut for spans of time."""

from dataclasses import replace

import numpy as np
import pytest

from evac.engine import plan, simulate
from evac.engine.analysis.rooms import links_of
from evac.engine.analysis.summary import summarise
from evac.engine.scenario import Door
from evac.engine.tasks.animating import animate
from evac.engine.verify.cases import rooms
from helpers import across_two_rooms, area, crowd, house, listed, scenario

INNER_DOOR = area(5.8, 2.5, 6.2, 3.5)


def with_door(given, where=INNER_DOOR, **keys):
    return replace(given, doors=(Door(name="Shutter", area=where, **keys),))


def first_beyond(result, x):
    """When each person is first east of `x`."""
    tracks = result.tracks
    beyond = tracks.position[:, 0] > x
    return tracks.frame[beyond][np.unique(tracks.person[beyond], return_index=True)[1]] / tracks.fps


@pytest.mark.parametrize("calibration", ["measured", "sfpe"])
def test_nobody_passes_while_it_is_shut_and_everyone_does_afterwards(calibration):
    given = across_two_rooms(crowd(40, area(0, 0, 5, 6)), calibration=calibration)
    result = simulate(with_door(given, shut=((4, 14), (20, 30))))
    passed = first_beyond(result, 6.3)
    assert result.evacuated == 40
    assert np.histogram(passed, [0, 5, 14, 21, 30, 200])[0].astype(bool).tolist() == [1, 0, 1, 0, 1]


def test_an_exit_counts_nobody_out_while_its_door_is_shut():
    way_out = area(10, 3.5, 10.2, 4.5)
    result = simulate(
        with_door(scenario(house(), {"Out": way_out}, crowd(30)), way_out, shut=((5, 25),))
    )
    assert result.evacuated == 30
    assert not ((result.exit_times > 5.5) & (result.exit_times < 25)).any()
    assert (result.exit_times < 5).any()


@pytest.mark.parametrize("strategy", ["grid", "nearest", "guided", "quickest"])
def test_people_go_round_a_shut_door_and_use_it_again_once_it_is_open(strategy):
    parts = rooms((0, 0, 6, 14), (6, 1, 6.2, 2), (6, 12, 6.2, 13), (6.2, 0, 12, 14))
    people = listed((2, 1.5), (2, 3), delay=[0, 60], speed=1.3)
    given = scenario(parts, {"Out": area(11.5, 1, 12, 2)}, people, strategy=strategy)
    result = simulate(with_door(given, area(5.9, 1, 6.3, 2), shut=((1, 50),)))
    furthest = [result.tracks.position[result.tracks.person == n, 1].max() for n in (0, 1)]
    assert (furthest[0] > 12, furthest[1] < 4) == (True, True)
    assert result.exit_times[0] < 30


def test_a_wheelchair_waits_before_a_shut_door_too():
    given = across_two_rooms(crowd(1, area(1, 2, 3, 4), profile="wheelchair"))
    assert 20 < simulate(with_door(given, shut=((0, 20),))).evacuation_time < 40


def test_the_results_list_its_spans_and_the_film_shows_it_while_it_is_shut():
    result = simulate(with_door(across_two_rooms(), shut=((2, 4.5), (6, 8)), closes_at=200))
    assert [row.shut for row in links_of(result) if row.shut] == ["2 to 4.5; 6 to 8; 200 on"]
    informed = with_door(across_two_rooms(strategy="quickest"), shut=((2, 4.5),))
    assert "shut doors that all know of at once" in summarise(plan(informed)).assumptions
    layer = animate(result).layers["hazards"]
    assert np.unique(layer.during, axis=0)[:2].tolist() == [[2, 4.5], [6, 8]]
    assert layer.quads[..., 1].min() == pytest.approx(2.5, abs=0.06)
    assert layer.quads[..., 0].mean() == pytest.approx(6, abs=0.06)


def test_the_order_of_spans_and_how_they_are_cut_play_no_part():
    times = [
        simulate(with_door(across_two_rooms(), shut=spans)).exit_times
        for spans in (((3, 9), (12, 15)), ((12, 15), (5, 9), (3, 6)), ((3, 6), (6, 9), (12, 15)))
    ]
    assert times[0].tolist() == times[1].tolist() == times[2].tolist()


def test_the_hand_calculation_counts_the_time_for_which_a_queue_stands_before_a_shut_door():
    def by_hand(*spans):
        given = across_two_rooms(crowd(60, area(0, 0, 5, 6)))
        return summarise(plan(with_door(given, shut=spans))).hydraulic_time

    never_shut = by_hand()
    assert by_hand((10, 40)) == pytest.approx(never_shut + 30, abs=0.2)
    assert by_hand((10, 20), (30, 45)) == pytest.approx(never_shut + 25, abs=0.2)
    assert by_hand((500, 600)) == pytest.approx(never_shut, abs=0.2)
