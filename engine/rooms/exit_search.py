"""Proposing exits for a building that has none marked."""

from collections import Counter
from dataclasses import replace

import numpy as np

from ..core.errors import InputError
from ..core.progress import Progress, silent
from ..scenario import Exit
from ..scenario.areas import Prism
from ..scenario.building import Building
from ..surface import build_surface
from ..surface.faces import faces_of
from .outer_walls import ways_out

_COMPASS = ("East", "North", "West", "South")


def find_exits(building: Building, *, progress: Progress = silent) -> tuple[Exit, ...]:
    """The outer doors and openings at ground level, named after the way they face."""
    progress("Finding floors", 0)
    faces = faces_of(building)
    surface = build_surface(faces)
    progress("Finding exits", 0.7)
    found = ways_out(faces, surface)
    if not found:
        raise InputError(
            "There is no exit, and no outer door or opening was found at ground level: "
            "mark at least one.",
            "model",
        )
    middle = surface.centre[surface.cover >= 0 if (surface.cover >= 0).any() else ...].mean()
    exits, uses = [], Counter[str]()
    for one in sorted(
        found, key=lambda one: (one.rectangle.centre.real, one.rectangle.centre.imag)
    ):
        door = replace(one.rectangle, depth=max(one.rectangle.depth, 0.4))
        outwards = door.local(faces.frame.scene_plan(middle)).imag * -1j * door.along
        side = _COMPASS[round(float(np.angle(outwards)) / (np.pi / 2)) % 4]
        uses[side] += 1
        name = f"{side} {'opening' if one.door is None else 'door'} {uses[side]}"
        exits.append(Exit(name, (Prism.of_rectangle(door, one.sill, one.sill + 2),)))
    return tuple(exits)
