"""This module reads IFC models, which IfcOpenShell turns into triangles."""

import re
import zipfile
import zlib
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from ..core.arrays import Floats
from ..core.disk_cache import DiskCache
from ..core.errors import InputError, file_error
from ..core.notices import Notice
from ..core.progress import Progress
from ..scenario.building import NO_ESCAPE, Part

_NO_OBSTACLE = (
    "IfcAnnotation",
    "IfcGrid",
    "IfcPositioningElement",
    "IfcVirtualElement",
    "IfcPort",
    "IfcFeatureElementSubtraction",
    "IfcSpatialElement",
    "IfcSpatialStructureElement",
    "IfcStructuralItem",
    "IfcStructuralActivity",
)
"""These classes and their subtypes are left out, but for spaces (rooms) and sites (terrain)."""

_BODY_SHAPES = (("body",), ("body-fallback", "facetation", "mesh", "brep", "surface", ""))
"""The identifiers of shapes that show an element's body: first the proper one, then the rest."""

_HARMLESS_SHAPES = (
    "axis",
    "footprint",
    "box",
    "annotation",
    "clearance",
    "lighting",
    "cog",
    "profile",
    "reference",
    "plan",
    "boundingbox",
)
"""The identifiers of shapes that are known not to be a body."""

MAX_UNZIPPED = 2_000_000_000
"""A zipped model may have at most this many bytes."""

_DEEPEST_ASSEMBLY = 8
"""A door is sought at most this many levels above one of its parts."""

_SCHEMA_WITHIN = 65_536
"""The schema's name is sought within this many bytes of the file's start."""

_END_WITHIN = 4096
"""The closing line is sought within this many bytes of the file's end."""

_DOOR_WORDS = ("Name", "UserDefinedOperationType")
"""The attributes of a door or its type that may say in words how it opens."""

_NO_ESCAPE_OPERATIONS = {
    "ROLLINGUP",
    "REVOLVING",
    "REVOLVING_VERTICAL",
    "REVOLVING_HORIZONTAL",
    "LIFTING_HORIZONTAL",
    "LIFTING_VERTICAL_LEFT",
    "LIFTING_VERTICAL_RIGHT",
    "DOUBLE_DOOR_LIFTING_VERTICAL",
    "DOUBLE_PANEL_LIFTING_VERTICAL",
}

_YES = ("true", "t", "yes", "1")

_COMPARTMENT = re.compile(r"fire.?(compartment|safety)", re.IGNORECASE)
"""An IfcZone of the type FireCompartment is a compartment, as is a FIRESAFETY IfcSpatialZone."""

_OLD_SCHEMA = re.compile(
    r"(FILE_SCHEMA\s*\(\s*\(\s*')(IFC2X2?_(?:FINAL|PLATFORM)|IFC2X2?)(?=')", re.I
)


def read_ifc(
    path: Path, warnings: list[Notice], progress: Progress, disk: DiskCache
) -> tuple[list[Part], list[str]]:
    """Return a part in metres for each element, and the names of those that could not be read.

    Parts are named "IfcClass/Name". Any other warning is added to `warnings`.
    """
    model = _open(path, warnings)
    # This needs IfcOpenShell, whose absence `_open` explains.
    from .ifc_shapes import triangles_of

    products = {
        product.id(): product
        for product in model.by_type("IfcProduct")
        if _is_wanted(product) and _keep_only_body(product)
    }
    tell = partial(progress, f"Reading {path.name}")
    triangles = triangles_of(model, list(products.values()), tell, disk)
    unread = [_name(product) for key, product in products.items() if key not in triangles]
    pieces_of: dict[Any, list[Floats]] = {}
    for key in sorted(triangles):
        whole = _door_of(products[key]) or products[key]
        pieces_of.setdefault(whole, []).append(triangles[key])
    parts = [
        Part(_name(whole), np.concatenate(pieces), **facts_of(whole))
        for whole, pieces in pieces_of.items()
    ]
    if parts:
        parts += _storeys(model, parts[0].triangles[0, 0])
    return parts, unread


def read_zipped_ifc(
    path: Path, warnings: list[Notice], progress: Progress, disk: DiskCache
) -> tuple[list[Part], list[str]]:
    """Read the one IFC file in an archive, as `read_ifc` does."""
    with TemporaryDirectory() as folder:
        try:
            with zipfile.ZipFile(path) as archive:
                unzipped = archive.extract(_model_in(archive, path), folder)
        except (OSError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
            raise file_error(f"Cannot read '{path}' as a zipped IFC file: {error}.", path) from None
        return read_ifc(Path(unzipped), warnings, progress, disk)


def _model_in(archive: zipfile.ZipFile, path: Path) -> zipfile.ZipInfo:
    # The Finder adds a file of attributes for each file, under its name with "._" before it.
    models = [
        entry
        for entry in archive.infolist()
        if entry.filename.lower().endswith(".ifc")
        and not Path(entry.filename).name.startswith("._")
    ]
    if len(models) != 1:
        raise file_error(f"{path.name} must hold one .ifc file, and holds {len(models)}.", path)
    if models[0].file_size > MAX_UNZIPPED:
        message = f"The model in {path.name} has over {MAX_UNZIPPED / 1e9:g} GB."
        raise InputError(message, "limit", path.name)
    return models[0]


def _open(path: Path, warnings: list[Notice]) -> Any:
    try:
        import ifcopenshell
        import ifcopenshell.geom
    except ImportError:
        message = f"Reading {path.name} needs Evac's 'ifc' extra: install it."
        raise InputError(message, "setup", path.name) from None
    try:
        _require_whole(path)
        # Latin-1 is the alphabet of a STEP file, and gives every byte a character.
        with path.open(encoding="latin-1") as file:
            old_schema = _OLD_SCHEMA.search(file.read(_SCHEMA_WITHIN))
        if not old_schema:
            return ifcopenshell.open(str(path), format=".ifc")
        renamed = _OLD_SCHEMA.sub(r"\1IFC2X3", path.read_text("latin-1"), count=1)
        model = ifcopenshell.file.from_string(renamed)
    except (OSError, RuntimeError, ifcopenshell.Error) as error:
        raise file_error(f"Cannot read '{path}' as IFC: {error}.", path) from None
    text = f"{path.name} has the old schema {old_schema[2]}, and is read as IFC2X3: check the plan."
    warnings.append(Notice(text, "ifc-old-schema", path.name))
    return model


def _require_whole(path: Path) -> None:
    # The parser takes half a file without complaint, and half a building would go unseen.
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - _END_WITHIN, 0))
        if b"END-ISO-10303-21" not in file.read().upper():
            message = f"{path.name} is not a whole IFC file: its last line is missing."
            raise file_error(message, path)


def facts_of(product: Any) -> dict[str, Any]:
    """Return the fields that a `Part` holds of a space or a door, beside its shape."""
    if product.is_a("IfcSpace"):
        return _space_facts(product)
    return {"escape": _escape_of(product)} if product.is_a("IfcDoor") else {}


def _space_facts(space: Any) -> dict[str, Any]:
    from ifcopenshell.util import element

    kind = element.get_predefined_type(space) or getattr(space, "InteriorOrExteriorSpace", None)
    external = kind == "EXTERNAL" or element.get_pset(space, "Pset_SpaceCommon", "IsExternal")
    long_name = str(space.LongName or "")
    if kind == "GFA":
        # The name carries this through every format, and tells the user.
        long_name += " (GFA)"
    is_escape_route = element.get_pset(space, "Pset_SpaceFireSafetyRequirements", "FireExit")
    protected = str(is_escape_route).strip(" .").lower() in _YES
    return {
        "long_name": long_name.strip(),
        "external": external is True,
        "compartment": _compartment_of(space) or (str(space.Name or "") if protected else ""),
        "protected": protected,
    }


def _compartment_of(space: Any) -> str:
    """Return the name of the fire compartment that a space is put in, or "" if there is none."""
    groups = [getattr(relation, "RelatingGroup", None) for relation in space.HasAssignments or ()]
    references = getattr(space, "ReferencedInStructures", None) or ()
    for zone in filter(None, (*groups, *(relation.RelatingStructure for relation in references))):
        kinds = (getattr(zone, key, None) or "" for key in ("ObjectType", "PredefinedType"))
        if any(_COMPARTMENT.search(kind) for kind in kinds):
            return str(zone.Name or zone.GlobalId)
    return ""


def _escape_of(door: Any) -> str:
    """Return what IFC says of a door for escape: "fire exit", one of `NO_ESCAPE`, or "".

    How it opens may be given by the door or by its type. In IFC2X3 only the type gives it.
    """
    from ifcopenshell.util import element

    no_fire_exit, shutter = NO_ESCAPE
    # Some exporters write the flag as a label.
    fire_exit_flag = str(element.get_pset(door, "Pset_DoorCommon", "FireExit")).strip(" .").lower()
    if fire_exit_flag in _YES:
        return "fire exit"
    door_and_type = door, element.get_type(door)
    operations = {getattr(entity, "OperationType", None) for entity in door_and_type}
    words = [getattr(entity, key, None) or "" for entity in door_and_type for key in _DOOR_WORDS]
    if operations & _NO_ESCAPE_OPERATIONS or any(map(NO_ESCAPE[shutter].search, words)):
        return shutter
    return no_fire_exit if fire_exit_flag in ("false", "f", "no", "0") else ""


def _storeys(model: Any, point: Floats) -> list[Part]:
    """Return a point for each named storey, at its height and above or below `point`."""
    from ifcopenshell.util import placement, unit

    scale = unit.calculate_unit_scale(model)
    parts = []
    for storey in model.by_type("IfcBuildingStorey"):
        if storey.Name and storey.ObjectPlacement:
            height = placement.get_local_placement(storey.ObjectPlacement)[2, 3] * scale
            parts.append(
                Part.point(f"IfcBuildingStorey/{storey.Name}", np.append(point[:2], height))
            )
    return parts


def _name(product: Any) -> str:
    return f"{product.is_a()}/{product.Name or product.GlobalId}"


def _is_wanted(product: Any) -> bool:
    if not product.Representation:
        return False
    if product.is_a("IfcSpace") or product.is_a("IfcSite"):
        return True
    return not any(map(product.is_a, _NO_OBSTACLE))


def _keep_only_body(product: Any) -> bool:
    """Drop a product's clearance, axis and the like in memory, and say whether a body is left."""
    shapes = product.Representation.Representations or ()
    for identifiers in _BODY_SHAPES:
        bodies = [shape for shape in shapes if _identifier(shape) in identifiers]
        if bodies:
            if len(bodies) < len(shapes):
                product.Representation.Representations = bodies
            return True
    # A shape of a kind that is not known to be harmless counts, and is reported if unreadable.
    return not shapes or any(_identifier(shape) not in _HARMLESS_SHAPES for shape in shapes)


def _identifier(shape: Any) -> str:
    return str(shape.RepresentationIdentifier or "").lower()


def _door_of(product: Any) -> Any:
    """Return the door that the product is a part of, or None."""
    for _ in range(_DEEPEST_ASSEMBLY):
        wholes = [relation.RelatingObject for relation in product.Decomposes or ()]
        if not wholes:
            break
        product = wholes[0]
        if product.is_a("IfcDoor"):
            return product
    return None
