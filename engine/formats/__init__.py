"""Reading scenarios and models, and writing results."""
