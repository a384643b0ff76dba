"""The inputs of the benchmarks, and the entries by which results are compared, as in values.hpp."""

import functools
import importlib
import math
from collections.abc import Sequence
from typing import Any

Array = Any

SAMPLED_STEPS = 4
DTYPES = {
    "float": "float32",
    "double": "float64",
    "complex<float>": "complex64",
    "complex<double>": "complex128",
}
_PRIME = 1000003


@functools.cache
def _period() -> Array:
    numpy = importlib.import_module("numpy")
    root = (numpy.arange(_PRIME) * 104729 + 7919) % _PRIME
    return 0.5 + root**3 % _PRIME / _PRIME


@functools.lru_cache(maxsize=3)
def noise(shape: tuple[int, ...], dtype: str, operand: int) -> Array:
    """The peers of a case share these, and must not write to them."""
    numpy = importlib.import_module("numpy")
    period = numpy.roll(_period(), -operand * math.prod(shape)).astype(dtype)
    if dtype.startswith("complex"):
        period *= 0.8 + 0.6j
    return numpy.resize(period, shape)


def samples(result: Array | tuple[Array, ...]) -> tuple[float, ...]:
    """A tuple counts as its parts, one after the other."""
    parts = [part.reshape(-1) for part in (result if isinstance(result, tuple) else [result])]
    length = len(parts[0])
    places = (divmod((len(parts) * length - 1) * k // 7, length) for k in range(8))
    entries = (complex(parts[part][index].item()) for part, index in places)
    return tuple(entry.real + 2 * entry.imag for entry in entries)


def agree(first: Sequence[float], second: Sequence[float], entry_type: str) -> bool:
    """Within what rounding explains for short sums. NaN agrees with nothing."""
    bound = (1e-9 if "double" in entry_type else 1e-4) * max(map(abs, first))
    return all(abs(a - b) <= bound for a, b in zip(first, second, strict=True))
