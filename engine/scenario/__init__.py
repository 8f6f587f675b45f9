"""The input of a run, and the declaration of every key that sets it."""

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
    "MAX_EXITS",
    "MAX_PEOPLE",
    "MAX_SEED",
    "SPEED_RANGE",
    "STRATEGIES",
    "TIME_RANGE",
    "Case",
    "Crowd",
    "Exit",
    "Grouping",
    "Hazard",
    "MeasuringArea",
    "MeasuringLine",
    "Project",
    "RoomLabel",
    "Roster",
    "Scenario",
    "Settings",
]
