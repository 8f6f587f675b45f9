"""The evacuation engine. It never imports `bpy`.

The names here, with the attributes that docs/python.md lists, are the public interface.
"""

from .comparison import compare
from .ensemble import run_ensemble
from .errors import InputError
from .formats.result_files import write_results
from .formats.scenario_file import load_scenario
from .pipeline import plan, simulate
from .results import Plan, Result
from .scenario import Scenario

__all__ = [
    "InputError",
    "Plan",
    "Result",
    "Scenario",
    "compare",
    "load_scenario",
    "plan",
    "run_ensemble",
    "simulate",
    "write_results",
]
