"""Cost models for accelerator kernels: estimates, breakdowns, exact plans and calibration.

`load` reads the models of a Rust file, and `estimators` has the built-in ones.
"""

from ._calibration import Calibration, calibrate
from ._data import Struct
from ._models import Explanation, Model, Models, estimators, load
from ._native import VERSION as __version__
from ._native import LoadError, NoPlanError, divisors, splits
from ._plans import Plan, Ranking, plan

__all__ = [
    "Calibration",
    "Explanation",
    "LoadError",
    "Model",
    "Models",
    "NoPlanError",
    "Plan",
    "Ranking",
    "Struct",
    "__version__",
    "calibrate",
    "divisors",
    "estimators",
    "load",
    "plan",
    "splits",
]
