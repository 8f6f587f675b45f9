"""The one place where a Blender scene becomes a `Scenario`."""

from pathlib import Path

import bpy

from ..engine.areas import Area
from ..engine.building import Building, Part
from ..engine.distributions import Distribution, Normal, Uniform
from ..engine.errors import InputError, some_of
from ..engine.formats.rosters import read_roster
from ..engine.scenario import (
    Crowd,
    Exit,
    Grouping,
    Hazard,
    MeasuringArea,
    MeasuringLine,
    Roster,
    Scenario,
    Settings,
)
from .geometry import read_pieces
from .properties import Spread, marked, object_settings, scene_settings


def read_scenario(scene: bpy.types.Scene, layer: bpy.types.ViewLayer) -> Scenario:
    pieces, left_out = read_pieces(scene, layer)
    settings = scene_settings(scene)

    def having(role: str) -> list[tuple[bpy.types.Object, Part]]:
        found = [(p.owner, p.part) for p in pieces if object_settings(p.owner).role == role]
        for obj in marked(scene, role):
            if all(obj != owner for owner, _ in found):
                raise InputError(f"{role.title()} '{obj.name}' has no faces, so it marks no area.")
        return found

    def parts(role: str) -> tuple[Part, ...]:
        return tuple(p.part for p in pieces if object_settings(p.owner).role == role)

    exits = tuple(_exit(obj, part) for obj, part in having("EXIT"))
    crowds = tuple(_crowd(obj, part.name, (part.prism(),)) for obj, part in having("CROWD"))
    return Scenario(
        building=Building(
            parts("BUILDING"),
            tuple(part for obj, part in having("CROWD") if obj.type != "EMPTY"),
            tuple(part.prism() for part in parts("PASSABLE")),
        ),
        exits=exits,
        hazards=tuple(_hazard(obj, part) for obj, part in having("HAZARD")),
        measures=tuple(_measure(obj, part) for obj, part in having("MEASURE")),
        source=(
            (
                "Blender scene",
                f"{scene.name} in {bpy.path.basename(bpy.data.filepath) or 'an unsaved file'}",
            ),
        ),
        crowds=crowds
        or (
            Crowd(name="Everyone", count=settings.count, delay=_distribution(settings.delay) or 0),
        ),
        grouping=Grouping(
            density_weight=_typed(settings.density_weight),
            relation_weight=_typed(settings.relation_weight),
            cell=_typed(settings.cell) or None,
            refine=settings.refine,
            consistency=_typed(settings.consistency),
        ),
        settings=Settings(
            seed=settings.seed,
            strategy=settings.strategy.lower(),
            calibration=settings.calibration.lower(),
            time_limit=_typed(settings.time_limit),
            fps=_typed(settings.fps),
        ),
        warnings=(_about_hidden(left_out),) if left_out else (),
    )


def _typed(value: float) -> float:
    """The number that the user typed, before Blender stored it in single precision."""
    return float(f"{value:.6g}")


def _about_hidden(names: list[str]) -> str:
    why = "being excluded from the view layer or hidden from renders too"
    return f"Left out, {why}: {some_of(names)}."


def _hazard(obj: bpy.types.Object, part: Part) -> Hazard:
    settings = object_settings(obj)
    start, factor = _typed(settings.starts_at), _typed(settings.speed_factor)
    return Hazard(name=part.name, area=(part.prism(),), starts_at=start, speed_factor=factor)


def _measure(obj: bpy.types.Object, part: Part) -> MeasuringLine | MeasuringArea:
    prism = part.prism()
    if object_settings(obj).measures == "AREA":
        return MeasuringArea(part.name, (prism,))
    plan = prism.rectangle()
    half = plan.along * plan.length / 2
    return MeasuringLine(part.name, plan.centre - half, plan.centre + half, prism.bottom, prism.top)


def _exit(obj: bpy.types.Object, part: Part) -> Exit:
    settings = object_settings(obj)
    return Exit(part.name, (part.prism(),), _typed(settings.closes_at) if settings.closes else None)


def _crowd(obj: bpy.types.Object, name: str, area: Area) -> Crowd:
    settings = object_settings(obj)
    listed = settings.amount == "FILE"
    return Crowd(
        name=name,
        area=None if settings.everywhere else area,
        count=settings.count if settings.amount == "COUNT" else None,
        density=_typed(settings.density) if settings.amount == "DENSITY" else None,
        people=_roster(obj) if listed else None,
        profile=settings.profile.lower(),
        speed=_distribution(settings.speed),
        stair_up=_distribution(settings.stair_up),
        stair_down=_distribution(settings.stair_down),
        delay=_distribution(settings.delay) or 0,
        in_parties=_typed(settings.listed_in_parties if listed else settings.in_parties),
        exit=settings.exit.name if settings.exit else None,
        rate=_typed(settings.rate) or None,
    )


def _roster(obj: bpy.types.Object) -> Roster:
    settings = object_settings(obj)
    people, ties = (
        Path(bpy.path.abspath(file, library=obj.library)) if file else None
        for file in (settings.people_file, settings.ties_file)
    )
    if people is None:
        raise InputError(f"Crowd '{obj.name}' is sized by a file, but names none.")
    return read_roster(people, ties)


def _distribution(spread: Spread) -> Distribution | None:
    match spread.kind:
        case "FIXED":
            return _typed(spread.mean)
        case "NORMAL":
            return Normal(_typed(spread.mean), _typed(spread.sd))
        case "UNIFORM":
            return Uniform(_typed(spread.low), _typed(spread.high))
    return None
