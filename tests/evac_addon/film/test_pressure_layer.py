import json

import bpy
import pytest

from evac.engine import compare, run_study, simulate
from evac.engine.tasks.animating import animate
from evac.evac_addon.jobs.storing import bake
from evac.evac_addon.scene.reading import read_scenario
from helpers import press
from helpers_blender import sidebar_text


def scenario_of(scene):
    return read_scenario(scene, scene.view_layers[0])


@pytest.mark.slow
def test_the_sidebar_and_the_film_show_where_it_was_dangerous(room, monkeypatch):
    press(monkeypatch, lambda agents, _: 2000 * (agents.position == agents.position[0]))
    room.evac.urgency = "PUSHING"
    result = simulate(scenario_of(room))
    assert result.plan.scenario.settings.regime == "pushing"
    bake(room, animate(result))
    bpy.ops.evac.set_up_film()
    assert "Evac pressure" not in room.objects
    room.evac.show_pressure = True
    layer = room.objects["Evac pressure"]
    assert layer.data.polygons
    assert not layer.hide_render
    assert "Over 1,600, danger" in {curve.body for curve in bpy.data.curves}
    text = sidebar_text()
    assert "1 person bore a dangerous pressure" in text
    assert "The greatest pressure was 2,000 N/m" in text
    assert "Over 1,600, danger" in text


def test_a_study_and_a_comparison_from_before_pressure_are_still_shown(room):
    def without_pressure(entry):
        return {key: value for key, value in entry.items() if "pressure" not in key}

    room.objects["Class"].evac.count = 1
    given = scenario_of(room)
    results = {"study": run_study(given, 1, jobs=1), "comparison": compare(given)}
    for name, result in results.items():
        setattr(room.evac, name, json.dumps(result.summary | {"signature": ""}))
    assert "In danger" in sidebar_text()
    for name in results:
        older = json.loads(getattr(room.evac, name), object_hook=without_pressure)
        setattr(room.evac, name, json.dumps(older))
    text = sidebar_text()
    assert "1 person is out within" in text
    assert "Nearest" in text
    assert "In danger" not in text
