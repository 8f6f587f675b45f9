from dataclasses import replace

import numpy as np
import pytest

from evac.cli.main import main
from evac.engine import load_scenario, plan, simulate
from evac.engine.tasks.checking import propose_exits
from evac.engine.verify.inspection import wall_crossings
from helpers import (
    BUILDINGS,
    REAL_BUILDINGS,
    needs_buildings,
    read_people,
    read_summary,
    said,
)

pytestmark = [needs_buildings, pytest.mark.slow]


@pytest.mark.parametrize("name", REAL_BUILDINGS)
def test_everyone_gets_out_from_every_storey(name, tmp_path):
    assert main(["run", str(BUILDINGS / f"{name}.toml"), "--out", str(tmp_path)]) == 0
    summary = read_summary(tmp_path)
    assert summary["evacuated"] == summary["people"]
    upstairs = np.mean([float(row["z"]) > 2 for row in read_people(tmp_path)])
    assert upstairs > 0.15 or name == "buw"


@pytest.mark.parametrize("name", ["duplex", "fzk_haus"])
def test_nobody_walks_through_anything(name):
    scenario = load_scenario(BUILDINGS / f"{name}.toml")
    assert wall_crossings(simulate(scenario)) == 0


@pytest.mark.parametrize("name", ["duplex", "fzk_haus", "office_a"])
def test_the_exits_that_are_found_are_exactly_the_outer_doors(name):
    scenario = load_scenario(BUILDINGS / f"{name}.toml")
    marked, found = (
        np.array([one.area[0].rectangle().centre for one in exits])
        for exits in (scenario.exits, propose_exits(replace(scenario, exits=())))
    )
    assert len(found) == len(marked)
    assert np.abs(marked[:, None] - found).min(axis=1).max() < 0.3


def test_an_ifc_file_and_a_head_count_are_enough(tmp_path):
    pytest.importorskip("ifcopenshell")
    model = (BUILDINGS / "duplex.ifc").as_posix()
    (tmp_path / "a.toml").write_text(f"building.model = '{model}'\ncrowds = [{{count = 30}}]")
    result = simulate(load_scenario(tmp_path / "a.toml"))
    assert (result.evacuated, len(result.plan.scenario.exits)) == (30, 4)
    assert 0.2 < np.mean(result.plan.people.position[:, 2] > 2) < 0.7
    assert result.plan.people.position[:, 2].max() < 4, "nobody starts on the roof"


@pytest.mark.parametrize(("name", "cause"), [("jesse", "m2 of floor"), ("niedriha", "0.35 m")])
def test_people_start_in_rooms_and_cut_off_floor_is_named(name, cause):
    pytest.importorskip("ifcopenshell")
    planned = plan(load_scenario(BUILDINGS / f"{name}.toml"))
    assert planned.routes.layout.indoors[planned.people.cell].all()
    assert np.isfinite(planned.surface.headroom[planned.people.cell]).mean() > 0.95
    assert said(planned, cause)
