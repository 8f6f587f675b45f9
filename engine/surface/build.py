"""The steps from a building's triangles to its `Surface`."""

import numpy as np

from ..core.arrays import Floats, Ints, Mask, components
from .blocks import blocks_of
from .faces import Faces, require_floor
from .floors import EAST, NORTH, SIDES, add_diagonals, floors_of, link, opened, with_headroom
from .grid import Surface
from .levels import smooth, storeys
from .raster import centre_of, fragments_of
from .sizes import CLEARANCE, CRACK
from .solids import covers
from .walls import find_walls

MARGIN_CELLS = 3
"""Cells too near a wall for a route are kept this many steps from one that is not."""


def build_surface(faces: Faces) -> Surface:
    triangles = faces.triangles
    floors = floors_of(triangles)
    require_floor(len(floors.column) > 0)
    fragments = opened(fragments_of(triangles), triangles, faces.passages, faces.doors)
    floors = with_headroom(floors, fragments)
    require_floor(len(floors.column) > 0)
    links = link(floors)
    walls = find_walls(floors, links, fragments, triangles)
    require_floor(bool((walls.clearance >= CLEARANCE).any()))
    ground, slope = smooth(floors.height, links)

    anchor, patch = _patches(walls.clearance, links)
    keep = anchor >= 0
    renumber = np.append(np.where(keep, np.cumsum(keep) - 1, -1), -1).astype(np.int32)
    floors = floors.where(keep)
    links = _links_within_patches(renumber[links[np.append(keep, True)]], patch[keep])
    cover, headroom, solid_bounds = covers(floors, fragments, triangles)
    storey, levels = storeys(floors.height, slope[keep], headroom)
    return Surface(
        frame=faces.frame,
        column=floors.column,
        centre=centre_of(floors.column).astype(np.complex64),
        height=floors.height,
        ground=ground[keep],
        slope=slope[keep],
        links=links,
        clearance=walls.clearance[keep],
        away=walls.away[keep],
        wall_kind=walls.kind[keep].astype(np.int8),
        anchor=renumber[anchor[keep]],
        patch=patch[keep],
        block=blocks_of(floors.column, links),
        cover=cover,
        headroom=headroom,
        solid_bounds=solid_bounds,
        storey=storey,
        levels=levels,
    )


def _patches(clearance: Floats, links: Ints) -> tuple[Ints, Ints]:
    """Each cell's nearest roomy cell or -1, and the connected patch that this belongs to."""
    roomy: Mask = np.append(clearance >= CLEARANCE, False)
    cells = np.flatnonzero(roomy)
    beside = links[cells][:, [EAST, NORTH]]
    here, side = np.nonzero(roomy[beside])
    label = components(len(clearance), cells[here], beside[here, side])

    anchor = np.where(roomy, np.arange(len(roomy)), -1)
    for _ in range(MARGIN_CELLS):
        # The centre of a cell at the very edge of a floor may lie beyond it.
        loose = np.flatnonzero((anchor[:-1] < 0) & (clearance > 0.75 * CRACK))
        offers = anchor[links[loose][:, SIDES]]
        best = np.where(offers >= 0, clearance[offers], -1).argmax(axis=1)
        anchor[loose] = offers[np.arange(len(loose)), best]
    patch = np.zeros(len(clearance), np.int32)
    patch[cells] = np.unique(label[cells], return_inverse=True)[1]
    return anchor[:-1], patch[anchor[:-1]]


def _links_within_patches(links: Ints, patch: Ints) -> Ints:
    """Nobody may be squeezed through a gap that no route leads back through."""
    for side in SIDES:
        links[:-1, side][patch[links[:-1, side]] != patch] = -1
    add_diagonals(links)
    return links
