"""One call, what NumPy makes of it, and how closely tenspace must agree."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

MAKERS = {}


def makes(names):
    """Registers a function that makes a Case for these operations, from a Maker and their types."""

    def register(function):
        MAKERS.update(dict.fromkeys(names.split(), function))
        return function

    return register


@dataclass
class Case:
    operands: list
    oracle: Callable  # gives an array, a tuple of them or a text, or raises
    numbers: list = field(default_factory=list)
    ulps: float = 0  # of the expected value's modulus, or of `scale` if that is more
    scale: Callable = lambda: 0
    keeps_zero_signs: bool = False


def listed(numbers):
    return [len(numbers), *numbers]


def wide(x):
    """With more digits and range, so that the oracle's own rounding does not count."""
    x = np.asarray(x)
    return x.astype(np.clongdouble if x.dtype.kind == "c" else np.longdouble)


def mismatch(actual, expected, case):
    """Words for the first difference, or None."""
    if isinstance(expected, str):
        return None if actual == expected else f"got\n{actual}\ninstead of\n{expected}"
    expected = np.asarray(expected)
    if (actual.shape, actual.dtype) != (expected.shape, expected.dtype):
        return f"got {actual.dtype}{actual.shape} instead of {expected.dtype}{expected.shape}"
    wrong = actual != expected if actual.dtype.kind in "biu" else far_apart(actual, expected, case)
    if not wrong.any():
        return None
    at = np.unravel_index(np.argmax(wrong), wrong.shape)
    inputs = [x.view[at] for x in case.operands if x.view.shape == actual.shape]
    where = f"{wrong.sum()} of {wrong.shape} differ; at {at}"
    return f"{where} {actual[at]!r} instead of {expected[at]!r}, for {inputs}"


def far_apart(actual, expected, case):
    info = np.finfo(expected.dtype)
    parts = [(actual.real, expected.real), (actual.imag, expected.imag)]
    size = np.maximum(*(np.where(np.isfinite(want), abs(want), 0) for _, want in parts))
    scale = np.nan_to_num(wide(case.scale()), nan=0, posinf=0)
    allowed = case.ulps * info.eps * np.maximum(np.maximum(wide(size), scale), info.tiny)
    wrong = np.zeros(expected.shape, bool)
    for got, want in parts:
        # Beside NaN, the C standard leaves the sign of an infinite part open.
        same = (got == want) | (np.isnan(got) & np.isnan(want))
        same |= np.isnan(expected) & np.isinf(want) & np.isinf(got)
        wrong |= ~(same | (abs(wide(got) - wide(want)) <= allowed))
        if case.keeps_zero_signs:
            wrong |= (want == 0) & (np.signbit(got) != np.signbit(want))
    return wrong
