"""Colours and drawings of plans and results."""
