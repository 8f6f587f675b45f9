"""Camera, light, cutaway, captions and rendering."""
