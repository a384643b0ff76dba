"""Weighted spaces, operators and solvers for inverse problems and PDEs, on a CPU or a GPU.

Arrays of NumPy, CuPy and PyTorch go in and out through DLPack, without a copy.
"""

from . import _core
from ._core import *  # noqa: F403
from ._from_odl import from_odl as from_odl
from ._scipy import csr_from_scipy as csr_from_scipy
from ._scipy import from_scipy as from_scipy

__version__: str = _core.version()

_core._start()
