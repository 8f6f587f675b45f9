"""The buttons of the sidebar. Each is thin: the work is done elsewhere."""

from . import drawings, filming, marking, results, running, viewing

CLASSES = (
    *marking.CLASSES,
    *drawings.CLASSES,
    *running.CLASSES,
    *results.CLASSES,
    *viewing.CLASSES,
    *filming.CLASSES,
)
