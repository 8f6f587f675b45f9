"""The parts of tools/benchmark.py. Each yields rows of (work, measured, aim, met)."""

from typing import TypeAlias

Row: TypeAlias = tuple[str, str, str, bool]
