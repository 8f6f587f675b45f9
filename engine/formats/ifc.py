"""IFC models, tessellated by IfcOpenShell."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from ..core.arrays import Floats
from ..core.errors import InputError
from ..scenario.building import Part, require_few_enough

_NO_BODY = ("IfcAnnotation", "IfcGrid", "IfcOpeningElement", "IfcVirtualElement")


def read_ifc(path: Path) -> tuple[list[Part], list[str]]:
    """A part in metres for each element, named "IfcClass/Name", and those that were unreadable."""
    try:
        import ifcopenshell
        import ifcopenshell.geom
    except ImportError:
        raise InputError(
            f"Reading {path.name} needs Evac's 'ifc' extra: install it.", "setup", path.name
        ) from None
    try:
        with path.open("rb") as file:
            file.seek(max(path.stat().st_size - 4096, 0))
            # The parser takes half a file without complaint, and half a building would go unseen.
            if b"END-ISO-10303-21" not in file.read().upper():
                raise InputError(
                    f"{path.name} is not a whole IFC file: its last line is missing.",
                    "file",
                    path.name,
                )
        model: Any = ifcopenshell.open(str(path), format=".ifc")
    except (OSError, ifcopenshell.Error) as error:
        raise InputError(f"Cannot read '{path}' as IFC: {error}.", "file", path.name) from None
    wanted = {
        product.id(): product
        for product in model.by_type("IfcProduct")
        if product.Representation and not any(map(product.is_a, _NO_BODY))
    }
    geometry: Any = ifcopenshell.geom
    settings = geometry.settings()
    settings.set("use-world-coords", True)
    found, count = {}, 0
    shapes = wanted and geometry.iterate(
        settings, model, os.cpu_count() or 1, include=list(wanted.values())
    )
    for shape in shapes:
        faces = np.reshape(shape.geometry.faces, (-1, 3))
        require_few_enough(count := count + len(faces))
        if len(faces):
            found[shape.id] = np.reshape(shape.geometry.verts, (-1, 3))[faces]
    names = {key: f"{one.is_a()}/{one.Name or one.GlobalId}" for key, one in wanted.items()}
    # An assembly, such as a stair, may have only an outline of its own.
    unread = [names[key] for key, one in wanted.items() if key not in found and _has_body(one)]
    parts = [Part(names[key], found[key], *space_facts(wanted[key])) for key in sorted(found)]
    return parts + (_storeys(model, parts[0].triangles[0, 0]) if parts else []), unread


def space_facts(product: Any) -> tuple[str, bool]:
    """A space's long name, and whether it is outdoors. Other products have neither."""
    from ifcopenshell.util import element

    if not product.is_a("IfcSpace"):
        return "", False
    place = getattr(product, "PredefinedType", getattr(product, "InteriorOrExteriorSpace", None))
    external = place == "EXTERNAL" or element.get_pset(product, "Pset_SpaceCommon", "IsExternal")
    return product.LongName or "", external is True


def _storeys(model: Any, point: Floats) -> list[Part]:
    from ifcopenshell.util import placement, unit

    scale, parts = unit.calculate_unit_scale(model), []
    for storey in model.by_type("IfcBuildingStorey"):
        if storey.Name and storey.ObjectPlacement:
            height = placement.get_local_placement(storey.ObjectPlacement)[2, 3] * scale
            parts.append(
                Part.point(f"IfcBuildingStorey/{storey.Name}", np.append(point[:2], height))
            )
    return parts


def _has_body(product: Any) -> bool:
    kinds = [one.RepresentationIdentifier for one in product.Representation.Representations]
    return not kinds or any(
        kind not in ("Axis", "FootPrint", "Box", "Annotation") for kind in kinds
    )
