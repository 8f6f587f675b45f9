"""The Blender side of Evac: the sidebar, reading the scene, and baking the result into it."""

import bpy

from ..engine.site import store
from . import operators, panels, properties, staleness
from .operators.background import stop

_CLASSES = (*properties.CLASSES, *operators.CLASSES, *panels.CLASSES)


def register() -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    properties.attach()
    staleness.watch()


def unregister() -> None:
    stop()
    store.forget()
    staleness.unwatch()
    properties.detach()
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
