"""The first tests are the example that docs/grouping.md works out on paper."""

import numpy as np
import pytest

from evac.engine import plan
from evac.engine.scenario import Exit, Grouping
from evac.engine.scenario.shapes import sheet
from helpers import area, crowd, listed, parts_of, scenario, two_rooms, two_storeys

PLACES = {
    "a": (0.5, 0.5), "b": (1.5, 0.5), "c": (0.5, 1.5), "d": (1.5, 1.5),
    "e": (3, 3),
    "f": (5, 1),
    "g": (6.5, 0.5), "h": (7.5, 0.5), "i": (7, 1.5),
    "j": (10.5, 3), "k": (11.5, 3),
}  # fmt: skip


def example(**weights):
    people = listed(*PLACES.values(), party=[""] * 9 + ["family"] * 2)
    exits = {"West": area(-2, 0, -1, 4), "East": area(13, 0, 14, 4)}
    floor = parts_of(Floor=[sheet(-2, 0, 14, 4)])
    return plan(
        scenario(floor, exits, people, grouping=Grouping(cell=2, refine=False, **weights))
    ).groups


def members(groups):
    return ["".join(np.array(list(PLACES))[groups.group == number]) for number in (0, 1)]


def test_the_worked_example():
    groups = example()
    assert groups.grid.index[:, 1:].tolist() == [[0, 0], [1, 1], [2, 0], [3, 0], [5, 1]]
    assert groups.grid.value.tolist() == [0.5, 0.125, 0.125, 0.375, 0.75]
    assert groups.cores.tolist() == [4, 0]
    assert members(groups) == ["ghijk", "abcdef"]
    assert groups.group_exit.tolist() == [1, 0]


def test_the_worked_example_without_relationships():
    groups = example(density_weight=1, relation_weight=0)
    assert groups.cores.tolist() == [0, 3]
    assert members(groups) == ["abcde", "fghijk"]


def published(parts, exits, *crowds, cell=2):
    return plan(scenario(parts, exits, *crowds, grouping=Grouping(cell=cell, refine=False))).groups


ENDS = {"West": area(0, 0, 0.5, 6), "East": area(11.5, 0, 12, 6)}


def test_equal_cells_queue_by_x_then_y():
    groups = published(two_rooms(), ENDS, listed((9, 1), (1, 5), (1, 1)))
    assert groups.group.tolist() == [0, 1, 0]


def test_there_are_fewer_groups_than_exits_when_the_queue_runs_out():
    assert published(two_rooms(), ENDS, listed((1, 1), (3, 3))).group.tolist() == [0, 0]


def test_cells_on_different_storeys_are_not_adjacent():
    groups = published(two_storeys(), ENDS, listed((9, 5, 3), (9, 5, 0)))
    assert groups.group.tolist() == [1, 0]


def test_an_exit_closed_from_the_start_makes_no_group():
    exits = [Exit("West", ENDS["West"], closes_at=0), Exit("East", ENDS["East"])]
    groups = published(two_rooms(), exits, crowd(40))
    assert groups.group_exit.tolist() == [1]


def test_a_member_who_cannot_reach_the_groups_exit_takes_their_own():
    groups = published(two_rooms(door=0), ENDS, listed((5, 1), (5.5, 1), (6.5, 1)))
    assert groups.group.tolist() == [0, 0, 0]
    assert groups.exit.tolist() == [0, 0, 1]


def test_an_assigned_exit_overrides_the_groups():
    groups = published(two_rooms(), ENDS, listed((1, 1), (1.5, 1), exits=["", "East"]))
    assert groups.exit.tolist() == [0, 1]


def test_the_default_cell_gives_16_cells_for_each_exit():
    grid = published(two_rooms(), ENDS, crowd(40), cell=None).grid
    assert 72 / grid.side**2 == pytest.approx(32, rel=0.03)
