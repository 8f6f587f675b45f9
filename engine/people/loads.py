"""How many people a crowd puts in each room: by the area for each, or by a code's table."""

from collections.abc import Iterator

import numpy as np

from ..core.arrays import Ints
from ..core.errors import InputError, some_of
from ..rooms import OUTSIDE, Layout
from ..rooms.layout import Room
from ..scenario import Crowd
from ..scenario.uses import USES, guessed_use, load_on
from ..surface import Surface

WHOLE = 0.9
"""The share of a room's floor from which a crowd's area holds all of it."""


def use_of(room: Room) -> str:
    return room.use or guessed_use(room.name)


def factor_of(crowd: Crowd, room: Room) -> float | None:
    """m2 for each person."""
    if crowd.load and (use := use_of(room)):
        return USES[use].area_per_person(crowd.load)
    return crowd.area_per_person


def loads_of(crowd: Crowd, cells: Ints, surface: Surface, layout: Layout) -> tuple[Ints, list[str]]:
    """For each room, with warnings."""
    count = len(layout.rooms)
    share = surface.count(layout.room[cells], cells, count) / surface.count(layout.room).clip(1)
    loads, guessed, unknown = np.zeros(count, np.int64), [], []
    for index in np.flatnonzero(share).tolist():
        room = layout.rooms[index]
        area = room.area * (1 if share[index] > WHOLE else share[index])
        if index == OUTSIDE:
            area = surface.floor_area(cells[layout.room[cells] == OUTSIDE])
        loads[index] = load_on(area, factor_of(crowd, room))
        if room.occupants is not None:
            loads[index] = room.occupants
        elif crowd.load and not room.use:
            guessed += [f"{room.name}: {use_of(room)}"] * bool(use_of(room))
            unknown += [room] * (not use_of(room))
    if unknown and not loads.any():
        raise InputError(
            f"Crowd '{crowd.name}' is loaded by use, but no use is known for "
            f"{some_of([room.name for room in unknown])}: give the rooms theirs.",
            "value",
            crowd.name,
        )
    unknown.sort(key=lambda room: -room.area)
    warnings = {
        f"Crowd '{crowd.name}' is loaded by uses that are only guessed from the rooms' names: "
        f"{some_of(guessed)}. Confirm or change them.": guessed,
        f"Crowd '{crowd.name}' has nobody on {sum(room.area for room in unknown):,.0f} m2 whose "
        f"use is not known: {some_of([room.name for room in unknown])}.": unknown,
    }
    return loads, [sentence for sentence, holds in warnings.items() if holds]


def about_loads(crowds: tuple[Crowd, ...], cells: list[Ints], layout: Layout) -> Iterator[str]:
    """`cells` are where each crowd's people start."""
    rooms = layout.rooms
    counts = np.array([np.bincount(layout.room[own], minlength=len(rooms)) for own in cells])
    if empty := [crowd.name for crowd, own in zip(crowds, cells, strict=True) if not len(own)]:
        yield f"These crowds have nobody: {some_of(empty)}."
    by_room = [bool(crowd.load or crowd.area_per_person) for crowd in crowds]
    if twice := [rooms[n].name for n in np.flatnonzero((counts[by_room] > 0).sum(axis=0) > 1)]:
        yield f"Two crowds load the same rooms, which get both loads: {some_of(twice)}."
    if unmet := [
        f"{room.name}: {count} for {room.occupants}"
        for room, count in zip(rooms, counts.sum(axis=0).tolist(), strict=True)
        if room.occupants not in (None, count)
    ]:
        yield (
            f"These rooms do not hold the occupants that they are given: {some_of(unmet)}. "
            "That number counts for crowds that are loaded by use or by area per person."
        )
