import shutil

import pytest

from helpers import SAMPLES


@pytest.fixture
def hall(tmp_path):
    """A copy of the sample scenario that a test may edit."""
    for file in (*SAMPLES.glob("hall.*"), *SAMPLES.glob("staff*.csv")):
        shutil.copy(file, tmp_path)
    return tmp_path / "hall.toml"
