"""The runs that are done, kept so that an interrupted ensemble can go on."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ..core.errors import InputError
from .runner import Run

FILE = "ensemble.sqlite"


class Journal:
    """`scenario` is a fingerprint of the input."""

    def __init__(self, connection: sqlite3.Connection, scenario: str) -> None:
        self._connection, self._scenario = connection, scenario
        connection.execute(
            "CREATE TABLE IF NOT EXISTS runs (seed INTEGER PRIMARY KEY, scenario TEXT, run TEXT)"
        )

    def is_of_another(self) -> bool:
        found = self._connection.execute("SELECT 1 FROM runs WHERE scenario != ?", [self._scenario])
        return found.fetchone() is not None

    def runs(self) -> dict[int, Run]:
        rows = self._connection.execute("SELECT seed, run FROM runs")
        return {seed: json.loads(run) for seed, run in rows}

    def add(self, run: Run) -> None:
        with self._connection:
            row = run["seed"], self._scenario, json.dumps(run)
            self._connection.execute("INSERT OR REPLACE INTO runs VALUES (?, ?, ?)", row)


@contextmanager
def journal_in(folder: Path | None, scenario: str) -> Iterator[Journal]:
    try:
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(folder / FILE if folder else ":memory:")) as connection:
            journal = Journal(connection, scenario)
            if journal.is_of_another():
                raise InputError(
                    f"'{folder}' holds runs of a changed scenario or of other code of Evac: "
                    f"use another folder, or delete {FILE} there to start again.",
                    "file",
                    str(folder),
                )
            yield journal
    except (sqlite3.Error, FileExistsError, NotADirectoryError, PermissionError) as error:
        raise InputError(
            f"Cannot keep the runs in '{folder}': {error}.", "file", str(folder)
        ) from None
