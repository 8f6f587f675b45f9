import json

import bpy
import numpy as np
import pytest
from matplotlib.image import imread

from evac.engine import simulate
from evac.engine.display.departures import WALK_ON
from evac.engine.tasks import animating
from evac.evac_addon.bake import keyframing
from evac.evac_addon.bake.baked import collection_for
from evac.evac_addon.scene.reading import read_scenario
from helpers import track_of
from helpers_blender import add_empty, inventory, people, places, run_python, shown


def test_each_person_is_one_keyframed_object_coloured_by_group(room):
    add_empty(room, "Back", "EXIT", (0.25, 3, 1), (0.25, 3, 1))
    assert bpy.ops.evac.simulate() == {"FINISHED"}
    assert len(people()) == 12
    assert all(person.parent is None and person.animation_data.action for person in people())
    looks = {(person["evac_group"], tuple(person.color)) for person in people()}
    assert (
        len(looks)
        == len({colour for _, colour in looks})
        == len(json.loads(room.evac.summary)["groups"])
    )
    for person in people():
        assert person.active_material.diffuse_color[:] == pytest.approx(person.color[:])


@pytest.mark.slow
@pytest.mark.parametrize(("fps", "base", "unit"), [(24, 1, 1), (60, 1, 0.01), (30, 1.5, 0.3048)])
def test_keys_follow_the_tracks_at_the_scenes_frame_rate_and_unit(room, fps, base, unit):
    room.render.fps = fps
    room.render.fps_base = base
    room.unit_settings.scale_length = unit
    for obj in room.objects:
        obj.location = obj.location / unit
        obj.scale = obj.scale / unit
    result = simulate(read_scenario(room, room.view_layers[0]))
    bpy.ops.evac.simulate()
    rate = round(fps / base)
    assert room.frame_end == pytest.approx((result.evacuation_time + WALK_ON) * rate + 2, abs=1)
    for second in (0, 1, 3):
        expected = np.array([track_of(result, person)[second * 10] for person in range(12)])
        assert (
            np.linalg.norm(places(room, 1 + second * rate) * unit - expected, axis=1).max() < 0.02
        )
    assert people()[0].dimensions.z * unit == pytest.approx(1.72, abs=0.2)


def test_people_face_the_way_they_walk_and_are_gone_once_out(room):
    bpy.data.objects["Class"].evac.count = 1
    bpy.ops.evac.simulate()
    person = people()[0]
    astray = []
    for frame in range(20, 80, 5):
        x, y, _ = (places(room, frame + 2) - places(room, frame - 2))[0]
        room.frame_set(frame)
        astray.append(np.cos(person.rotation_euler.z - np.arctan2(y, x)))
    assert np.median(astray) > 0.97
    assert not person.hide_render
    room.frame_set(room.frame_end)
    assert person.hide_render
    assert person.hide_viewport
    room.frame_set(10)
    assert not person.hide_viewport


def test_running_again_replaces_the_bake_and_clear_restores_the_scene(room):
    untouched = inventory()
    bpy.ops.evac.simulate()
    names = inventory()[0]
    first = places(room, 30)
    bpy.ops.evac.simulate()
    assert inventory()[0] == names
    assert np.array_equal(places(room, 30), first)
    bpy.ops.evac.clear()
    assert inventory() == untouched


def test_the_users_own_things_survive_whatever_they_are_called(room):
    theirs = bpy.data.collections.new("Evacuation")
    room.collection.children.link(theirs)
    theirs.objects.link(bpy.data.objects.new("Person 00000", None))
    bpy.ops.evac.simulate()
    collection_for("bake", room).objects.link(bpy.data.objects.new("Dropped in", None))
    collection_for("bake", room).name = "Renamed"
    bpy.ops.evac.simulate()
    bpy.ops.evac.clear()
    assert bpy.data.collections.keys() == ["Evacuation"]
    assert {"Person 00000", "Dropped in"} <= set(room.objects.keys())
    assert len(bpy.data.actions) == 0


def test_another_scene_keeps_its_bake(room):
    bpy.ops.evac.simulate()
    copy = room.copy()
    room.evac.seed = 2
    bpy.ops.evac.simulate()
    assert collection_for("bake", copy) != collection_for("bake", room)
    assert len(collection_for("bake", copy).objects) == 12


def test_a_refused_run_names_the_object_and_leaves_the_scene_as_it_was(room):
    bpy.ops.evac.simulate()
    before = inventory()
    bpy.data.objects["Out"].location.z = 9
    with pytest.raises(RuntimeError, match="Exit 'Out' is not on any floor"):
        bpy.ops.evac.simulate()
    assert inventory() == before


def test_a_bake_that_fails_half_way_leaves_the_scene_as_it_was(room, monkeypatch):
    bpy.ops.evac.simulate()
    before = inventory()

    def fail(*_):
        raise MemoryError

    monkeypatch.setattr(keyframing, "add_curve", fail)
    with pytest.raises(RuntimeError, match="MemoryError"):
        bpy.ops.evac.simulate()
    assert inventory() == before


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["OBJECTS", "INSTANCES"])
def test_a_moved_file_renders_frames_50_and_10_without_the_add_on(room, tmp_path, kind):
    room.evac.bake = kind
    bpy.ops.evac.simulate()
    bpy.ops.evac.set_up_film()
    room.render.engine = "BLENDER_WORKBENCH"
    room.render.resolution_percentage = 20
    for frame in (10, 50):
        room.frame_set(frame)
        room.render.filepath = str(tmp_path / f"with_{frame}.png")
        bpy.ops.render.render(write_still=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "baked.blend"))
    (tmp_path / "elsewhere").mkdir()
    moved = (tmp_path / "baked.blend").rename(tmp_path / "elsewhere" / "moved.blend")
    code = """
import bpy, sys
bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
for frame in (50, 10):
    bpy.context.scene.frame_set(frame)
    bpy.context.scene.render.filepath = f"//without_{frame}.png"
    bpy.ops.render.render(write_still=True)
"""
    run_python(code, moved)
    ours = {frame: imread(tmp_path / f"with_{frame}.png") for frame in (50, 10)}
    assert np.mean(np.abs(ours[50] - ours[10]) > 0.1) > 0.001
    for frame, picture in ours.items():
        assert np.abs(imread(moved.parent / f"without_{frame}.png") - picture).max() < 0.02


@pytest.mark.parametrize("unit", [1, 0.01])
def test_instances_follow_the_tracks_and_go_once_out(room, unit):
    room.evac.bake = "INSTANCES"
    room.unit_settings.scale_length = unit
    for obj in room.objects:
        obj.location = obj.location / unit
        obj.scale = obj.scale / unit
    result = simulate(read_scenario(room, room.view_layers[0]))
    bpy.ops.evac.simulate()
    assert len(people()) == 1
    assert not bpy.app.handlers.frame_change_pre
    for second in (3, 0, 1):
        expected = np.array([track_of(result, person)[second * 10] for person in range(12)])
        origins = np.array([origin for origin, _ in shown(room, 1 + 24 * second)])
        assert origins * unit == pytest.approx(expected, abs=0.02)
    assert len(shown(room, 1 + 24 * 9)) == np.count_nonzero(result.exit_times + WALK_ON >= 9)
    assert shown(room, room.frame_end) == []


def test_a_big_crowd_is_baked_as_instances_unless_objects_are_asked_for(room, monkeypatch):
    monkeypatch.setattr(animating, "MOST_KEYFRAMED", 10)
    bpy.ops.evac.simulate()
    assert len(people()) == 1
    room.evac.bake = "OBJECTS"
    bpy.ops.evac.simulate()
    assert len(people()) == 12
