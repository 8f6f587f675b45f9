"""Keeping the stages that do not depend on the crowd from one run to the next."""

import pickle
from pathlib import Path


class Cache:
    """The last value of each stage, in memory, and in `folder` if there is one.

    The folder must be this user's own, since what is in it is unpickled.
    """

    def __init__(self, *, folder: Path | None = None) -> None:
        self._folder = folder
        self._last: dict[str, tuple[str, object]] = {}

    def get(self, stage: str, key: str) -> object:
        if self._last.get(stage, ("",))[0] == key:
            return self._last[stage][1]
        self._last.pop(stage, None)
        if self._folder and (path := self._folder / f"{stage}-{key}").exists():
            return pickle.loads(path.read_bytes())
        return None

    def put(self, stage: str, key: str, value: object) -> None:
        self._last[stage] = key, value
        if self._folder:
            for old in self._folder.glob(f"{stage}-*"):
                old.unlink()
            with (unfinished := self._folder / f"{stage}-unfinished").open("wb") as file:
                pickle.dump(value, file, pickle.HIGHEST_PROTOCOL)
            unfinished.replace(self._folder / f"{stage}-{key}")
