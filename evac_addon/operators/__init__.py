"""The buttons of the sidebar. Each is thin: the work is done elsewhere."""

from . import drawings, filming, marking, results, running

CLASSES = (
    *marking.CLASSES,
    *drawings.CLASSES,
    *running.CLASSES,
    *results.CLASSES,
    *filming.CLASSES,
)
