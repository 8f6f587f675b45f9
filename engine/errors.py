"""The one way the engine refuses its input."""

import math


class InputError(ValueError):
    """The scene or a file cannot be used. The message is one sentence that names the cause."""


def require_range(label: str, value: float, low: float, high: float = math.inf) -> None:
    """Refuse a value outside `low` to `high`, both included. NaN and infinity are outside."""
    if not (low <= value <= high and math.isfinite(value)):
        allowed = f"at least {low:,}" if high == math.inf else f"from {low:,} to {high:,}"
        raise InputError(f"{label} must be {allowed}, not {value}.")


def require_choice(label: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise InputError(f"{label} must be one of {', '.join(choices)}, not '{value}'.")


def some_of(names: list[str]) -> str:
    """The first few names, in quotes."""
    more = f" and {len(names) - 10:,} more" if len(names) > 10 else ""
    return ", ".join(f"'{name}'" for name in names[:10]) + more
