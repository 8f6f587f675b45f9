"""Writing a set of files so that a failure leaves the earlier set as it was."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..core.errors import InputError


@contextmanager
def replacing(folder: Path, outdated: str = "") -> Iterator[Path]:
    """A scratch folder whose files move into `folder` once the block has succeeded.

    Files whose whole name matches the regular expression `outdated` go unless they were renewed.
    """
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".evac-", dir=folder) as scratch:
            yield Path(scratch)
            renewed = [file.replace(folder / file.name) for file in sorted(Path(scratch).iterdir())]
        for file in set(folder.iterdir()) - set(renewed):
            if re.fullmatch(outdated, file.name):
                file.unlink()
    except OSError as error:
        raise InputError(
            f"Cannot write to '{folder}': {error.strerror or error}.", "file", str(folder)
        ) from None
