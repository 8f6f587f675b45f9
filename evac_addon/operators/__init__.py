"""The buttons of the sidebar. Each is thin: the work is done elsewhere."""

from . import advice, drawings, filming, fire, marking, results, running, studies, viewing

CLASSES = (
    *marking.CLASSES,
    *drawings.CLASSES,
    *fire.CLASSES,
    *running.CLASSES,
    *studies.CLASSES,
    *advice.CLASSES,
    *results.CLASSES,
    *viewing.CLASSES,
    *filming.CLASSES,
)
