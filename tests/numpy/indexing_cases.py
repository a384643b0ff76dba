"""Subscripts of every kind, and sorting, searching and counting."""

import numpy as np
from case import Case, listed, makes


def subscripts_for(maker, shape):
    """The subscripts, their numbers for the driver, and the arrays among them."""
    subscripts, numbers, arrays = [], [], []
    picks, axis, has_ellipsis = maker.shape(0, 2, large=0), 0, False
    kinds = ["integer", "slice", "slice", "ellipsis", "newaxis"] + maker.one_of([[], ["array"] * 4, ["mask"] * 2, ["array", "mask"]])
    while axis < len(shape) and maker.chance(0.85):
        kind, extent = maker.one_of(kinds), shape[axis]
        if kind == "ellipsis" and not has_ellipsis:
            skipped = maker.between(0, len(shape) - axis)
            rest = subscripts_without_ellipsis(maker, shape[axis + skipped :], picks, kinds)
            return [*subscripts, ..., *rest[0]], [*numbers, 2, *rest[1]], arrays + rest[2]
        if kind == "newaxis" and len(subscripts) < 2:
            subscripts.append(None)
            numbers.append(3)
        elif kind not in ("ellipsis", "newaxis"):
            axis += add_subscript(maker, kind, shape[axis:] or (extent,), picks, (subscripts, numbers, arrays))
    return subscripts, numbers, arrays


def subscripts_without_ellipsis(maker, shape, picks, kinds):
    result, axis = ([], [], []), 0
    while axis < len(shape):
        kind = maker.one_of([kind for kind in kinds if kind not in ("ellipsis", "newaxis")])
        axis += add_subscript(maker, kind, shape[axis:], picks, result)
    return result


def add_subscript(maker, kind, shape, picks, result):
    """Returns how many axes it uses."""
    subscripts, numbers, arrays = result
    extent = shape[0]
    if kind == "integer":
        subscripts.append(maker.axis(extent))
        numbers += [0, subscripts[-1]]
    elif kind == "slice":
        ends = [[] if maker.chance(0.5) else [maker.between(-extent - 1, extent + 1)] for _ in "se"]
        step = maker.one_of([1, 1, 2, -1, -3])
        subscripts.append(slice(*(end[0] if end else None for end in ends), step))
        numbers += [1, *listed(ends[0]), *listed(ends[1]), step]
    else:
        if kind == "array":
            arrays.append(maker.indices(extent, maker.broadcastable(picks) or (1,), wrong=0.03 * all(picks)))
        else:
            arrays.append(maker.operand("b1", shape[: maker.between(1, len(shape))]))
        subscripts.append(arrays[-1].view)
        numbers.append(4 if kind == "array" else 5)
        return 1 if kind == "array" else arrays[-1].view.ndim
    return 1


@makes("getitem setitem")
def item(maker, name, types):
    x = maker.operand(types[0], maker.shape(1, 4, large=0.03, empty=0))
    subscripts, numbers, arrays = subscripts_for(maker, x.view.shape)
    key = tuple(subscripts)
    if name == "getitem":
        return Case([x, *arrays], lambda: x.view[key], numbers)
    try:
        shape = maker.broadcastable(np.shape(x.view[key]))
    except IndexError:
        shape = ()
    values = maker.overlapping(x, shape) if maker.chance(0.3) else maker.operand(types[0], shape)

    def oracle():
        # In a fresh array, NumPy goes through repeated indices in row-major order.
        result = x.view.copy()
        result[tuple(k.copy() if isinstance(k, np.ndarray) else k for k in key)] = values.view.copy()
        x.view[...] = result
        return x.base

    return Case([x, *arrays, values], oracle, numbers)


@makes("take")
def take(maker, _name, types):
    x = maker.operand(types[0], maker.shape(1, 4, large=0, empty=0))
    axis = None if maker.chance(0.3) else maker.between(-x.view.ndim, x.view.ndim - 1)
    extent = x.view.size if axis is None else x.view.shape[axis]
    indices = maker.indices(extent, maker.shape(0, 2, large=0), types[1])
    return Case([x, indices], lambda: np.take(x.view, indices.view, axis), [] if axis is None else [axis])


@makes("compress")
def compress(maker, _name, types):
    x = maker.operand(types[1], maker.shape(1))
    axis = maker.between(-x.view.ndim, x.view.ndim - 1)
    condition = maker.operand(types[0], (x.view.shape[axis],))
    return Case([condition, x], lambda: np.compress(condition.view, x.view, axis), [axis])


@makes("nonzero flatnonzero")
def nonzero(maker, name, types):
    x = maker.operand(types[0], maker.shape(large=0.3))
    return Case([x], lambda: getattr(np, name)(x.view))


@makes("sort argsort")
def sort(maker, name, types):
    x = maker.operand(types[0], maker.shape(1, large=0.3), maker.one_of(["extreme", "small"]))
    axis = maker.axis(x.view.ndim)
    return Case([x], lambda: getattr(np, name)(x.view, axis, stable=True), [axis], keeps_zero_signs=True)


@makes("searchsorted")
def searchsorted(maker, _name, types):
    entries = maker.holding(np.sort(maker.values(types[0], maker.between(0, 200), "extreme")))
    is_plain = types[1].startswith("plain_")
    values = maker.operand(types[1].removeprefix("plain_"), () if is_plain else maker.shape())
    side = maker.one_of(["left", "right"])
    return Case([entries, values], lambda: np.searchsorted(entries.view, values.view, side), [int(side == "right")])


@makes("bincount")
def bincount(maker, _name, types):
    shape = maker.shape(1, 1, large=0.4)
    x = maker.indices(maker.one_of([3, 200, 5000]), shape, types[0], wrong=0)
    if maker.chance(0.9):
        np.abs(x.view, out=x.view)
    weights = [maker.operand(code, shape, "small") for code in types[1:]]
    minlength = maker.one_of([0, 0, 10])

    def oracle():
        counts = np.bincount(x.view, *(w.view for w in weights), minlength=minlength)
        return counts.astype("f8") if weights else counts  # also where there are none

    return Case([x, *weights], oracle, [minlength])


@makes("histogram")
def histogram(maker, _name, types):
    x = maker.operand(types[0], maker.shape(large=0.3), maker.one_of(["rare", "small"]))
    bins = maker.between(1, 40)
    return Case([x], lambda: np.histogram(x.view.astype("f8"), bins), [bins])


@makes("histogram_between")
def histogram_between(maker, _name, types):
    x = maker.operand(types[0], maker.shape(large=0.3), maker.one_of(["special", "small"]))
    edges = maker.values(types[1], maker.between(2, 20), maker.one_of(["moderate", "small"]))
    edges = maker.holding(np.sort(edges) if maker.chance(0.9) else edges)
    weights = [maker.operand(code, x.view.shape, "small") for code in types[2:]]
    wide_weights = weights[0].view.astype("f8") if weights else None
    return Case([x, edges, *weights], lambda: np.histogram(x.view, edges.view, weights=wide_weights))
