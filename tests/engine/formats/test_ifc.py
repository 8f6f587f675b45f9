"""What is solid in an IFC model."""

import zipfile
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest

from evac.engine import InputError, load_scenario, plan
from evac.engine.core.digests import digest
from evac.engine.core.disk_cache import DiskCache
from evac.engine.formats.models import read_model
from evac.engine.formats.scenario_writer import write_scenario
from evac.engine.scenario.shapes import box
from helpers import BUILDINGS, crowd, house, needs_buildings, scenario

run = pytest.importorskip("ifcopenshell.api").run


class Model:
    def __init__(self):
        self.file = run("project.create_file")
        run("root.create_entity", self.file, ifc_class="IfcProject")
        run("unit.assign_unit", self.file)
        context = run("context.add_context", self.file, context_type="Model")
        self.body = run(
            "context.add_context",
            self.file,
            context_type="Model",
            context_identifier="Body",
            target_view="MODEL_VIEW",
            parent=context,
        )

    def add(self, kind, **lengths):
        """Add an element with a shape of each given identifier and length."""
        product = run("root.create_entity", self.file, ifc_class=kind, name=kind[3:])
        for identifier, length in lengths.items():
            size = {"length": length, "height": 2, "thickness": 0.2}
            shape = run("geometry.add_wall_representation", self.file, context=self.body, **size)
            shape.RepresentationIdentifier = identifier
            run("geometry.assign_representation", self.file, product=product, representation=shape)
        return product

    def read(self, folder):
        self.file.write(folder / "a.ifc")
        parts, warnings = read_model(folder / "a.ifc", None, None)
        return {part.name: round(np.ptp(part.triangles[..., 0]), 3) for part in parts}, warnings


def test_an_archive_is_read_if_it_holds_one_whole_model(tmp_path):
    model = Model()
    model.add("IfcWall", Body=3)
    text = model.file.to_string()

    def read(files):
        with zipfile.ZipFile(tmp_path / "a.IFCzip", "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        return read_model(tmp_path / "a.IFCzip", None, None)[0]

    (wall,) = read({"Plans/House.IFC": text, "__MACOSX/._House.IFC": "", "readme.txt": ""})
    assert np.ptp(wall.triangles[..., 0]) == pytest.approx(3)
    with pytest.raises(InputError, match="holds 2"):
        read({"a.ifc": text, "b.ifc": text})
    with pytest.raises(InputError, match="not a whole IFC file"):
        read({"a.ifc": text[:-200]})
    (tmp_path / "a.IFCzip").write_text(text)
    with pytest.raises(InputError, match="as a zipped IFC file"):
        read_model(tmp_path / "a.IFCzip", None, None)


def test_only_the_bodies_of_real_things_are_solid(tmp_path):
    model = Model()
    model.add("IfcFurniture", Clearance=9, Body=1)
    model.add("IfcWall", Clearance=9)
    for kind in (
        "IfcBuilding",
        "IfcExternalSpatialElement",
        "IfcVoidingFeature",
        "IfcDistributionPort",
    ):
        model.add(kind, Body=5)
    assert model.read(tmp_path) == ({"IfcFurniture/Furniture": 1}, [])


def test_a_door_made_of_parts_is_a_door(tmp_path):
    model = Model()
    pieces = [model.add("IfcPlate", Body=0.9), model.add("IfcMember", Body=1)]
    run(
        "aggregate.assign_object", model.file, products=pieces, relating_object=model.add("IfcDoor")
    )
    assert model.read(tmp_path) == ({"IfcDoor/Door": 1}, [])


def test_an_element_that_cannot_be_read_is_counted(tmp_path):
    model = Model()
    model.add("IfcWall", Body=5)
    model.add("IfcSlab", Body=5).Representation.Representations[0].Items[0].Depth = 0.0
    parts, (warning,) = model.read(tmp_path)
    assert parts == {"IfcWall/Wall": 5}
    assert warning.endswith("1 of its elements could not be read and are left out: 'IfcSlab/Slab'.")


@pytest.mark.slow
@needs_buildings
def test_an_old_schema_is_read_with_a_warning(tmp_path):
    text = (BUILDINGS / "duplex.ifc").read_text("latin-1")
    (tmp_path / "a.ifc").write_text(text.replace("'IFC2X3'", "'IFC2X_FINAL'", 1), "latin-1")
    parts, warnings = read_model(tmp_path / "a.ifc", None, None)
    assert sum(part.is_door for part in parts) == 14
    assert "old schema IFC2X_FINAL" in warnings[0]


def voided_walls(extra_lines=0):
    """Three walls, of which the first has a void and the second is part of a voided assembly."""
    model = Model()
    (units,) = model.file.by_type("IfcUnitAssignment")
    units.Units = sorted(units.Units, key=lambda unit: unit.UnitType)
    for _ in range(extra_lines):
        model.file.createIfcCartesianPoint((0.0, 0.0))
    walls = [model.add("IfcWall", Body=length) for length in (5, 6, 7)]
    assembly = model.add("IfcElementAssembly")
    run("aggregate.assign_object", model.file, products=walls[1:2], relating_object=assembly)
    voids = [model.add("IfcOpeningElement", Body=1) for _ in range(2)]
    for product in (*walls, *voids):
        run("geometry.edit_object_placement", model.file, product=product)
    for void, element in zip(voids, (walls[0], assembly), strict=True):
        model.file.createIfcRelVoidsElement("0" * 22, None, None, None, element, void)
    return model.file


def move(product):
    product.ObjectPlacement.RelativePlacement.Location.Coordinates = (500.0, 0.0, 0.0)


def use_centimetres(file):
    (length,) = (unit for unit in file.by_type("IfcSIUnit") if unit.UnitType == "LENGTHUNIT")
    length.Prefix = "CENTI"


@pytest.mark.parametrize(
    ("edit", "changed"),
    [
        (lambda file: setattr(file.by_type("IfcWall")[0], "Name", "Wall #1"), 0),
        (lambda file: move(file.by_type("IfcWall")[2]), 1),
        (lambda file: move(file.by_type("IfcOpeningElement")[0]), 1),
        (lambda file: move(file.by_type("IfcOpeningElement")[1]), 1),
        (lambda file: file.remove(file.by_type("IfcRelVoidsElement")[0]), 1),
        (lambda file: setattr(file.by_type("IfcExtrudedAreaSolid")[2], "Depth", 0.0), 1),
        (use_centimetres, 3),
    ],
)
def test_a_model_that_is_exported_again_costs_only_its_changed_elements(
    tmp_path, monkeypatch, edit, changed
):
    from evac.engine.formats import ifc_shapes

    path = tmp_path / "a.ifc"
    disk = DiskCache(tmp_path)
    voided_walls().write(path)
    read_model(path, None, 1, disk=disk)
    again = voided_walls(extra_lines=5)
    edit(again)
    again.write(path)
    fresh = read_model(path, None, 1)
    spy = Mock(wraps=ifc_shapes._tessellated)
    monkeypatch.setattr(ifc_shapes, "_tessellated", spy)
    assert digest(read_model(path, None, 1, disk=disk)) == digest(fresh)
    assert len(spy.call_args.args[1]) == changed


def test_the_space_of_an_area_plan_says_so_in_its_name(tmp_path):
    model = Model()
    model.add("IfcSpace", Body=5).PredefinedType = "GFA"
    model.add("IfcSpace", Body=5)
    model.file.write(tmp_path / "a.ifc")
    assert [part.is_room for part in read_model(tmp_path / "a.ifc", None, None)[0]] == [False, True]


@pytest.mark.parametrize(
    ("doors", "exits"),
    [
        ([("SINGLE_SWING_LEFT", True), ("ROLLINGUP", False)], ["East"]),
        ([("REVOLVING", None), ("SINGLE_SWING_LEFT", None)], ["West"]),
        ([("SINGLE_SWING_LEFT", None), ("SINGLE_SWING_LEFT", False)], ["East"]),
        ([("SINGLE_SWING_LEFT", None), ("ROLLINGUP", True)], ["West", "East"]),
        ([("SINGLE_SWING_LEFT", False), ("SINGLE_SWING_LEFT", False)], ["West", "East"]),
        ([("SINGLE_SWING_LEFT", False), ("ROLLINGUP", False)], ["East"]),
        ([("SINGLE_SWING_LEFT", None), ("Roller shutter", None)], ["East"]),
        ([("SINGLE_SWING_LEFT", None), ("SINGLE_SWING_LEFT", "FALSE")], ["East"]),
    ],
)
def test_fire_exit_and_operation_decide_which_doors_are_ways_out(tmp_path, doors, exits):
    model = Model()
    leaves = []
    for (operation, is_fire_exit), x in zip(doors, (10.07, -0.13), strict=True):
        door = model.add("IfcDoor", Body=1)
        kind = run("root.create_entity", model.file, ifc_class="IfcDoorType")
        kind.OperationType = operation if operation.isupper() else "USERDEFINED"
        kind.UserDefinedOperationType = None if operation.isupper() else operation
        if isinstance(is_fire_exit, str):
            is_fire_exit = model.file.createIfcLabel(is_fire_exit)
        run("type.assign_type", model.file, related_objects=[door], relating_type=kind)
        facts = run("pset.add_pset", model.file, product=door, name="Pset_DoorCommon")
        run("pset.edit_pset", model.file, pset=facts, properties={"FireExit": is_fire_exit})
        leaves.append(box((x, 3.5, 0), (x + 0.06, 4.5, 2.1)))
    model.file.write(tmp_path / "a.ifc")
    read = read_model(tmp_path / "a.ifc", None, None)[0]
    placed = [replace(part, triangles=leaf) for part, leaf in zip(read, leaves, strict=True)]
    given = scenario([*house(), *placed], {}, crowd(1))
    write_scenario(given, tmp_path / "again.toml")
    for version in (given, load_scenario(tmp_path / "again.toml")):
        assert [way_out.name.split()[0] for way_out in plan(version).scenario.exits] == exits


def test_fire_compartments_and_escape_routes_are_read(tmp_path):
    model = Model()
    zoned, stair, plain = (model.add("IfcSpace", Body=5) for _ in range(3))
    for name, kind, space in (("Ward A", "FireCompartment", zoned), ("Heating", "Thermal", plain)):
        zone = run("root.create_entity", model.file, ifc_class="IfcZone", name=name)
        zone.ObjectType = kind
        run("group.assign_group", model.file, products=[space], group=zone)
    facts = run("pset.add_pset", model.file, product=stair, name="Pset_SpaceFireSafetyRequirements")
    run("pset.edit_pset", model.file, pset=facts, properties={"FireExit": True})
    model.file.write(tmp_path / "a.ifc")
    parts, _ = read_model(tmp_path / "a.ifc", None, None)
    found = [(part.compartment, part.protected) for part in parts]
    assert found == [("Ward A", False), ("Space", True), ("", False)]
