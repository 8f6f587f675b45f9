"""The Blender side of Evac: the sidebar, reading the scene, and baking the result into it."""

import bpy

from . import operators, panels, properties, simulating

_CLASSES = (*properties.CLASSES, *operators.CLASSES, *simulating.CLASSES, *panels.CLASSES)


def register() -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    properties.attach()


def unregister() -> None:
    simulating.stop()
    properties.detach()
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
