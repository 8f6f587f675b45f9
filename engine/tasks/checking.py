"""The tasks that read a building without placing anybody in it: Find Exits and Check Model."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from ..analysis.places import place_of
from ..analysis.plain import Plain, to_plain
from ..building.meshing import Floors
from ..building.rooms.chords import Ruler
from ..building.rooms.gross import gross_areas
from ..building.rooms.thresholds import mark_exits
from ..core.cache import Cache
from ..core.errors import InputError
from ..core.notices import Notice
from ..core.progress import Progress, silent
from ..display.overlays import Layer, repairs_layer, surface_layer
from ..network.landings import undeclared_shafts
from ..population.loads import use_of
from ..scenario import Exit, Scenario
from ..scenario.areas import Prism
from ..simulation.site import Site, explained, floors_of, found_exits, site_of
from ..simulation.warnings import about_building


@dataclass(frozen=True)
class CheckedRoom:
    """A room as Check Model found it."""

    name: str
    area: float
    """In m2."""
    place: list[float]
    """The scene's x, y and z of a point in it."""
    use: str
    declared: bool
    """Whether its use was given, and not guessed from its name."""
    labelled_by: int
    """The index of the scenario's entry of `rooms` that labels it, or -1."""
    storey: int
    storey_area: float
    """The gross area of its storey, in m2."""


@dataclass(frozen=True)
class CheckedLink:
    """A door, stair or ramp as Check Model found it."""

    name: str
    width: float
    """The clear width, in metres."""
    place: list[float]


@dataclass(frozen=True)
class Shaft:
    """The box of what may be a lift's shaft, in the scene's metres."""

    centre: list[float]
    size: list[float]
    turn: float
    """About the vertical, in radians."""


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """What Check Model found. The add-on stores all of it but the `layer` as JSON."""

    layer: Layer
    sentences: list[Notice]
    """The warnings about the building."""
    notes: list[Notice]
    """How the exits were read, and what may be a lift's shaft."""
    notices: list[Plain]
    """The `Notice.record()` of each of the `sentences`, and then of each of the `notes`."""
    rooms: list[Plain]
    """Each is a `CheckedRoom`."""
    links: list[Plain]
    """Each is a `CheckedLink`."""
    exits: dict[str, float | None]
    """Their clear widths, by name."""
    storeys: dict[str, float]
    """Their heights, by name."""
    shafts: list[Plain]
    """Each is a `Shaft` that no lift is declared for."""


def propose_exits(
    scenario: Scenario, *, cache: Cache | None = None, progress: Progress = silent
) -> tuple[Exit, ...]:
    """Find the ways out of the building that are not marked as exits yet."""
    with explained(scenario):
        progress("Finding floors", 0)
        floors = floors_of(scenario, cache or Cache())[1]
        candidates = found_exits(floors)
    ruler = Ruler(floors.surface, floors.faces.triangles)
    taken = set[int]()
    for way_out in scenario.exits:
        with suppress(InputError):
            taken |= _links_of(way_out, floors, ruler)
    return tuple(way_out for way_out in candidates if not taken & _links_of(way_out, floors, ruler))


def _links_of(way_out: Exit, floors: Floors, ruler: Ruler) -> set[int]:
    pieces = mark_exits((way_out,), floors.layout, ruler).thresholds[0]
    return {piece.link for piece in pieces if 0 <= piece.link < len(floors.layout.links)}


def check_model(
    scenario: Scenario, *, cache: Cache | None = None, progress: Progress = silent
) -> Diagnosis:
    """Read the building without placing anybody in it, and say what was found."""
    with explained(scenario):
        scenario, site = site_of(scenario, cache, progress)
    surface = site.surface
    routes = site.routes
    shafts = list(undeclared_shafts(scenario.lifts, surface, routes.layout))
    warnings = [*about_building(site, site.cut_off), *scenario.warnings]
    if site.air:
        warnings += site.air.warnings
    notes = [*site.notes, *map(_proposal, shafts)]
    links = [
        CheckedLink(link.name, round(link.chord.width, 2), place_of(surface, link.chord.cell, 2))
        for link in routes.links
    ]
    return Diagnosis(
        layer=surface_layer(surface, routes).beside(repairs_layer(site.faces.repairs)),
        sentences=warnings,
        notes=notes,
        notices=[notice.record() for notice in (*warnings, *notes)],
        rooms=to_plain(_checked_rooms(site)),
        links=to_plain(links),
        exits={
            way_out.name: routes.exit_width(index) for index, way_out in enumerate(routes.exits)
        },
        storeys=dict(zip(routes.layout.storey_names, surface.storey_heights.tolist(), strict=True)),
        shafts=to_plain([_box_of(shaft) for shaft in shafts]),
    )


def _checked_rooms(site: Site) -> list[CheckedRoom]:
    layout = site.routes.layout
    storey_areas = gross_areas(site.surface, layout)
    return [
        CheckedRoom(
            name=room.name,
            area=round(room.area, 1),
            place=place_of(site.surface, room.cell, 2),
            use=use_of(room),
            declared=bool(room.use),
            labelled_by=room.labelled_by,
            storey=room.storey,
            storey_area=float(storey_areas[room.storey]),
        )
        for room in layout.rooms[1:]
    ]


def _box_of(shaft: Prism) -> Shaft:
    outline = shaft.rectangle()
    return Shaft(
        centre=[outline.centre.real, outline.centre.imag, (shaft.bottom + shaft.top) / 2],
        size=[outline.length, outline.depth, shaft.top - shaft.bottom],
        turn=float(np.angle(outline.along)),
    )


def _proposal(shaft: Prism) -> Notice:
    x, y = shaft.corners().mean(axis=0).round(1)
    return Notice(
        f"There may be a lift's shaft at ({x}, {y}, {shaft.bottom:.1f}), up to {shaft.top:.1f} m. "
        "Nobody rides it unless it is marked as a lift.",
        "undeclared-shaft",
        f"shaft at ({x}, {y})",
        place=(x, y, shaft.bottom),
    )
