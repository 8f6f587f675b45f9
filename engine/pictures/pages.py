"""Self-contained HTML pages. Every value put into one is escaped."""

import base64
import io
import warnings
from pathlib import Path

import jinja2
from matplotlib.figure import Figure

from ..version import VERSION

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def fill(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(version=VERSION, **values)


def png(figure: Figure) -> bytes:
    data = io.BytesIO()
    with warnings.catch_warnings():
        # A name in a script that the font lacks is drawn as boxes; the tables have it whole.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(data, format="png", dpi=130)
    return data.getvalue()


def embedded(figure: Figure) -> str:
    """A figure as the `src` of an image."""
    return f"data:image/png;base64,{base64.b64encode(png(figure)).decode()}"
