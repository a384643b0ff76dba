"""Reductions, scans, and the methods of binary functions."""

import math

import numpy as np
from case import Case, listed, makes, wide


def double_and_add(a, b):
    total = 2 * int(a) + int(b)
    return int(math.copysign(abs(total) % 1000003, total))


def function_of(name):
    name = name.split(".")[1]
    return np.frompyfunc(double_and_add, 2, 1) if name == "entrywise" else getattr(np, name)


def precisely(function, x, *others):
    """With NumPy's result type, but not its rounding. A user's function gives int64."""
    result = np.asarray(function(x, *others))
    if result.dtype.kind not in "fc":
        return result.astype("i8") if result.dtype == object else result
    return np.asarray(function(wide(x), *map(wide, others))).astype(result.dtype)


def terms_for(maker, name, code, shape):
    if name.endswith("entrywise"):
        return maker.operand(code, shape, "small")
    if name.endswith(("prod", "divide")) and (code[0] in "fc" or name.endswith("divide")):
        x = maker.operand(code, shape, "positive")
        if code[0] in "fc":  # of modulus about 1, so that long products stay in range
            noise = maker.values(code, x.base.size, "moderate")
            x.base[...] = np.exp(noise / 1000) * np.where(noise.real > 1, -1, 1)
        elif x.view.size > 400:
            x.base[...] = 1
        return x
    is_order = name.endswith(("min", "max", "any", "all", "nonzero", "logical_or"))
    return maker.operand(code, shape, "small" if is_order and maker.chance(0.5) else "rare")


def along(function, x, axes, keepdims):
    """For functions that take only one axis."""
    axes = sorted(np.lib.array_utils.normalize_axis_tuple(axes, x.ndim))
    kept = [n for axis, n in enumerate(x.shape) if axis not in axes]
    rows = np.moveaxis(x, axes, range(-len(axes), 0)).reshape(
        *kept, math.prod(x.shape[k] for k in axes)
    )
    result = function(rows, axis=-1)
    return np.expand_dims(result, axes) if keepdims else result


def logsumexp(x, **where):
    return np.logaddexp.reduce(x, **where)


def needing(least, function):
    """NumPy warns and gives NaN where tenspace throws."""

    def checked(x, axis, keepdims):
        if math.prod(x.shape[k] for k in axis) < least:
            raise ValueError("too few entries")
        return function(x, axis=axis, keepdims=keepdims)

    return checked


REDUCTIONS = {
    "argmin": lambda x, axis, keepdims: along(np.argmin, x, axis, keepdims),
    "argmax": lambda x, axis, keepdims: along(np.argmax, x, axis, keepdims),
    "mean": needing(1, np.mean),
    "var": needing(1, np.var),
    "std": needing(2, lambda x, **where: np.std(x, ddof=1, **where)),
    "logsumexp": logsumexp,
}


def rounding_of(name, x, total):
    """Sums may lose some ulps of the sum of their terms' sizes; products one for each factor."""
    if name.endswith(("min", "max")):
        return {}
    ulps = 4 if x.dtype in ("f4", "c8") else 4 + 2 * math.sqrt(x.size)  # those accumulate in double
    if name.endswith(("sum", "mean", "add", "subtract")):
        return {
            "ulps": ulps,
            "scale": lambda: total(abs(wide(np.nan_to_num(x, posinf=0, neginf=0)))),
        }
    return {"ulps": ulps, "scale": lambda: 1 if "exp" in name else 0}


@makes("sum prod min max any all count_nonzero argmin argmax mean var std logsumexp")
def reduction(maker, name, types):
    x = terms_for(maker, name, types[0], maker.shape(large=0.3))
    axes, keepdims = maker.axes(x.view.ndim), maker.chance(0.3)
    numbers = [*listed(axes), int(keepdims)]
    if maker.chance(0.2):
        axes, keepdims, numbers = tuple(range(x.view.ndim)), False, []
    if name in ("min", "mean", "var") and types[0][0] == "c":
        x.base[~np.isfinite(x.base)] = (
            1  # which of several NaN wins, or which part gets one, is open
        )
    function = REDUCTIONS.get(name) or getattr(np, name)

    def total(values):
        return function(values, axis=axes, keepdims=keepdims)

    return Case([x], lambda: precisely(total, x.view), numbers, **rounding_of(name, x.view, total))


@makes("softmax")
def softmax(maker, _name, types):
    x = maker.operand(types[0], maker.shape(large=0.3), "rare")
    x.base += maker.one_of([0, 1000, -1000])
    axes = maker.axes(x.view.ndim)

    def oracle(values):
        terms = np.exp(values - values.max(axes, keepdims=True))
        return terms / terms.sum(axes, keepdims=True)

    return Case([x], lambda: precisely(oracle, x.view), listed(axes), ulps=40)


@makes("cumsum cumprod")
def cumulative(maker, name, types):
    x = terms_for(maker, name, types[0], maker.shape(1, large=0.4))
    axis, is_exclusive = maker.axis(x.view.ndim), maker.chance(0.4)
    numbers = [axis, int(is_exclusive)]
    if maker.chance(0.1):
        axis, is_exclusive, numbers = None, False, []

    def running(values):
        totals = getattr(np, name)(values, axis)
        if is_exclusive and totals.size:
            totals = np.roll(totals, 1, axis)
            np.moveaxis(totals, axis, 0)[0] = name == "cumprod"
        return totals

    return Case(
        [x], lambda: precisely(running, x.view), numbers, **rounding_of(name, x.view, running)
    )


@makes("reduce accumulate")
def fold(maker, name, types):
    is_python = name.endswith("entrywise")
    x = terms_for(maker, name, types[0], maker.shape(1, large=0.05 if is_python else 0.3))
    axis = maker.axis(x.view.ndim)
    axes, keepdims = maker.axes(x.view.ndim) if maker.chance(0.3) else (axis,), maker.chance(0.3)
    reduces = name.startswith("reduce")

    def total(values, function=None):
        function = function or function_of(name)
        return (
            function.reduce(values, axes, keepdims=keepdims)
            if reduces
            else function.accumulate(values, axis)
        )

    numbers = [*listed(axes), int(keepdims)] if reduces else [axis]
    rounding = rounding_of(name, x.view, lambda sizes: total(sizes, np.add))
    return Case([x], lambda: precisely(total, x.view), numbers, **rounding)


@makes("outer")
def outer(maker, name, types):
    x, y = (maker.operand(code, maker.shape(0, 3, large=0), "small") for code in types)
    return Case([x, y], lambda: precisely(function_of(name).outer, x.view, y.view))


@makes("reduceat")
def reduceat(maker, name, types):
    x = maker.operand(types[0], maker.shape(1, large=0, empty=0), "small")
    axis = maker.between(-x.view.ndim, x.view.ndim - 1)
    starts = maker.indices(x.view.shape[axis], (maker.between(1, 6),), "u8")
    starts = maker.holding(
        (np.sort(starts.view) if maker.chance(0.6) else starts.view).astype("i8")
    )

    def oracle(values):
        return function_of(name).reduceat(values, starts.view, axis)

    return Case([x, starts], lambda: precisely(oracle, x.view), [axis])


@makes("at")
def at(maker, name, types):
    x = maker.operand(types[2], maker.shape(1, 3, large=0, empty=0), "small")
    indices = maker.indices(len(x.view), maker.shape(0, 2, large=0))
    shape = maker.broadcastable(indices.view.shape + x.view.shape[1:])
    values = (
        maker.overlapping(x, shape)
        if maker.chance(0.3)
        else maker.operand(types[1], shape, "small")
    )
    if values.base is not x.base:
        values.base[...] = maker.values(types[1], values.base.size, "small")

    def oracle():
        result = x.view.astype(object if name.endswith("entrywise") else x.view.dtype)
        spread = np.broadcast_to(values.view, indices.view.shape + x.view.shape[1:])
        function_of(name).at(result, indices.view, spread.copy())
        x.view[...] = result
        return x.base

    return Case([indices, values, x], oracle)
