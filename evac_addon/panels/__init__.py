"""The "Evac" tab of the 3D viewport's sidebar, in the order of the work."""

from . import facilities, filming, fire, inputs, outputs, studies, widgets

CLASSES = (
    *widgets.CLASSES,
    *inputs.CLASSES,
    *filming.CLASSES,
    *studies.CLASSES,
    *outputs.CLASSES,
    *facilities.CLASSES,
    *fire.CLASSES,
)
