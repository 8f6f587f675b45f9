"""Many runs of one scenario, each with its own seed."""

from .running import Ensemble, run_ensemble

__all__ = ["Ensemble", "run_ensemble"]
