"""Which door to widen or add: many changes screened by hand, and the best of them simulated."""

from .advising import JUDGES, MAX_BUDGET, Advice, advise

__all__ = ["JUDGES", "MAX_BUDGET", "Advice", "advise"]
