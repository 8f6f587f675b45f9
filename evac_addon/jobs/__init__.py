"""Running the engine in the background, and storing what it hands back."""
