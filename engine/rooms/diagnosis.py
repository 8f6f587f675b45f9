"""Which floors are cut off from every exit, and what most likely cuts them off."""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Floats, Ints, Mask, least_per_label, mean_per_label, nearest_points
from ..scenario.building import Part, joined
from ..surface import Surface
from ..surface.frame import Frame
from ..surface.raster import column_at, fragments_of, is_mild, normals
from ..surface.sizes import CELL, CLEARANCE, HEADROOM, ROOM_HEIGHT, STEP
from .indoors import Rooms, is_wide

MOST_LISTED = 20
REACH = 2.5
"""m within which a cut-off floor is tried against a floor that has a way out."""

_TRIES, _SAMPLES = 600, 40


@dataclass(frozen=True, eq=False)
class CutOff:
    """A patch of the surface with no way out. `place` is where `cause` applies, in the scene."""

    patch: int
    area: float
    place: Floats
    cause: str

    def sentence(self) -> str:
        x, y, z = np.round(self.place, 1) + 0.0
        return f"{self.area:,.1f} m2 of floor at ({x}, {y}, {z}) has no way out: {self.cause}."


def cut_off_cells(surface: Surface, rooms: Rooms, occupied: Ints) -> Mask:
    """Rooms with no way out, small ones such as shafts too, and any such floor that is occupied."""
    patch, level = surface.patch, surface.levels[surface.storey]
    standing_room = (np.abs(surface.height - level) < STEP) & (surface.headroom >= ROOM_HEIGHT)
    closet = (mean_per_label(patch, standing_room & (surface.cover >= 0)) > 0.8) & (
        np.bincount(patch) * CELL**2 >= 1
    )
    closet &= is_wide(surface)
    closet[patch[occupied]] = True
    return np.asarray((rooms.indoors | closet[patch]) & ~rooms.has_way_out)


def diagnose(parts: tuple[Part, ...], surface: Surface, rooms: Rooms, cells: Mask) -> list[CutOff]:
    """The largest of the patches that hold the given cells, each with its likely cause."""
    sizes = np.bincount(surface.patch[cells])
    patches = np.argsort(-sizes, kind="stable")[: min(np.count_nonzero(sizes), MOST_LISTED)]
    if len(patches) == 0:
        return []
    faces = _Faces([part for part in parts if part.is_solid], surface.frame)
    rim = surface.roomy & (surface.clearance < CLEARANCE + 1.5 * CELL)
    free = np.flatnonzero(rim & rooms.has_way_out)
    found = []
    for patch in patches.tolist():
        own = np.flatnonzero(surface.patch == patch)
        cell, cause = _likely_cause(surface, faces, own[rim[own]] if rim[own].any() else own, free)
        place = surface.to_scene(surface.centre[[cell]], surface.height[[cell]])[0]
        found.append(CutOff(patch, surface.floor_area(own), place, cause))
    return found


class _Faces:
    def __init__(self, parts: list[Part], frame: Frame) -> None:
        self.names, self.triangles = [part.name for part in parts], frame.local(joined(parts))
        self.part = np.repeat(np.arange(len(parts)), [len(part.triangles) for part in parts])
        self.low, self.high = self.triangles.min(axis=1), self.triangles.max(axis=1)
        self.size = np.bincount(self.part, np.linalg.norm(normals(self.triangles), axis=1))

    def near(self, points: Floats) -> tuple[Floats, Ints]:
        """The triangles round some points, and their parts. Huge level ones are left out."""
        low, high = points.min(axis=0) - [0.2, 0.2, STEP], points.max(axis=0) + HEADROOM
        near = np.flatnonzero(((self.high >= low) & (self.low <= high)).all(axis=1))
        near = near[(self.high[near] - self.low[near])[:, :2].prod(axis=1) < 2000]
        return self.triangles[near], self.part[near]


def _likely_cause(surface: Surface, faces: _Faces, rim: Ints, free: Ints) -> tuple[int, str]:
    """Try straight walks from the rim to the nearest free floor, and take the least blocked."""

    def points(cells: Ints) -> Floats:
        centre = surface.centre[cells]
        return np.column_stack([centre.real, centre.imag, surface.height[cells]])

    distance, nearest = (
        found[:, 0] for found in nearest_points(points(free), points(rim), 1, REACH)
    )
    tries = np.flatnonzero(np.isfinite(distance))
    if len(tries) == 0:
        return rim[len(rim) // 2], "no stair or floor with a way out comes near it"
    tries = tries[:: len(tries) // _TRIES + 1]
    start, end, distance = rim[tries], free[nearest[tries]], distance[tries]
    low, high = np.sort([surface.height[start], surface.height[end]], axis=0)
    triangles, part = faces.near(points(np.append(start, end)))
    shares = np.linspace(0, 1, _SAMPLES)
    walks = surface.centre[start, None] * (1 - shares) + surface.centre[end, None] * shares
    walk = np.repeat(np.arange(len(tries)), _SAMPLES)
    count = len(tries)
    blocked, bottom, top = np.zeros(count), np.full(count, np.inf), np.full(count, -np.inf)
    culprit, floored = np.full(count, -1), np.zeros(len(walk), bool)
    if len(triangles):
        fragments, columns = fragments_of(triangles), column_at(walks.ravel())
        sample, found = fragments.within(columns, low[walk] - STEP, high[walk] + STEP)
        floored[sample[is_mild(triangles)[fragments.triangle[found]]]] = True
        sample, found = fragments.within(columns, high[walk] + STEP, high[walk] + HEADROOM - 1e-3)
        hit, owner = walk[sample], part[fragments.triangle[found]]
        np.minimum.at(bottom, hit, fragments.low[found] - high[hit])
        np.maximum.at(top, hit, fragments.high[found] - high[hit])
        largest = least_per_label(hit, -faces.size[owner])
        culprit[hit[largest]], blocked[hit[largest]] = owner[largest], faces.size[owner[largest]]
    overhead = np.isfinite(bottom) & (bottom > 0.7) & (top > 1.2)
    # A clear walk is the best clue, then one that only needs ducking, then the smallest obstacle.
    rank = np.where(overhead, 1, 2 * (blocked > 0)) + 2.5 * (high - low > 1.3)
    best = int(np.lexsort((distance, blocked, rank))[0])
    name, rise = faces.names[culprit[best]] if faces.names else "", (high - low)[best]
    if overhead[best]:
        cause = f"low headroom, {bottom[best]:.2f} m under '{name}' where {HEADROOM} m is needed"
    elif blocked[best]:
        cause = f"'{name}' is in the way; if it is a door, mark it passable"
        if top[best] < 1.2:
            cause = f"'{name}' is in the way, {top[best]:.2f} m high and too high a step"
    elif rise > STEP:
        cause = f"a step too high, {rise:.2f} m where people take {STEP:.1f} m"
    elif not floored.reshape(count, -1)[best].all():
        cause = "a gap in the floor"
    else:
        cause = f"a gap too narrow, under the {2 * CLEARANCE + CELL:.1f} m that people need"
    return start[best], cause
