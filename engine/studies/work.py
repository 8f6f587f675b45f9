"""What is sent to workers, wherever they are."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

Item: TypeAlias = tuple[int, int]
"""The index of a case, and a seed."""

Workers: TypeAlias = Callable[[list[Item]], Iterator[tuple[Item, Any]]]
"""Gives each item's answer, as soon as it has it."""


@dataclass(frozen=True, eq=False)
class Work:
    """`task` takes a case and a seed, and answers with what JSON can hold.

    It is pickled whole, so what the cases share is sent once. `keys` are a digest of each case.
    """

    task: Callable[[Any, int], Any]
    cases: Sequence[Any]
    keys: Sequence[str]

    def do(self, item: Item) -> Any:
        return self.task(self.cases[item[0]], item[1])
