"""The release that the aims are set against, so that it can be measured in the same run."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

COMMIT = "c892d3a"
ROOT = Path(__file__).resolve().parents[2]


@contextmanager
def released() -> Iterator[Path]:
    """A folder for PYTHONPATH, in which `evac` is that release, compiled."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        archive = ["git", "-C", str(ROOT), "archive", "-o", str(folder / "tree.zip"), COMMIT]
        subprocess.run(archive, check=True)
        shutil.unpack_archive(folder / "tree.zip", folder / "evac")
        subprocess.run([sys.executable, "-m", "compileall", "-q", name], check=True)
        yield folder


def measured(script: str, *arguments: object, path: Path | None = None) -> Any:
    """What a script of this folder prints last, as JSON, in a new process on one core."""
    command = [sys.executable, "-P", str(Path(__file__).with_name(script)), *map(str, arguments)]
    settings = {**os.environ, "OMP_NUM_THREADS": "1"} | ({"PYTHONPATH": str(path)} if path else {})
    printed = subprocess.run(command, env=settings, check=True, stdout=subprocess.PIPE).stdout
    return json.loads(printed.splitlines()[-1])
