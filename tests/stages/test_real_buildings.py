import numpy as np
import pytest

from evac.cli.main import main
from evac.engine import load_scenario, simulate
from evac.engine.verify.inspection import wall_crossings
from helpers import (
    BUILDINGS,
    REAL_BUILDINGS,
    needs_buildings,
    read_people,
    read_summary,
)

pytestmark = needs_buildings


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
