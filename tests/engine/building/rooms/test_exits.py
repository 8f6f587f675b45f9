"""An exit is its opening, however it is marked, and every way out is found once."""

import numpy as np
import pytest

from evac.engine import InputError, plan, simulate
from evac.engine.analysis.rooms import links_of
from evac.engine.scenario.areas import Prism
from evac.engine.scenario.building import Building, Part
from evac.engine.scenario.shapes import box, quad, sheet, stair, wall
from evac.engine.simulation.observers.counter import steady_flow
from evac.engine.verify.cases import rooms
from helpers import area, crowd, house, outline, parts_of, said, scenario, turned

GROUND = parts_of(Ground=[sheet(-6, -6, 20, 14, -0.02)])
MARKERS = {
    "a plane in the door": (10.1, 3.5, 10.1, 4.5),
    "a cube that ends at the outer face": (8.2, 3, 10.2, 5),
    "4 m deep inside": (6, 3.4, 10, 4.6),
    "4 m deep outside": (10.2, 2, 14.2, 6),
    "4 m on both sides": (6, 2, 14, 6),
    "half of the door": (9.9, 4, 10.3, 4.5),
}


def leaving(parts, marker, count=60, **settings):
    exits = {"Out": area(*marker)} if marker else {}
    return scenario(parts, exits, crowd(count, area(0, 0, 6, 8), in_parties=0), **settings)


def exit_rows(source):
    return [row for row in links_of(source) if row.exit]


@pytest.mark.slow
@pytest.mark.parametrize("ground", [[], GROUND], ids=["no ground", "ground"])
def test_the_size_and_side_of_a_marker_do_not_change_the_time(ground):
    times = [
        simulate(leaving(house() + ground, marker, 40)).evacuation_time
        for marker in (None, *MARKERS.values())
    ]
    assert np.ptp(times) < 0.05 * min(times)


def test_a_marker_inside_the_door_does_not_lift_the_design_limit():
    result = simulate(leaving(house(door=1.8), (9, 3.1, 10, 4.9), 100, calibration="design"))
    assert steady_flow(result.exit_times) <= 1.33 * 1.8


def test_a_recess_in_a_plan_is_a_door_although_nothing_lies_beyond_it():
    corners = [(0, 0), (10, 0), (10, 3.5), (10.4, 3.5), (10.4, 4.5), (10, 4.5), (10, 8), (0, 8)]
    parts = parts_of(
        Floor=[sheet(0, 0, 10, 8), sheet(10, 3.5, 10.4, 4.5)],
        Walls=[wall(*corners[n - 1], *corners[n]) for n in range(8)],
    )
    for marker in [(10.1, 3.5, 10.4, 4.5), (7, 2, 10.4, 6)]:
        (row,) = exit_rows(plan(leaving(parts, marker)))
        assert (row.x, row.width) == pytest.approx((10.1, 1), abs=0.12)


def test_a_narrow_marker_and_one_on_open_floor_each_get_a_note():
    assert said(plan(leaving(house(), MARKERS["half of the door"])), "use all 1.00 m")
    result = simulate(leaving(house(), (7, 1, 8, 2), 10))
    assert said(result, "no door or opening")
    assert result.tracks.position[:, 0].max() < 9.9
    assert not plan(leaving(house(), MARKERS["4 m deep outside"])).warnings


@pytest.mark.parametrize("degrees", [0, 31])
def test_clear_width_leaves_out_the_frame(degrees):
    door = [
        box((10.05, 3.5, 0), (10.15, 3.58, 2.1)),
        box((10.05, 4.42, 0), (10.15, 4.5, 2.1)),
        box((10.08, 3.58, 0), (10.12, 4.42, 2.05)),
    ]
    parts = turned(house() + parts_of(**{"IfcDoor/Main": door}), degrees)
    (row,) = exit_rows(plan(scenario(parts, {}, crowd(5))))
    assert row.width == pytest.approx(0.84, abs=0.01)
    assert "Main" in row.name


@pytest.mark.parametrize("width", [0.4, 0.55])
def test_an_outer_opening_is_an_exit_at_any_width_that_people_pass(width):
    result = simulate(leaving(house(door=width), None, 5))
    (row,) = exit_rows(result)
    assert (result.evacuated, row.width) == (5, width)


@pytest.mark.parametrize(("degrees", "name"), [(0, "East"), (90, "North"), (270, "South")])
def test_an_exit_is_named_after_the_face_that_it_is_in(degrees, name):
    planned = plan(scenario(turned(house(x=30), degrees), {}, crowd(5)))
    assert planned.scenario.exits[0].name.startswith(name)


def test_an_entrance_on_a_half_level_is_found():
    parts = house(sill=1.4) + parts_of(
        Steps=[stair((5, 0, 0), (7.4, 8, 1.4), 8)], Landing=[box((7.4, 0, 0), (10.2, 8, 1.4))]
    )
    walls = parts[0].triangles.reshape(-1, 12, 3, 3)
    west = [box((-0.2, 0, 0), (0, 3, 4.4)), box((-0.2, 4.8, 0), (0, 8, 4.4))]
    parts[0] = Part("Walls", np.concatenate([*np.delete(walls, 2, axis=0), *west]))
    rows = exit_rows(plan(scenario(parts, {}, crowd(10))))
    assert sorted((row.z, row.width) for row in rows) == [(0, 1.8), (1.4, 1)]


def test_a_stray_object_is_named_and_hides_no_door():
    stray = parts_of(Cube=[box((12_000, 0, 0), (12_002, 2, 2))])
    planned = plan(leaving(house() + stray, None))
    assert len(exit_rows(planned)) == 1
    (warning,) = said(planned, "far from the building: all or part of 'Cube'")
    assert warning.topic == ("stray-objects", "Cube")


def test_sloping_ground_is_cut_back_like_flat_ground():
    def cells(rise):
        far = [(-300, -300, -rise), (300, -300, -rise), (300, 300, rise), (-300, 300, rise)]
        ground = parts_of(Ground=[quad(*far) - (0, 0, 0.1 + rise / 75)])
        return len(plan(leaving(house() + ground, None)).surface)

    assert cells(9) < 1.2 * cells(0) < 120_000


def test_whatever_is_cut_to_open_a_door_is_named():
    blocked = parts_of(
        **{"IfcDoor/Main": [box((10, 3.5, 0), (10.2, 4.5, 2.1))]},
        Cupboard=[box((9.4, 3, 0), (9.99, 5, 2))],
    )
    assert said(plan(leaving(house() + blocked, None)), "cut through 'Cupboard'")


def test_a_door_that_cannot_be_passed_is_named():
    blocked = parts_of(
        **{"IfcDoor/Drum": [box((10, 3.5, 0), (10.2, 4.5, 2.1))]},
        Cupboard=[box((9.2, 3, 0), (9.85, 5, 2))],
    )
    with pytest.raises(InputError, match="IfcDoor/Drum"):
        plan(leaving(house() + blocked, None))


def test_nobody_passes_the_wall_beside_a_deep_passable_door():
    drum = Part("Drum", box((5, 3, 0), (7, 5, 2.2)))
    parts = parts_of(
        Floor=[sheet(0, 0, 12, 8)], Walls=outline(0, 0, 12, 8), Partition=[wall(6, 0, 6, 8)]
    )
    given = scenario(
        Building(tuple(parts), passages=(drum,)),
        {"Out": area(11, 0, 12, 8)},
        crowd(60, area(0, 0, 4, 8)),
    )
    result = simulate(given)
    x, y, _ = result.tracks.position.T
    assert result.evacuated == 60
    assert np.abs(y[np.abs(x - 6) < 0.05] - 4).max() < 1


@pytest.mark.parametrize("door", [0.8, 2.0])
def test_half_of_a_small_room_behind_a_door_is_no_recess(door):
    parts = rooms((-2, -6, 2, 0), (-door / 2, 0, door / 2, 0.4), (-2, 0.4, 2, 4.4))
    given = scenario(parts, {"Out": area(-9, 3.5, 9, 4.4)}, crowd(5, area(-2, -6, 2, 0)))
    (row,) = exit_rows(plan(given))
    assert row.y > 3.5


@pytest.mark.parametrize("degrees", [12, 33, 45])
@pytest.mark.parametrize("declared", [False, True])
def test_a_door_at_the_floors_edge_is_found_once_when_askew_to_the_main_walls(degrees, declared):
    parts = house(door=1.6, thick=0.02, roof=False)
    if declared:
        parts += parts_of(**{"IfcDoor/A": [wall(10, 3.2, 10, 4.8, 0, 2.1)]})
    parts = turned(parts, degrees) + parts_of(Fence=[wall(-30, 40, 150, 40)])
    (row,) = exit_rows(plan(scenario(parts, {}, crowd(5))))
    assert row.width == pytest.approx(1.6, abs=0.03)


@pytest.mark.parametrize("degrees", [0, 9, 27, 36, 45, 63])
def test_an_exit_at_the_end_of_an_oblique_floor_has_its_whole_width(degrees):
    (walkway,) = turned(parts_of(Walkway=[sheet(0, -2, 16, 2)]), degrees)
    (marker,) = turned(parts_of(Marker=[sheet(15.4, -2, 16, 2)]), degrees)
    parts = [*parts_of(Hall=[sheet(-30, -30, 5, 5)]), walkway]
    exits = {"Out": (Prism(Prism.of_triangles(marker.triangles).footprint, 0, 2),)}
    planned = plan(scenario(parts, exits, crowd(1, area(-5, -5, 0, 0))))
    assert planned.routes.exit_width(0) == pytest.approx(4, abs=0.1)
