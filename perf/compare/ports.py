"""The programs of ports.hpp, for NumPy, CuPy and PyTorch. `jit` compiles a step, or leaves it."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from .peer import Form
from .results import Case
from .values import DTYPES, Array, noise, samples

Function = Callable[..., Any]
Shape = tuple[int, ...]

IN, LO, HI = slice(1, -1), slice(None, -2), slice(2, None)
STEPS = 50


def alternating(sweep: Function, count: int) -> Function:
    def run(a: Array, b: Array) -> Array:
        for _ in range(count):
            sweep(a, b)
            sweep(b, a)
        return a

    return run


def jacobi_2d(_xp: Any, jit: Function) -> Function:
    def sweep(u: Array, out: Array) -> None:
        out[IN, IN] = 0.2 * (u[IN, IN] + u[IN, LO] + u[IN, HI] + u[HI, IN] + u[LO, IN])

    return alternating(jit(sweep), STEPS)


def heat_3d(_xp: Any, jit: Function) -> Function:
    def sweep(u: Array, out: Array) -> None:
        out[IN, IN, IN] = (
            0.125 * (u[HI, IN, IN] - 2.0 * u[IN, IN, IN] + u[LO, IN, IN])
            + 0.125 * (u[IN, HI, IN] - 2.0 * u[IN, IN, IN] + u[IN, LO, IN])
            + 0.125 * (u[IN, IN, HI] - 2.0 * u[IN, IN, IN] + u[IN, IN, LO])
            + u[IN, IN, IN]
        )

    return alternating(jit(sweep), STEPS)


def periodic_diffusion(xp: Any, jit: Function) -> Function:
    def sweep(u: Array, out: Array) -> None:
        around = sum(xp.roll(u, shift, axis) for axis in range(3) for shift in (1, -1))
        out[...] = 0.25 * u + 0.125 * around

    return alternating(jit(sweep), 10)


def fdtd_2d(_xp: Any, jit: Function) -> Function:
    def advance(ex: Array, ey: Array, hz: Array) -> None:
        ey[1:] -= 0.5 * (hz[1:] - hz[:-1])
        ex[:, 1:] -= 0.5 * (hz[:, 1:] - hz[:, :-1])
        hz[:-1, :-1] -= 0.7 * (ex[:-1, 1:] - ex[:-1, :-1] + ey[1:, :-1] - ey[:-1, :-1])

    step = jit(advance)

    def run(*fields: Array) -> Array:
        for _ in range(STEPS):
            step(*fields)
        return fields[2]

    return run


def hdiff(xp: Any, u: Array, factor: Array, out: Array) -> Array:
    lap = 4.0 * u[IN, IN] - (u[HI, IN] + u[LO, IN] + u[IN, HI] + u[IN, LO])
    dx, dy = lap[1:, IN] - lap[:-1, IN], lap[IN, 1:] - lap[IN, :-1]
    fx = xp.where(dx * (u[2:-1, 2:-2] - u[1:-2, 2:-2]) > 0, 0, dx)
    fy = xp.where(dy * (u[2:-2, 2:-1] - u[2:-2, 1:-2]) > 0, 0, dy)
    out[...] = u[2:-2, 2:-2] - factor * (fx[1:] - fx[:-1] + fy[:, 1:] - fy[:, :-1])
    return out


def cavity_flow(xp: Any, jit: Function) -> Function:
    copy = xp.clone if xp.__name__ == "torch" else xp.copy

    def slopes(w: Array, h: float) -> tuple[Array, Array]:
        return (w[IN, HI] - w[IN, LO]) / (2 * h), (w[HI, IN] - w[LO, IN]) / (2 * h)

    def source(u: Array, v: Array, b: Array, h: float) -> None:
        (ux, uy), (vx, vy) = slopes(u, h), slopes(v, h)
        b[IN, IN] = (ux + vy) / (h * h) - ux**2 - 2 * uy * vx - vy**2

    def sweep(p: Array, b: Array, h: float) -> None:
        pn = copy(p)
        around = pn[IN, HI] + pn[IN, LO] + pn[HI, IN] + pn[LO, IN]
        p[IN, IN] = 0.25 * around - h * h / 4 * b[IN, IN]
        p[:, -1] = p[:, -2]
        p[0] = p[1]
        p[:, 0] = p[:, 1]
        p[-1] = 0

    def move(u: Array, v: Array, p: Array, h: float) -> None:
        un, vn = copy(u), copy(v)
        for out, w, slope in zip((u, v), (un, vn), slopes(p, h), strict=True):
            here = w[IN, IN]
            drift = un[IN, IN] * (here - w[IN, LO]) + vn[IN, IN] * (here - w[LO, IN])
            spread = w[IN, HI] + w[IN, LO] + w[HI, IN] + w[LO, IN] - 4 * here
            out[IN, IN] = here - h * drift + 0.1 * spread - h * h * slope
        u[-1] = 1

    first, second, third = jit(source), jit(sweep), jit(move)

    def run(u: Array, v: Array, p: Array) -> Array:
        h, b = 2 / (len(u) - 1), xp.zeros_like(p)
        u[...] = v[...] = p[...] = 0
        for _ in range(STEPS):
            first(u, v, b, h)
            for _ in range(STEPS):
                second(p, b, h)
            third(u, v, p, h)
        return u

    return run


def nbody(xp: Any, jit: Function) -> Function:
    def pull(place: Array, mass: Array) -> Array:
        dx, dy, dz = (place[:, k : k + 1].T - place[:, k : k + 1] for k in range(3))
        w = (dx * dx + dy * dy + dz * dz + 0.01) ** -1.5
        return xp.concatenate([(gap * w) @ mass for gap in (dx, dy, dz)], 1)

    acceleration, dt = jit(pull), 1e-6

    def run(place: Array, speed: Array, mass: Array) -> Array:
        now = acceleration(place, mass)
        for _ in range(20):
            speed += now * (dt / 2)
            place += speed * dt
            now = acceleration(place, mass)
            speed += now * (dt / 2)
        return speed

    return run


def softmax(xp: Any, x: Array) -> Array:
    e = xp.exp(x - xp.amax(x, -1, keepdims=True))
    return e / e.sum(-1, keepdims=True)


def log_softmax(xp: Any, x: Array) -> Array:
    shifted = x - xp.amax(x, -1, keepdims=True)
    return shifted - xp.log(xp.exp(shifted).sum(-1, keepdims=True))


def layer_norm(xp: Any, x: Array, gain: Array) -> Array:
    gaps = x - x.mean(-1, keepdims=True)
    return gaps / xp.sqrt((gaps * gaps).mean(-1, keepdims=True) + 1e-5) * gain


def azimint_naive(xp: Any, data: Array, radius: Array) -> Array:
    rings = ((0.5 + 0.01 * k <= radius) & (radius < 0.5 + 0.01 * (k + 1)) for k in range(100))
    return xp.stack([data[ring].mean() for ring in rings])


def azimint_hist(xp: Any, data: Array, radius: Array) -> Array:
    if xp.__name__ != "torch":
        return xp.histogram(radius, 1000, weights=data)[0] / xp.histogram(radius, 1000)[0]
    low, high = radius.min(), radius.max()  # its histogram does not run on a GPU
    bins = ((radius - low) * (1000 / (high - low))).long().clamp(max=999)
    return xp.bincount(bins, data) / xp.bincount(bins)


def mlp(xp: Any, first: Array, second: Array, last: Array, x: Array) -> Array:
    for weights in (first, second, last):
        x = (0.001 * (x @ weights) - weights[0]).clip(0)
    return softmax(xp, x)


def arc_distance(xp: Any, lat1: Array, lon1: Array, lat2: Array, lon2: Array) -> Array:
    across = xp.cos(lat1) * xp.cos(lat2) * xp.sin((lon2 - lon1) / 2) ** 2
    return 2 * xp.arcsin(xp.sqrt(xp.sin((lat2 - lat1) / 2) ** 2 + across))


def whole(function: Function) -> Function:
    """For a program that is compiled in one piece."""
    return lambda xp, jit: jit(partial(function, xp))


def eager(function: Function) -> Function:
    """For one whose shapes depend on its data, which no compiler gains on."""
    return lambda xp, _jit: partial(function, xp)


def copies(count: int) -> Callable[[Shape], list[Shape]]:
    return lambda shape: [shape] * count


def layers(shape: Shape) -> list[Shape]:
    return [shape, *[(shape[0] - 4, shape[1] - 4, shape[2])] * 2]


# What makes each program, and the shapes of its inputs from that of the first.
PORTS: dict[str, tuple[Function, Callable[[Shape], list[Shape]]]] = {
    "jacobi_2d": (jacobi_2d, copies(2)),
    "fdtd_2d": (fdtd_2d, copies(3)),
    "heat_3d": (heat_3d, copies(2)),
    "periodic_diffusion": (periodic_diffusion, copies(2)),
    "hdiff": (whole(hdiff), layers),
    "hdiff_lazy": (whole(hdiff), layers),
    "cavity_flow": (cavity_flow, copies(3)),
    "nbody": (nbody, lambda shape: [shape, shape, (shape[0], 1)]),
    "softmax_written_out": (whole(softmax), copies(1)),
    "softmax": (whole(softmax), copies(1)),
    "go_fast": (whole(lambda xp, a: a + xp.tanh(xp.diagonal(a)).sum()), copies(1)),
    "azimint_naive": (eager(azimint_naive), copies(2)),
    "azimint_hist": (eager(azimint_hist), copies(2)),
    "mlp": (whole(mlp), lambda shape: [shape, shape, (shape[0], 1000), (8, shape[0])]),
    "layer_norm": (whole(layer_norm), lambda shape: [shape, shape[1:]]),
    "log_softmax": (whole(log_softmax), copies(1)),
    "nearest_centre": (
        whole(lambda xp, x, centres: xp.amin(((x[:, None] - centres) ** 2).sum(-1), -1)),
        lambda shape: [shape, (64, shape[1])],
    ),
    "arc_distance": (whole(arc_distance), copies(4)),
}


def port_forms(xp: Any, upload: Function, jit: Function | None, case: Case) -> Iterator[Form]:
    if xp.__name__ == "jax.numpy":  # whose arrays cannot be written
        return
    make, shapes = PORTS[case.work]
    entries = DTYPES[case.entry_type]
    arrays = [upload(noise(shape, entries, k).copy()) for k, shape in enumerate(shapes(case.shape))]
    run = partial(make(xp, jit or (lambda function: function)), *arrays)
    yield Form("plain", run, lambda: samples(run()))
