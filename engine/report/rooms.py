"""A picture of each storey as Evac read it: its rooms by name, and its links with their widths."""

import re
import textwrap
from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure

from ..display.overlays import room_shades
from ..simulation.results import Plan
from .storeys import INK, cut_off_on, paint, storey_axes, used_storeys

MOST_LABELS = 150
"""Rooms, and links, that are labelled on one storey: the largest. The tables have them all."""

_TINTS = ListedColormap(
    ["#ffffff", "#dcebf7", "#fbf0cf", "#e1f1dc", "#ebe2f4", "#d9f0ee", "#f2a49b"]
)
_LINKS = {"door": "#0059b3", "stair": "#8a3ab9", "ramp": "#b36b00"}


def room_figures(plan: Plan) -> Iterator[tuple[int, Figure]]:
    """Floors with no way out are red, and the ground outside is grey-green."""
    surface, routes = plan.surface, plan.routes
    shades = room_shades(routes)
    for storey in used_storeys(plan).tolist():
        figure, axes = storey_axes(plan, storey)
        shade = np.where(cut_off := cut_off_on(plan, storey), 6, shades)
        cells = np.flatnonzero((routes.layout.indoors | cut_off) & (surface.storey == storey))
        paint(axes, plan, cells, shade[cells], _TINTS, Normalize(-0.5, 6.5))
        rooms = [room for room in routes.layout.rooms[1:] if room.storey == storey]
        for room in sorted(rooms, key=lambda room: -room.area)[:MOST_LABELS]:
            x, y, _ = surface.to_scene(surface.centre[[room.cell]], surface.height[[room.cell]])[0]
            name = textwrap.fill(room.name, 12, max_lines=3, placeholder="\N{HORIZONTAL ELLIPSIS}")
            _label(axes, x, y, name, INK, 8 if len(rooms) < 25 else 5.5)
        draw_links(axes, plan, storey, labelled=True)
        yield storey, figure


def draw_links(axes: Axes, plan: Plan, storey: int, *, labelled: bool) -> None:
    """Those with a side on the storey. A label gives a link's number, if it has one, and width."""
    surface, rooms = plan.surface, plan.routes.layout.rooms
    links = [
        link
        for link in plan.routes.links
        if surface.storey[link.chord.cell] == storey
        or any(n and rooms[n].storey == storey for n in link.rooms)
    ]
    lines = []
    for number, link in enumerate(sorted(links, key=lambda link: -link.chord.width)):
        chord = link.chord
        offsets = np.array([0.5j * chord.width, -0.5j * chord.width, -0.35])
        places = surface.frame.scene_plan(chord.middle + chord.normal * offsets)
        lines.append((np.column_stack([places.real, places.imag])[:2], _LINKS[link.kind]))
        if labelled and number < MOST_LABELS:
            short = re.sub(
                r"^(Door|Stair|Ramp) (\d+)$", lambda found: f"{found[1][0]}{found[2]}: ", link.name
            )
            text = f"{short if short != link.name else ''}{chord.width:.2f}"
            _label(
                axes,
                places[2].real,
                places[2].imag,
                text,
                _LINKS[link.kind],
                7 if len(links) < 30 else 4.5,
            )
    axes.add_collection(
        LineCollection(
            [one for one, _ in lines], colors=[one for _, one in lines], lw=1.8, zorder=3
        )
    )


def _label(axes: Axes, x: float, y: float, text: str, colour: str, size: float) -> None:
    axes.text(
        x,
        y,
        text,
        color=colour,
        fontsize=size,
        ha="center",
        va="center",
        parse_math=False,
        zorder=4,
    )
