"""How a key is declared: its type, range, unit, default and help, all beside its field.

The scenario file's reader and writer, the Blender properties and the manual's table follow from
these declarations, so each of them knows the kinds of value here and no single key.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, TypeAlias, get_args

from ..core.errors import require_choice, require_range
from .distributions import Distribution, Normal, Uniform


@dataclass(frozen=True)
class Number:
    """From `low` to `high`, both included."""

    low: float
    high: float = math.inf
    unit: str = ""
    whole: bool = False
    or_zero: bool = False


@dataclass(frozen=True)
class Varying:
    """A number that may differ from person to person."""

    low: float
    high: float
    unit: str


@dataclass(frozen=True)
class Choice:
    """Each word with its label and its meaning. Files hold their order, so new ones go last."""

    options: Mapping[str, tuple[str, str]]


class Flag:
    """True or false."""


class Text:
    """Free text. In Blender it is the object's name."""


class Patterns:
    """A list of patterns for the names of objects."""


class Place:
    """An area: `box` or `object` in a file, and the object's shape in Blender."""


class Ends:
    """Two points."""


class ExitName:
    """One of the scenario's exits."""


class PeopleFile:
    """A list of people, and with it perhaps one of `ties`."""


Kind: TypeAlias = (
    Number | Varying | Choice | Flag | Text | Patterns | Place | Ends | ExitName | PeopleFile
)


@dataclass(frozen=True)
class Key:
    """`help` is the tooltip and the manual's entry, and `unset` says what a default of None means.

    `at` is the key's dotted place in its table, if that is not its field's name. The sidebar starts
    at `start` where the default is None, behind a checkbox if `switch` names one.
    """

    kind: Kind
    label: str
    help: str
    unset: str = ""
    at: str = ""
    start: float | None = None
    switch: str = ""
    name: str = ""
    default: Any = None
    """`dataclasses.MISSING` for a key that must be given."""

    @property
    def path(self) -> list[str]:
        return (self.at or self.name).split(".")

    @property
    def names_in_file(self) -> tuple[str, ...]:
        if isinstance(self.kind, Place):
            return "box", "object"
        return (self.path[0], "ties") if isinstance(self.kind, PeopleFile) else (self.path[0],)


def keys_of(table: type) -> tuple[Key, ...]:
    """Those of a dataclass whose fields are `Annotated` with one, with name and default."""
    return tuple(
        replace(note, name=field.name, default=field.default)
        for field in fields(table)
        for note in get_args(field.type)
        if isinstance(note, Key)
    )


class Table:
    """A table of the scenario file, as a dataclass that checks its values when it is built."""

    NOUN: ClassVar[str]

    def __post_init__(self) -> None:
        name = getattr(self, "name", "")
        title = f"{self.NOUN} '{name}'" if name else self.NOUN
        for key in keys_of(type(self)):
            if (value := getattr(self, key.name)) is not None:
                _check(f"{title}: {' '.join(key.path)}", value, key.kind, name or self.NOUN)


def _check(label: str, value: Any, kind: Kind, subject: str) -> None:
    match kind:
        case Number(or_zero=True) if value == 0:
            pass
        case Number():
            label += ", if not 0," * kind.or_zero
            require_range(label, value, kind.low, kind.high, subject)
        case Varying():
            _check_varying(label, value, kind, subject)
        case Choice():
            require_choice(label, value, tuple(kind.options), subject)


def _check_varying(label: str, value: Distribution, kind: Varying, subject: str) -> None:
    if isinstance(value, Normal):
        require_range(f"{label} mean", value.mean, kind.low, kind.high, subject)
        require_range(f"{label} sd", value.sd, 0, kind.high / 4, subject)
    elif isinstance(value, Uniform):
        require_range(f"{label} min", value.min, kind.low, kind.high, subject)
        require_range(f"{label} max", value.max, value.min, kind.high, subject)
    else:
        require_range(label, value, kind.low, kind.high, subject)
