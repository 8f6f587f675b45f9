"""Where lifts stop, and where the model seems to have shafts that no lift is declared for."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from ..core.arrays import Ints, components, least_per_label, mean_per_label, to_plan
from ..core.errors import InputError
from ..rooms import Layout
from ..scenario import Lift
from ..scenario.areas import Prism, Rectangle
from ..surface import Surface
from ..surface.openings import Openings
from ..surface.sizes import CELL
from .controls import Controls

BEFORE_DOORS = 0.8
"""m from the shaft to the landing that is found."""

SHAFT_AREAS = (1.2, 12.0)
"""m2."""

_CALLED_LIFT = re.compile(r"\b(lift|elev(ator)?\b|aufzug|ascenseur|ascensor)", re.IGNORECASE)


def landings_of(
    lifts: Sequence[Lift], surface: Surface, layout: Layout, gates: Openings
) -> tuple[tuple[Ints, ...], list[str]]:
    """For each lift a cell on each storey, from the lowest, and a note that says which."""
    found, notes = [], []
    for lift in lifts:
        shaft = shaft_of(lift, surface)
        if lift.landing:
            point = complex(to_plan(surface.frame.local(np.array([[*lift.landing, 0.0]])))[0])
        else:
            point = _found(shaft, surface, layout, gates)
        cells, at = (
            _stops(point, shaft, surface, layout),
            complex(surface.frame.scene_plan(np.array(point))),
        )
        where = f"({at.real:.1f}, {at.imag:.1f})"
        if len(cells) < 2:
            raise InputError(
                f"Lift '{lift.name}' has floor before its doors at {where} on {len(cells)} of the "
                "storeys: let its area span them all, and give its landing.",
                "place",
                lift.name,
            )
        if not shaft.rectangle().grown(3).contains(np.array(point)):
            message = f"Lift '{lift.name}': its landing at {where} is over 3 m from its shaft."
            raise InputError(message, "place", lift.name)
        found.append(cells)
        if not lift.landing:
            notes.append(
                f"Lift '{lift.name}' is given no landing, and is taken to open at {where} "
                f"on {len(cells)} storeys."
            )
    return tuple(found), notes


def about_doors_of(
    lifts: Sequence[Lift], surface: Surface, gates: Openings, controls: Controls
) -> Iterator[str]:
    for lift in lifts:
        plan = shaft_of(lift, surface).rectangle().grown(0.4)
        for name in dict.fromkeys(
            one.name for one in controls.doors if plan.contains(gates.middle[one.gate])
        ):
            yield (
                f"Doors '{name}' do not stop lift '{lift.name}': give it the floors that it serves."
            )


def shaft_of(lift: Lift, surface: Surface) -> Prism:
    """All of its area as one local prism."""
    prisms = list(map(surface.frame.local_prism, lift.area))
    footprint = np.concatenate([one.footprint for one in prisms])
    return Prism(footprint, min(one.bottom for one in prisms), max(one.top for one in prisms))


def _stops(point: complex, shaft: Prism, surface: Surface, layout: Layout) -> Ints:
    cells = surface.cells_in_rectangle(Rectangle(point, 1, 0.7, 0.7))
    usable = surface.roomy[cells] & layout.floor[cells] & ~surface.in_solid[cells]
    cells = cells[usable & shaft.spans(surface.height[cells])]
    # The roof over the top landing is no stop, though the street before the lowest may be.
    cells = cells[surface.height[cells] < surface.height[layout.indoors].max(initial=-1e9) + 1]
    cells = cells[np.argsort(surface.height[cells])]
    level = np.cumsum(np.diff(surface.height[cells], prepend=-1e9) > 1)
    return np.asarray(cells[least_per_label(level, np.abs(surface.centre[cells] - point))])


def _found(shaft: Prism, surface: Surface, layout: Layout, gates: Openings) -> complex:
    """The side with doors, or else the one with the most floor before it."""
    plan = shaft.rectangle()
    sides = [(sign * plan.along, plan.length / 2) for sign in (1, -1)]
    sides += [(sign * plan.along, plan.depth / 2) for sign in (1j, -1j)]

    def rank(side: tuple[complex, float]) -> tuple[int, int, float]:
        out, half = side
        cells = _stops(plan.centre + out * (half + BEFORE_DOORS), shaft, surface, layout)
        local = (gates.middle - plan.centre) * np.conj(out) - half
        doors = (np.abs(local.real) < 0.45) & (np.abs(local.imag) < 0.7)
        doors &= (np.abs((gates.normal * np.conj(out)).real) > 0.7) & (gates.width > 0.6)
        links = sum(room in link.rooms for room in layout.room[cells] for link in layout.links)
        return int(doors.sum()) * (len(cells) > 1), int(layout.indoors[cells].sum()), links

    out, half = max(sides, key=rank)
    return plan.centre + out * (half + BEFORE_DOORS)


def undeclared_shafts(lifts: Sequence[Lift], surface: Surface, layout: Layout) -> Iterator[Prism]:
    """In the scene: small floors that are named so, two storeys high, or sealed and stacked."""
    label = np.where(layout.idle, len(layout.rooms) + surface.patch, layout.room)
    areas = surface.count(label) * CELL**2
    cells = np.flatnonzero(
        ((areas > SHAFT_AREAS[0]) & (areas < SHAFT_AREAS[1]))[label] & (label > 0)
    )
    cells = cells[~surface.in_solid[cells]]
    if len(cells) == 0 or len(surface.levels) < 2:
        return
    labels, own = np.unique(label[cells], return_inverse=True)
    x, y, z, steep, headroom = (
        mean_per_label(own, values[cells])
        for values in (
            *(surface.centre.real, surface.centre.imag, surface.height),
            *(np.abs(surface.slope), np.minimum(surface.headroom, 1e4)),
        )
    )
    names = [layout.rooms[one].name if one < len(layout.rooms) else "" for one in labels.tolist()]
    named = np.array(
        [bool(_CALLED_LIFT.search(one)) and "lobby" not in one.lower() for one in names]
    )
    tall = (headroom > 1.6 * np.diff(surface.levels).min().clip(2.8)) & (headroom < 1e3)
    sealed = labels >= len(layout.rooms)
    column = components(len(x), *np.nonzero(np.hypot(x - x[:, None], y - y[:, None]) < 0.4))
    likely = (named | tall | (sealed & (np.bincount(column, sealed)[column] > 1))) & (steep < 0.02)
    taken = [shaft_of(one, surface).rectangle().grown(0.5) for one in lifts]
    for number in np.unique(column[likely]).tolist():
        rows = np.flatnonzero(likely & (column == number))
        centre = surface.centre[cells[own == rows[0]]]
        if not any(plan.contains(centre.mean()) for plan in taken):
            corners = surface.frame.scene_plan(np.resize(centre, (len(centre) // 3 + 1, 3)))
            top = (z + np.where(tall, headroom, 2.2))[rows].max()
            low, high = np.array([z[rows].min(), top]) + surface.frame.origin[2]
            plan = Prism(corners, low, high).rectangle().grown(CELL)
            yield Prism.of_rectangle(plan, float(low), float(high))
