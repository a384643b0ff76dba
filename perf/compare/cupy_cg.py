"""CuPy's conjugate gradients on minus the 3-D Laplacian, in each way that one might give it."""

from collections.abc import Iterator
from functools import partial
from importlib import import_module
from typing import Any

from .peer import Form
from .results import Case
from .values import DTYPES, SAMPLED_STEPS, Array, noise, samples

ITERATIONS = 100


def operators(cupy: Any, shape: tuple[int, ...], dtype: str) -> Iterator[tuple[str, Any]]:
    sparse = import_module("cupyx.scipy.sparse")
    linalg = import_module("cupyx.scipy.sparse.linalg")
    ndimage = import_module("cupyx.scipy.ndimage")

    side = shape[0]
    line = sparse.diags([-1, 2, -1], [-1, 0, 1], shape=(side, side), dtype=dtype)
    yield "CSR matrix", sparse.kronsum(sparse.kronsum(line, line), line).tocsr().astype(dtype)

    taps = cupy.zeros((3, 3, 3), dtype)
    taps[:, 1, 1] = taps[1, :, 1] = taps[1, 1, :] = -1
    taps[1, 1, 1] = 6

    def by_filter(x: Array) -> Array:
        return ndimage.correlate(x.reshape(shape), taps, mode="constant").ravel()

    def by_slices(x: Array) -> Array:
        result = 6 * x
        for axis in range(len(shape)):
            source, target = (cupy.moveaxis(a.reshape(shape), axis, 0) for a in (x, result))
            target[1:] -= source[:-1]
            target[:-1] -= source[1:]
        return result

    for name, product in (("ndimage", by_filter), ("slices", by_slices)):
        yield name, linalg.LinearOperator((side**3, side**3), matvec=product, dtype=dtype)


def cupy_cg_forms(cupy: Any, case: Case) -> Iterator[Form]:
    linalg = import_module("cupyx.scipy.sparse.linalg")
    dtype = DTYPES[case.entry_type]
    load = cupy.asarray(noise(case.shape, dtype, 0)).ravel()

    def solve(operator: Any, steps: int) -> Array:
        x, iterations = linalg.cg(operator, load, rtol=1e-30, maxiter=steps)
        if iterations != steps:
            raise RuntimeError("CuPy's cg stopped early")
        return x

    def sample(operator: Any) -> tuple[float, ...]:
        return samples(solve(operator, SAMPLED_STEPS))

    for name, operator in operators(cupy, case.shape, dtype):
        run = partial(solve, operator, ITERATIONS)
        yield Form(name, run, partial(sample, operator), ITERATIONS)
