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
def scene():
    """An empty scene, with the add-on registered."""
    import bpy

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
