import numpy as np
import pytest
import trimesh

from evac.engine import InputError, load_scenario, simulate
from evac.engine.formats.models import read_model
from evac.engine.formats.obj import write_obj
from evac.engine.formats.scenario_writer import write_scenario
from evac.engine.scenario.building import Part, joined
from helpers import across_two_rooms, runs_of, two_rooms

ROOMS = """
exits = [{box = [[11, 0, 0], [12, 6, 2]]}]
crowds = [{box = [[0, 0, 0], [5, 6, 2]], count = 20}]
"""

DOOR = "o Tür\nv 0 0 0\nv 1 0 0\nv 0 0 2\nf 1 2 3\n"


def mesh(triangles):
    return trimesh.Trimesh(**trimesh.triangles.to_kwargs(triangles))


@pytest.mark.parametrize(
    ("kind", "unit", "scale"), [("obj", "mm", 1000), ("stl", "in", 1 / 0.0254), ("PLY", "m", 1)]
)
def test_the_format_and_the_unit_do_not_change_the_time(tmp_path, kind, unit, scale):
    path = tmp_path / f"rooms.{kind}"
    if kind == "obj":
        write_obj([Part(part.name, part.triangles * scale) for part in two_rooms()], path)
    else:
        path.write_bytes(mesh(joined(two_rooms()) * scale).export(file_type=kind.lower()))
    (tmp_path / "a.toml").write_text(
        f'building = {{model = "{path.name}", unit = "{unit}"}}{ROOMS}'
        '\n[settings]\ndelay = 0\nurgency = "calm"'
    )
    time, expected = (
        np.mean([result.evacuation_time for result in runs_of(given, 32)])
        for given in (load_scenario(tmp_path / "a.toml"), across_two_rooms())
    )
    assert time == pytest.approx(expected, rel=0.02)


def test_gltf_is_y_up_keeps_its_names_and_places_its_instances(tmp_path):
    scene = trimesh.Scene()
    scene.add_geometry(trimesh.creation.box(), node_name="Near", geom_name="Cube")
    far = trimesh.transformations.translation_matrix((1, 2, 3))
    scene.graph.update("Far", geometry="Cube", matrix=far)
    scene.add_geometry(trimesh.PointCloud([[0, 0, 0], [1, 1, 1]]), node_name="Scan")
    scene.export(tmp_path / "a.glb")
    parts, (warning,) = read_model(tmp_path / "a.glb", None, None)
    middles = {part.name: part.triangles.mean(axis=(0, 1)).tolist() for part in parts}
    assert middles == {"Near": [0, 0, 0], "Far": pytest.approx([1, -3, 2])}
    assert "1 of its elements could not be read" in warning


@pytest.mark.parametrize("kind", ["glb", "gltf", "stl", "ply", "ifc"])
@pytest.mark.parametrize("content", [b"", b"not a model \xff\x00" * 20])
def test_a_file_that_is_no_model_is_named(tmp_path, kind, content):
    (tmp_path / f"a.{kind}").write_bytes(content)
    with pytest.raises(InputError, match=f"a.{kind}"):
        read_model(tmp_path / f"a.{kind}", None, None)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_an_obj_in_utf_8_keeps_its_names(tmp_path, encoding):
    (tmp_path / "a.obj").write_text(DOOR, encoding=encoding)
    (part,) = read_model(tmp_path / "a.obj", None, None)[0]
    assert part.name == "Tür"


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_an_obj_in_another_encoding_is_refused_and_not_guessed_at(tmp_path, encoding):
    (tmp_path / "a.obj").write_text(DOOR, encoding=encoding)
    with pytest.raises(InputError, match="is not UTF-8 text"):
        read_model(tmp_path / "a.obj", None, None)


@pytest.mark.slow
def test_a_written_scenario_gives_the_same_run(hall, tmp_path):
    original = load_scenario(hall)
    write_scenario(original, tmp_path / "copy" / "copy.toml")
    copy = load_scenario(tmp_path / "copy" / "copy.toml")
    assert np.array_equal(simulate(copy).exit_times, simulate(original).exit_times)
