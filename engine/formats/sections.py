"""Typed access to one table of a scenario file, with messages that name the key."""

from difflib import get_close_matches
from typing import Any

from ..distributions import Distribution, Normal, Uniform
from ..errors import InputError


class Section:
    """Each getter returns None for a key that is absent."""

    def __init__(self, label: str, table: object, keys: str) -> None:
        if not isinstance(table, dict):
            raise InputError(f"{label} must be a table of keys and values.")
        self.label, self.table = label, table
        for key in table:
            if key not in keys.split():
                close = get_close_matches(key.lower(), keys.split(), n=1)
                hint = f"did you mean '{close[0]}'?" if close else f"use {keys.replace(' ', ', ')}."
                raise InputError(f"{label} has an unknown key '{key}': {hint}")

    def refuse(self, key: str, expected: str) -> InputError:
        found = repr(self.table[key])[:60]
        return InputError(f"{self.label}: {key} must be {expected}, not {found}.")

    def _typed(self, key: str, kinds: tuple[type, ...], expected: str) -> Any:
        if key in self.table and type(self.table[key]) not in kinds:
            raise self.refuse(key, expected)
        return self.table.get(key)

    def text(self, key: str) -> str | None:
        value: str | None = self._typed(key, (str,), "text in quotes")
        return value

    def word(self, key: str) -> str | None:
        """One of a fixed set of words, in any letter case."""
        value = self.text(key)
        return value and value.strip().lower()

    def flag(self, key: str) -> bool | None:
        value: bool | None = self._typed(key, (bool,), "true or false")
        return value

    def number(self, key: str) -> float | None:
        value = self._typed(key, (int, float), "a number")
        if value is not None and not abs(value) < 1e300:
            raise self.refuse(key, "a finite number")
        return None if value is None else float(value)

    def whole(self, key: str) -> int | None:
        value = self.number(key)
        if value is not None and not value.is_integer():
            raise self.refuse(key, "a whole number")
        return None if value is None else int(self.table[key])

    def patterns(self, key: str) -> list[str]:
        value = self.table.get(key, [])
        values = value if isinstance(value, list) else [value]
        if not all(isinstance(item, str) for item in values):
            raise self.refuse(key, "a list of names in quotes")
        return values

    def points(self, key: str) -> list[list[float]] | None:
        """Two points of three coordinates."""
        match self.table.get(key):
            case None:
                return None
            case [[_, _, _] as a, [_, _, _] as b] if all(map(_is_coordinate, [*a, *b])):
                return [list(map(float, a)), list(map(float, b))]
        raise self.refuse(key, "two points, [[x, y, z], [x, y, z]]")

    def distribution(self, key: str) -> Distribution | None:
        if not isinstance(self.table.get(key), dict):
            return self.number(key)
        inner = self.inner(key, "mean sd min max")
        match [inner.number(name) for name in ("mean", "sd", "min", "max")]:
            case [float(mean), float(sd), None, None]:
                return Normal(mean, sd)
            case [None, None, float(low), float(high)]:
                return Uniform(low, high)
        raise self.refuse(key, "a number, {mean, sd} or {min, max}")

    def inner(self, key: str, keys: str) -> "Section":
        return Section(f"{self.label}: {key}", self.table.get(key, {}), keys)

    def each(self, key: str, noun: str, keys: str) -> list[tuple[str, "Section"]]:
        """The [[key]] tables with their names. One without a name is numbered."""
        tables = self.table.get(key, [])
        if not isinstance(tables, list):
            raise InputError(f"{self.label}: write [[{key}]] with double brackets.")
        found = []
        for number, table in enumerate(tables, start=1):
            given = table.get("name") if isinstance(table, dict) else None
            section = Section(f"{noun} {repr(given) if given else number}", table, keys)
            found.append((section.text("name") or f"{noun} {number}", section))
        return found


def _is_coordinate(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e9
