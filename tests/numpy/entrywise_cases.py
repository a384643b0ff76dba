"""Entrywise functions, into new memory or over their own operands."""

import math

import numpy as np
from case import Case, makes, wide

ANALYTIC = """sqrt exp exp2 expm1 log log2 log10 log1p sin cos tan arcsin arccos arctan sinh cosh
    tanh arcsinh arccosh arctanh deg2rad rad2deg angle hypot arctan2 power logaddexp logaddexp2
    cbrt"""
EXACT_FOR_REALS = "absolute sign reciprocal square multiply divide"
ANY_ZERO = "maximum minimum fmax fmin clip"
EXACT = """negative positive conj real imag ceil floor trunc rint invert modf isfinite isinf isnan
    signbit logical_not add subtract floor_divide remainder fmod copysign nextafter bitwise_and
    bitwise_or bitwise_xor left_shift right_shift equal not_equal less less_equal greater
    greater_equal logical_and logical_or logical_xor where isclose"""


def complex_log1p(z):
    shifted = z.copy()
    shifted.real += 1
    return np.where(
        abs(z) < 1e-4, z * (1 - z * (1 / wide(2) - z * (1 / wide(3) - z / 4))), np.log(shifted)
    )


# NumPy's own lose all digits near 0, or give NaN where the quotient 1 / z has none.
COMPLEX_ORACLES = {
    "log1p": complex_log1p,
    "expm1": lambda z: np.where(abs(z.real) < 1, np.expm1(z), np.exp(z) - 1),
    "reciprocal": lambda z: 1 / z,
}


def flavour_for(name, types):
    """Some formulas overflow on the way or magnify rounding, in NumPy as here."""
    if name in ("clip", "where") and types[-1].startswith("plain_"):
        return "small"  # NumPy bends a number that is out of range, where tenspace throws
    if not any("c" in code for code in types):
        return "extreme"
    return {"multiply": "special", "square": "special", "exp2": "special", "power": "moderate"}.get(
        name, "extreme"
    )


def operands_for(maker, types, flavour):
    """The operands, and what to pass to NumPy: views, or Python's own numbers."""
    shape = maker.shape()
    operands, arguments = [], []
    for code in types:
        is_plain = code.startswith("plain_")
        own_shape = () if is_plain else maker.broadcastable(shape) if len(types) > 1 else shape
        operands.append(maker.operand(code.removeprefix("plain_"), own_shape, flavour))
        arguments.append(operands[-1].view.item() if is_plain else operands[-1].view)
    return operands, arguments


def avoid_open_results(maker, name, types, arguments):
    """Changes the arguments that NumPy refuses, or for which its result is an accident."""
    first, last, kind = arguments[0], arguments[-1], types[0][0]
    if name == "power" and kind in "iu":
        last[last < 0] = 3
    if name == "power" and kind == "c" and types[1][0] == "i":
        last[...] = last % 9 - 4
    if name == "reciprocal" and kind == "i":
        first[first == 0] = 1
    if name == "divide" and kind == "c":  # extreme values, or infinite ones, but not both
        is_extreme = maker.chance(0.5)
        for part in (first.real, first.imag, last.real, *[last.imag] * np.iscomplexobj(last)):
            size = abs(part)
            part[np.isinf(size) if is_extreme else np.isfinite(size) & (size > 1e9)] = 2
            part[(size > 0) & (size < 1e-9) & (not is_extreme)] = 3
    if name == "isclose" and first.shape == last.shape:
        last[...] = first * maker.one_of([1, 1 + 5e-6, 1 + 2e-5])


def with_output(maker, case):
    """Now and then writes the result over an operand."""
    try:
        result = case.oracle()
    except (ValueError, OverflowError):
        return case
    fitting = [x for x in case.operands if x.base.dtype == getattr(result, "dtype", "V")]
    if not fitting or maker.chance(0.6):
        return case
    out = maker.overlapping(maker.one_of(fitting), np.shape(result))

    def written(values):
        before = out.base.copy()
        out.view[...] = values
        after, out.base[...] = out.base.copy(), before
        return after

    scale = case.scale()
    case.operands.append(out)
    case.oracle, case.scale = (
        lambda: written(result),
        lambda: abs(written(scale)) if np.any(scale) else 0,
    )
    return case


@makes(f"{ANALYTIC} {EXACT_FOR_REALS} {ANY_ZERO} {EXACT}")
def entrywise(maker, name, types):
    operands, arguments = operands_for(maker, types, flavour_for(name, types))
    avoid_open_results(maker, name, types, arguments)
    function = getattr(np, name)
    is_complex = any("c" in code for code in types)
    is_rounded = name in ANALYTIC.split() or (is_complex and name in EXACT_FOR_REALS.split())

    def oracle():
        result = function(*arguments)
        if not is_rounded or result.dtype.kind in "iu":
            return result
        dtype = np.promote_types(result.dtype, np.float32)  # there is no float16
        precise = COMPLEX_ORACLES.get(name, function) if is_complex else function
        return np.asarray(precise(*map(wide, arguments))).astype(dtype)

    case = Case(operands, oracle, keeps_zero_signs=not is_complex and name not in ANY_ZERO.split())
    case.ulps = (
        0 if not is_rounded else 64 if is_complex and name == "power" else 8 if is_complex else 4
    )
    if name.startswith("logaddexp"):  # an ulp of the sum is an absolute error in its logarithm
        case.scale, case.keeps_zero_signs = lambda: 1, False
    if name == "divide" and is_complex:  # beside a part that overflows, the other hardly counts
        case.scale = lambda: np.where(np.isinf(oracle()), np.finfo(oracle().dtype).max, 0)
    if name == "exp2" and is_complex:
        case.ulps = 16  # the angle is a rounded product
    return with_output(maker, case)


@makes("small_power")
def small_power(maker, _name, types):
    x = maker.operand(types[0], (maker.between(1, 300),), maker.one_of(["extreme", "moderate"]))
    exponent = maker.holding(np.array(maker.between(-14, 14) / 2))
    spread = np.full(x.view.shape, exponent.view, np.longdouble)  # NumPy takes sqrt for one 0.5
    return Case(
        [x, exponent],
        lambda: (wide(x.view) ** spread).astype(types[0]),
        ulps=4,
        keeps_zero_signs=True,
    )


def sinc(x):
    """NumPy's has π as a double."""
    angle = 4 * np.arctan(wide(1)) * x
    return np.where(x == 0, 1, np.sin(angle) / angle)


def gamma(x):
    try:
        return math.gamma(x)
    except (OverflowError, ValueError):
        return math.nan if x <= -1 else math.copysign(math.inf, x)


@makes("erf erfc gamma sinc")
def special(maker, name, types):
    """Python's own functions are good to a few ulp of a double."""
    x = maker.operand(types[0], maker.shape(large=0), "special" if name == "sinc" else "extreme")
    if name == "sinc":
        return Case([x], lambda: sinc(wide(x.view)).astype(types[0]), ulps=4, scale=lambda: 0.01)
    function = np.vectorize(gamma if name == "gamma" else getattr(math, name), "d")
    return Case([x], lambda: function(x.view).astype(types[0]), ulps=16 if name == "gamma" else 6)


@makes("astype")
def astype(maker, name, types):
    target = np.dtype(name.split(".")[1])
    truncates = types[0][0] == "f" and target.kind in "iu"
    x = maker.operand(types[0], maker.shape(), "moderate" if truncates else "extreme")
    if truncates and target.kind == "u":
        np.abs(x.base, out=x.base)  # out of range, NumPy's result depends on the processor
    return Case([x], lambda: x.view.astype(target))


@makes("allclose array_equal")
def whole_comparison(maker, name, types):
    a = maker.operand(types[0], maker.shape(), "positive")
    b = maker.holding(a.view.astype(types[1]))
    if b.view.size and maker.chance(0.5):
        b.view.flat[maker.between(0, b.view.size - 1)] += 1
    return Case([a, b], lambda: np.bool_(getattr(np, name)(a.view, b.view)))
