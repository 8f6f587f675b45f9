"""This is the program that a `Job` runs in a process of its own, without Blender.

It is started by path, with the job's folder as its argument. It loads the add-on's root under the
name that it has in Blender, so that pickled values mean the same on both sides. It reads no pipe:
on Windows, a thread that waits on one can hold up the start of a library or of another process.
"""

import importlib.util
import inspect
import json
import os
import pickle
import sys
import threading
import time
import types
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

_PROGRESS_INTERVAL = 0.1
"""Within one stage, progress is written at most once in this many seconds."""

_TASK_INTERVAL = 0.02
_WATCH_INTERVAL = 0.5
"""The seconds between two looks for the task, and for whether Blender is still there."""


def _load_root(name: str) -> None:
    """Make the add-on importable by its dotted name, with empty packages above it."""
    words = name.split(".")
    for count in range(1, len(words)):
        parent = types.ModuleType(".".join(words[:count]))
        parent.__path__ = []
        sys.modules[parent.__name__] = parent
    spec = importlib.util.spec_from_file_location(name, Path(__file__).parents[2] / "__init__.py")
    assert spec is not None
    sys.modules[name] = importlib.util.module_from_spec(spec)


def _end_with_blender(is_abandoned: Callable[[], bool]) -> None:
    """End this process when Blender ends, however that happens."""
    while not is_abandoned():
        time.sleep(_WATCH_INTERVAL)
    os._exit(1)


def hand_over(file: Path, value: object) -> None:
    """Write a file for which the other process watches, so that it must appear whole."""
    unfinished = file.with_suffix(".unfinished")
    unfinished.write_bytes(pickle.dumps(value))
    unfinished.replace(file)


def _set_up(folder: Path) -> dict[str, Any]:
    setup: dict[str, Any] = json.loads((folder / "setup.json").read_text(encoding="utf-8"))
    sys.path[:] = setup["path"]
    _load_root(setup["package"])
    return setup


def _progress_writer() -> Callable[[str, float], None]:
    """Return a function that writes progress to standard output, a line of JSON at a time."""
    last_written = 0.0
    last_stage = ""

    def write(stage: str, done: float) -> None:
        nonlocal last_written, last_stage
        if stage != last_stage or time.monotonic() - last_written > _PROGRESS_INTERVAL:
            last_written = time.monotonic()
            last_stage = stage
            print(json.dumps([stage, done]), flush=True)

    return write


def main(folder: Path) -> None:
    """Load the engine, wait to be given a task, run it, and write its answer into the folder."""
    setup = _set_up(folder)
    engine = importlib.import_module(".engine", setup["package"])
    animating = importlib.import_module(".engine.tasks.animating", setup["package"])
    scratch = importlib.import_module(".engine.core.scratch", setup["package"])
    is_abandoned = partial(scratch.is_abandoned, folder)
    threading.Thread(target=_end_with_blender, args=(is_abandoned,), daemon=True).start()
    while not (folder / "task.pickle").exists():
        time.sleep(_TASK_INTERVAL)
    task, arguments, answers_early, uses_cache = pickle.loads((folder / "task.pickle").read_bytes())

    cache = engine.Cache.of_the_user() if uses_cache else engine.Cache()
    options = {"cache": cache, "progress": _progress_writer()}
    try:
        if answers_early and "early" in inspect.signature(task).parameters:
            early = animating.Early(
                outcome=partial(hand_over, folder / "outcome.pickle"),
                animation=partial(hand_over, folder / "early.pickle"),
            )
            answer = task(*arguments, **options, early=early).report
        else:
            answer = task(*arguments, **options)
    except engine.InputError as error:
        answer = error
    (folder / "answer.pickle").write_bytes(pickle.dumps(answer))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
elif __name__ == "__mp_main__":
    # This is one of the processes that the worker starts for an ensemble.
    _set_up(Path(sys.argv[1]))
