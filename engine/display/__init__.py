"""Results as plain data to show, in Blender or in a plot."""
