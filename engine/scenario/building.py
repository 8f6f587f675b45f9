"""The building as named triangles, and which of them people have to walk round."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Floats
from ..core.errors import InputError
from .areas import Area, Prism

MAX_TRIANGLES = 10_000_000

_NOT_SOLID = re.compile(
    r"Ifc(Door|DoorStandardCase|Space|SpatialZone|OpeningElement|OpeningStandardCase"
    r"|VirtualElement|Annotation|Grid)(/|$|\.\d+$)"
)


def is_solid(name: str) -> bool:
    """IFC doors are open, and IFC room and opening volumes are air."""
    return not _NOT_SOLID.match(name)


@dataclass(frozen=True, eq=False)
class Part:
    """One object of the model: (n, 3, 3) triangles in metres, Z up."""

    name: str
    triangles: Floats

    def __post_init__(self) -> None:
        if not (np.abs(self.triangles) < 1e12).all():
            raise InputError(
                f"Object '{self.name}' has a vertex that is not a finite number, or absurdly far.",
                "model",
                self.name,
            )

    @property
    def is_solid(self) -> bool:
        return is_solid(self.name)

    @property
    def is_door(self) -> bool:
        return self.name.startswith("IfcDoor") and not self.is_solid

    def prism(self) -> Prism:
        return Prism.of_triangles(self.triangles)


@dataclass(frozen=True, eq=False)
class Building:
    """`parts` are what people walk on and round.

    `crowd_markers` are the objects used as crowd areas: never obstacles, but possibly floors.
    `passages` are doors that let people through the wall behind them.
    """

    parts: tuple[Part, ...]
    crowd_markers: tuple[Part, ...] = ()
    passages: Area = ()

    def __post_init__(self) -> None:
        require_few_enough(sum(len(part.triangles) for part in self.parts))


def require_few_enough(triangles: int) -> None:
    if triangles > MAX_TRIANGLES:
        raise InputError(
            f"The model has {triangles:,} triangles or more; the limit is {MAX_TRIANGLES:,}.",
            "limit",
        )


def joined(parts: Iterable[Part]) -> Floats:
    """All triangles of the parts, (n, 3, 3)."""
    return np.concatenate([np.empty((0, 3, 3)), *(part.triangles for part in parts)])
