"""How a long job tells its caller where it is."""

from collections.abc import Callable
from typing import TypeAlias

Progress: TypeAlias = Callable[[str, float], None]
"""Called with the name of the stage and the share of the whole job that is done, 0 to 1."""


def silent(stage: str, done: float) -> None:
    """The default `Progress`."""


def scaled(progress: Progress, start: float, end: float) -> Progress:
    """For a part of a job, which takes the whole from `start` to `end`."""
    return lambda stage, done: progress(stage, start + done * (end - start))
