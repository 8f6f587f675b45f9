import importlib.util

import pytest

import evac

HAS_BPY = (spec := importlib.util.find_spec("bpy")) is not None and spec.origin is not None


class Skipped(pytest.Module):
    def collect(self):
        pytest.skip("bpy is not installed")


def pytest_pycollect_makemodule(module_path, parent):
    return None if HAS_BPY else Skipped.from_parent(parent, path=module_path)


@pytest.fixture
def scene(request, monkeypatch):
    """An empty scene, with the add-on registered. A report would be most of a small run's time."""
    import bpy

    if not request.node.get_closest_marker("with_report"):
        monkeypatch.setattr("evac.engine.report.run.report_of", lambda *_: "<!doctype html>")
    bpy.ops.wm.read_homefile(use_empty=True)
    evac.register()
    yield bpy.context.scene
    evac.unregister()


@pytest.fixture
def room(scene):
    """Two rooms with 12 people in one and an exit in the other."""
    from helpers_blender import add_room

    add_room(scene)
    return scene
