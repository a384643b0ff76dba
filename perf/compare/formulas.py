"""The work of tenspace-bench, as one would write it for an array module `xp`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .values import Array


@dataclass(frozen=True)
class Formula:
    inputs: int | None  # None for one for each axis
    plain: Callable[..., Any]

    # Takes `out` and a scratch array first, and allocates nothing.
    in_place: Callable[..., Any] | None = None

    # Whether it is entrywise but for a last full sum, which is what cupy.fuse takes.
    is_fusable: bool = False

    # The inputs that are real, whatever the entries are.
    weights: tuple[int, ...] = ()


def lincomb_in_place(xp: Any, out: Array, scratch: Array, x: Array, y: Array) -> Array:
    xp.multiply(x, 0.3, out=out)
    if xp.__name__ == "torch":
        return out.add_(y, alpha=0.7)
    return xp.add(out, xp.multiply(y, 0.7, out=scratch), out=out)


def weighted_norm(xp: Any, x: Array, weights: Array) -> Array:
    squares = x.real * x.real + x.imag * x.imag if "complex" in str(x.dtype) else x * x
    return xp.sqrt(xp.sum(weights * squares))


def weighted_norm_by_dot(xp: Any, _out: Array, scratch: Array, x: Array, weights: Array) -> Array:
    return xp.sqrt(xp.vdot(x, xp.multiply(weights, x, out=scratch)).real)


def weighted_distance(xp: Any, x: Array, y: Array, weights: Array) -> Array:
    return xp.sum(weights * xp.abs(x - y) ** 1.5) ** (1 / 1.5)


def function_chain(xp: Any, x: Array, y: Array) -> Array:
    return xp.exp(-x * x) * xp.sin(y) + xp.sqrt(xp.abs(x))


def function_chain_in_place(xp: Any, out: Array, scratch: Array, x: Array, y: Array) -> Array:
    xp.exp(xp.negative(xp.square(x, out=out), out=out), out=out)
    out *= xp.sin(y, out=scratch)
    out += xp.sqrt(xp.abs(x, out=scratch), out=scratch)
    return out


def ufunc(name: str, inputs: int = 1) -> Formula:
    def spelled(xp: Any) -> Any:
        return xp.pow if name == "power" and xp.__name__ == "torch" else getattr(xp, name)

    return Formula(
        inputs,
        lambda xp, *arrays: spelled(xp)(*arrays),
        lambda xp, out, _scratch, *arrays: spelled(xp)(*arrays, out=out),
    )


def added_to(view: Callable[[Array], Array]) -> Formula:
    return Formula(
        2,
        lambda _xp, x, y: x + view(y),
        lambda xp, out, _scratch, x, y: xp.add(x, view(y), out=out),
    )


def shifted(xp: Any, x: Array, axis: int, by: int) -> Array:
    """The next entry along the axis, or for by = -1 the one before, with 0 beyond the ends."""
    leading = (slice(None),) * axis
    edge = xp.zeros_like(x[(*leading, slice(0, 1))])
    if by == 1:
        return xp.concatenate([x[(*leading, slice(1, None))], edge], axis)
    return xp.concatenate([edge, x[(*leading, slice(None, -1))]], axis)


def gradient(xp: Any, x: Array) -> tuple[Array, ...]:
    return tuple(shifted(xp, x, axis, 1) - x for axis in range(x.ndim))


def divergence(xp: Any, *field: Array) -> Array:
    first, *rest = (shifted(xp, part, axis, 1) - part for axis, part in enumerate(field))
    return sum(rest, first)


def laplacian(xp: Any, x: Array) -> Array:
    neighbours = (shifted(xp, x, axis, by) for axis in range(x.ndim) for by in (1, -1))
    return sum(neighbours, -2 * x.ndim * x)


def spline_smoothed(xp: Any, x: Array, step: int) -> Array:
    for axis in (0, 1):
        leading = (slice(None),) * axis
        ends = (x[(*leading, part)] for part in (slice(2 * step), slice(-2 * step, None)))
        before, after = (xp.flip(end, (axis,)) for end in ends)
        padded = xp.concatenate([before, x, after], axis)
        taps = [padded[(*leading, slice(k * step, k * step + x.shape[axis]))] for k in range(5)]
        x = (taps[0] + taps[4]) / 16 + (taps[1] + taps[3]) / 4 + 0.375 * taps[2]
    return x


def wavelet(xp: Any, x: Array) -> tuple[Array, ...]:
    details = []
    for scale in range(6):
        coarse = spline_smoothed(xp, x, 1 << scale)
        details.append(x - spline_smoothed(xp, coarse, 1 << scale))
        x = coarse
    return (*details, x)


FORMULAS = {
    "lincomb": Formula(2, lambda _xp, x, y: 0.3 * x + 0.7 * y, lincomb_in_place, is_fusable=True),
    "weighted_norm": Formula(2, weighted_norm, weighted_norm_by_dot, is_fusable=True, weights=(1,)),
    "weighted_distance": Formula(3, weighted_distance, is_fusable=True, weights=(2,)),
    "function_chain": Formula(2, function_chain, function_chain_in_place, is_fusable=True),
    "exp": ufunc("exp"),
    "log": ufunc("log"),
    "sin": ufunc("sin"),
    "power": ufunc("power", 2),
    "cumsum": Formula(
        1,
        lambda xp, x: xp.cumsum(x, 0),
        lambda xp, out, _scratch, x: xp.cumsum(x, 0, out=out),
    ),
    "sum_axis0": Formula(1, lambda xp, x: xp.sum(x, 0)),
    "sum_axis1": Formula(1, lambda xp, x: xp.sum(x, 1)),
    "transposed_add": added_to(lambda y: y.T),
    "column_add": added_to(lambda y: y[0][:, None]),
    "gemm": Formula(
        2, lambda _xp, a, b: a @ b, lambda xp, out, _scratch, a, b: xp.matmul(a, b, out=out)
    ),
    "gradient": Formula(1, gradient),
    "divergence": Formula(None, divergence),
    "laplacian": Formula(1, laplacian),
    "wavelet": Formula(1, wavelet),
}
