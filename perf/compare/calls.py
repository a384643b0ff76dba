"""The single calls of calls.cpp, for NumPy and CuPy."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from .peer import Form
from .results import Case
from .values import DTYPES, Array, noise


@dataclass(frozen=True)
class Inputs:
    xp: Any
    x: Array
    y: Array
    out: Array
    mask: Array
    places: Array
    bins: Array


def triplets(a: Inputs) -> Array:
    sparse = import_module("cupyx.scipy.sparse" if a.xp.__name__ == "cupy" else "scipy.sparse")
    return sparse.csr_matrix((a.x, (a.places, a.bins)), (a.x.size, 1000))


CALLS: dict[str, Callable[[Inputs], Any]] = {
    "mask": lambda a: a.x[a.mask],
    "gather": lambda a: a.x[a.places],
    "scatter": lambda a: a.out.__setitem__(a.places, a.x),
    "add_at": lambda a: a.xp.add.at(a.out, a.places, a.x),
    "bincount": lambda a: a.xp.bincount(a.bins, a.x),
    "histogram": lambda a: a.xp.histogram(a.x, 1000),
    "argsort": lambda a: a.xp.argsort(a.x),
    "median": lambda a: a.xp.median(a.x),
    "partition": lambda a: a.xp.partition(a.x, 5000),
    "argpartition": lambda a: a.xp.argpartition(a.x, 5000),
    "where": lambda a: a.xp.where(a.mask, a.x, a.y),
    "count": lambda a: a.xp.count_nonzero(a.mask),
    "divide": lambda a: a.places // 7,
    "hypot": lambda a: a.xp.hypot(a.x, a.y, out=a.out),
    "log10": lambda a: a.xp.log10(a.x, out=a.out),
    "square": lambda a: a.xp.square(a.x, out=a.out),
    "power": lambda a: a.xp.power(a.x, -1.5, out=a.out),
    "normal": lambda a: a.xp.random.default_rng(1).standard_normal(a.x.shape, a.x.dtype),
    "triplets": triplets,
    "repeat": lambda a: a.xp.repeat(a.x, 3, 0),
    "sort": lambda a: a.xp.sort(a.x),
    "sum": lambda a: a.x.sum(-1),
    "max": lambda a: a.x.max(-1),
    "argmax": lambda a: a.x.argmax(-1),
    "var": lambda a: a.x.var(-1),
}


def call_forms(xp: Any, case: Case) -> Iterator[Form]:
    name = case.work.removeprefix("call_")
    if xp.__name__ not in ("numpy", "cupy") or (name == "triplets" and not find_spec("scipy")):
        return
    x, y = (xp.asarray(noise(case.shape, DTYPES[case.entry_type], k)) for k in range(2))
    places = ((y.astype("float64") - 0.5) * (x.size - 1)).astype("int64")
    inputs = Inputs(xp, x, y, x.copy(), y > 1, places, places % 1000)
    yield Form("plain", partial(CALLS[name], inputs), tuple)
