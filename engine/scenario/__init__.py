"""The input of a run, and the declaration of every key that sets it."""

from .facility_tables import FACILITIES, Door, Escalator, Lift, Refuge, Waypoint
from .fire_table import Fire
from .scenario import MAX_EXITS, Scenario
from .study_tables import Case, Project, RoomLabel
from .tables import (
    MAX_PEOPLE,
    MAX_SEED,
    SPEED_RANGE,
    STRATEGIES,
    TIME_RANGE,
    Crowd,
    Exit,
    Grouping,
    Hazard,
    MeasuringArea,
    MeasuringLine,
    Roster,
    Settings,
)

__all__ = [
    "FACILITIES",
    "MAX_EXITS",
    "MAX_PEOPLE",
    "MAX_SEED",
    "SPEED_RANGE",
    "STRATEGIES",
    "TIME_RANGE",
    "Case",
    "Crowd",
    "Door",
    "Escalator",
    "Exit",
    "Fire",
    "Grouping",
    "Hazard",
    "Lift",
    "MeasuringArea",
    "MeasuringLine",
    "Project",
    "Refuge",
    "RoomLabel",
    "Roster",
    "Scenario",
    "Settings",
    "Waypoint",
]
