"""Every difference between the two dependency stacks.

Python 3.12 and later get PyMC 6 and ArviZ 1. Python 3.11 gets PyMC 5 and ArviZ 0.23.
"""

import warnings
from typing import Any

# ArviZ 0.23 announces its successor on import, and PyTensor 2 asks for a BLAS that only its
# C backend would use.
warnings.filterwarnings("ignore", r"\s*ArviZ is undergoing a major refactor", FutureWarning)
warnings.filterwarnings("ignore", "PyTensor could not link to a BLAS", UserWarning)

import pymc as pm  # noqa: E402

MAIN_STACK = int(pm.__version__.split(".")[0]) >= 6

#: The option of `nutpie.sample` that turns on low-rank adaptation.
LOW_RANK: dict[str, Any] = (
    {"adaptation": "low_rank"} if MAIN_STACK else {"low_rank_modified_mass_matrix": True}
)
