"""Is this closed-form posterior right? Check it against NUTS, within Monte Carlo error.

The names in `__all__` are the public interface. They load on first use, so that importing
weightspace is quick and the closed form never imports PyMC.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from weightspace import testing
    from weightspace.calibration import calibrate
    from weightspace.checks.derivation import check_derivation
    from weightspace.checks.foreign_draws import check_draws
    from weightspace.checks.linear import check
    from weightspace.checks.model import check_model
    from weightspace.claim import Claim
    from weightspace.closed_form import kernel_predict, posterior, ridge_penalty
    from weightspace.errors import InputError
    from weightspace.problem import Problem
    from weightspace.result import Result
    from weightspace.storage import load

__all__ = [
    "Claim",
    "InputError",
    "Problem",
    "Result",
    "calibrate",
    "check",
    "check_derivation",
    "check_draws",
    "check_model",
    "kernel_predict",
    "load",
    "posterior",
    "ridge_penalty",
    "testing",
]

_HOMES = {
    "Claim": "claim",
    "InputError": "errors",
    "Problem": "problem",
    "Result": "result",
    "calibrate": "calibration",
    "check": "checks.linear",
    "check_derivation": "checks.derivation",
    "check_draws": "checks.foreign_draws",
    "check_model": "checks.model",
    "kernel_predict": "closed_form",
    "load": "storage",
    "posterior": "closed_form",
    "ridge_penalty": "closed_form",
}


def __getattr__(name: str) -> Any:
    if name == "testing":
        return importlib.import_module("weightspace.testing")
    if name == "__version__":
        return importlib.import_module("importlib.metadata").version("weightspace")
    if name not in _HOMES:
        raise AttributeError(f"module 'weightspace' has no attribute {name!r}")
    return getattr(importlib.import_module(f"weightspace.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
