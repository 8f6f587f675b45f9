"""Scenario files: TOML that names a model and marks its exits and crowds."""

import os
import tomllib
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from ..areas import Area, Prism
from ..building import Building, Part
from ..errors import InputError, require_range
from ..scenario import (
    MAX_EXITS,
    Crowd,
    Exit,
    Grouping,
    Hazard,
    MeasuringArea,
    MeasuringLine,
    Scenario,
    Settings,
)
from .models import read_model
from .rosters import read_roster
from .sections import Section
from .text import read_text

FORMAT = 1

LINE_HEIGHT = 1.0
"""m above a measuring line within which feet count as crossing it."""

_CROWD_KEYS = (
    "name box object count density people ties profile speed stair_speed delay in_parties exit rate"
)


def load_scenario(path: str | os.PathLike[str]) -> Scenario:
    """Read a scenario file and the files it names. Raises `InputError` if any is unusable."""
    path = Path(path)
    try:
        table = tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path.name} is not valid TOML: {error}.") from None
    if isinstance(version := table.get("format"), int) and version > FORMAT:
        raise InputError(f"{path.name} has format {version}, which needs a newer Evac.")
    top = Section(
        path.name, table, "format building exits crowds hazards measures grouping settings"
    )
    if top.whole("format") not in (None, FORMAT):
        raise top.refuse("format", str(FORMAT))
    exits = top.each("exits", "Exit", "name box object closes_at")
    crowds = top.each("crowds", "Crowd", _CROWD_KEYS)
    hazards = top.each("hazards", "Hazard", "name box object starts_at speed_factor")
    measures = top.each("measures", "Measure", "name line box object")
    require_range("The number of exits", len(exits), 0, MAX_EXITS)
    grouping, settings = _grouping(table), _settings(table)

    model = _Model(table, path.parent)
    marked_exits = tuple(_exit(name, section, model) for name, section in exits)
    marked_crowds = tuple(_crowd(name, section, model, path.parent) for name, section in crowds)
    marked_hazards = tuple(_hazard(name, section, model) for name, section in hazards)
    marked_measures = tuple(_measure(name, section, model) for name, section in measures)
    return Scenario(
        building=model.building(),
        exits=marked_exits,
        crowds=marked_crowds,
        hazards=marked_hazards,
        measures=marked_measures,
        grouping=grouping,
        settings=settings,
        warnings=tuple(model.warnings),
        source=(
            ("Scenario file", path.name),
            *((key, str(value)) for key, value in table["building"].items()),
            *(
                (f"Area of '{name}'", f"objects {section.text('object')}")
                for name, section in (*exits, *crowds, *hazards, *measures)
                if section.text("object")
            ),
        ),
    )


class _Model:
    """The model's parts, and the roles that the file has given them so far."""

    def __init__(self, table: dict[str, Any], folder: Path) -> None:
        section = Section("Building", table.get("building", {}), "model up unit ignore passable")
        if not (name := section.text("model")):
            raise InputError('The scenario names no model: add model = "..." under [building].')
        path = _beside(folder, name)
        self.parts, self.warnings = read_model(path, section.word("up"), section.word("unit"))
        self.ignored, self.passable = (self._listed(section, key) for key in ("ignore", "passable"))
        self.markers: list[Part] = []
        self.crowd_markers: list[Part] = []

    def _matching(self, pattern: str) -> list[Part]:
        return [p for p in self.parts if p.name == pattern or fnmatchcase(p.name, pattern)]

    def _listed(self, section: Section, key: str) -> list[Part]:
        found = []
        for pattern in section.patterns(key):
            found += (matches := self._matching(pattern))
            if not matches:
                self.warnings.append(f"Building: {key} pattern '{pattern}' matches no object.")
        return found

    def area(self, section: Section, role: list[Part]) -> Area | None:
        """The section's box or objects. The objects are added to `role`."""
        corners, pattern = section.points("box"), section.text("object")
        if corners and pattern is not None:
            raise InputError(f"{section.label} has both a box and an object: keep one.")
        if pattern is None:
            return (Prism.of_box(*corners),) if corners else None
        if not (parts := self._matching(pattern)):
            raise InputError(f"{section.label}: no object in the model matches '{pattern}'.")
        role += parts
        return tuple(part.prism() for part in parts)

    def marked(self, section: Section) -> Area:
        if (area := self.area(section, self.markers)) is None:
            raise InputError(f"{section.label} needs a box or an object.")
        return area

    def building(self) -> Building:
        absent = {*self.ignored, *self.passable, *self.markers}
        floors = dict.fromkeys(part for part in self.crowd_markers if part not in absent)
        return Building(
            tuple(part for part in self.parts if part not in absent and part not in floors),
            tuple(floors),
            tuple(part.prism() for part in self.passable),
        )


def _beside(folder: Path, name: str) -> Path:
    """Scenarios travel between systems, so either kind of slash separates folders."""
    if "\0" in name:
        raise InputError(f"{name!r} is not a file name.")
    return folder / name.replace("\\", "/")


def _exit(name: str, section: Section, model: _Model) -> Exit:
    return Exit(name, model.marked(section), section.number("closes_at"))


def _hazard(name: str, section: Section, model: _Model) -> Hazard:
    numbers = {key: section.number(key) for key in ("starts_at", "speed_factor")}
    return Hazard(name=name, area=model.marked(section), **_given(**numbers))


def _measure(name: str, section: Section, model: _Model) -> MeasuringLine | MeasuringArea:
    if not (line := section.points("line")):
        if not section.table.keys() - {"name"}:
            raise InputError(f"{section.label} needs a line, a box or an object.")
        # A measure only watches, so its object stays what it was.
        return MeasuringArea(name, model.area(section, []) or ())
    if section.table.keys() & {"box", "object"}:
        raise InputError(f"{section.label} has both a line and an area: keep one.")
    (x0, y0, z0), (x1, y1, z1) = line
    top = max(z0, z1, min(z0, z1) + LINE_HEIGHT)
    return MeasuringLine(name, complex(x0, y0), complex(x1, y1), min(z0, z1), top)


def _crowd(name: str, section: Section, model: _Model, folder: Path) -> Crowd:
    people, ties = (
        _beside(folder, file) if (file := section.text(key)) else None for key in ("people", "ties")
    )
    if ties and not people:
        raise InputError(f"{section.label} has ties but no people file for them to refer to.")
    stairs = section.inner("stair_speed", "up down")
    return Crowd(
        name=name,
        **_given(
            area=model.area(section, model.crowd_markers),
            count=section.whole("count"),
            density=section.number("density"),
            people=read_roster(people, ties) if people else None,
            profile=section.word("profile"),
            speed=section.distribution("speed"),
            stair_up=stairs.distribution("up"),
            stair_down=stairs.distribution("down"),
            delay=section.distribution("delay"),
            in_parties=section.number("in_parties"),
            exit=section.text("exit"),
            rate=section.number("rate"),
        ),
    )


def _grouping(table: dict[str, Any]) -> Grouping:
    numbers = "density_weight relation_weight cell consistency"
    section = Section("Grouping", table.get("grouping", {}), f"{numbers} refine")
    values = {key: section.number(key) for key in numbers.split()}
    return Grouping(**_given(refine=section.flag("refine"), **values))


def _settings(table: dict[str, Any]) -> Settings:
    keys = "seed strategy calibration time_limit fps"
    section = Section("Settings", table.get("settings", {}), keys)
    return Settings(
        **_given(
            seed=section.whole("seed"),
            strategy=section.word("strategy"),
            calibration=section.word("calibration"),
            time_limit=section.number("time_limit"),
            fps=section.number("fps"),
        )
    )


def _given(**values: object) -> dict[str, Any]:
    """The values that the file sets, so that defaults stay in one place."""
    return {key: value for key, value in values.items() if value is not None}
