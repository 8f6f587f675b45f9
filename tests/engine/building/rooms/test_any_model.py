"""Models as they come: turned, far away, badly drawn, or wrong."""

from dataclasses import replace

import numpy as np
import pytest

from evac.engine import InputError, plan, simulate
from evac.engine.core.arrays import to_plan
from evac.engine.scenario import Crowd, Exit, Scenario
from evac.engine.scenario.building import Building, Part
from evac.engine.scenario.shapes import box, sheet, wall
from evac.engine.tasks.checking import check_model, propose_exits
from evac.engine.verify.cases import seeded
from evac.engine.verify.inspection import wall_crossings
from helpers import (
    across_two_rooms,
    area,
    crowd,
    listed,
    outline,
    parts_of,
    scenario,
    turned,
    two_rooms,
    two_storeys,
)


def placed(parts, exit_box, crowd_box, count, degrees=0, offset=(0, 0, 0)):
    """A scenario whose markers turn and move with the building."""
    *parts, way_out, where = (
        Part(part.name, part.triangles + offset)
        for part in turned([*parts, Part("Exit", exit_box), Part("Crowd", crowd_box)], degrees)
    )
    return scenario(parts, {"Out": (way_out.prism(),)}, crowd(count, (where.prism(),)))


def mean_time(given):
    return np.mean([simulate(seeded(given, seed)).evacuation_time for seed in range(6)])


@pytest.fixture(scope="module")
def rooms_placed():
    def make(**where):
        return placed(
            two_rooms(0.9), box((11, 0, 0), (12, 6, 2)), box((0, 0, 0), (6, 6, 2)), 60, **where
        )

    return make, mean_time(make())


@pytest.mark.slow
@pytest.mark.parametrize(
    "where", [{"degrees": 17}, {"degrees": 45}, {"offset": (512_345.67, 5_412_345.89, 312.4)}]
)
def test_turning_or_moving_a_building_changes_the_time_by_under_5_percent(rooms_placed, where):
    make, plain = rooms_placed
    assert mean_time(make(**where)) == pytest.approx(plain, rel=0.05)


@pytest.mark.parametrize("degrees", [0, 30, 45])
def test_a_narrow_door_stays_open_on_a_200_m_ground_plane(degrees):
    parts = [*two_rooms(0.76)[1:], Part("Ground", sheet(-100, -100, 100, 100))]
    result = simulate(
        placed(parts, box((11, 0, 0), (12, 6, 2)), box((0, 0, 0), (5, 6, 2)), 20, degrees)
    )
    assert result.evacuated == 20
    assert len(result.plan.surface) < 150_000, "of the plane's four million cells"


def test_a_turned_building_has_its_tracks_facing_and_files_in_the_scenes_coordinates():
    way_out = box((11, 0, 0), (12, 6, 2))
    where = box((1, 2.9, 0), (1.5, 3.1, 2))
    result = simulate(placed(two_rooms(), way_out, where, 1, 30, (100, 200, 5)))
    along = (to_plan(result.tracks.position) - (100 + 200j)) * np.exp(-1j * np.radians(30))
    assert along[[0, -1]] == pytest.approx([1.25 + 3j, 11 + 3j], abs=0.35)
    assert np.degrees(np.median(result.tracks.facing)) == pytest.approx(30, abs=3)
    assert wall_crossings(result) == 0


def test_a_stair_with_open_risers_takes_as_long_as_a_solid_one():
    solid = two_storeys()
    treads = [
        box(
            (2 + n * 5 / 17, 0, (n + 0.5) * 3 / 17 - 0.04),
            (2 + (n + 1) * 5 / 17 - 0.02, 2, (n + 0.5) * 3 / 17),
        )
        for n in range(17)
    ]
    times = [
        simulate(
            scenario(parts, {"Out": area(0, 4, 1, 6)}, listed((11, 5, 3), speed=1.3))
        ).evacuation_time
        for parts in (solid, solid[:2] + parts_of(Treads=treads))
    ]
    assert times[1] == pytest.approx(times[0], rel=0.03)


def test_an_ifc_door_opens_a_wall_that_has_no_hole():
    parts = two_rooms(door=0) + parts_of(**{"IfcDoor/D": [box((5.95, 2.5, 0), (6.05, 3.5, 2.1))]})
    assert simulate(across_two_rooms(parts=parts)).evacuated == 20


def house(*gaps, roof=True):
    """12 x 8 m on a lawn, with gaps from x to x in its south wall and a window in its north."""
    edges = np.reshape([0, *np.ravel(gaps), 12], (-1, 2))
    south = [box((a, -0.3, 0), (b, 0, 2.6)) for a, b in edges] + [box((0, -0.3, 2.1), (12, 0, 2.6))]
    north = [wall(0, 8, 4, 8), wall(4, 8, 6, 8, 0, 0.9), wall(6, 8, 12, 8)]
    return parts_of(
        Lawn=[sheet(-8, -8, 20, 16)],
        Walls=[
            *south,
            *north,
            wall(0, 0, 0, 8),
            wall(12, 0, 12, 8),
            wall(6, 0, 6, 3),
            wall(6, 4, 6, 8),
        ],
        **({"Roof": [box((-0.5, -0.8, 2.6), (12.5, 8.5, 2.8))]} if roof else {}),
    )


@pytest.mark.parametrize("degrees", [0, 25])
@pytest.mark.parametrize("roof", [True, False])
def test_openings_in_the_outer_wall_are_found_but_no_window_or_inner_door(degrees, roof):
    parts = turned(house((2, 3), (8, 10.4), roof=roof), degrees)
    exits = propose_exits(scenario(parts, [], crowd(1)))
    doors = [way_out.area[0].rectangle() for way_out in exits]
    back = np.exp(-1j * np.radians(degrees))
    assert [door.centre * back for door in doors] == pytest.approx(
        [2.5 - 0.2j, 9.2 - 0.2j], abs=0.35
    )
    assert [door.length for door in doors] == pytest.approx([1, 2.4], abs=0.35)


def test_with_no_exit_and_no_area_everyone_starts_indoors_and_gets_out():
    result = simulate(scenario(house((2, 3)), [], crowd(40)))
    assert result.evacuated == 40
    assert (
        (result.plan.people.position > (0, -0.3, -0.1))
        & (result.plan.people.position < (12, 8, 0.1))
    ).all()
    assert "No exit is marked, so these were found: 'South opening 1'." in result.warnings


def test_a_building_with_no_opening_is_refused():
    with pytest.raises(InputError, match="There is no exit"):
        plan(scenario(two_rooms(), [], crowd(5)))


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        (two_rooms(door=0.25), "a gap too narrow"),
        (
            two_rooms() + parts_of(Beam=[box((5.8, 2, 1.2), (6.2, 4, 2.5))]),
            "low headroom, 1.20 m under 'Beam'",
        ),
        (
            two_rooms() + parts_of(Leaf=[box((5.98, 2.5, 0), (6.02, 3.5, 2))]),
            "'Leaf' is in the way",
        ),
        (
            parts_of(
                Floor=[sheet(0, 0, 6, 6, 0.5), sheet(6, 0, 12, 6)],
                Walls=outline(0, 0, 12, 6),
                Roof=[sheet(0, 0, 12, 6, 3)],
            ),
            "a step too high, 0.50 m",
        ),
        (
            parts_of(Floor=[sheet(0, 0, 5.7, 6), sheet(6.3, 0, 12, 6)], Walls=outline(0, 0, 12, 6)),
            "a gap in the floor",
        ),
    ],
)
def test_the_check_names_what_cuts_a_room_off(parts, cause):
    (sentence,) = check_model(across_two_rooms(parts=parts)).sentences
    assert cause in sentence


def test_the_check_lists_a_shaft_and_is_silent_on_a_sound_building():
    assert check_model(across_two_rooms()).sentences == []
    parts = two_rooms() + parts_of(Shaft=outline(1, 1, 3, 3), Roof=[sheet(0, 0, 12, 6, 2.5)])
    (sentence,) = check_model(across_two_rooms(parts=parts)).sentences
    assert sentence.startswith(("3.", "4.0 m2"))


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        (np.eye(3) * 1000, "unit"),
        (np.eye(3) * 100, "unit"),
        (np.eye(3) * 0.01, "unit"),
        (np.eye(3)[[0, 2, 1]], "on its side"),
    ],
)
def test_a_model_of_the_wrong_size_or_on_its_side_is_told_so(matrix, message):
    parts = [Part(part.name, part.triangles @ matrix) for part in house((2, 3))]
    with pytest.raises(InputError, match=message):
        plan(scenario(parts, [], crowd(10)))


def test_input_past_a_limit_is_refused_before_any_work():
    fine = across_two_rooms()
    with pytest.raises(InputError, match="number of exits must be from 0 to 200"):
        replace(fine, exits=tuple(Exit(str(n), area(0, 0, 1, 1)) for n in range(201)))
    with pytest.raises(InputError, match="all crowds must be from 0 to 250,000"):
        Scenario(
            building=fine.building,
            exits=(),
            crowds=tuple(Crowd(name=n, count=200_000) for n in "ab"),
        )
    with pytest.raises(InputError, match="limit is 10,000,000"):
        Building((Part("Dust", np.zeros((100_001, 3, 3))),) * 100)
    with pytest.raises(InputError, match="500,000 m2"):
        plan(scenario(parts_of(Plain=[sheet(0, 0, 900, 900)]), {"Out": area(0, 0, 1, 1)}, crowd(1)))
