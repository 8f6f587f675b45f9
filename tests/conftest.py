import os
import tempfile

from hypothesis import settings

# Seeded and quick, and the same on every machine.
settings.register_profile("evac", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("evac")

# Blender must not read or change the preferences of whoever runs the tests.
_blender_home = tempfile.TemporaryDirectory(prefix="evac-tests-")
os.environ["BLENDER_USER_RESOURCES"] = _blender_home.name
