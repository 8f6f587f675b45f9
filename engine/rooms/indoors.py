"""Which walkable cells are floors of rooms, and not roofs, furniture or the ground outside."""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Floats, Ints, Mask, mean_per_label
from ..scenario import Exit
from ..surface import Surface
from ..surface.sizes import CELL, CLEARANCE, ROOM_HEIGHT, STEP
from ..surface.walls import EDGE, TALL_WALL

LEAST_ROOM = 6.0
"""m2. A smaller patch with no way out, such as a lift shaft, gets nobody."""


LEAST_WIDTH = 0.7
"""m. Nor does a narrower one."""


@dataclass(frozen=True, eq=False)
class Rooms:
    """Masks over the cells. Of the first three, each lies within the one before.

    `spacious` is any patch with a way out or of room size that is not inside a solid. `floor`
    leaves out roofs and furniture, and `indoors` also the ground beyond the exits.
    """

    spacious: Mask
    floor: Mask
    indoors: Mask
    has_way_out: Mask


def find_rooms(surface: Surface, exits: tuple[Exit, ...], goals: Ints, doorways: Ints) -> Rooms:
    """`goals` are the cells of all thresholds, and `doorways` those that run from wall to wall."""
    patch = surface.patch
    has_exit = np.bincount(patch[goals], minlength=patch.max() + 1) > 0
    large = np.bincount(patch) * CELL**2 >= LEAST_ROOM
    hollow = mean_per_label(patch, _inside_solid(surface, exits)) > 0.5
    spacious = has_exit | (large & ~hollow & is_wide(surface))

    covered, bounded, walled = _enclosure(surface, patch)
    above_storey = mean_per_label(patch, surface.height - surface.levels[surface.storey])
    on_a_storey = np.abs(above_storey) < STEP
    high = mean_per_label(patch, surface.headroom >= ROOM_HEIGHT) > 0.5
    bare_ground = (bounded == 0) & on_a_storey & (mean_per_label(patch, surface.storey) == 0)
    is_room = np.where(covered > 0.5, high & (on_a_storey | (bounded > 0.6)), walled > 0.6)
    is_room &= (covered > 0.5) | ~_on_a_stray_level(surface, has_exit, spacious & is_room)
    floor = (has_exit | (spacious & (is_room | bare_ground)))[patch]

    inner = np.flatnonzero(surface.roomy)
    inner = inner[~np.isin(inner, doorways)]
    region = np.zeros(len(surface), np.int64)
    region[inner] = surface.pieces(inner) + 1 if len(inner) else 0
    region = region[surface.anchor]
    covered, bounded, _ = _enclosure(surface, region)
    sheltered = (covered > 0.5) | (bounded > 0.75)
    # Where the exits do not close off the building, the roof still tells inside from outside.
    closed_off = (mean_per_label(patch, sheltered[region]) > 0)[patch]
    roofed_or_raised = (surface.cover >= 0) | (surface.storey > 0)
    indoors = floor & np.where(closed_off, sheltered[region], roofed_or_raised)
    if np.count_nonzero(indoors) * CELL**2 < LEAST_ROOM:
        indoors = floor
    return Rooms(spacious[patch], floor, indoors, has_exit[patch])


def is_wide(surface: Surface) -> Mask:
    """For each patch, whether it is wider somewhere than the hollow inside a wall."""
    wide = surface.patch[surface.clearance >= LEAST_WIDTH / 2]
    return np.asarray(np.bincount(wide, minlength=surface.patch.max() + 1) > 0)


def _on_a_stray_level(surface: Surface, has_exit: Mask, rooms: Mask) -> Mask:
    """Patches on a small level with no way out: tops of ceilings, in a model without a roof."""
    count, patch = len(surface.levels), surface.patch
    served = np.bincount(surface.storey[has_exit[patch]], minlength=count)
    area = np.bincount(surface.storey[rooms[patch]], minlength=count)
    stray = (served == 0) & (area < 0.2 * served.max())
    return mean_per_label(patch, stray[surface.storey]) > 0.5


def _enclosure(surface: Surface, label: Ints) -> tuple[Floats, Floats, Floats]:
    """For each label, the share under cover, and of its rim at any obstacle and at tall walls."""
    count = label.max() + 1
    rim = surface.roomy & (surface.clearance < CLEARANCE + CELL)
    kind = surface.wall_kind[rim]
    return (
        mean_per_label(label, surface.cover >= 0),
        mean_per_label(label[rim], kind != EDGE, count),
        mean_per_label(label[rim], kind == TALL_WALL, count),
    )


def _inside_solid(surface: Surface, exits: tuple[Exit, ...]) -> Mask:
    """Cells under a solid that reaches down to them, unless it is a whole building with an exit."""
    low, high = surface.solid_bounds[:, 0] - 0.5, surface.solid_bounds[:, 1] + 0.5
    holds_exit = np.zeros(len(low), bool)
    for prism in (surface.frame.local_prism(prism) for way_out in exits for prism in way_out.area):
        centre = prism.footprint.mean()
        point = np.array([centre.real, centre.imag, prism.bottom])
        holds_exit |= ((low <= point) & (point <= high)).all(axis=1)
    reaches_down = surface.solid_bounds[surface.cover, 0, 2] <= surface.height + STEP
    return np.asarray((surface.cover >= 0) & reaches_down & ~holds_exit[surface.cover])
