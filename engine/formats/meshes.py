"""glTF, STL and PLY models, read by trimesh."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import trimesh

from ..core.arrays import Floats
from ..core.errors import InputError
from ..scenario.building import Part, require_few_enough


def read_meshes(path: Path) -> tuple[list[Part], list[str]]:
    """A part for each node of the file, with its instance placed, and warnings."""
    kind = path.suffix.lower()[1:]
    try:
        with path.open("rb") as file:
            head = file.read(84)
            if kind == "stl" and path.stat().st_size == 84 + 50 * int.from_bytes(
                head[80:], "little"
            ):
                require_few_enough(int.from_bytes(head[80:], "little"))
        scene: Any = trimesh.load_scene(path, kind, process=False, skip_materials=True)
    except InputError:
        raise
    except OSError as error:
        raise InputError(
            f"Cannot read '{path}': {error.strerror or error}.", "file", path.name
        ) from None
    except Exception as error:  # trimesh passes on whatever a broken file sets off
        raise InputError(
            f"{path.name} is not a readable {kind} file: {error!r}.", "file", path.name
        ) from None
    placed = [(node, *scene.graph[node]) for node in scene.graph.nodes_geometry]
    meshes = [one for one in placed if isinstance(scene.geometry[one[2]], trimesh.Trimesh)]
    require_few_enough(sum(len(scene.geometry[key].faces) for _, _, key in meshes))
    found: dict[str, list[Floats]] = defaultdict(list)
    for node, matrix, key in meshes:
        mesh = scene.geometry[key]
        # A node with several materials comes as a child for each, under a made-up name.
        owner = scene.graph.transforms.parents[node] if _is_primitive(mesh, scene, node) else node
        name = str(owner) if kind in ("glb", "gltf") else path.stem
        if len(mesh.faces) and not 0 <= mesh.faces.min() <= mesh.faces.max() < len(mesh.vertices):
            raise InputError(
                f"{path.name}: a face of '{name}' uses a vertex that is not there.",
                "file",
                path.name,
            )
        found[name].append(trimesh.transform_points(mesh.vertices, matrix)[mesh.faces])
    parts = [Part(name, np.concatenate(pieces)) for name, pieces in found.items()]
    flat = [part.name for part in parts if not np.ptp(part.triangles, axis=1).any()]
    if flat and b"KHR_draco_mesh_compression" in path.read_bytes():
        raise InputError(
            f"{path.name} is Draco-compressed: export it again without compression.",
            "file",
            path.name,
        )
    unread = [str(node) for node, _, key in placed if not hasattr(scene.geometry[key], "faces")]
    return [part for part in parts if part.name not in flat], unread + flat


def _is_primitive(mesh: Any, scene: Any, node: str) -> bool:
    parent = scene.graph.transforms.parents.get(node)
    return bool(mesh.metadata.get("from_gltf_primitive")) and parent != scene.graph.base_frame
