"""Carries what the user did with one of Evac's collections over to the one that replaces it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy

from .edits import TAG, changes, stamp

_MEMORY = "evac_collections"
"""A scene's custom property: JSON with what the user did to the collection of each key."""

_NAME = "evac_name"
"""A collection's custom property: JSON with its key and the name that Evac gave it."""

_SHOWS = "evac_instance_of"
"""A custom property on an object of the user's that instances one of Evac's collections."""

_LAYER_SWITCHES = ("exclude", "holdout", "indirect_only", "hide_viewport")


def link(scene: Any, collection: Any, key: str) -> None:
    """Put a new collection in a scene, arranged as the user left the last one with that key."""
    collection[_NAME] = json.dumps([key, collection.name])
    stamp(collection)
    memory = json.loads(scene.get(_MEMORY, "{}")).get(key, {})
    parent_names = memory.get("in", ())
    parents = [
        parent for parent in scene.collection.children_recursive if parent.name in parent_names
    ]
    for parent in parents or [scene.collection]:
        parent.children.link(collection)
    for name, value in memory.get("values", {}).items():
        setattr(collection, name, value)
    if memory.get("layers"):
        for layer, entry in _layer_entries(scene, collection):
            for switch in memory["layers"].get(layer.name, ()):
                setattr(entry, switch, True)
    if memory.get("shown"):
        for obj in bpy.data.objects:
            if obj.get(_SHOWS) == f"{scene.name}: {key}" and obj.instance_collection is None:
                obj.instance_collection = collection


def remember(scene: Any, collection: Any) -> None:
    """Note in the scene how the user has arranged a collection that is about to be removed."""
    if collection.get(_NAME):
        key, given_name = json.loads(collection[_NAME])
    else:
        key = collection[TAG]
        given_name = collection.name
    instancers = []
    if collection.users > 1:
        instancers = [obj for obj in collection.users_dupli_group if TAG not in obj]
    for obj in instancers:
        obj[_SHOWS] = f"{scene.name}: {key}"
    candidates = scene.collection.children_recursive
    arrangement = {
        "in": [parent.name for parent in candidates if collection.name in parent.children],
        "values": _edited_values(collection, given_name),
        "layers": _switches_by_layer(scene, collection),
        "shown": bool(instancers),
    }
    memory = json.loads(scene.pop(_MEMORY, "{}")) | {key: arrangement}
    memory = {name: entry for name, entry in memory.items() if any(entry.values())}
    if memory:
        scene[_MEMORY] = json.dumps(memory)


def _edited_values(collection: Any, given_name: str) -> dict[str, Any]:
    paths = [path for path in changes(collection) if hasattr(collection, path)]
    values = {path: getattr(collection, path) for path in paths}
    if collection.name != given_name:
        values["name"] = collection.name
    return {path: value for path, value in values.items() if isinstance(value, str | int | float)}


def _switches_by_layer(scene: Any, collection: Any) -> dict[str, list[str]]:
    switched_on = {
        layer.name: [switch for switch in _LAYER_SWITCHES if getattr(entry, switch)]
        for layer, entry in _layer_entries(scene, collection)
    }
    return {name: switches for name, switches in switched_on.items() if switches}


@contextmanager
def excluded(scene: Any, collection: Any) -> Iterator[None]:
    """Exclude a collection from every view layer for a while, so Blender does not evaluate it.

    Blender then forgets which of its objects were hidden or selected, so that is put back too.
    """
    layers = {layer.name for layer, entry in _layer_entries(scene, collection) if not entry.exclude}
    members = set(collection.all_objects)
    shown = [(obj, layer) for layer in scene.view_layers for obj in members & set(layer.objects)]
    hidden = [(obj, layer) for obj, layer in shown if obj.hide_get(view_layer=layer)]
    selected = [(obj, layer) for obj, layer in shown if obj.select_get(view_layer=layer)]

    def switch(*, off: bool) -> None:
        for layer, entry in list(_layer_entries(scene, collection)):
            if layer.name in layers:
                entry.exclude = off

    switch(off=True)
    try:
        yield
    finally:
        switch(off=False)
        for obj, layer in hidden:
            obj.hide_set(True, view_layer=layer)
        for obj, layer in selected:
            obj.select_set(True, view_layer=layer)


def _layer_entries(scene: Any, collection: Any) -> Iterator[tuple[Any, Any]]:
    """Yield each view layer with the collection's `LayerCollection` in it."""
    for layer in scene.view_layers:
        # Asking for the active one makes Blender bring a layer's collections up to date. Until
        # then, a layer of a new scene has none in Blender 5.
        _ = layer.active_layer_collection
        waiting = [layer.layer_collection]
        while waiting:
            entry = waiting.pop()
            if entry.collection == collection:
                yield layer, entry
            waiting += entry.children
