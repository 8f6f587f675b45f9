"""A picture of each storey before anyone moves: the grid, the groups and the ways out."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure

from ..core.arrays import Floats, Ints
from ..display.colours import palette
from ..simulation.results import Plan
from .pages import png, show_names_literally
from .rooms import draw_links, room_figures
from .storeys import CUT_OFF_COLOUR, INK, cut_off_on, paint_plain, storey_axes, used_storeys

MOST_IN_LEGEND = 20
"""A storey with more groups than this has no legend."""

MOST_EXIT_PATHS = 15
"""The paths between exits are drawn only if there are no more than this."""

_BELOW_A_LEVEL = 0.3
"""A path is drawn on a storey from so many metres below its level."""

_SHADES = ListedColormap([(0.33, 0.2, 0.65, alpha) for alpha in np.linspace(0.03, 0.6, 64)])
"""The colours of the grid's values, which are never opaque, so that walls show through."""


def draw_plan(plan: Plan, folder: Path) -> None:
    """Write two pictures of each storey: its groups, and its rooms."""
    for storey, figure in plan_figures(plan):
        (folder / f"plan_storey_{storey}.png").write_bytes(png(figure))
    for storey, figure in room_figures(plan):
        (folder / f"rooms_storey_{storey}.png").write_bytes(png(figure))


def plan_figures(plan: Plan) -> Iterator[tuple[int, Figure]]:
    """Draw each storey's groups and their ways out. Floors with no way out are red."""
    colours = palette(len(plan.groups.group_exit))
    legend_height = 0.3 + min(len(colours), MOST_IN_LEGEND) / 25
    sampled, paths = plan.sample_paths
    exit_paths = [edge["path"] for edge in plan.exit_paths.edges.values()]
    for storey in used_storeys(plan):
        figure, axes = storey_axes(plan, storey, legend=legend_height)
        paint_plain(axes, plan, np.flatnonzero(cut_off_on(plan, storey)), CUT_OFF_COLOUR)
        _draw_grid(axes, plan, storey)
        draw_links(axes, plan, storey, labelled=False)
        _draw_lines(axes, plan, storey, paths, colours[plan.groups.group[sampled]], "solid")
        if len(exit_paths) <= MOST_EXIT_PATHS:
            grey = np.full((len(exit_paths), 3), 0.3)
            _draw_lines(axes, plan, storey, exit_paths, grey, "dotted")
        people = np.flatnonzero(plan.surface.storey[plan.people.cell] == storey)
        _draw_people(axes, plan, people, colours)
        yield storey, figure


def _draw_grid(axes: Axes, plan: Plan, storey: int) -> None:
    grid = plan.groups.grid
    cores = plan.groups.cores
    if grid is None or cores is None:
        return
    squares = (grid.index[:, None, 1:] + [[0, 0], [1, 0], [1, 1], [0, 1]]) * grid.side
    on_storey = grid.index[:, 0] == storey
    scale = Normalize(0, grid.value.max() or 1)
    # Walls may cut a square into several cells. It is drawn once, at their greatest value.
    greatest_first = np.flatnonzero(on_storey)[np.argsort(-grid.value[on_storey])]
    drawn = greatest_first[np.unique(grid.index[greatest_first], axis=0, return_index=True)[1]]
    fills = _SHADES(scale(grid.value[drawn]))
    axes.add_collection(PolyCollection(list(squares[drawn]), facecolors=fills, edgecolors="#0002"))
    outlines = list(squares[cores[on_storey[cores]]])
    axes.add_collection(PolyCollection(outlines, facecolors="none", edgecolors=INK, linewidths=2))
    label = "Cell value (core cells outlined)"
    axes.figure.colorbar(
        ScalarMappable(scale, _SHADES), ax=axes, fraction=0.04, pad=0.02, shrink=0.6, label=label
    )


def _draw_lines(
    axes: Axes, plan: Plan, storey: int, lines: list[Floats], colours: Floats, style: str
) -> None:
    """Draw the parts of some (n, 3) lines that lie on the storey."""
    borders = [-np.inf, *(plan.surface.storey_heights[1:] - _BELOW_A_LEVEL), np.inf]
    pieces = []
    for line in lines:
        height = line[:, 2:]
        on_storey = (height >= borders[storey]) & (height < borders[storey + 1])
        pieces.append(np.where(on_storey, line[:, :2], np.nan))
    axes.add_collection(LineCollection(pieces, colors=colours, linewidths=0.7, linestyles=style))


def _draw_people(axes: Axes, plan: Plan, people: Ints, colours: Floats) -> None:
    groups = plan.groups
    size = float(np.clip(9000 / max(len(people), 1), 1, 26))
    present = np.unique(groups.group[people])
    for group in present:
        members = people[groups.group[people] == group]
        x, y, _ = plan.people.position[members].T
        exit_index = groups.group_exit[group]
        goal = plan.routes.exits[exit_index].name if exit_index >= 0 else "no way out"
        label = f"Group {group + 1}: {goal}"
        axes.scatter(x, y, size, color=colours[group], ec=INK, lw=0.3, zorder=4, label=label)
    trapped = people[groups.exit[people] == -1]
    if len(trapped):
        x, y, _ = plan.people.position[trapped].T
        axes.scatter(x, y, size, marker="x", color="black", lw=0.8, zorder=5, label="Trapped")
    if 0 < len(present) <= MOST_IN_LEGEND:
        legend = axes.figure.legend(loc="lower center", ncols=5, frameon=False, fontsize=9)
        show_names_literally(legend)
