"""The faces that the surface is built from, picked out of a building and checked for size."""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Floats
from ..core.errors import InputError
from ..scenario.areas import REACH_ABOVE, REACH_BELOW, Area, Prism
from ..scenario.building import Building, Part, joined
from .floors import floors_of
from .frame import Frame, frame_along_walls
from .ground import cropped
from .plausibility import require_plausible
from .raster import between, is_mild, normals
from .sizes import HEADROOM, MAX_EXTENT, MAX_FACE_AREA, MAX_WALL_LENGTH, STEP

THICKEST_SLAB = 0.6
"""m. A crowd marker with upright sides that is higher than this is a volume, not a floor."""


@dataclass(frozen=True, eq=False)
class Faces:
    """Everything is in `frame`, at a corner below and outside the model.

    `passages` always open the wall behind them, and IFC `doors` where it has no hole.
    """

    frame: Frame
    triangles: Floats
    passages: Area
    doors: Area


def faces_of(building: Building, exits: Area = (), marks: Floats | None = None) -> Faces:
    """`marks` are (n, 2) places besides the exits around which the ground must be kept."""
    parts = [part for part in building.parts if part.is_solid and len(part.triangles)]
    markers = [part for part in building.crowd_markers if part.is_solid]
    require_floor(bool(parts or markers))
    require_plausible(building)
    turned = frame_along_walls(joined(parts or markers))
    parts, markers = (
        [Part(part.name, turned.local(part.triangles)) for part in some]
        for some in (parts, markers)
    )
    triangles = joined(parts)
    if parts:
        places = [np.empty((0, 2)) if marks is None else marks, *(one.points() for one in exits)]
        middle = min(((one.bottom + one.top) / 2 for one in exits), default=None)
        kept = turned.local(np.pad(np.vstack(places), ((0, 0), (0, 1))))[:, :2]
        triangles = cropped(triangles, kept, middle)
    thin = [one for one in markers if np.ptp(one.triangles[..., 2]) <= THICKEST_SLAB]
    maybe = thin + [one for one in markers if one not in thin and is_mild(one.triangles).all()]
    _require_within_limits(np.concatenate([triangles, joined(maybe)]), parts + maybe)
    slabs = joined(part for part in maybe if _is_floor_itself(part.triangles, triangles))
    triangles = np.concatenate([triangles, slabs[is_mild(slabs)]])
    require_floor(len(triangles) > 0)
    frame = turned.below(triangles)
    return Faces(
        frame,
        triangles - turned.local(frame.origin),
        tuple(map(frame.local_prism, building.passages)),
        tuple(frame.local_prism(part.prism()) for part in building.parts if part.is_door),
    )


def require_floor(found: bool) -> None:
    if not found:
        raise InputError(
            f"The building has no floor: no level face with {HEADROOM} m of headroom "
            "is large enough to stand on.",
            "model",
        )


def _require_within_limits(triangles: Floats, parts: list[Part]) -> None:
    require_floor(len(triangles) > 0)
    extent = np.ptp(triangles, axis=(0, 1)).max()
    area = np.abs(normals(triangles)[:, 2]).sum() / 2
    if extent > MAX_EXTENT or area > MAX_FACE_AREA:
        middle = np.median(triangles[:, 0], axis=0)
        furthest = max(parts, key=lambda part: np.abs(part.triangles - middle).max())
        raise InputError(
            f"The model is {extent:,.0f} m across with {area:,.0f} m2 of faces in plan, over the "
            f"limit of {MAX_EXTENT:,} m or {MAX_FACE_AREA:,} m2: check its unit, or ignore "
            f"'{furthest.name}', which reaches furthest.",
            "limit",
            furthest.name,
        )
    if (length := _length_in_plan(triangles)) > MAX_WALL_LENGTH:
        busiest = max(parts, key=lambda part: _length_in_plan(part.triangles))
        raise InputError(
            f"The model's faces are {length:,.0f} m long in plan, over the limit of "
            f"{MAX_WALL_LENGTH:,} m: simplify or ignore '{busiest.name}', which adds the most.",
            "limit",
            busiest.name,
        )


def _length_in_plan(triangles: Floats) -> float:
    a, b, c = (triangles[:, corner, :2] for corner in range(3))
    return float(np.maximum(np.abs(a - b), np.abs(a - c)).max(axis=1).sum())


def _is_floor_itself(marker: Floats, others: Floats) -> bool:
    """Whether the triangles of a crowd's marker are the floor, or only lie over one."""
    low, high = marker.min(axis=(0, 1)) - 2 * STEP, marker.max(axis=(0, 1)) + STEP
    near = others[((others.max(axis=1) >= low) & (others.min(axis=1) <= high)).all(axis=1)]
    origin = Frame(np.zeros(3)).below(np.concatenate([marker, near])).origin
    prism, own = Prism.of_triangles(marker - origin), floors_of(marker - origin)
    if len(own.column) == 0:
        return False
    # A slab lying on the ground is a floor as long as people can step onto it.
    is_sheet = prism.top - prism.bottom < REACH_ABOVE
    highest = prism.top + REACH_ABOVE if is_sheet else prism.top - STEP
    keys = floors_of(near - origin).keys()
    first, stop = between(keys, own.column, prism.bottom - REACH_BELOW, highest)
    return bool(np.mean(stop > first) < 0.5)
