"""Write the manual's table of keys from their declarations: uv run python tools/write_keys.py"""

import re
from dataclasses import MISSING
from pathlib import Path

from evac.engine.scenario import schema
from evac.engine.scenario.tables import TABLES

PAGE = Path(__file__).resolve().parents[1] / "docs" / "scenario.md"

_TAKES = {
    schema.Flag: "`true` or `false`",
    schema.Text: "text",
    schema.Patterns: "patterns",
    schema.Place: "an [area](#areas)",
    schema.Ends: "`[[x, y, z], [x, y, z]]`",
    schema.ExitName: "an exit's name",
    schema.PeopleFile: "[files](#people-and-ties-files)",
}


def _takes(kind: schema.Kind) -> str:
    if isinstance(kind, schema.Choice):
        return ", ".join(f"`{word}`" for word in kind.options)
    if not isinstance(kind, schema.Number | schema.Varying):
        return _TAKES[type(kind)]
    span = f"{kind.low:,} to {kind.high:,}" if kind.high < 1e15 else f"from {kind.low:,}"
    span = f"{span} {kind.unit}".strip()
    if isinstance(kind, schema.Varying):
        return f"{span}, or a [spread](#spreads)"
    return "0, or " * kind.or_zero + span


def _default(key: schema.Key) -> str:
    if key.default is MISSING or key.default in (None, "", ()):
        return key.unset
    if isinstance(key.default, str | bool):
        return f"`{str(key.default).lower()}`"
    return f"{key.default:g}"


def page_with_keys() -> str:
    rows = ["| Table | Key | Takes | Meaning | Default |", "|---|---|---|---|---|"]
    for name, table in TABLES.items():
        keys = schema.keys_of(table)
        title = f"`[[{name}]]`" if keys[0].name == "name" else f"`[{name}]`"
        for key in keys:
            names = ", ".join(f"`{one}`" for one in ([key.at] if key.at else key.names_in_file))
            cells = (title * (key is keys[0]), names, _takes(key.kind), key.help, _default(key))
            rows.append(f"| {' | '.join(cells)} |")
    old = PAGE.read_text(encoding="utf-8")
    return re.sub(r"\| Table \| Key .*\n(\|.*\n)+", lambda _: "\n".join(rows) + "\n", old)


if __name__ == "__main__":
    PAGE.write_text(page_with_keys(), encoding="utf-8")
