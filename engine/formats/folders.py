"""Writing a set of files so that a failure leaves the earlier set as it was."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ..core.errors import InputError
from ..core.scratch import scratch_in
from .writing import EXCEL


def require_no_input(folder: Path, names: str, inputs: Sequence[str]) -> None:
    """Refuse a folder in which one of the `inputs` has a name that matches, in any letter case."""
    given = [path for path in map(Path, inputs) if path.exists()]
    for file in folder.iterdir() if folder.is_dir() and given else ():
        if (
            re.fullmatch(names, file.name, re.I)
            and file.exists()
            and any(map(file.samefile, given))
        ):
            raise InputError(
                f"The results would replace the input '{file}': write them to another folder.",
                "file",
                file.name,
            )


@contextmanager
def replacing(folder: Path, outdated: str = "", inputs: Sequence[str] = ()) -> Iterator[Path]:
    """A scratch folder whose files move into `folder` once the block has succeeded.

    Files whose whole name matches the regular expression `outdated` go unless they were renewed.
    None of the `inputs` is ever replaced.
    """
    try:
        folder.mkdir(parents=True, exist_ok=True)
        require_no_input(folder, outdated, inputs)
        with scratch_in(folder) as scratch:
            yield scratch
            files = sorted(scratch.iterdir())
            twins = [file.with_suffix(EXCEL).name for file in files if file.suffix == ".csv"]
            outdated = "|".join([outdated, *map(re.escape, [*twins, *(one.name for one in files)])])
            require_no_input(folder, outdated, inputs)
            renewed = [file.replace(folder / file.name) for file in files]
        for file in set(folder.iterdir()) - set(renewed):
            if re.fullmatch(outdated, file.name):
                file.unlink()
    except OSError as error:
        raise InputError(
            f"Cannot write to '{folder}': {error.strerror or error}.", "file", str(folder)
        ) from None
