"""Measures how long a large drawing and a large IFC model take to read. Both are made here."""

import json
import resource
import sys
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import numpy as np

from evac.engine import load_scenario, plan

MOST_MEMORY = 1.5
"""The aim for either file, in GB."""

_ROOM = 5.0
"""The side of an office in metres. Two rows of them lie along a corridor."""

_CORRIDOR = 2.4


def _drawing(path: Path) -> None:
    """Draw a floor of 64 offices in mm, with blocks, hatched walls and floor tiles."""
    import ezdxf

    library: Any = ezdxf
    document = library.new(units=0)
    space = document.modelspace()
    door = document.blocks.new("Door")
    door.add_arc((0, 0), 900, 0, 90)
    door.add_lwpolyline([(0, 0), (40, 0), (40, 900), (0, 900)], close=True)
    desk = document.blocks.new("Desk")
    desk.add_lwpolyline([(0, 0), (1600, 0), (1600, 800), (0, 800)], close=True)
    for radius in (60, 150, 250, 280):
        desk.add_circle((800, -200), radius)

    def wall(x0: float, y0: float, x1: float, y1: float) -> None:
        corners = np.array([(x0, y0), (x1, y0), (x1, y1), (x0, y1)]) * 1000
        space.add_lwpolyline(corners.tolist(), close=True, dxfattribs={"layer": "1"})
        space.add_hatch(dxfattribs={"layer": "1"}).paths.add_polyline_path(corners.tolist())

    for column, side in product(range(32), (1, -1)):
        x = column * _ROOM
        near = side * _CORRIDOR / 2
        far = near + side * _ROOM
        wall(x, near, x + 1, near + side * 0.15)
        wall(x + 1.9, near, x + _ROOM, near + side * 0.15)
        wall(x, far, x + _ROOM, far + side * 0.3)
        for edge in (x, x + _ROOM - 0.075):
            wall(edge, near, edge + 0.075, far)
        space.add_blockref("Door", ((x + 1) * 1000, near * 1000), {"layer": "2", "yscale": side})
        for offset in (0.6, 2.8):
            place = (x + offset) * 1000, (near + side * 3.6) * 1000
            space.add_blockref("Desk", place, {"layer": "3", "yscale": side})
        for u, v in product(np.linspace(0.2, 4.4, 19), repeat=2):
            start = np.array([x + u, near + side * v]) * 1000
            space.add_line(start.tolist(), (start + [280, 0]).tolist(), {"layer": "TILES"})  # noqa: RUF005
    document.saveas(path)


def write_offices(path: Path, moved: float = 0) -> None:
    """Model four storeys of 32 offices, with voided walls and faceted furniture.

    The first office's east wall is `moved` inwards by so many metres.
    """
    import ifcopenshell.api
    import trimesh

    api: Any = ifcopenshell.api
    model = api.run("project.create_file", version="IFC2X3")
    person = api.run("owner.add_person", model)
    firm = api.run("owner.add_organisation", model)
    api.run("owner.add_person_and_organisation", model, person=person, organisation=firm)
    api.run("owner.add_application", model)
    api.run("root.create_entity", model, ifc_class="IfcProject")
    api.run("unit.assign_unit", model)
    context = api.run("context.add_context", model, context_type="Model")
    view = {"context_type": "Model", "context_identifier": "Body", "target_view": "MODEL_VIEW"}
    context = api.run("context.add_context", model, parent=context, **view)

    def add(kind: str, shape: Any, place: tuple[float, float, float]) -> Any:
        product = api.run("root.create_entity", model, ifc_class=kind, name=kind[3:])
        matrix = np.eye(4)
        matrix[:3, 3] = place
        api.run("geometry.edit_object_placement", model, product=product, matrix=matrix)
        api.run("geometry.assign_representation", model, product=product, representation=shape)
        return product

    def block(kind: str, place: tuple[float, float, float], *size: float) -> Any:
        sizes = dict(zip(("length", "thickness", "height"), size, strict=True))
        return add(
            kind,
            api.run("geometry.add_wall_representation", model, context=context, **sizes),
            place,
        )

    seat = trimesh.creation.icosphere(2, 0.35)
    mesh = {"vertices": [seat.vertices.tolist()], "faces": [seat.faces.tolist()]}
    depth = 2 * _ROOM + _CORRIDOR
    for z in np.arange(4) * 3.0:
        block("IfcSlab", (0, -depth / 2, z - 0.2), 16 * _ROOM, depth, 0.2)
        for column, south in product(range(16), (-depth / 2, _CORRIDOR / 2)):
            x = column * _ROOM
            is_first = (z, column) == (0, 0) and south < 0
            for edge in (x, x + _ROOM - 0.1 - moved * is_first):
                block("IfcWall", (edge, south, z), 0.1, _ROOM, 2.8)
            for y in (south, south + _ROOM - 0.15):
                wall = block("IfcWall", (x, y, z), _ROOM, 0.15, 2.8)
                sill = 0 if abs(y) < _CORRIDOR else 0.9
                void = block("IfcOpeningElement", (x + 1, y - 0.1, z + sill), 0.9, 0.4, 2.1 - sill)
                api.run("feature.add_feature", model, feature=void, element=wall)
                block(
                    "IfcWindow" if sill else "IfcDoor", (x + 1, y, z + sill), 0.9, 0.05, 2.1 - sill
                )
            for offset in (2.5, 3.3, 4.1):
                shape = api.run("geometry.add_mesh_representation", model, context=context, **mesh)
                add("IfcFurnishingElement", shape, (x + offset, south + 2.5, z + 0.35))
    model.write(str(path))


def rows(_: Path | None) -> Iterator[tuple[str, str, str, bool]]:
    """Time each file from the scenario to its parts, and on to its rooms and routes."""
    from . import measured

    for name, make, most_seconds in (("plan.dxf", _drawing, 15), ("model.ifc", write_offices, 40)):
        with TemporaryDirectory() as folder:
            path = Path(folder, name)
            make(path)
            scenario = path.with_suffix(".toml")
            scenario.write_text(f"building.model = '{name}'\ncrowds = [{{count = 100}}]")
            read, planned, memory = measured("reading.py", scenario)
            yield (
                f"Reading a made-up {path.suffix} of {path.stat().st_size / 1e6:.1f} MB",
                f"{read:.1f} s; {planned:.1f} s and {memory:.2f} GB with its routes",
                f"{most_seconds} s, {MOST_MEMORY} GB",
                read <= most_seconds and memory <= MOST_MEMORY,
            )


def _time(path: str) -> list[float]:
    start = perf_counter()
    scenario = load_scenario(path)
    read = perf_counter() - start
    plan(scenario)
    return [read, perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6]


if __name__ == "__main__":
    print(json.dumps(_time(sys.argv[1])))
