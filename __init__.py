"""Evac: crowd evacuation for Blender.

This folder is both the Python package `evac` and the Blender extension. The add-on is imported
only when Blender asks for it, so `evac.engine` works where there is no `bpy`.
"""


def register() -> None:
    from . import evac_addon

    evac_addon.register()


def unregister() -> None:
    from . import evac_addon

    evac_addon.unregister()
