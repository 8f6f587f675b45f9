"""Whatever comes in gives a result or a named error, never a traceback."""

import shutil
import tempfile
import tomllib
from pathlib import Path

import numpy as np
import pytest
import tomli_w
from hypothesis import given, settings
from hypothesis import strategies as st

from evac.engine import InputError, load_scenario, simulate
from evac.engine.scenario.building import Part
from evac.engine.scenario.shapes import sheet
from evac.engine.tasks.checking import check_model
from helpers import SAMPLES, area, crowd, scenario


def outcome_is_sound(run):
    try:
        result = run()
    except InputError as error:
        return str(error).endswith((".", "?")) and "\n" not in str(error)
    counted = result.evacuated + result.trapped + result.unfinished == result.people
    return counted and np.isfinite(result.tracks.position).all()


coordinates = st.one_of(st.integers(0, 8).map(float), st.floats(-1, 9))
heights = st.one_of(st.sampled_from([0.0, 0.2, 2.5]), st.floats(-1, 5))
triangles = st.lists(
    st.tuples(*[st.tuples(coordinates, coordinates, heights)] * 3), min_size=1, max_size=12
)


@pytest.mark.slow
@settings(max_examples=80)
@given(triangles, st.booleans(), st.booleans(), st.sampled_from(["Soup", "IfcDoor/Soup"]))
def test_any_triangles(soup, floored, marked, name):
    parts = [Part(name, np.array(soup))] + [Part("Floor", sheet(0, 0, 8, 8))] * floored
    one = scenario(parts, {"Out": area(0, 0, 1, 8)} if marked else [], crowd(4), time_limit=20)

    def run():
        check_model(one)
        return simulate(one)

    assert outcome_is_sound(run)


FILE = tomllib.loads(
    """
    format = 1
    building = {model = "hall.wkt", up = "z", unit = "m", ignore = [], passable = []}
    exits = [{name = "East", box = [[25, 9, 0], [25.5, 10.2, 2]], closes_at = 30}]
    hazards = [{box = [[4, 4, 0], [6, 6, 2]], starts_at = 1, speed_factor = 0.5}]
    measures = [{name = "Line", line = [[5, 1, 0], [5, 3, 0]]}]
    grouping = {density_weight = 1, relation_weight = 1, cell = 4, refine = true, consistency = 1}
    settings = {seed = 1, strategy = "grid", calibration = "design", fps = 5}
    [[crowds]]
    box = [[0, 0, 0], [9, 9, 2]]
    count = 6
    profile = "imo"
    speed = {mean = 1.3, sd = 0.2}
    stair_speed = {up = 0.6, down = 0.7}
    delay = {min = 0, max = 1}
    in_parties = 0.5
    exit = "East"
    rate = 5
    [[crowds]]
    people = "staff.csv"
    ties = "staff_ties.csv"
    """
)


def places(table, path=()):
    for key, value in table.items() if isinstance(table, dict) else enumerate(table):
        yield (*path, key)
        if isinstance(value, dict | list):
            yield from places(value, (*path, key))


odd_values = st.recursive(
    st.one_of(
        st.integers(-3, 30),
        st.integers(),
        st.floats(),
        st.booleans(),
        st.text(max_size=4),
        st.dates(),
    ),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=2)
    ),
    max_leaves=4,
)


@pytest.mark.slow
@settings(max_examples=200)
@given(st.sampled_from(list(places(FILE))), st.none() | odd_values)
def test_any_value_at_any_place_in_a_scenario_file(place, value):
    table = inner = tomllib.loads(tomli_w.dumps(FILE))
    table["settings"]["time_limit"] = 2
    for key in place[:-1]:
        inner = inner[key]
    if value is None:
        del inner[place[-1]]
    else:
        inner[place[-1]] = value
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(SAMPLES, folder, dirs_exist_ok=True)
        (path := Path(folder) / "a.toml").write_text(tomli_w.dumps(table), encoding="utf-8")
        assert outcome_is_sound(lambda: simulate(load_scenario(path)))
