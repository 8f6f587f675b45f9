"""Reading and writing the user's files: scenarios, models and tables."""
