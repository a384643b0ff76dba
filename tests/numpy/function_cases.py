"""Selection, sets, rearranging, calculus, and the reductions that leave NaN out."""

import math

import numpy as np
from case import Case, listed, makes, wide
from reduction_cases import along, precisely, rounding_of, terms_for


def with_nans(maker, x):
    if x.base.dtype.kind in "fc":
        x.base[maker.rng.random(x.base.size) < maker.one_of([0, 0.1, 0.7])] = np.nan
    return x


def finite_or_nan(maker, code, shape):
    flavour = maker.one_of(["small", "moderate"])
    x = maker.operand(code, shape, flavour)
    return with_nans(maker, x) if maker.chance(0.4) else x


@makes("quantile nanquantile median nanmedian")
def quantile(maker, name, types):
    x = finite_or_nan(maker, types[0], maker.shape(1, large=0.4, empty=0))
    axes, keepdims = maker.axes(x.view.ndim) or (0,), maker.chance(0.3)
    dtype = np.result_type(x.view.dtype if types[0][0] == "f" else "f8")
    rounding = {"ulps": 4, "scale": lambda: np.nanmax(abs(wide(x.view)))}
    if name.endswith("median"):
        median = getattr(np, name)
        return Case(
            [x], lambda: median(x.view.astype("f8"), axes).astype(dtype), listed(axes), **rounding
        )
    percents = [maker.one_of([0, 100, 50, *range(-1, 101)]) for _ in range(maker.one_of([1, 1, 3]))]
    qs = percents[0] / 100 if len(percents) == 1 else np.array(percents) / 100

    def oracle():
        return getattr(np, name)(x.view.astype("f8"), qs, axes, keepdims=keepdims).astype(dtype)

    return Case([x], oracle, [*listed(percents), *listed(axes), int(keepdims)], **rounding)


@makes("partition")
def partition(maker, _name, types):
    x = maker.operand(
        types[0], maker.shape(1, large=0.6, empty=0), maker.one_of(["extreme", "rare"])
    )
    axis = int(np.argmax(x.view.shape)) if maker.chance(0.7) else maker.between(-x.view.ndim, -1)
    count = x.view.shape[axis]
    kth = maker.one_of([0, -1, count, *(maker.between(-count, count - 1) for _ in range(9))])

    def oracle():
        ordered = np.sort(x.view, axis)
        at_kth = np.take(ordered, [kth], axis)
        return [*np.split(ordered, [kth % count, kth % count + 1], axis), at_kth]

    return Case([x], oracle, [kth, axis])


@makes("unique unique_all")
def unique(maker, name, types):
    x = maker.operand(types[0], maker.shape(), maker.one_of(["small", "special"]))
    if types[0][0] == "c":
        x.base[np.isnan(x.base)] = np.nan  # which of several stands for them all is open
    if name == "unique":
        return Case([x], lambda: np.unique(x.view))

    def oracle():
        found = np.unique_all(x.view)
        return [*found, found.values, found.counts, found.inverse_indices]

    return Case([x], oracle)


@makes("isin")
def isin(maker, _name, types):
    x, members = (finite_or_nan(maker, code, maker.shape(large=0.05)) for code in types)
    known = set(members.view.ravel().tolist())  # NumPy compares uint64 with int16 as doubles
    return Case([x, members], lambda: np.vectorize(known.__contains__, "?")(x.view.astype(object)))


@makes("take_along_axis")
def take_along_axis(maker, _name, types):
    x = maker.operand(types[0], maker.shape(1, 4, large=0, empty=0))
    axis = maker.between(-x.view.ndim, x.view.ndim - 1)
    shape = [maker.one_of([n, n, n, n, 1, 3]) for n in x.view.shape]
    indices = maker.indices(x.view.shape[axis], tuple(shape))
    return Case([x, indices], lambda: np.take_along_axis(x.view, indices.view, axis), [axis])


@makes("repeat")
def repeat(maker, _name, types):
    x = maker.operand(types[0], maker.shape(1, large=0))
    axis = None if maker.chance(0.3) else maker.axis(x.view.ndim)
    extent = x.view.size if axis is None else x.view.shape[axis % x.view.ndim]
    counts = maker.holding(maker.rng.integers(0, 4, maker.one_of([(), (extent,), (extent,), (9,)])))
    return Case(
        [x, counts], lambda: np.repeat(x.view, counts.view, axis), [] if axis is None else [axis]
    )


@makes("argwhere")
def argwhere(maker, _name, types):
    x = maker.operand(types[0], maker.shape(), "small")
    return Case([x], lambda: np.argwhere(x.view))


@makes("unravel_index")
def unravel_index(maker, _name, _types):
    shape = maker.shape(1, empty=0)
    positions = maker.holding(
        maker.indices(math.prod(shape), maker.shape(), "u8").view.astype("i8")
    )
    flat = positions.view.ravel()
    return Case(
        [positions],
        lambda: [part.reshape(positions.view.shape) for part in np.unravel_index(flat, shape)],
        listed(shape),
    )


@makes("unstack split array_split")
def split(maker, name, types):
    x = maker.operand(types[0], maker.shape(1, 3, large=0))
    axis, sections = maker.axis(x.view.ndim), maker.between(1, 3)
    if name == "unstack":
        return Case([x], lambda: np.unstack(x.view, axis=axis), [axis])
    if name == "array_split" or maker.chance(0.5):
        return Case([x], lambda: getattr(np, name)(x.view, sections, axis), [axis, sections])
    bounds = [maker.between(-3, 7) for _ in range(sections - 1)]
    return Case([x], lambda: np.split(x.view, bounds, axis), [axis, sections, *listed(bounds)])


@makes("sliding_window_view")
def windows(maker, _name, types):
    x = maker.operand(types[0], maker.shape(1, 4, large=0))
    axes = maker.axes(x.view.ndim)
    window = tuple(maker.between(0, 3) for _ in axes)
    slide = np.lib.stride_tricks.sliding_window_view
    return Case([x], lambda: slide(x.view, window, axes), [*listed(window), *listed(axes)])


@makes("broadcast_arrays")
def broadcast_arrays(maker, _name, types):
    shape = maker.shape()
    a = maker.operand(types[0], maker.broadcastable(shape))
    b = maker.operand(
        types[1], maker.broadcastable(shape if maker.chance(0.9) else maker.shape(large=0))
    )
    return Case([a, b], lambda: np.broadcast_arrays(a.view, b.view))


@makes("lazy_views")
def lazy_views(maker, _name, types):
    shape = maker.shape(1, 5)
    a, b = (
        maker.operand(code, own, "small")
        for code, own in zip(types, (shape, maker.broadcastable(shape)), strict=True)
    )
    axes = [int(axis) for axis in maker.rng.permutation(len(shape))]
    cut = [maker.between(-9, 2), maker.between(-2, 99), maker.one_of([1, 1, 2, -1])]
    view = np.flip((a.view * 2 - b.view).transpose(axes)[..., None, slice(*cut)], 0)
    spread = (2, *(3 if n == 1 else n for n in view.shape))
    return Case(
        [a, b],
        lambda: np.broadcast_to(view + 1, spread)[-1],
        [*listed(axes), *cut, *listed(spread)],
    )


@makes("diff")
def diff(maker, _name, types):
    x = maker.operand(types[0], maker.shape(1))
    order, axis = maker.one_of([1, 1, 1, 2, 3, 0, -1]), maker.axis(x.view.ndim)
    return Case([x], lambda: np.diff(x.view, order, axis), [order, axis])


@makes("cumulative_sum cumulative_prod")
def cumulative(maker, name, types):
    x = maker.operand(types[0], maker.shape(1))
    axis = maker.between(-x.view.ndim, x.view.ndim - 1)
    return Case([x], lambda: getattr(np, name)(x.view, axis=axis, include_initial=True), [axis])


@makes("trapezoid")
def trapezoid(maker, _name, types):
    y = maker.operand(types[0], maker.shape(1), "small")
    axis = maker.between(-y.view.ndim, y.view.ndim - 1)
    if types[1].startswith("plain"):
        step = maker.operand("f8", (), "small")
        return Case([y, step], lambda: np.trapezoid(y.view, dx=step.view.item(), axis=axis), [axis])
    x = maker.operand(types[1], maker.one_of([y.view.shape, (y.view.shape[axis],)]), "small")
    return Case([y, x], lambda: np.trapezoid(y.view, x.view, axis=axis), [axis])


@makes("average")
def average(maker, _name, types):
    x = maker.operand(types[0], maker.shape(1), "small")
    axes = maker.axes(x.view.ndim) or (0,)
    is_vector = len(axes) == 1 and maker.chance(0.5)
    shape = (x.view.shape[axes[0]],) if is_vector else x.view.shape
    weights = maker.operand(types[1], shape, maker.one_of(["positive", "positive", "small"]))

    def oracle():
        try:
            return precisely(lambda y, w: np.average(y, axes, w), x.view, weights.view)
        except ZeroDivisionError as error:
            raise ValueError(error) from error

    return Case([x, weights], oracle, listed(axes), ulps=4)


@makes("nansum nanprod nanmin nanmax nanargmin nanargmax nanmean nanvar nanstd")
def ignoring_nan(maker, name, types):
    x = terms_for(maker, name, types[0], maker.shape(large=0.3))
    x.base[~np.isfinite(x.base)] = 1
    with_nans(maker, x)
    axes, keepdims = maker.axes(x.view.ndim), maker.chance(0.3)
    numbers = [*listed(axes), int(keepdims)]
    if maker.chance(0.2):
        axes, keepdims, numbers = tuple(range(x.view.ndim)), False, []

    def total(values):
        if "arg" in name:
            return along(getattr(np, name), values, axes, keepdims)
        ddof = {"ddof": 1} if name == "nanstd" else {}
        return getattr(np, name)(values, axis=axes, keepdims=keepdims, **ddof)

    return Case([x], lambda: precisely(total, x.view), numbers, **rounding_of(name, x.view, total))


@makes("nancumsum nancumprod")
def running(maker, name, types):
    x = with_nans(maker, terms_for(maker, name, types[0], maker.shape(1, large=0.3)))
    axis = maker.axis(x.view.ndim)

    def total(values):
        return getattr(np, name)(values, axis)

    return Case([x], lambda: precisely(total, x.view), [axis], **rounding_of(name, x.view, total))


@makes("nan_to_num")
def nan_to_num(maker, _name, types):
    x = maker.operand(types[0], maker.shape())
    return Case([x], lambda: np.nan_to_num(x.view), keeps_zero_signs=True)


@makes("round")
def rounded(maker, _name, types):
    x, decimals = maker.operand(types[0], maker.shape(), "special"), maker.between(-2, 3)
    if types[0][0] == "i":
        x.base //= 2  # beyond the range, NumPy's result depends on the processor
    return Case([x], lambda: np.round(x.view, decimals), [decimals])
