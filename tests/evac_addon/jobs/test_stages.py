import json
import time

import bpy
import pytest

from evac.engine.building import meshing
from evac.engine.tasks.runs import simulate_for_bake
from evac.evac_addon.bake.baked import bake_id
from evac.evac_addon.blender import slicing
from evac.evac_addon.jobs import reports
from evac.evac_addon.jobs.job import Job, JobError
from evac.evac_addon.jobs.stages import stages
from evac.evac_addon.jobs.storing import bake_in_steps
from evac.evac_addon.operators import background
from evac.evac_addon.scene import staleness
from evac.evac_addon.scene.reading import read_scenario
from helpers_blender import inventory, people, shown, sidebar_text


def read(scene):
    return read_scenario(scene, scene.view_layers[0])


def click(scene):
    job = Job()
    for step in stages(
        job,
        scene,
        scene.view_layers[0],
        lambda scenario: (simulate_for_bake, scenario),
        lambda scene, answer: bake_in_steps(scene, answer, ""),
    ):
        time.sleep(0.02 * step.waits)
    return job


@pytest.mark.slow
def test_the_report_follows_its_own_bake_and_is_saved_with_it(room, tmp_path):
    bpy.ops.evac.simulate()
    job = click(room)
    assert len(people()) == 12
    assert (room.evac.report, reports.is_expected(room)) == ("", True)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "early.blend"))
    assert job.finished
    assert f"{json.loads(room.evac.summary)['evacuation_time']:.1f} s" in room.evac.report
    bpy.ops.evac.clear()
    reports.collect()
    assert room.evac.report == ""


@pytest.mark.slow
def test_the_outcome_is_known_before_the_bake_and_a_script_shares_the_jobs_cache(room, monkeypatch):
    steps = stages(
        Job(),
        room,
        room.view_layers[0],
        lambda scenario: (simulate_for_bake, scenario),
        lambda scene, answer: bake_in_steps(scene, answer, ""),
    )
    outcome = next(step.outcome for step in steps if step.outcome or time.sleep(0.02))
    assert (outcome["evacuated"], bake_id(room)) == (12, None)
    steps.close()
    monkeypatch.delattr(meshing, "build_surface")
    bpy.ops.evac.simulate()
    assert json.loads(room.evac.summary)["evacuation_time"] == outcome["evacuation_time"]


def test_a_report_that_fails_says_why_and_leaves_the_bake(room):
    class Dead:
        finished = True

        def wait(self):
            raise JobError("The simulation stopped unexpectedly")

    bpy.ops.evac.simulate()
    room.evac.report = ""
    reports.expect(room, Dead())
    with pytest.raises(RuntimeError, match="stopped unexpectedly"):
        bpy.ops.evac.open_report(page="REPORT")
    assert len(people()) == 12


def test_a_bake_that_is_stopped_changes_nothing_or_else_is_finished(room):
    bpy.ops.evac.simulate()
    bpy.ops.evac.look_inside()
    before = inventory()
    first = bake_id(room)
    animation = simulate_for_bake(read(room))
    for share, is_replaced in ((0.9, False), (1, True)):
        steps = bake_in_steps(room, animation, "")
        next(done for done in steps if done >= share)
        steps.close()
        assert (bake_id(room) != first) == is_replaced
        assert inventory()[0] == before[0]
        assert len(shown(room, 2)) == 12


def test_a_bake_that_is_stopped_leaves_people_hidden_and_selected_as_they_were(room):
    bpy.ops.evac.simulate()
    people()[0].hide_set(True)
    people()[1].select_set(True)
    steps = bake_in_steps(room, simulate_for_bake(read(room)), "")
    next(steps)
    assert not any(person.visible_get() for person in people())
    steps.close()
    assert [person for person in people() if person.hide_get()] == people()[:1]
    assert [person for person in people() if person.select_get()] == people()[1:2]


def test_the_sidebar_gives_the_time_while_the_run_is_still_being_baked(room, monkeypatch):
    summary = simulate_for_bake(read(room)).summary
    time_taken = f"got out in {summary['evacuation_time']:.1f}"
    assert time_taken not in sidebar_text()
    monkeypatch.setattr(background.status, "outcome", summary)
    assert time_taken in sidebar_text()


def test_a_scene_reads_the_same_in_portions(room, monkeypatch):
    for obj in room.objects[:][::2]:
        obj.hide_set(True)
    whole = staleness.signature(read(room))
    monkeypatch.setattr(slicing, "_LEAST", 1)
    assert staleness.signature(read(room)) == whole


def test_a_change_between_two_slices_of_the_check_for_changes_is_seen(room, monkeypatch):
    monkeypatch.setattr(staleness, "_SLICE", 0)
    for _ in range(3):
        assert staleness._read_on(room)
    bpy.data.objects.remove(next(obj for obj in room.objects if obj.type == "MESH"))
    while staleness._read_on(room):
        pass
    assert staleness._reading(room).states[0] == staleness.signature(read(room))
