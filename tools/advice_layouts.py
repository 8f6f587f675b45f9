"""These small buildings have walls that are known as lines, so every change can be listed."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np

from evac.engine.core.arrays import Floats
from evac.engine.scenario import Crowd, Exit, Opening, Scenario, Settings
from evac.engine.scenario.areas import Prism, Rectangle
from evac.engine.scenario.building import Building, Part
from evac.engine.scenario.shapes import box

WALL_THICKNESS = 0.2
WALL_HEIGHT = 2.8
DOOR_HEIGHT = 2.1
"""These sizes are in m."""


@dataclass(frozen=True)
class Wall:
    """A wall is given by its middle line, along x or y. `doors` are (m from its start, width)."""

    start: complex
    end: complex
    doors: tuple[tuple[float, float], ...] = ()
    outer: bool = True

    @property
    def length(self) -> float:
        """The length of its middle line, in m."""
        return abs(self.end - self.start)

    def area(self, at: float, width: float) -> tuple[Prism]:
        """Make the area of a door whose middle is `at` metres from the wall's start."""
        along = (self.end - self.start) / self.length
        plan = Rectangle(self.start + along * at, along, width, 0.3)
        return (Prism.of_rectangle(plan, 0, DOOR_HEIGHT),)

    def triangles(self) -> Floats:
        """Build the wall, with a hole for each door."""
        along = (self.end - self.start) / self.length
        beside = WALL_THICKNESS / 2
        edges = [at + side * width / 2 for at, width in sorted(self.doors) for side in (-1, 1)]
        pieces = []
        for number, (a, b) in enumerate(pairwise([-beside, *edges, self.length + beside])):
            low = self.start + along * complex(a, -beside)
            high = self.start + along * complex(b, beside)
            # Every second piece is the lintel over a door.
            bottom = DOOR_HEIGHT if number % 2 else 0.0
            pieces.append(box((low.real, low.imag, bottom), (high.real, high.imag, WALL_HEIGHT)))
        return np.concatenate(pieces)


@dataclass(frozen=True)
class Layout:
    """A layout is a rectangular building. Its `crowds` are (people, x0, y0, x1, y1)."""

    size: complex
    walls: tuple[Wall, ...]
    crowds: tuple[tuple[int, float, float, float, float], ...]
    strategy: str = "grid"

    def scenario(self) -> Scenario:
        """Make its scenario, in which every door in an outer wall is an exit."""
        x = self.size.real
        y = self.size.imag
        parts = [Part(f"Wall {n}", wall.triangles()) for n, wall in enumerate(self.walls, start=1)]
        parts.append(Part("Ground", box((-3, -3, -0.2), (x + 3, y + 3, 0))))
        parts.append(
            Part("Roof", box((-0.1, -0.1, WALL_HEIGHT), (x + 0.1, y + 0.1, WALL_HEIGHT + 0.2)))
        )
        doors = [wall.area(*door) for wall in self.walls if wall.outer for door in wall.doors]
        return Scenario(
            building=Building(tuple(parts)),
            exits=tuple(Exit(f"Exit {n}", area) for n, area in enumerate(doors, start=1)),
            crowds=tuple(
                Crowd(
                    name=f"Crowd {n}",
                    count=count,
                    knows=("building",),
                    area=(Prism.of_box((x0, y0, 0), (x1, y1, 2)),),
                )
                for n, (count, x0, y0, x1, y1) in enumerate(self.crowds, start=1)
            ),
            settings=Settings(strategy=self.strategy, delay=0, urgency="calm"),
        )

    def changes(self, budget: float, spacing: float = 2) -> Iterator[tuple[Opening, ...]]:
        """Yield every way to spend a `budget` of width, in m.

        Each door is widened, each pair of doors by three splits, and a new door is tried all along.
        """
        doors = [(wall, *door) for wall in self.walls for door in wall.doors]
        splits = [[(door, budget)] for door in doors]
        splits += [
            [(a, budget * share), (b, budget * (1 - share))]
            for a, b in combinations(doors, 2)
            for share in (0.25, 0.5, 0.75)
        ]
        for split in splits:
            yield tuple(
                Opening(name=f"Wider {n}", area=wall.area(at, width + more))
                for n, ((wall, at, width), more) in enumerate(split)
            )
        for wall in self.walls:
            for at in np.arange(1, wall.length - 0.9, spacing):
                middle = wall.area(at, budget)[0].rectangle().centre
                ends = [end for other in self.walls for end in (other.start, other.end)]
                is_clear = all(
                    abs(at - door) > (width + budget) / 2 + 0.1 for door, width in wall.doors
                )
                if is_clear and min(abs(end - middle) for end in ends) > budget / 2 + 0.2:
                    yield (Opening(name="New", area=wall.area(at, budget), exit=wall.outer),)


def _around(size: complex, **doors: tuple[tuple[float, float], ...]) -> tuple[Wall, ...]:
    x = size.real
    y = 1j * size.imag
    lines = {"south": (0, x), "east": (x, size), "north": (y, size), "west": (0, y)}
    return tuple(Wall(*ends, doors.get(side, ())) for side, ends in lines.items())


LAYOUTS = {
    "one-door": Layout(14 + 9j, _around(14 + 9j, east=((4.5, 0.9),)), ((110, 0, 0, 14, 9),)),
    "inner-door": Layout(
        16 + 8j,
        (*_around(16 + 8j, east=((4, 2.4),)), Wall(9, 9 + 8j, ((4, 0.8),), outer=False)),
        ((100, 0, 0, 8.8, 8),),
    ),
    "lopsided": Layout(
        20 + 8j,
        _around(20 + 8j, west=((4, 0.8),), east=((4, 1.6),)),
        ((90, 0, 0, 9, 8), (30, 11, 0, 20, 8)),
        strategy="nearest",
    ),
    "two-classes": Layout(
        16 + 10j,
        (
            *_around(16 + 10j, west=((1.5, 1.2),)),
            Wall(3j, 16 + 3j, ((4, 0.8), (12, 0.8)), outer=False),
            Wall(8 + 3j, 8 + 10j, outer=False),
        ),
        ((45, 0, 3.2, 7.8, 10), (70, 8.2, 3.2, 16, 10)),
    ),
    "three-in-a-row": Layout(
        18 + 7j,
        (
            *_around(18 + 7j, east=((3.5, 1.0),), south=((9, 0.8),)),
            Wall(6, 6 + 7j, ((2, 0.9),), outer=False),
            Wall(12, 12 + 7j, ((5, 0.9),), outer=False),
        ),
        ((50, 0, 0, 5.8, 7), (45, 6.2, 0, 11.8, 7), (25, 12.2, 0, 18, 7)),
        strategy="nearest",
    ),
}
