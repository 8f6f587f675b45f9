"""The stages in order, what they hand back, and what they warn of."""
