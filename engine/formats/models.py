"""This module reads a building's model from any supported file, in metres with Z up."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from ..core.disk_cache import NO_DISK, DiskCache
from ..core.errors import file_error, some_of
from ..core.notices import Notice
from ..core.progress import Progress, silent
from ..scenario.building import Part
from ..scenario.model_sizes import TRUST, clues_of
from ..scenario.plausibility import IMPOSSIBLE, in_words, likeliest_unit, metres_of, unit_key
from .kept import read_once
from .text import require_small_enough

MAX_BYTES = 2_000_000_000

_Y_UP_TO_Z_UP = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])

_GLTF = (".glb", ".gltf")

_WITH_OTHER_FILES = (*_GLTF, ".smv")
"""These may refer to other files, so their own content does not tell whether they have changed."""

_WITH_OWN_UNIT = (*_GLTF, ".ifc", ".ifczip", ".smv")


def read_model(
    path: Path,
    up: str | None,
    unit: str | float | None,
    progress: Progress = silent,
    disk: DiskCache = NO_DISK,
) -> tuple[list[Part], list[Notice]]:
    """Return a model's parts, and warnings about what could not be read.

    `up` and `unit` are those of the [building] table, or None for the format's default.
    """
    progress(f"Reading {path.name}", 0)
    require_small_enough(path, MAX_BYTES)
    read = partial(_in_metres, path, up, unit, progress, disk)
    if path.suffix.lower() in _WITH_OTHER_FILES:
        return read()
    return read_once(read, [path], (up, unit), disk)


def _in_metres(
    path: Path, up: str | None, unit: str | float | None, progress: Progress, disk: DiskCache
) -> tuple[list[Part], list[Notice]]:
    suffix = path.suffix.lower()
    warnings: list[Notice] = []
    if suffix in _WITH_OWN_UNIT and isinstance(unit, str):
        if unit != "m":
            text = f"Building: unit is not used, since {path.name} has its own. A number would be."
            warnings.append(Notice(text, "model-unit-unused", path.name))
        unit = None
    if suffix == ".wkt":
        from .wkt import read_wkt

        return read_wkt(path, metres_of(unit or 1))
    parts, unread = _read(path, warnings, progress, disk)
    if not parts:
        raise file_error(f"{path.name} has no faces.", path)
    if unread:
        text = (
            f"{path.name}: {len(unread):,} of its elements could not be read "
            f"and are left out: {some_of(unread)}."
        )
        warnings.append(Notice(text, "model-elements-unread", path.name, *unread))
    default_up = "y" if suffix in _GLTF else "z"
    if (up or default_up) == "y":
        parts = [replace(part, triangles=part.triangles @ _Y_UP_TO_Z_UP) for part in parts]
    scale = metres_of(unit) if unit else _likeliest_scale(parts, path, warnings)
    return [replace(part, triangles=part.triangles * scale) for part in parts], warnings


def _likeliest_scale(parts: list[Part], path: Path, warnings: list[Notice]) -> float:
    """Return 1, unless that makes the model no building and exactly one other unit does."""
    clues = clues_of([part for part in parts if len(part.triangles)])
    if all(clue.score(1) > IMPOSSIBLE for clue in clues) or len(clues) == 1:
        return 1
    scale = likeliest_unit(clues, 1, TRUST, path.name)
    key = f"unit = {scale:g}" if path.suffix.lower() in _WITH_OWN_UNIT else unit_key(scale)
    text = (
        f"{path.name} would have {in_words(clues, 1)}, "
        f"so it is read with {key}, for {in_words(clues, scale)}."
    )
    warnings.append(Notice(text, "model-unit-changed", path.name))
    return scale


def _read(
    path: Path, warnings: list[Notice], progress: Progress, disk: DiskCache
) -> tuple[list[Part], list[str]]:
    """Return the parts in the file's unit, and the names of those that could not be read.

    Each reader is imported only when it is needed, since its library is slow to import.
    """
    unread: list[str] = []
    match path.suffix.lower():
        case ".obj":
            from .obj import read_obj

            parts = read_obj(path)
        case ".glb" | ".gltf":
            from .gltf import read_gltf

            parts, unread = read_gltf(path)
        case ".stl" | ".ply":
            from .meshes import read_meshes

            parts = read_meshes(path)
        case ".ifc":
            from .ifc import read_ifc

            parts, unread = read_ifc(path, warnings, progress, disk)
        case ".ifczip":
            from .ifc import read_zipped_ifc

            parts, unread = read_zipped_ifc(path, warnings, progress, disk)
        case ".smv":
            from .fds_walls import read_walls

            parts = read_walls(path)
        case _:
            raise file_error(
                f"Building: model '{path.name}' must be an .obj, .glb, .gltf, .stl, .ply, .ifc, "
                ".ifczip, .smv, .dxf or .wkt file.",
                path,
            )
    return parts, unread
