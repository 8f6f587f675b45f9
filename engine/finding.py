"""Proposing exits for a building that has none marked."""

from collections import Counter
from dataclasses import replace

import numpy as np

from .areas import Prism
from .building import Building
from .errors import InputError
from .progress import Progress, silent
from .scenario import Exit
from .surface import build_surface
from .surface.envelope import ways_out
from .surface.plausibility import suspicion
from .surface.shell import shell_of

_COMPASS = ("East", "North", "West", "South")


def find_exits(building: Building, *, progress: Progress = silent) -> tuple[Exit, ...]:
    """The outer doors and openings at ground level, named after the way they face."""
    progress("Finding floors", 0)
    shell = shell_of(building)
    surface = build_surface(shell)
    progress("Finding exits", 0.7)
    found = ways_out(shell, surface)
    if not found:
        raise InputError(
            "There is no exit, and no outer door or opening was found at ground level: "
            f"mark at least one. {suspicion(building)}".strip()
        )
    middle = surface.centre[surface.cover >= 0 if (surface.cover >= 0).any() else ...].mean()
    exits, uses = [], Counter[str]()
    for one in sorted(
        found, key=lambda one: (one.rectangle.centre.real, one.rectangle.centre.imag)
    ):
        door = replace(one.rectangle, depth=max(one.rectangle.depth, 0.4))
        outwards = door.local(shell.frame.scene_plan(middle)).imag * -1j * door.along
        side = _COMPASS[round(float(np.angle(outwards)) / (np.pi / 2)) % 4]
        uses[side] += 1
        name = f"{side} {'opening' if one.door is None else 'door'} {uses[side]}"
        exits.append(Exit(name, (Prism.of_rectangle(door, one.sill, one.sill + 2),)))
    return tuple(exits)
