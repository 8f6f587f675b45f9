"""Reading the user's text files."""

from pathlib import Path

from ..core.errors import InputError


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read '{path}': {error.strerror}.", "file", path.name) from None
    except UnicodeDecodeError:
        raise InputError(
            f"'{path}' is not UTF-8 text: save it again as UTF-8.", "file", path.name
        ) from None
