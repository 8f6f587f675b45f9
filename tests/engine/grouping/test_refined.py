import numpy as np
import pytest

from evac.engine import plan, simulate
from evac.engine.analysis.walks import Walks
from evac.engine.display.colours import appearance, palette
from evac.engine.scenario import Grouping
from evac.engine.studies.comparison import parties_split
from evac.engine.verify.cases import Bench, rooms, seeded
from evac.engine.verify.venues import venues
from helpers import area, crowd, listed, scenario, track_of, two_rooms, two_storeys

ENDS = {"West": area(0, 0, 0.5, 6), "East": area(11.5, 0, 12, 6)}


def narrow_and_wide(*crowds, **settings):
    parts = rooms((0, 0, 24, 10), (-0.5, 4.6, 0, 5.4), (24, 4, 24.5, 6))
    exits = {"Narrow": area(-0.5, 4.6, 0, 5.4), "Wide": area(24, 4, 24.5, 6)}
    return scenario(parts, exits, crowd(200, area(0, 0, 11, 10)), *crowds, **settings)


@pytest.mark.parametrize("strategy", ["grid", "quickest"])
def test_a_far_wide_exit_relieves_a_near_narrow_one(strategy):
    nearest, other = (simulate(narrow_and_wide(strategy=one)) for one in ("nearest", strategy))
    assert np.bincount(nearest.outcome.exit).tolist() == [200]
    assert np.bincount(other.outcome.exit).min() > 30
    assert other.evacuation_time < 0.6 * nearest.evacuation_time
    assert parties_split(other) == 0


def test_with_quickest_nobody_dithers_between_the_exits():
    result = simulate(narrow_and_wide(listed((11.9, 5)), strategy="quickest"))
    for person in range(result.people):
        x = track_of(result, person)[::20, 0]
        strides = np.diff(x)[np.abs(np.diff(x)) > 1]
        assert np.count_nonzero(np.diff(np.sign(strides))) <= (0 if person == 200 else 1)


@pytest.mark.parametrize("strategy", ["grid", "quickest"])
@pytest.mark.parametrize("name", ["inner-door", "two-stairs-one-exit"])
def test_the_narrowest_point_on_the_way_counts_and_not_only_the_exit(tmp_path, name, strategy):
    case = next(one for one in venues() if one.name == name)
    nearest, other = (
        Bench(tmp_path).run(case.varied(one, settings={"strategy": one}))
        for one in ("nearest", strategy)
    )
    assert other.evacuation_time < 0.8 * nearest.evacuation_time


def test_no_group_forms_across_a_wall_or_a_slab():
    groups = plan(scenario(two_rooms(door=0), ENDS, listed((5.5, 1), (5.6, 2), (6.5, 1)))).groups
    assert groups.group[0] == groups.group[1] != groups.group[2]
    exits = {"Below": area(11, 4, 12, 6), "Above": area(11, 4, 12, 6, 3)}
    groups = plan(scenario(two_storeys(), exits, listed((9, 5, 0), (9, 5, 3)))).groups
    assert groups.exit.tolist() == [0, 1]


def test_a_party_on_a_cell_border_is_split_by_the_published_steps_only():
    people = listed(
        (1, 3), (1.2, 2), (11, 3), (10.5, 2), (5.5, 3), (6.5, 3), party=[""] * 4 + ["a"] * 2
    )
    published, refined = (
        simulate(
            scenario(
                two_rooms(4),
                ENDS,
                people,
                grouping=Grouping(cell=2, refine=refine, relation_weight=0),
            )
        )
        for refine in (False, True)
    )
    assert (parties_split(published), parties_split(refined)) == (1, 0)


def test_a_party_whose_members_are_assigned_apart_obeys():
    people = listed((5, 3), (5, 4), party="aa", exits=["West", "East"])
    assert simulate(scenario(two_rooms(), ENDS, people)).outcome.exit.tolist() == [0, 1]


def test_more_exits_than_people_and_an_exit_that_nobody_can_reach():
    exits = {f"Exit {x}": area(x, 0, x + 0.5, 0.5) for x in (0, 2, 4, 8, 10)}
    result = simulate(scenario(two_rooms(door=0), exits, listed((1, 5), (4, 5))))
    assert result.evacuated == 2
    assert len(result.plan.groups.group_exit) <= 2
    assert "Nobody can reach exit 'Exit 8'." in result.warnings


def test_relation_weight_moves_the_core_to_closely_tied_people():
    strangers = [(1 + 0.45 * (n % 2), 0.3 + 0.45 * (n // 2)) for n in range(6)]
    people = listed(*strangers, (8.5, 4.5), (9, 5), (9.5, 4.5), party=[""] * 6 + ["family"] * 3)

    def first_core(weight):
        grouping = Grouping(cell=2, relation_weight=weight)
        groups = plan(scenario(two_rooms(), ENDS, people, grouping=grouping)).groups
        return groups.grid.index[groups.cores[0], 1:].tolist()

    assert (first_core(0.1), first_core(1)) == ([0, 0], [4, 2])


@pytest.mark.parametrize("strategy", ["grid", "nearest", "quickest"])
def test_no_strategy_splits_a_party(tmp_path, strategy):
    case = next(one for one in venues() if one.name == "classrooms")
    loaded = Bench(tmp_path).load(case.varied(strategy, settings={"strategy": strategy}))
    assert [parties_split(simulate(seeded(loaded, seed))) for seed in (1, 2)] == [0, 0]


def test_a_party_walks_at_its_slowest_members_pace():
    party = listed((1, 2.6), (1, 3.4), speed=[0.7, 1.6], party="aa")
    walks = Walks.of(simulate(scenario(two_rooms(3), {"Out": ENDS["East"]}, party)).tracks)
    assert np.median(walks.speed[walks.person == 1]) < 0.9


def test_twenty_colours_stay_apart_for_every_kind_of_vision():
    looks = appearance(palette(20))
    distance = np.linalg.norm(looks[:, :, None] - looks[:, None], axis=3) + np.eye(20)
    assert distance.min() > 0.05, "over twice what the eye can just tell apart"
