"""Turns the elements of an IFC model into triangles, each only once for as long as it is the same.

An element is known by what its shape is made from, and not by its name or by the numbers of its
lines. A model that is exported again after an edit therefore costs little but what has changed.
"""

import hashlib
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import ifcopenshell.geom
import numpy as np

from ..core.arrays import Floats
from ..core.digests import digest
from ..core.disk_cache import DiskCache
from ..scenario.building import require_few_enough

_TEXT_OR_REFERENCE = re.compile(r"'[^']*'|#(\d+)")


def triangles_of(
    model: Any, products: list[Any], tell: Callable[[float], None], disk: DiskCache
) -> dict[int, Floats]:
    """Return the triangles of each product that has any, by its id."""
    keys = _keys(model, products) if disk else {}
    kept = disk.read(list(keys.values()))
    triangles = {
        number: np.frombuffer(kept[key]).reshape(-1, 3, 3)
        for number, key in keys.items()
        if key in kept
    }
    count = sum(map(len, triangles.values()))
    require_few_enough(count)
    changed = [product for product in products if product.id() not in triangles]
    new = {}
    for number, shape in _tessellated(model, changed):
        tell(round(0.1 + 0.9 * len(triangles) / len(products), 2))
        count += len(shape)
        require_few_enough(count)
        triangles[number] = shape
        if number in keys:
            new[keys[number]] = shape.tobytes()
    disk.write(new)
    return triangles


def _tessellated(model: Any, products: list[Any]) -> Iterator[tuple[int, Floats]]:
    if not products:
        return
    geometry: Any = ifcopenshell.geom
    settings = geometry.settings()
    settings.set("use-world-coords", True)
    for shape in geometry.iterate(settings, model, os.cpu_count() or 1, include=products):
        faces = np.reshape(shape.geometry.faces, (-1, 3))
        if len(faces):
            yield shape.id, np.reshape(shape.geometry.verts, (-1, 3))[faces]


def _keys(model: Any, products: list[Any]) -> dict[int, str]:
    """Digest all that the triangles of each product depend on, by its id."""
    contents = _Contents(model)
    keys = {}
    # A damaged model may refer to itself, or to a line that it lacks. It is then read afresh.
    with suppress(RecursionError, RuntimeError):
        # A place on a grid names two axes, which do not name their grid.
        common = [
            *model.by_type("IfcUnitAssignment"),
            *model.by_type("IfcGeometricRepresentationContext"),
            *(grid.ObjectPlacement for grid in model.by_type("IfcGrid")),
        ]
        setting = digest(ifcopenshell.version, model.schema, list(map(contents.of, common)))
        for product in products:
            shapes = [
                (part.is_a(), contents.of(part.ObjectPlacement), contents.of(part.Representation))
                for part in (product, *_openings_in(product))
            ]
            keys[product.id()] = digest("IFC element", setting, shapes)
    return keys


def _openings_in(product: Any) -> list[Any]:
    """List the voids that are cut from a product: its own, and those of what it is a part of."""
    openings = [void.RelatedOpeningElement for void in getattr(product, "HasOpenings", ())]
    for relation in product.Decomposes or ():
        openings += _openings_in(relation.RelatingObject)
    return openings


class _Contents:
    """Digests an entity together with all that it refers to."""

    def __init__(self, model: Any) -> None:
        self._model = model
        self._known: dict[int, str] = {}

    def of(self, entity: Any) -> str:
        return self._of_line(entity.id()) if entity else ""

    def _of_line(self, number: int) -> str:
        if number not in self._known:
            line = self._model.by_id(number).to_string().partition("=")[2]
            spelled_out = _TEXT_OR_REFERENCE.sub(self._spelled_out, line)
            self._known[number] = hashlib.sha256(spelled_out.encode()).hexdigest()
        return self._known[number]

    def _spelled_out(self, match: re.Match[str]) -> str:
        return self._of_line(int(match[1])) if match[1] else match[0]
