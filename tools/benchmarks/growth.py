"""Large crowds, large floors and many runs: beside the release, and beside a tenth of the work."""

import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import shapely
import tomli_w

from . import Row
from .motion import SECONDS
from .plans import hall
from .released import COMMIT, measured, released


@contextmanager
def _hall_file(area: int, people: int, seconds: float = 3600) -> Iterator[Path]:
    flat = hall(area)
    corners = [shapely.bounds(one).round(3).tolist() for one in flat.exits]
    tables = {
        "building": {"model": "hall.wkt"},
        "exits": [{"box": [[x0, y0, 0], [x1, y1, 2]]} for x0, y0, x1, y1 in corners],
        "crowds": [{"count": people}],
        "settings": {"time_limit": seconds},
    }
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "hall.wkt").write_text(flat.floor.wkt)
        (file := Path(folder, "hall.toml")).write_text(tomli_w.dumps(tables))
        yield file


def _run(file: Path, runs: int = 0, release: Path | None = None) -> Any:
    return measured("one_run.py", file, runs, path=release)


def _tenfold(work: str, small: Any, large: Any) -> Row:
    time, memory = (large[key] / small[key] for key in ("seconds", "bytes"))
    figure = f"{time:.1f} x the time, {memory:.1f} x the memory"
    return f"Ten times the {work}", figure, "11 x", max(time, memory) <= 11


def crowd(_: Path | None) -> Iterator[Row]:
    with released() as release, _hall_file(100_000, 100_000, SECONDS) as file:
        new, old = _run(file), _run(file, release=release)
    motion, whole = (old[key] / new[key] for key in ("motion", "seconds"))
    yield (
        "100,000 people, hall",
        f"Motion {motion:.1f} x as fast as `{COMMIT}`, at {SECONDS / new['motion']:.2f} x real "
        f"time; with the planning {whole:.1f} x; {new['bytes'] / 1e9:.1f} GB against "
        f"{old['bytes'] / 1e9:.1f}",
        "2 x; 3 GB",
        motion >= 2 and new["bytes"] < 3e9,
    )
    with _hall_file(10_000, 10_000, SECONDS) as file:
        yield _tenfold("people: 100,000, on ten times the floor", _run(file), new)


def area(_: Path | None) -> Iterator[Row]:
    with released() as release, _hall_file(50_000, 200) as file:
        new, old = _run(file), _run(file, release=release)
    yield (
        "200 people on 50,000 m²",
        f"{new['seconds']:.1f} s against {old['seconds']:.1f} s for `{COMMIT}`; "
        f"{new['bytes'] / 5e7:.1f} KB per m² against {old['bytes'] / 5e7:.1f}",
        "a third; 10 KB",
        3 * new["seconds"] <= old["seconds"] and new["bytes"] < 5e8,
    )
    with _hall_file(5000, 200) as file:
        yield _tenfold("area: 50,000 m²", _run(file), new)


def many_runs(buildings: Path | None) -> Iterator[Row]:
    if not buildings:
        return
    tables = tomllib.loads((buildings / "office_a.toml").read_text())
    tables["building"]["model"] = str(buildings.resolve() / tables["building"]["model"])
    tables["crowds"] = [one | {"delay": {"min": 30, "max": 300}} for one in tables["crowds"]]
    with released() as release, tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "late.toml")).write_text(tomli_w.dumps(tables))
        new, old, few = _run(file, 30), _run(file, 30, release), _run(file, 3)
    yield (
        "30 runs of `office_a`, delays from 30 to 300 s",
        f"{old['seconds'] / new['seconds']:.1f} x: {new['seconds']:.0f} s against "
        f"{old['seconds']:.0f} s for `{COMMIT}`",
        "3 x",
        old["seconds"] >= 3 * new["seconds"],
    )
    yield _tenfold("runs: 30", few, new)
