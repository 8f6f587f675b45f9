"""Building models from files, as parts in metres with Z up."""

from pathlib import Path

import numpy as np

from ..building import Part
from ..errors import InputError, require_choice

UNITS = {"m": 1.0, "cm": 0.01, "mm": 0.001, "ft": 0.3048, "in": 0.0254}

_Y_UP_TO_Z_UP = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])


def read_model(path: Path, up: str | None, unit: str | None) -> list[Part]:
    # The readers need shapely, which the add-on does not bundle.
    from .obj import read_obj
    from .wkt import read_wkt

    require_choice("Building: unit", unit or "m", tuple(UNITS))
    require_choice("Building: up", up or "z", ("y", "z"))
    scale = UNITS[unit or "m"]
    match path.suffix.lower():
        case ".wkt" if up == "y":
            raise InputError(f"Building: {path.name} is a flat plan, so up cannot be 'y'.")
        case ".wkt":
            return read_wkt(path, scale)
        case ".obj":
            parts = read_obj(path)
        case _:
            raise InputError(f"Building: model '{path.name}' must be an .obj or .wkt file.")
    if not parts:
        raise InputError(f"{path.name} has no faces.")
    matrix = scale * (_Y_UP_TO_Z_UP if up == "y" else np.eye(3))
    return [Part(part.name, part.triangles @ matrix) for part in parts]
