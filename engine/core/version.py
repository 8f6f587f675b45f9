"""The release number. `blender_manifest.toml` repeats it, and a test keeps the two equal."""

VERSION = "0.2.0"
