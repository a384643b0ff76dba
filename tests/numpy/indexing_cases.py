"""Subscripts of every kind, and sorting, searching and counting."""

import numpy as np
from case import Case, listed, makes


class Subscripts:
    """Random subscripts for a shape: as NumPy's key, and as numbers and arrays for the driver."""

    def __init__(self, maker, shape):
        self.maker, self.key, self.numbers, self.arrays = maker, [], [], []
        self.picks = maker.shape(0, 2, large=0)
        kinds = [self.integer, self.slice, self.slice, self.ellipsis, self.newaxis]
        kinds += maker.one_of([[], [self.array] * 4, [self.mask] * 2, [self.array, self.mask]])
        while shape and (self.has(...) or maker.chance(0.85)):
            shape = shape[maker.one_of(kinds)(shape) :]

    def has(self, subscript):
        return any(item is subscript for item in self.key)

    def add(self, subscript, *numbers):
        self.key.append(subscript)
        self.numbers += numbers

    # Each kind returns how many of the axes that are left it uses.

    def integer(self, shape):
        index = self.maker.axis(shape[0])
        self.add(index, 0, index)
        return 1

    def slice(self, shape):
        reach, step = shape[0] + 1, self.maker.one_of([1, 1, 2, -1, -3])
        start, stop = ([self.maker.between(-reach, reach)] * self.maker.between(0, 1) for _ in "se")
        self.add(
            slice(*(start or [None]), *(stop or [None]), step),
            1,
            *listed(start),
            *listed(stop),
            step,
        )
        return 1

    def ellipsis(self, shape):
        if self.has(...):
            return 0
        self.add(..., 2)
        return self.maker.between(0, len(shape))

    def newaxis(self, _shape):
        if not self.has(None):
            self.add(None, 3)
        return 0

    def array(self, shape):
        own = self.maker.broadcastable(self.picks) or (1,)
        self.arrays.append(self.maker.indices(shape[0], own, wrong=0.03 * all(self.picks)))
        self.add(self.arrays[-1].view, 4)
        return 1

    def mask(self, shape):
        self.arrays.append(self.maker.operand("b1", shape[: self.maker.between(1, len(shape))]))
        self.add(self.arrays[-1].view, 5)
        return self.arrays[-1].view.ndim


@makes("getitem setitem")
def item(maker, name, types):
    x = maker.operand(types[0], maker.shape(1, 4, large=0.03, empty=0))
    subscripts = Subscripts(maker, x.view.shape)
    key, numbers, arrays = tuple(subscripts.key), subscripts.numbers, subscripts.arrays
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
        result[tuple(k.copy() if isinstance(k, np.ndarray) else k for k in key)] = (
            values.view.copy()
        )
        x.view[...] = result
        return x.base

    return Case([x, *arrays, values], oracle, numbers)


@makes("take")
def take(maker, _name, types):
    x = maker.operand(types[0], maker.shape(1, 4, large=0, empty=0))
    axis = None if maker.chance(0.3) else maker.between(-x.view.ndim, x.view.ndim - 1)
    extent = x.view.size if axis is None else x.view.shape[axis]
    indices = maker.indices(extent, maker.shape(0, 2, large=0), types[1])
    return Case(
        [x, indices], lambda: np.take(x.view, indices.view, axis), [] if axis is None else [axis]
    )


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
    return Case(
        [x], lambda: getattr(np, name)(x.view, axis, stable=True), [axis], keeps_zero_signs=True
    )


@makes("searchsorted")
def searchsorted(maker, _name, types):
    entries = maker.holding(np.sort(maker.values(types[0], maker.between(0, 200), "extreme")))
    is_plain = types[1].startswith("plain_")
    values = maker.operand(types[1].removeprefix("plain_"), () if is_plain else maker.shape())
    side = maker.one_of(["left", "right"])
    return Case(
        [entries, values],
        lambda: np.searchsorted(entries.view, values.view, side),
        [int(side == "right")],
    )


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
    return Case(
        [x, edges, *weights], lambda: np.histogram(x.view, edges.view, weights=wide_weights)
    )
