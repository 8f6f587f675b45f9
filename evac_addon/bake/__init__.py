"""A result as people and layers in the scene."""
