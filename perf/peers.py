"""Time CuPy, PyTorch, torch.compile and JAX on the GPU work of tenspace-bench.

Peers that are not installed are skipped. Given the JSON that tenspace-bench wrote in the same run,
the table has tenspace's times too, and their ratio to the fastest peer.
"""

import argparse
import importlib
import importlib.util
import json
import math
import os
import re
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

Array = Any
Formula = Callable[..., Any]


def lincomb(_xp: Any, x: Array, y: Array) -> Array:
    return 0.3 * x + 0.7 * y


def weighted_norm(xp: Any, x: Array, weights: Array) -> Array:
    return xp.sqrt(xp.sum(weights * x * x))


def function_chain(xp: Any, x: Array, y: Array) -> Array:
    return xp.exp(-x * x) * xp.sin(y) + xp.sqrt(xp.abs(x))


def sum_axis0(xp: Any, x: Array) -> Array:
    return xp.sum(x, 0)


def sum_axis1(xp: Any, x: Array) -> Array:
    return xp.sum(x, 1)


def transposed_add(_xp: Any, x: Array, y: Array) -> Array:
    return x + y.T


def cumsum(xp: Any, x: Array) -> Array:
    return xp.cumsum(x, 0)


def gemm(_xp: Any, a: Array, b: Array) -> Array:
    return a @ b


def tv_step(xp: Any, x: Array, y0: Array, y1: Array, data: Array) -> tuple[Array, Array, Array]:
    """One PDHG step with constant step sizes, which spares the peers any scalar arguments."""
    tau, sigma, weight = 0.3, 0.3, 0.1
    above = xp.concatenate([xp.zeros_like(y0[:1]), y0[:-1]], 0)
    before = xp.concatenate([xp.zeros_like(y1[:, :1]), y1[:, :-1]], 1)
    x_next = (x + tau * ((y0 - above) + (y1 - before) + data)) / (1 + tau)
    ahead = 2 * x_next - x
    z0 = y0 + sigma * (xp.concatenate([ahead[1:], ahead[-1:]], 0) - ahead)
    z1 = y1 + sigma * (xp.concatenate([ahead[:, 1:], ahead[:, -1:]], 1) - ahead)
    shrink = weight / xp.clip(xp.sqrt(z0 * z0 + z1 * z1), weight, None)
    return x_next, shrink * z0, shrink * z1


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


@dataclass(frozen=True)
class Case:
    name: str  # as in tenspace-bench
    formula: Formula
    operands: int
    shape: tuple[int, ...]


CASES = (
    Case("lincomb/float", lincomb, 2, (1 << 28,)),
    Case("lincomb/float/1024", lincomb, 2, (1024,)),
    Case("weighted_norm/float", weighted_norm, 2, (1 << 28,)),
    Case("function_chain/float", function_chain, 2, (1 << 28,)),
    Case("sum_axis0/float", sum_axis0, 1, (16384, 16384)),
    Case("sum_axis1/float", sum_axis1, 1, (16384, 16384)),
    Case("transposed_add/float", transposed_add, 2, (16384, 16384)),
    Case("cumsum/float", cumsum, 1, (1 << 28,)),
    Case("gemm/float/1x4096", gemm, 2, (4096, 4096)),
    Case("gradient/float/8192", gradient, 1, (8192, 8192)),
    Case("gradient/float/cube512", gradient, 1, (512, 512, 512)),
    Case("divergence/float/8192", divergence, 2, (8192, 8192)),
    Case("divergence/float/cube512", divergence, 3, (512, 512, 512)),
    Case("laplacian/float/8192", laplacian, 1, (8192, 8192)),
    Case("laplacian/float/cube512", laplacian, 1, (512, 512, 512)),
    Case("tv_step/float/8192", tv_step, 4, (8192, 8192)),
    Case("tv_step/float/512", tv_step, 4, (512, 512)),
    Case("wavelet/float/8192", wavelet, 1, (8192, 8192)),
)


@dataclass(frozen=True)
class Peer:
    name: str
    prepare: Callable[[Formula], Formula]
    uniform: Callable[[tuple[int, ...], int], Array]  # float32 in [0, 1), from a shape and a seed
    wait: Callable[[Any], object]


def installed_peers() -> Iterator[Peer]:
    if importlib.util.find_spec("cupy"):
        cupy = importlib.import_module("cupy")
        yield Peer(
            "CuPy",
            lambda formula: partial(formula, cupy),
            lambda shape, seed: cupy.random.default_rng(seed).random(shape, dtype="float32"),
            lambda _result: cupy.cuda.Device().synchronize(),
        )
    if importlib.util.find_spec("torch"):
        torch = importlib.import_module("torch")

        def compiled(formula: Formula) -> Any:
            torch.compiler.reset()
            return torch.compile(lambda *arrays: formula(torch, *arrays), dynamic=False)

        def eager(formula: Formula) -> Any:
            return partial(formula, torch)

        for name, prepare in (("PyTorch", eager), ("torch.compile", compiled)):
            yield Peer(
                name,
                prepare,
                lambda shape, _seed: torch.rand(shape, device="cuda"),
                lambda _result: torch.cuda.synchronize(),
            )
    if importlib.util.find_spec("jax"):
        os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
        jax = importlib.import_module("jax")
        jax.config.update("jax_platforms", "cuda")  # never time its CPU fallback
        jax.config.update("jax_default_matmul_precision", "highest")  # float32, not TF32
        yield Peer(
            "JAX",
            lambda formula: jax.jit(partial(formula, jax.numpy)),
            lambda shape, seed: jax.random.uniform(jax.random.key(seed), shape),
            jax.block_until_ready,
        )


def microseconds(peer: Peer, case: Case) -> float:
    """The median of synchronised batches, as in tenspace-bench."""
    function = peer.prepare(case.formula)
    arrays = [peer.uniform(case.shape, seed) + 0.5 for seed in range(case.operands)]

    def batch(calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls):
            result = function(*arrays)
        peer.wait(result)
        return (time.perf_counter() - start) / calls

    batch(3)  # compiles
    calls = math.ceil(0.02 / batch(1))
    return 1e6 * statistics.median(batch(calls) for _ in range(7))


def tenspace_microseconds(results: Path) -> dict[str, float]:
    runs = json.loads(results.read_text())["benchmarks"]
    return {run["name"].split("/iterations")[0]: run["real_time"] for run in runs}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, nargs="?", help="JSON from tenspace-bench")
    parser.add_argument("--only", default="", help="a regular expression for the names to time")
    arguments = parser.parse_args()
    ours = tenspace_microseconds(arguments.results) if arguments.results else {}
    peers = list(installed_peers())
    if not peers:
        print("None of CuPy, PyTorch and JAX is installed, so there is no peer to time.")
        return

    titles = [*(peer.name for peer in peers), "tenspace", "of the best"]
    print(f"{'microseconds':26}" + "".join(f"{title:>15}" for title in titles))
    for case in (case for case in CASES if re.search(arguments.only, case.name)):
        times = [microseconds(peer, case) for peer in peers]
        row = f"{case.name:26}" + "".join(f"{value:15.1f}" for value in times)
        if own := ours.get(f"cuda/{case.name}"):
            row += f"{own:15.1f}{own / min(times):15.2f}"
        print(row, flush=True)


if __name__ == "__main__":
    main()
