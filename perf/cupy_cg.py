"""Time an iteration of CuPy's conjugate gradients on minus the Laplacian of a 256³ grid.

The operator is given in each of the ways that a user might write it.
"""

import argparse
import importlib
import importlib.util
import statistics
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from peers import Array, tenspace_microseconds

SIDE = 256
SHAPE = (SIDE, SIDE, SIDE)
ITERATIONS = 100


def operators(cupy: Any, dtype: str) -> Iterator[tuple[str, Any]]:
    sparse = importlib.import_module("cupyx.scipy.sparse")
    linalg = importlib.import_module("cupyx.scipy.sparse.linalg")
    ndimage = importlib.import_module("cupyx.scipy.ndimage")

    line = sparse.diags([-1, 2, -1], [-1, 0, 1], shape=(SIDE, SIDE), dtype=dtype)
    yield "CSR matrix", sparse.kronsum(sparse.kronsum(line, line), line).tocsr().astype(dtype)

    taps = cupy.zeros((3, 3, 3), dtype)
    taps[:, 1, 1] = taps[1, :, 1] = taps[1, 1, :] = -1
    taps[1, 1, 1] = 6

    def by_filter(x: Array) -> Array:
        return ndimage.correlate(x.reshape(SHAPE), taps, mode="constant").ravel()

    def by_slices(x: Array) -> Array:
        result = 6 * x
        for axis in range(len(SHAPE)):
            source, target = (cupy.moveaxis(a.reshape(SHAPE), axis, 0) for a in (x, result))
            target[1:] -= source[:-1]
            target[:-1] -= source[1:]
        return result

    for name, product in (("ndimage", by_filter), ("slices", by_slices)):
        yield name, linalg.LinearOperator((SIDE**3, SIDE**3), matvec=product, dtype=dtype)


def microseconds(cupy: Any, operator: Any, dtype: str) -> float:
    linalg = importlib.import_module("cupyx.scipy.sparse.linalg")
    load = cupy.random.default_rng(1).random(SIDE**3, dtype=dtype) + 0.5

    def solve() -> float:
        cupy.cuda.Device().synchronize()
        start = time.perf_counter()
        _, iterations = linalg.cg(operator, load, rtol=1e-30, maxiter=ITERATIONS)
        cupy.cuda.Device().synchronize()
        if iterations != ITERATIONS:
            raise RuntimeError("CuPy's cg stopped early")
        return (time.perf_counter() - start) / ITERATIONS

    solve()  # compiles
    return 1e6 * statistics.median(solve() for _ in range(5))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, nargs="?", help="JSON from tenspace-bench")
    results = parser.parse_args().results
    if not importlib.util.find_spec("cupy"):
        print("CuPy is not installed, so its conjugate gradients are not timed.")
        return
    cupy = importlib.import_module("cupy")
    ours = tenspace_microseconds(results) if results else {}
    for kind, dtype in (("float", "float32"), ("double", "float64")):
        case = f"cg_step/{kind}/cube{SIDE}"
        for name, operator in operators(cupy, dtype):
            theirs = microseconds(cupy, operator, dtype)
            row = f"{case:26}CuPy, {name:12}{theirs:10.1f} µs"
            if own := ours.get(f"cuda/{case}"):
                row += f", which is {theirs / own:.2f} times tenspace's {own:.1f}"
            print(row, flush=True)


if __name__ == "__main__":
    main()
