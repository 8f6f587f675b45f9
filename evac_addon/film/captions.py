"""The clock, the count of people inside and the legend, fixed in front of the camera."""

from typing import Any

import bpy
import numpy as np

from ...engine.scenario.shapes import sheet
from ..bake.baked import Bake
from ..bake.looks import scheme_of
from ..blender.meshes import glowing, mesh_of
from ..blender.nodes import Tree, new_group
from ..blender.ownership import Maker
from ..blender.timeline import CONSTANT, FIRST_FRAME, add_curve
from ..blender.versions import curves_of, input_path

WIDTH = 0.16
"""Of the picture's, taken up at its left edge."""

MOST_LABELS = 20
_LINE, _INDENT = 0.0195, 0.012


def add_captions(scene: Any, bake: Bake, make: Maker, collection: Any) -> None:
    """Laid out in a picture that is 1 wide, from its top left corner."""
    camera, scheme = scene.camera, scheme_of(scene, bake)
    corners = np.array(camera.data.view_frame(scene=scene))
    distance = 1.5 * camera.data.clip_start
    if camera.data.type != "ORTHO":
        corners *= distance / -corners[0, 2]
    corner, width = (
        np.array([corners[:, 0].min(), corners[:, 1].max(), -distance]),
        np.ptp(corners[:, 0]),
    )
    ink, paper = (
        make(glowing("Evac ink", (1, 1, 1))),
        make(glowing("Evac panel", (0.015, 0.018, 0.024))),
    )

    def place(data: Any, x: float, y: float, material: Any, lift: float = 0.001) -> Any:
        obj: Any = make(bpy.data.objects.new(data.name, make(data)))
        data.materials.append(material)
        obj.parent, obj.scale, obj.color = camera, (width,) * 3, material.diffuse_color
        obj.location = corner + width * np.array([x, -y, 0]) + [0, 0, lift * distance]
        obj.visible_shadow = obj.visible_diffuse = obj.visible_glossy = False
        obj.display.show_shadows, obj.hide_select = False, True
        collection.objects.link(obj)
        return obj

    labels = list(scheme.labels.items())
    rows = [(None, scheme.title), *labels[:MOST_LABELS]]
    rows += [(None, f"and {len(labels) - MOST_LABELS} more")] * (len(labels) > MOST_LABELS)
    height = 0.1 + _LINE * len(rows)
    place(mesh_of("Evac panel", sheet(0, -height, WIDTH - _INDENT, 0)), _INDENT, _INDENT, paper, 0)
    left = 2 * _INDENT
    clock = place(bpy.data.meshes.new("Evac clock"), left, 0.048, ink)
    tree = _counter(make, clock)
    seconds = tree.math("MAXIMUM", tree.seconds(FIRST_FRAME, bake.rate), 0)
    _write(tree, tree.math("MINIMUM", seconds, _end(bake)), 1, " s", 0.034, ink)
    count = place(bpy.data.meshes.new("Evac count"), left, 0.076, ink)
    tree = _counter(make, count)
    _write(tree, tree.inputs["Number"], 0, " inside", 0.021, ink)
    curves = curves_of(count, make(bpy.data.actions.new("Evac count")))
    add_curve(curves, input_path(tree.group, "Number", "Evac text"), 0, _inside(bake), CONSTANT)
    for number, (shade, label) in enumerate(rows):
        y, text = 0.112 + _LINE * number, bpy.data.curves.new("Evac label", "FONT")
        words: Any = text
        words.body, words.size = label[:19] + "\N{HORIZONTAL ELLIPSIS}" * (len(label) > 19), 0.0135
        place(text, left + 0.015 * (shade is not None), y, ink)
        if shade is not None:
            swatch = mesh_of("Evac swatch", sheet(0, -0.001, 0.011, 0.01))
            place(swatch, left, y, make(glowing("Evac swatch", scheme.colours[shade])))


def _end(bake: Bake) -> float:
    """The clock stops when the last person is out."""
    return float(bake.summary["evacuation_time"] or 1e9)


def _inside(bake: Bake) -> Any:
    """(frame, people not yet out)."""
    leaving = np.ceil(np.array(bake.collection["evac_exit_times"]) * bake.rate)
    frames = np.union1d(leaving, [0])
    inside = bake.summary["people"] - np.searchsorted(leaving, frames, side="right")
    return np.column_stack([FIRST_FRAME + frames, inside])


def _counter(make: Maker, obj: Any) -> Tree:
    group = make(new_group(obj.name, Number="Float"))
    obj.modifiers.new("Evac text", "NODES").node_group = group
    return Tree(group)


def _write(tree: Tree, number: Any, decimals: int, unit: str, size: float, ink: Any) -> None:
    digits = tree("FunctionNodeValueToString", Value=number, Decimals=decimals)
    text = tree("FunctionNodeReplaceString", f"#{unit}", "#", digits)
    letters = tree("RealizeInstances", tree("StringToCurves", text, Size=size))
    tree.finish(tree("SetMaterial", tree("FillCurve", letters), Material=ink))
