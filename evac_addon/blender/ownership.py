"""Telling what Evac made from what the user made, whatever either is called."""

from collections.abc import Iterable
from typing import TypeVar

import bpy

TAG = "evac_made"
"""A custom property on everything that Evac makes. Its value says what for, such as "bake"."""

Block = TypeVar("Block", bound=bpy.types.ID)


def is_ours(block: bpy.types.ID) -> bool:
    return block.get(TAG) is not None


class Maker:
    """Tags new data blocks, and takes them all back if its `with` block fails."""

    def __init__(self, purpose: str) -> None:
        self.purpose = purpose
        self.blocks: list[bpy.types.ID] = []

    def __call__(self, block: Block) -> Block:
        block[TAG] = self.purpose
        self.blocks.append(block)
        return block

    def __enter__(self) -> "Maker":
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure:
            bpy.data.batch_remove(self.blocks)


def made_for(purpose: str, blocks: Iterable[Block]) -> list[Block]:
    return [block for block in blocks if block.get(TAG) == purpose]


def remove(scene: bpy.types.Scene, purpose: str) -> None:
    """Take out of a scene what was made for a purpose. What other scenes use stays in those."""
    if not made_for(purpose, (*scene.objects, *scene.collection.children_recursive)):
        return
    others = [other for other in bpy.data.scenes if other != scene]
    shared: set[bpy.types.ID] = {obj for other in others for obj in other.objects}
    shared |= {child for other in others for child in other.collection.children_recursive}
    parents = [scene.collection, *scene.collection.children_recursive]
    objects, collections = made_for(purpose, scene.objects), made_for(purpose, parents)
    for collection in collections:
        for parent in (parent for parent in parents if collection in parent.children.values()):
            parent.children.unlink(collection)
    for collection in collections:
        # Whatever the user dropped into the collection is theirs.
        for child in collection.children:
            if not is_ours(child) and child not in scene.collection.children_recursive:
                scene.collection.children.link(child)
        for obj in collection.objects:
            if not is_ours(obj) and obj not in scene.objects.values():
                scene.collection.objects.link(obj)
    bpy.data.batch_remove([block for block in (*objects, *collections) if block not in shared])
    purge(purpose)


def purge(*purposes: str) -> None:
    """Delete what was made for these purposes and is no longer used."""
    kinds = "collections objects actions meshes curves node_groups materials cameras lights worlds"
    while unused := [
        block
        for kind in kinds.split()
        for block in getattr(bpy.data, kind)
        if block.users == 0 and block.get(TAG) in purposes
    ]:
        bpy.data.batch_remove(unused)
