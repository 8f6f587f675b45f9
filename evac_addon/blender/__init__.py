"""Blender's own nouns in bulk, and what differs between its versions."""
