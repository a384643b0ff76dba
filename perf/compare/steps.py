"""The PDHG steps of solvers.cpp and problems.cpp, for an array module `xp`.

Each field is a list of planes, which compiles to far better code than one stacked array. The step
sizes are constant, which spares the peers any scalar arguments.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from .formulas import shifted
from .rays import Rays
from .values import Array

TAU = SIGMA = 0.25
TV_WEIGHT = 0.1

Planes = Sequence[Array]


@dataclass(frozen=True)
class Step:
    # From the data and the state, to the next state.
    function: Callable[..., tuple[Array, ...]]

    # The planes of the state on a grid of some rank, and how many of those make up x.
    planes: Callable[[int], int]
    unknowns: Callable[[int], int] = lambda _rank: 1

    data: int = 1
    channels: int = 1  # the first planes of the data, and of x at the start


def part(x: Array, axis: int, start: int | None, stop: int | None = None) -> Array:
    return x[(*(slice(None),) * axis, slice(start, stop))]


def gradient(xp: Any, x: Array) -> list[Array]:
    axes = range(x.ndim)
    return [xp.concatenate([part(x, k, 1), part(x, k, -1)], k) - x for k in axes]


def divergence(xp: Any, field: Planes) -> Array:
    """Minus the gradient's transpose, for components that end in 0."""
    first, *rest = (y - shifted(xp, y, axis, -1) for axis, y in enumerate(field))
    return sum(rest, first)


def ending_in_zero(xp: Any, field: Planes) -> list[Array]:
    return [
        xp.concatenate([part(y, k, 0, -1), xp.zeros_like(part(y, k, -1))], k)
        for k, y in enumerate(field)
    ]


def ascended(xp: Any, dual: Planes, change: Planes, radius: float = TV_WEIGHT) -> list[Array]:
    moved = [y + SIGMA * d for y, d in zip(dual, change, strict=True)]
    length = xp.sqrt(sum((y * y for y in moved[1:]), moved[0] * moved[0]))
    shrink = radius / xp.clip(length, radius, None)
    return [shrink * y for y in moved]


def blurred(xp: Any, x: Array) -> Array:
    for axis in range(x.ndim):
        zeros = xp.zeros_like(part(x, axis, 0, 2))
        padded = xp.concatenate([zeros, x, zeros], axis)
        first, *rest = (part(padded, axis, k, k + x.shape[axis]) for k in range(5))
        x = 0.2 * sum(rest, first)
    return x


def tv(xp: Any, data: Array, x: Array, *dual: Array) -> tuple[Array, ...]:
    x_next = (x + TAU * (divergence(xp, dual) + data)) / (1 + TAU)
    return x_next, *ascended(xp, dual, gradient(xp, 2 * x_next - x))


def weighted(xp: Any, data: Array, weights: Array, x: Array, *dual: Array) -> tuple[Array, ...]:
    inflow = divergence(xp, [weights * y for y in dual]) / weights
    x_next = (x + TAU * (inflow + data)) / (1 + TAU)
    return x_next, *ascended(xp, dual, gradient(xp, 2 * x_next - x))


def colour(xp: Any, *planes: Array) -> tuple[Array, ...]:
    steps = [tv(xp, *planes[channel::3]) for channel in range(3)]
    return tuple(plane for group in zip(*steps, strict=True) for plane in group)


def coupled(channels: int) -> Callable[..., tuple[Array, ...]]:
    """TV with one length for the gradients of all channels."""

    def step(xp: Any, *planes: Array) -> tuple[Array, ...]:
        x_next, changes = [], []
        for channel in range(channels):
            data, x, *dual = planes[channel::channels]
            x_next.append((x + TAU * (divergence(xp, dual) + data)) / (1 + TAU))
            changes.append(gradient(xp, 2 * x_next[-1] - x))
        by_axis = [plane for group in zip(*changes, strict=True) for plane in group]
        return *x_next, *ascended(xp, planes[2 * channels :], by_axis)

    return step


def tomography(rays: Rays, xp: Any, data: Array, x: Array, *dual: Array) -> tuple[Array, ...]:
    misfit, *field = dual
    scale = 1 / math.sqrt(4 * rays.side)
    x_next = xp.clip(x + TAU * (divergence(xp, field) - scale * rays.adjoint(misfit)), 0, None)
    ahead = 2 * x_next - x
    misfit = (misfit + SIGMA * (scale * rays.forward(ahead) - data)) / (1 + SIGMA)
    return x_next, misfit, *ascended(xp, field, gradient(xp, ahead))


def fitted(
    xp: Any, op: Callable[[Array], Array], upper: float | None, data: Array, state: Planes
) -> tuple[Array, ...]:
    """In a box, with the data fitted through a symmetric operator."""
    x, misfit, *dual = state
    x_next = xp.clip(x + TAU * (divergence(xp, dual) - op(misfit)), 0, upper)
    ahead = 2 * x_next - x
    misfit = (misfit + SIGMA * (op(ahead) - data)) / (1 + SIGMA)
    return x_next, misfit, *ascended(xp, dual, gradient(xp, ahead))


def tgv(xp: Any, data: Array, u: Array, *rest: Array) -> tuple[Array, ...]:
    rank = u.ndim
    v, p, q = rest[:rank], rest[rank : 2 * rank], rest[2 * rank :]
    u_next = (u + TAU * (divergence(xp, ending_in_zero(xp, p)) + data)) / (1 + TAU)
    v_next = [v[k] + TAU * (p[k] + divergence(xp, q[k * rank :][:rank])) for k in range(rank)]
    ahead = [2 * new - old for new, old in zip(v_next, v, strict=True)]
    first = [d - own for d, own in zip(gradient(xp, 2 * u_next - u), ahead, strict=True)]
    second = [d for own in ahead for d in gradient(xp, own)]
    return u_next, *v_next, *ascended(xp, p, first), *ascended(xp, q, second, 2 * TV_WEIGHT)


STEPS = {
    "tv_step": Step(tv, lambda rank: 1 + rank),
    "tv_as_term_step": Step(tv, lambda rank: 1 + rank),
    "tv_box_step": Step(
        lambda xp, data, *state: fitted(xp, lambda x: x, 2, data, state), lambda rank: 2 + rank
    ),
    "inpainting_step": Step(
        lambda xp, data, mask, *state: fitted(xp, lambda x: mask * x, None, data, state),
        lambda rank: 2 + rank,
        data=2,
    ),
    "weighted_step": Step(weighted, lambda rank: 1 + rank, data=2),
    "colour_step": Step(colour, lambda rank: 3 + 3 * rank, lambda _rank: 3, data=3, channels=3),
    "coupled_colour_step": Step(
        coupled(3), lambda rank: 3 + 3 * rank, lambda _rank: 3, data=3, channels=3
    ),
    "tgv_step": Step(tgv, lambda rank: (1 + rank) ** 2, lambda rank: 1 + rank),
    "deblur_step": Step(
        lambda xp, data, *state: fitted(xp, lambda x: blurred(xp, x), None, data, state),
        lambda rank: 2 + rank,
    ),
}
