import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from matplotlib.image import imread

from evac.engine.scenario.shapes import box
from evac.evac_addon.film.daylight import new_camera, new_sun
from helpers import two_storeys
from helpers_blender import add_empty, add_mesh, colourful_share, inventory, people, shown


@pytest.fixture
def roofed(room):
    add_mesh(room, "Roof", box((-1, -1, 2.5), (13, 7, 2.7)))
    bpy.ops.evac.simulate()
    room.render.resolution_percentage = 20
    return room


def set_up_of(scene):
    hidden = [(obj.name, obj.hide_render, obj.hide_get()) for obj in scene.objects]
    render = scene.render
    settings = render.engine, render.filepath, render.resolution_x, scene.frame_step
    return inventory(), sorted(hidden), scene.camera, scene.world, settings


def test_one_button_shows_the_crowd_under_a_roof_and_is_reversible(roofed, tmp_path):
    before = set_up_of(roofed)
    bpy.ops.evac.set_up_film()
    bpy.context.view_layer.update()
    seen = np.array([world_to_camera_view(roofed, roofed.camera, one.location) for one in people()])
    assert (np.abs(seen[:, :2] - 0.5) < 0.5).all()
    roofed.evac.output, roofed.evac.captions = "STILL", False
    bpy.ops.evac.render(filepath=str(tmp_path / "still"))
    assert colourful_share(tmp_path / "still.png") > 0.003
    bpy.ops.evac.take_down_film()
    assert set_up_of(roofed) == before


def test_the_users_camera_and_light_are_kept(roofed):
    roofed.camera = camera = new_camera(roofed, box((-3, -3, 0), (15, 9, 3)).reshape(-1, 3), 30, 0)
    for obj in (camera, new_sun()):
        roofed.collection.objects.link(obj)
    bpy.ops.evac.set_up_film()
    assert (roofed.camera, roofed.world, len(bpy.data.lights)) == (camera, None, 1)


def test_a_cut_away_roof_and_walls_still_count_in_the_next_run(roofed):
    before = roofed.evac.report.count("Fingerprint"), people()[0].location[:]
    fingerprint = roofed.evac.report.partition("Fingerprint")[2][:17]
    bpy.ops.evac.set_up_film()
    bpy.ops.evac.simulate()
    assert (roofed.evac.report.count(fingerprint), people()[0].location[:]) == before
    assert bpy.data.objects["Roof"].hide_render


@pytest.mark.parametrize("kind", ["OBJECTS", "INSTANCES"])
def test_people_above_the_chosen_storey_are_hidden_with_it(scene, kind):
    for part in two_storeys():
        add_mesh(scene, part.name, part.triangles)
    add_empty(scene, "Out", "EXIT", (0.5, 5, 1), (0.5, 1, 1))
    for name, z, count in (("Above", 4, 5), ("Below", 1, 3)):
        add_empty(scene, name, "CROWD", (10, 4, z), (2, 2, 1)).evac.count = count
    scene.evac.bake = kind
    bpy.ops.evac.simulate()
    bpy.ops.evac.set_up_film()
    assert (len(shown(scene, 1)), scene.objects["Upper"].hide_render) == (3, True)
    scene.evac.storey = 1
    assert (len(shown(scene, 1)), scene.objects["Upper"].hide_render) == (8, False)


def test_the_count_of_people_inside_runs_down(roofed):
    bpy.ops.evac.set_up_film()

    def width(frame):
        roofed.frame_set(frame)
        return (
            roofed.objects["Evac count"]
            .evaluated_get(bpy.context.view_layer.depsgraph)
            .dimensions.x
        )

    assert width(1) > 1.05 * width(roofed.frame_end) > 0, "'12 inside' is wider than '0 inside'"


@pytest.mark.parametrize(
    "quality", ["PREVIEW", "CYCLES", pytest.param("EEVEE", marks=pytest.mark.slow)]
)
def test_each_preset_renders_the_crowd_in_colour(roofed, tmp_path, quality):
    roofed.evac.quality, roofed.evac.output, roofed.evac.captions = quality, "STILL", False
    roofed.render.resolution_percentage = 10
    bpy.ops.evac.render(filepath=str(tmp_path / "still.png"))
    assert colourful_share(tmp_path / "still.png") > 0.003


def test_stills_follow_the_playback_speed(roofed, tmp_path):
    roofed.evac.output, roofed.evac.playback_speed = "STILLS", 100
    bpy.ops.evac.render(filepath=str(tmp_path / "shot"))
    files = sorted(tmp_path.glob("shot_*.png"))
    assert len(files) == len(range(1, roofed.frame_end + 1, 100))
    assert not np.array_equal(imread(files[0]), imread(files[1]))


def test_a_layer_keeps_its_colours_while_people_are_coloured_by_speed(roofed, tmp_path):
    roofed.evac.output, roofed.evac.captions, roofed.evac.colour_by = "STILL", False, "SPEED"
    shares = []
    for roofed.evac.show_surface in (False, True):
        bpy.ops.evac.render(filepath=str(tmp_path / "still.png"))
        shares.append(colourful_share(tmp_path / "still.png"))
    assert shares[1] > 5 * shares[0] > 0
