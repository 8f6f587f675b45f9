"""A Blender scene as a `Scenario`, and the other way round."""
