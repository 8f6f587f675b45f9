"""The tables of what a building offers beside floor, such as refuges, lifts, doors and signs."""

from dataclasses import dataclass
from typing import Annotated

from ..core.errors import InputError
from .areas import Area
from .distributions import Distribution
from .schema import (
    NAME,
    Choice,
    ExitName,
    Flag,
    Key,
    Number,
    Patterns,
    Place,
    Point,
    Table,
    Varying,
)
from .wall_tables import Opening, Untouchable

SERVES = {
    "wheelchair": ("Wheelchairs", "Only wheelchair users, and their helpers"),
    "everyone": ("Everyone", "Others too, if they expect to be out sooner than by the stairs"),
    "nobody": ("Nobody", "It is out of service"),
}
DIRECTIONS = {
    "up": ("Up", "Carries people up, and nobody goes down it"),
    "down": ("Down", "Carries people down, and nobody goes up it"),
    "stopped": ("Stopped", "An ordinary stair"),
}


@dataclass(frozen=True, kw_only=True)
class Waypoint(Table):
    NOUN = "Place"

    name: Annotated[str, NAME]
    area: Annotated[Area, Key(Place(), "Area", "Where it is")]
    stay: Annotated[
        Distribution, Key(Varying(0, 86_400, "s"), "Stay", "How long those who call here stay")
    ] = 0.0
    assembly: Annotated[
        bool, Key(Flag(), "Assembly Point", "People walk on to the nearest after their exit")
    ] = False


@dataclass(frozen=True, kw_only=True)
class Refuge(Table):
    NOUN = "Refuge"

    name: Annotated[str, NAME]
    area: Annotated[Area, Key(Place(), "Area", "Where those who cannot leave unaided wait")]
    capacity: Annotated[
        int, Key(Number(0, 200, whole=True), "Capacity", "How many can wait on each storey")
    ] = 1


@dataclass(frozen=True, kw_only=True)
class Lift(Table):
    NOUN = "Lift"

    name: Annotated[str, NAME]
    area: Annotated[Area, Key(Place(), "Area", "The shaft, over all the storeys that it serves")]
    landing: Annotated[
        tuple[float, float] | None,
        Key(Point(), "Landing", "A point before its doors", "found", switch="has_landing"),
    ] = None
    serves: Annotated[str, Key(Choice(SERVES), "Serves", "Who may ride it")] = "wheelchair"
    floors: Annotated[
        tuple[str, ...],
        Key(Patterns(), "Floors", "The storeys that it clears, in order", "all, from the top"),
    ] = ()
    capacity: Annotated[int, Key(Number(1, 200, whole=True), "Capacity", "Places in the car")] = 13
    wheelchair_places: Annotated[
        int, Key(Number(1, 200, whole=True), "Per Wheelchair", "The places that one takes")
    ] = 4
    speed: Annotated[float, Key(Number(0.1, 25, "m/s"), "Speed (m/s)", "Its top speed")] = 1.6
    acceleration: Annotated[
        float, Key(Number(0.1, 5, "m/s²"), "Acceleration", "In m/s², and the same when it brakes")
    ] = 0.8
    door_time: Annotated[
        float, Key(Number(0, 120, "s"), "Door Time", "To open and close, at each stop")
    ] = 4.8
    boarding_time: Annotated[
        float, Key(Number(0.2, 120, "s"), "Boarding", "For each person, in and again out")
    ] = 1.2

    def travel_time(self, metres: float) -> float:
        if metres < self.speed**2 / self.acceleration:
            return float(2 * (metres / self.acceleration) ** 0.5)
        return metres / self.speed + self.speed / self.acceleration

    def round_trip(self, metres: float, people: float) -> float:
        """s to fetch so many from one storey."""
        return 2 * (self.travel_time(metres) + self.door_time + people * self.boarding_time)


@dataclass(frozen=True, kw_only=True)
class Escalator(Table):
    NOUN = "Escalator"

    name: Annotated[str, NAME]
    area: Annotated[Area, Key(Place(), "Area", "It holds the flight of steps")]
    direction: Annotated[str, Key(Choice(DIRECTIONS), "Direction", "Which way it runs")] = "stopped"
    speed: Annotated[
        float, Key(Number(0.1, 1.5, "m/s"), "Speed (m/s)", "Along the slope. Riders stand")
    ] = 0.5


@dataclass(frozen=True, kw_only=True)
class Door(Table):
    NOUN = "Doors"

    name: Annotated[str, NAME]
    area: Annotated[Area, Key(Place(), "Area", "It selects the doors, turnstiles or gaps in it")]
    flow: Annotated[
        float | None,
        Key(Number(0.01, 10, "per s"), "Flow (1/s)", "The most through each", "as it allows"),
    ] = None
    towards: Annotated[
        tuple[float, float] | None,
        Key(
            Point(), "Towards", "One way only, to this point's side", "both ways", switch="one_way"
        ),
    ] = None
    opens_at: Annotated[float, Key(Number(0, unit="s"), "Opens At", "It is shut until then")] = 0.0
    closes_at: Annotated[
        float | None,
        Key(Number(0, unit="s"), "Closes At", "When it shuts", "never", start=30, switch="closes"),
    ] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.closes_at is not None and 0 < self.closes_at <= self.opens_at:
            message = f"Doors '{self.name}' must open before they close."
            raise InputError(message, "value", self.name)


@dataclass(frozen=True, kw_only=True)
class Zone(Table):
    NOUN = "Zone"

    name: Annotated[str, NAME]
    area: Annotated[Area, Key(Place(), "Area", "Where its signs are seen")]
    exit: Annotated[
        str | None, Key(ExitName(), "Exit", "Those who start in it are sent here", "no signs")
    ] = None


FACILITIES: dict[str, type[Table]] = {
    "places": Waypoint,
    "refuges": Refuge,
    "lifts": Lift,
    "escalators": Escalator,
    "doors": Door,
    "openings": Opening,
    "untouchable": Untouchable,
    "zones": Zone,
}
"""By their names in a scenario and its file."""

SOLID = (Lift, Escalator, Untouchable)
"""An object that marks one of these stays in the building."""
