"""Stage 2: the way to every exit from everywhere, and between the exits."""

from .fields import Routes, plan_routes

__all__ = ["Routes", "plan_routes"]
