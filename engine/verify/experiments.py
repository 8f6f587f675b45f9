"""Crowd experiments as cases, with what was measured in them.

Dimensions and measured values: Pedestrian Dynamics Data Archive, Forschungszentrum Juelich
(doi 10.34735/ped.2018.1, ped.2009.6, ped.2006.2 and ped.2009.14), CC BY 4.0. Bands: RiMEA 4.1.1.
"""

from dataclasses import dataclass

import numpy as np
import shapely

from ..analysis.walks import Walks
from ..formats.wkt import plan_parts
from ..motion.counting import steady_flow
from ..scenario.building import Part
from .cases import Case, Keys, rooms, strangers, zone


@dataclass(frozen=True)
class Bottleneck:
    """People walk towards +y, and are counted at y = `line`. `measured` is people a second."""

    label: str
    width: float
    case: Case
    line: float
    measured: float = float("nan")

    def flow(self, walks: Walks, shift: complex = 0) -> float:
        middle, half = shift + self.line * 1j, self.width / 2 + 0.2
        return steady_flow(walks.crossings(middle - half, middle + half)[1])


def _gate() -> Bottleneck:
    """A 0.5 m gate 1.1 m long with a bevelled mouth, at the end of a 5.6 m corridor."""
    side = [(2.8, -6.7), (2.8, 0), (0.4, 0), (0.25, 0.15), (0.25, 1.1), (3.5, 1.1), (3.5, 4)]
    plan = shapely.Polygon(side + [(-x, y) for x, y in reversed(side)])
    crowd = strangers(-2.6, -6, 2.6, 0, count=75)
    case = Case("gate-050", plan_parts(plan), [zone(-3, 3, 3, 3.9)], [crowd])
    return Bottleneck("Gate, 1.1 m long", 0.5, case, 0, 1.16)


def _hall(width: float, measured: float) -> Bottleneck:
    """A 1 m deep opening, with 349 people in a half disc before it at 3 to the square metre."""
    parts = rooms((-10, -11.5, 10, -0.5), (-width / 2, -1, width / 2, 1), (-10, 0.5, 10, 8))
    half_disc = shapely.Point(0, -0.5).buffer(8.618) & shapely.box(-10, -10, 10, -0.5)
    parts.append(Part("Start", plan_parts(half_disc)[0].triangles))
    crowd = {"object": "Start", "count": 349, "in_parties": 0}
    case = Case(f"hall-{width * 100:03.0f}", parts, [zone(-7, 7, 7, 7.9)], [crowd])
    return Bottleneck("Opening, 1 m long", width, case, 0, measured)


def _channel(width: float, people: int, measured: float) -> Bottleneck:
    """A 4 m long channel. The crowd starts 4 m back in a 7 m corridor."""
    back = -4 - people / 21
    parts = rooms((-3.5, back - 1, 3.5, 0), (-width / 2, 0, width / 2, 4), (-4, 4, 4, 8))
    crowd = strangers(-3.5, back, 3.5, -4, count=people)
    case = Case(f"channel-{width * 100:03.0f}", parts, [zone(-3.9, 7, 3.9, 7.9)], [crowd])
    return Bottleneck("Channel, 4 m long", width, case, 2, measured)


def bottlenecks() -> list[Bottleneck]:
    channels = [
        (0.9, 170, 1.56),
        (1.0, 178, 1.84),
        (1.1, 179, 1.98),
        (1.4, 176, 2.68),
        (1.6, 178, 2.76),
        (2.0, 178, 3.44),
        (2.2, 177, 4.03),
        (2.5, 176, 4.96),
    ]
    return [_gate(), *(_channel(*row) for row in channels), _hall(2.4, 6.07), _hall(3.6, 8.96)]


def door(width: float, people: int = 150, length: float = 0.2, **crowd: object) -> Bottleneck:
    """A plain door in a wall, with a crowd waiting before it at 2.5 to the square metre."""
    half = max((people / 5) ** 0.5, width / 2 + 1)
    depth = people / 5 / half
    parts = rooms(
        (-half, -depth, half, 0),
        (-width / 2, 0, width / 2, length),
        (-half, length, half, length + 4),
    )
    keys: Keys = strangers(-half, -depth, half, 0, count=people) | crowd
    name = f"door-{width * 100:03.0f}x{length * 100:03.0f}-{people}"
    case = Case(name, parts, [zone(-half, length + 3, half, length + 4)], [keys])
    return Bottleneck(f"Door, {length:g} m long", width, case, length / 2)


CORRIDOR_SPEEDS = {
    0.5: (1.068, 1.467),
    1.0: (0.809, 1.291),
    1.5: (0.620, 1.131),
    2.0: (0.490, 0.807),
    2.5: (0.382, 0.506),
    3.0: (0.266, 0.428),
    3.5: (0.176, 0.192),
}
"""By people/m2, the least and greatest mean m/s among five series of corridor experiments."""

SINGLE_FILE_SPEEDS = {
    0.3: (0.84, 1.47),
    0.5: (0.71, 1.39),
    0.7: (0.60, 1.31),
    0.9: (0.45, 1.10),
    1.1: (0.32, 0.84),
    1.3: (0.19, 0.61),
    1.5: (0.11, 0.49),
    1.9: (0.05, 0.31),
    2.3: (0.03, 0.24),
}
"""By people/m, the band of RiMEA test 16 in m/s."""


def band_at(band: dict[float, tuple[float, float]], density: float) -> tuple[float, float]:
    low, high = (np.interp(density, list(band), edge) for edge in zip(*band.values(), strict=True))
    return float(low), float(high)


@dataclass(frozen=True)
class Corridor:
    """Filled evenly and walked towards +x. The middle is measured before either end is felt."""

    case: Case
    width: float
    since: float
    until: float
    stretch: tuple[float, float]

    def density_and_speed(self, walks: Walks, shift: complex = 0) -> tuple[float, float]:
        low, high = shift + self.stretch[0], shift + complex(self.stretch[1], self.width)
        return walks.density_and_speed(low, high, self.since, self.until)


def corridor(density: float, width: float = 3, since: float = 10, until: float = 20) -> Corridor:
    """`density` is people/m2."""
    start = until * min(1.5, 2.2 / density)
    length = start + 12 + until * min(1.5, 0.5 * density)
    crowd = strangers(0, 0, length, width, count=round(density * width * length))
    case = Case(
        f"corridor-{width:g}m-{density:.2f}",
        rooms((0, 0, length + 4, width)),
        [zone(length + 3, 0, length + 4, width)],
        [crowd],
        settings={"time_limit": until},
    )
    return Corridor(case, width, since, until, (start, start + 12))


def single_file(per_metre: float) -> Corridor:
    """A 0.5 m lane, too narrow to overtake in."""
    start, length, width = 28.0, 70.0, 0.5
    places = np.arange(0.3, length, 1 / per_metre)
    case = Case(
        f"single-file-{per_metre:.1f}",
        rooms((0, 0, length + 4, width)),
        [zone(length + 3, 0, length + 4, width)],
        [{"people": [{"x": round(x, 3), "y": width / 2} for x in places.tolist()]}],
        settings={"time_limit": 20},
    )
    return Corridor(case, width, 10, 20, (start, start + 20))
