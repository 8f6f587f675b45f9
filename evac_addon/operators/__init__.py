"""The buttons of the sidebar. Each is thin: the work is done elsewhere."""

from . import filming, marking, results, running

CLASSES = (*marking.CLASSES, *running.CLASSES, *results.CLASSES, *filming.CLASSES)
