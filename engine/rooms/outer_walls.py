"""Finding exits: the doors and gaps in the outer walls, at ground level."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from ..core.arrays import Floats, Mask, Points, mean_per_label, to_plan
from ..scenario.areas import Prism, Rectangle
from ..surface.faces import Faces
from ..surface.frame import Frame
from ..surface.grid import Surface
from ..surface.raster import ROW, fragments_of, is_mild
from ..surface.sizes import CELL, ROOM_HEIGHT, STEP

SECTION = (0.5, 1.9)
"""m above a storey between which a face counts as a wall: over kerbs, under lintels."""

WIDEST_GAP = 4.2
"""m. A wider gap in the outer wall is not found."""

NARROWEST_GAP = 0.45
"""m."""

LEAST_ROOM = 6.0
"""m2."""

GROUND_RANGE = 1.5
"""m above the lowest way out within which others are at ground level too."""

_MAX_PIXELS = 16_000_000


@dataclass(frozen=True, eq=False)
class WayOut:
    """A marker in scene coordinates. `door` is its number in the faces's doors and passages."""

    rectangle: Rectangle
    sill: float
    door: int | None = None


def ways_out(faces: Faces, surface: Surface) -> list[WayOut]:
    found: list[WayOut] = []
    for level in surface.levels.tolist():
        lowest = min((one.sill for one in found), default=level)
        # A basement's door must not hide those of the ground floor, which is usually at z = 0.
        if level < lowest + GROUND_RANGE or abs(level + faces.frame.origin[2]) < 0.5:
            found += _on_storey(faces, surface, level)
    return [_in_scene(one, faces.frame) for one in found]


def _in_scene(one: WayOut, frame: Frame) -> WayOut:
    centre = complex(frame.scene_plan(np.array(one.rectangle.centre)))
    rectangle = replace(one.rectangle, centre=centre, along=one.rectangle.along * frame.turn)
    return WayOut(rectangle, one.sill + float(frame.origin[2]), one.door)


class _Section:
    """A picture of one storey's walls from above, with room to walk round them."""

    def __init__(self, walls: Floats, level: float) -> None:
        corners = walls[..., :2].reshape(-1, 2)
        low, high = corners.min(axis=0) - WIDEST_GAP - 1, corners.max(axis=0) + WIDEST_GAP + 1
        self.pixel = max(CELL, float(np.sqrt((high - low).prod() / _MAX_PIXELS)))
        self.corner = complex(*np.round(low, 1))
        self.blocked = np.zeros(np.ceil((high - low) / self.pixel).astype(int) + 1, bool)
        scale = np.array([CELL / self.pixel, CELL / self.pixel, 1])
        fragments = fragments_of((walls - [self.corner.real, self.corner.imag, 0]) * scale)
        cut = (fragments.high > level + SECTION[0]) & (fragments.low < level + SECTION[1])
        self.blocked[np.divmod(fragments.column[cut], ROW)] = True

    def at(self, points: Points) -> tuple[Floats, Floats]:
        local = (points - self.corner) / self.pixel
        x, y = (
            np.clip(axis, 0, size - 1).astype(int)
            for axis, size in zip((local.real, local.imag), self.blocked.shape, strict=True)
        )
        return x, y

    def points(self, chosen: Mask) -> Points:
        return np.asarray(to_plan(np.argwhere(chosen) + 0.5) * self.pixel + self.corner)

    def close(self, door: Rectangle) -> None:
        along = np.arange(-door.length / 2 - CELL, door.length / 2 + 1.1 * CELL, CELL / 2)
        across = np.linspace(-1, 1, 9)[:, None] * (door.depth + CELL) / 2
        self.blocked[self.at(door.centre + (along + 1j * across) * door.along)] = True

    def swept(self, width: float) -> Mask:
        """Where a disc of this width can get to from far away."""
        radius = width / 2 / self.pixel
        label, _ = ndimage.label(np.asarray(ndimage.distance_transform_edt(~self.blocked)) > radius)
        reach = np.asarray(ndimage.distance_transform_edt(label != label[0, 0])) <= radius + 0.5
        label, _ = ndimage.label(reach & ~self.blocked)
        return np.asarray(label == label[0, 0])


def _on_storey(faces: Faces, surface: Surface, level: float) -> list[WayOut]:
    heights = faces.triangles[..., 2]
    cut = (heights.max(axis=1) > level + SECTION[0]) & (heights.min(axis=1) < level + SECTION[1])
    walls = faces.triangles[cut][~is_mild(faces.triangles[cut])]
    if len(walls) == 0:
        return []
    section = _Section(walls, level)
    doors = {
        number: (prism.rectangle(), prism.bottom)
        for number, prism in enumerate((*faces.doors, *faces.passages))
        if prism.bottom < level + 1 and prism.top > level + 1.2
    }
    for rectangle, _ in doors.values():
        section.close(rectangle)
    cells = np.flatnonzero((np.abs(surface.height - level) < 1) & (surface.headroom >= ROOM_HEIGHT))
    floor, covered = np.zeros_like(section.blocked), np.zeros_like(section.blocked)
    floor[section.at(surface.centre[cells])] = True
    covered[section.at(surface.centre[cells[surface.cover[cells] >= 0]])] = True
    draughty, open_air = section.swept(NARROWEST_GAP), section.swept(WIDEST_GAP)
    rooms, gaps = _rooms_with_gaps(section, draughty & ~open_air, open_air, floor, covered)
    outside = draughty & ~rooms
    found = [
        WayOut(rectangle, sill, number)
        for number, (rectangle, sill) in doors.items()
        if _leads_out(section, rectangle, outside, floor)
    ]
    for gap in gaps:
        near = surface.cells_in_rectangle(replace(gap, depth=1.5))
        near = near[surface.roomy[near] & (np.abs(surface.height[near] - level) < 3 * STEP)]
        if len(near):
            found.append(WayOut(gap, float(np.median(surface.height[near]))))
    return found


def _leads_out(section: _Section, door: Rectangle, outside: Mask, floor: Mask) -> bool:
    steps = door.depth / 2 + np.arange(0.15, 0.8, CELL)
    front, back = (section.at(door.centre + side * steps * door.along) for side in (1j, -1j))
    if outside[front].any() == outside[back].any():
        return False
    return bool(floor[back if outside[front].any() else front].any())


def _rooms_with_gaps(
    section: _Section, pockets: Mask, open_air: Mask, floor: Mask, covered: Mask
) -> tuple[Mask, list[Rectangle]]:
    """Which pockets are rooms, and not porches or alleys, and a marker for each gap into them."""
    label, count = ndimage.label(pockets)
    mouth_label, _ = ndimage.label(pockets & ndimage.binary_dilation(open_air), np.ones((3, 3)))
    mouths: dict[int, list[Rectangle]] = {}
    area = np.bincount(label[floor], minlength=count + 1) * section.pixel**2
    roofed = mean_per_label(label[floor], covered[floor], count + 1) > 0.5
    indoors = floor & ~open_air
    has_roof = covered[indoors].sum() > 0.9 * indoors.sum()
    points, is_mouth = section.points(mouth_label > 0), mouth_label > 0
    mouth, pocket = mouth_label[is_mouth], label[is_mouth]
    for number in np.unique(mouth[(area >= LEAST_ROOM)[pocket]]):
        arc, owner = points[mouth == number], int(pocket[mouth == number][0])
        mouths.setdefault(owner, []).append(_across(arc, section.pixel))
    kept = [
        owner
        for owner, found in mouths.items()
        if area[owner] > 2 * max(one.length for one in found) ** 2
        and (roofed[owner] or not has_roof)
    ]
    gaps = [gap for owner in kept for gap in mouths[owner] if gap.length >= NARROWEST_GAP]
    return np.isin(label, kept), gaps


def _across(arc: Points, pixel: float) -> Rectangle:
    """The disc bulges into a gap and touches both jambs, so the ends of its arc are theirs."""
    outline = Prism(np.repeat(arc[:, None], 3, axis=1), 0, 0).rectangle()
    along = outline.local(arc).real
    first, last = arc[along.argmin()], arc[along.argmax()]
    return Rectangle((first + last) / 2, outline.along, outline.length + 2 * pixel, 0.7)
