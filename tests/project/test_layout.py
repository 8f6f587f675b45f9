import ast
import subprocess
import sys
import tomllib

from evac.engine.version import VERSION
from helpers import ROOT, SAMPLES


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = [getattr(node, "module", None) or "", *(alias.name for alias in node.names)]
            yield from (word for name in names for word in name.split("."))


def test_the_engine_never_imports_blender():
    files = list((ROOT / "engine").rglob("*.py"))
    blender = {"bpy", "bmesh", "mathutils", "evac_addon", "cli", "samples"}
    assert len(files) > 30
    assert [file for file in files if blender & set(imported_by(file))] == []


def test_a_scenario_runs_where_bpy_cannot_be_imported(tmp_path):
    code = "import sys; sys.modules['bpy'] = None; from evac.cli.main import main; sys.exit(main())"
    run = [sys.executable, "-c", code, "run", SAMPLES / "hall.toml", "--out", tmp_path]
    assert subprocess.run(run, capture_output=True, check=False).returncode == 0
    baking = subprocess.run([*run, "--bake"], capture_output=True, text=True, check=False)
    assert baking.returncode == 2
    assert "'blender' extra" in baking.stderr


def test_the_wheel_lists_every_package():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    folders = [
        path.parent
        for top in ("engine", "evac_addon", "cli", "samples")
        for path in (ROOT / top).rglob("*.py")
    ]
    assert set(listed) == {"evac"} | {
        ".".join(("evac", *folder.relative_to(ROOT).parts)) for folder in folders
    }


def test_the_manifest_has_the_engines_version():
    assert tomllib.loads((ROOT / "blender_manifest.toml").read_text())["version"] == VERSION
