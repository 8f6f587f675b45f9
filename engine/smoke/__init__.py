"""Smoke: what the air holds, what it does to people, and when a place is no longer tenable."""

from .air import Air, air_of
from .exposure import Doses, Exposure

__all__ = ["Air", "Doses", "Exposure", "air_of"]
