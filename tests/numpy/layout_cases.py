"""Views, joined and padded copies, files and printing."""

import math

import numpy as np
from case import Case, listed, makes

PAD_MODES = ["constant", "edge", "symmetric", "reflect", "wrap"]  # in the order of ts::Pad


@makes("transpose flip squeeze")
def with_axes(maker, name, types):
    x = maker.operand(types[0], maker.broadcastable(maker.shape()))
    axes = maker.axes(x.view.ndim)
    if name == "transpose" and maker.chance(0.9):
        axes = tuple(int(axis) for axis in maker.rng.permutation(x.view.ndim))
    if name == "squeeze" and maker.chance(0.8):
        axes = tuple(axis for axis in axes if x.view.shape[axis] == 1)
    if name == "squeeze" and maker.chance(0.3):
        return Case([x], x.view.squeeze)
    return Case([x], lambda: getattr(np, name)(x.view, axes), listed(axes))


@makes("expand_dims moveaxis swapaxes diagonal")
def with_numbers(maker, name, types):
    x = maker.operand(types[0], maker.shape(2 if name == "diagonal" else 1))
    numbers = [maker.axis(x.view.ndim), maker.axis(x.view.ndim)]
    numbers = {
        "expand_dims": [maker.axis(x.view.ndim + 1)],
        "diagonal": [maker.between(-4, 4), *numbers],
    }.get(name, numbers)
    return Case([x], lambda: getattr(np, name)(x.view, *numbers), numbers)


@makes("reshape")
def reshape(maker, _name, types):
    x = maker.operand(types[0], maker.shape(large=0))
    extents = []
    for extent in x.view.shape:  # splits and merges axes
        factor = maker.one_of([k for k in range(1, 7) if extent % k == 0])
        for part in (factor, extent // factor):
            if extents and (len(extents) == 8 or maker.chance(0.4)):
                extents[-1] *= part
            else:
                extents.append(part)
    if extents and maker.chance(0.5):
        extents[maker.between(0, len(extents) - 1)] = maker.one_of([-1, -1, -1, 7])
    order = maker.one_of("CCF")
    return Case(
        [x],
        lambda: x.view.reshape(extents, order=order, copy=False),
        [*listed(extents), "CF".index(order)],
    )


@makes("ravel flatten")
def flattened(maker, name, types):
    x = maker.operand(types[0], maker.shape())
    order = "C" if name == "ravel" else maker.one_of("CF")
    return Case([x], lambda: x.view.flatten(order), ["CF".index(order)])


@makes("broadcast_to")
def broadcast_to(maker, _name, types):
    shape = maker.shape()
    x = maker.operand(types[0], maker.broadcastable(shape if maker.chance(0.9) else maker.shape()))
    return Case([x], lambda: np.broadcast_to(x.view, shape), listed(shape))


@makes("swap_parts")
def swap_parts(maker, _name, types):
    z = maker.operand(types[0], maker.shape())

    def oracle():
        z.view.real, z.view.imag = z.view.imag.copy(), z.view.real.copy()
        return z.base

    return Case([z], oracle, keeps_zero_signs=True)


@makes("concatenate stack")
def joined(maker, name, types):
    shape = list(maker.shape(1, 7, large=0))
    axis = maker.axis(len(shape) + (name == "stack"))
    parts = []
    for code in types:
        if name == "concatenate" or maker.chance(0.05):
            shape[axis % len(shape) if maker.chance(0.95) else 0] = maker.between(0, 5)
        parts.append(maker.operand(code, tuple(shape)))
    return Case(parts, lambda: getattr(np, name)([part.view for part in parts], axis), [axis])


@makes("pad")
def pad(maker, _name, types):
    x = maker.operand(types[0], maker.shape(1, 3, large=0))
    mode = maker.one_of(PAD_MODES)
    widths = [
        [maker.one_of([0, 1, 2, 5, 17]) for _ in "ba"]
        for _ in range(maker.one_of([1, x.view.ndim]))
    ]
    options = {"constant_values": 7} if mode == "constant" else {}
    numbers = [PAD_MODES.index(mode), *(width for pair in widths for width in pair)]
    return Case([x], lambda: np.pad(x.view, widths, mode, **options), numbers)


@makes("tile")
def tile(maker, _name, types):
    x = maker.operand(types[0], maker.shape(0, 4, large=0))
    repeats = [maker.one_of([1, 2, 3, 3, 7, 7, 0]) for _ in range(maker.between(0, 3))]
    return Case([x], lambda: np.tile(x.view, repeats), listed(repeats))


@makes("roll")
def roll(maker, _name, types):
    x = maker.operand(types[0], maker.shape(1))
    axes = maker.axes(x.view.ndim) or None
    shifts = [maker.between(-9, 9) for _ in range(maker.one_of([1, len(axes)]) if axes else 1)]
    return Case(
        [x], lambda: np.roll(x.view, shifts, axes), listed(shifts) + (listed(axes) if axes else [])
    )


@makes("meshgrid")
def meshgrid(maker, _name, types):
    vectors = [maker.operand(code, (maker.between(0, 9),)) for code in types]
    indexing = maker.one_of(["xy", "ij"])
    return Case(
        vectors,
        lambda: np.meshgrid(*(x.view for x in vectors), indexing=indexing),
        [int(indexing == "ij")],
    )


@makes("load")
def load(maker, _name, types):
    """The base is the file here: of any order, and in a type that converts without loss."""
    stored = maker.one_of(
        [code for code in ["b1", "u1", "i2", "f2", "f4", "c8"] if np.can_cast(code, types[0])]
        + types * 3
    )
    shape = maker.shape()
    values = maker.values(stored, math.prod(shape), "special").reshape(shape)
    x = maker.holding(values)
    x.base, x.view = values.copy(maker.one_of("CF")), values
    return Case([x], lambda: values.astype(types[0]), keeps_zero_signs=True)


@makes("print")
def printed(maker, _name, types):
    x = maker.operand(
        types[0], maker.shape(), maker.one_of(["extreme", "special", "moderate", "rare", "small"])
    )
    if types[0][0] in "fc" and maker.chance(0.5):
        x.base[...] = np.round(x.base * 10 ** maker.between(0, 7), maker.between(0, 3))
    return Case([x], lambda: np.array2string(x.view))
