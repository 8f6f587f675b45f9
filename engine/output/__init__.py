"""The files that a plan, a run or a study leaves in its folder."""
