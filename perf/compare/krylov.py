"""SciPy's and CuPy's Krylov solvers on the problems of krylov.cpp, in each way to give them."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from importlib import import_module
from typing import Any

from .peer import Form, Peer
from .results import Case
from .values import DTYPES, SAMPLED_STEPS, Array, noise, samples

SOLVERS = ("cg", "minres", "bicgstab", "gmres", "lsqr")
RESTART = 20


class KrylovLibrary:
    def __init__(self, arrays: str, scipy: str, iterations: int) -> None:
        self.xp = import_module(arrays)
        self.sparse = import_module(f"{scipy}.sparse")
        self.linalg = import_module(f"{scipy}.sparse.linalg")
        self.ndimage = import_module(f"{scipy}.ndimage")
        self.iterations = iterations

    def matrix(self, k: Array, face_gain: int) -> Any:
        """Minus div(k grad), whose boundary values lie 1 / `face_gain` beyond the nodes."""
        numpy = import_module("numpy")
        diagonal = numpy.zeros_like(k)
        bands, offsets = [], []
        for axis in range(k.ndim):
            between = numpy.zeros_like(k)
            own, means, sums = (numpy.moveaxis(a, axis, 0) for a in (k, between, diagonal))
            means[:-1] = 2 * own[:-1] * own[1:] / (own[:-1] + own[1:])
            sums += means
            sums[1:] += means[:-1]
            for end in (0, -1):
                sums[end] += face_gain * own[end]
            stride = math.prod(k.shape[axis + 1 :])
            bands += 2 * [-between.ravel()[:-stride]]
            offsets += [stride, -stride]
        matrix = import_module("scipy.sparse").diags([diagonal.ravel(), *bands], [0, *offsets])
        return self.sparse.csr_matrix(matrix.tocsr())

    def laplacians(self, shape: tuple[int, ...], dtype: str) -> Iterator[tuple[str, Any]]:
        yield "CSR matrix", self.matrix(import_module("numpy").ones(shape, dtype), 1)

        taps = self.xp.zeros((3, 3, 3), dtype)
        taps[:, 1, 1] = taps[1, :, 1] = taps[1, 1, :] = -1
        taps[1, 1, 1] = 6

        def by_filter(x: Array) -> Array:
            return self.ndimage.correlate(x.reshape(shape), taps, mode="constant").ravel()

        def by_slices(x: Array) -> Array:
            result = 6 * x
            for axis in range(len(shape)):
                source, target = (self.xp.moveaxis(a.reshape(shape), axis, 0) for a in (x, result))
                target[1:] -= source[:-1]
                target[:-1] -= source[1:]
            return result

        size = math.prod(shape)
        for name, product in (("ndimage", by_filter), ("slices", by_slices)):
            yield name, self.linalg.LinearOperator((size, size), product, product, dtype=dtype)

    def solve(self, solver: str, operator: Any, load: Array, inverse: Any, steps: int) -> Array:
        if solver == "lsqr":
            return self.linalg.lsqr(operator, load, atol=0, btol=0, conlim=0, iter_lim=steps)[0]
        options = {"maxiter": steps, "M": inverse}
        if solver == "gmres":
            options["restart"] = min(steps, RESTART)
            if self.xp.__name__ == "numpy":  # where it counts cycles
                options["maxiter"] = math.ceil(steps / RESTART)
        function = getattr(self.linalg, solver)
        tolerance = "rtol" if "rtol" in function.__code__.co_varnames else "tol"
        # Their MINRES takes ‖b‖ into its estimate of ‖A‖, and would stop early for a large one.
        scale = 2.0**-20 if solver == "minres" else 1
        calls: list[Any] = []
        if solver == "minres":
            options["callback"] = lambda _x: calls.append(None)
        x, status = function(operator, scale * load, **options, **{tolerance: 1e-30})
        if len(calls) < steps if solver == "minres" else status <= 0:
            raise RuntimeError(f"{solver} stopped early")
        return x / scale

    def forms(self, case: Case) -> Iterator[Form]:
        solver, *kind = case.work.removesuffix("_step").split("_")
        is_direct = solver == "lsqr" and self.xp.__name__ == "cupy"  # which is a QR factorisation
        if solver not in SOLVERS or is_direct or not hasattr(self.linalg, solver):
            return
        dtype = DTYPES[case.entry_type]
        load = self.xp.asarray(noise(case.shape, dtype, 0)).ravel()
        systems: list[tuple[str, Any, Any]] = []
        if kind == ["jacobi"]:
            matrix = self.matrix(noise(case.shape, dtype, 1), 2)
            scales = 1 / matrix.diagonal()
            inverse = self.linalg.LinearOperator(matrix.shape, lambda r: scales * r, dtype=dtype)
            systems = [("CSR matrix", matrix, inverse)]
        elif kind in ([], ["csr"]):
            systems = [(name, op, None) for name, op in self.laplacians(case.shape, dtype)]
        for name, operator, inverse in systems[: 1 if kind else None]:
            solve = partial(self.solve, solver, operator, load, inverse)
            sample = partial(lambda run: samples(run(SAMPLED_STEPS)), solve)
            yield Form(name, partial(solve, self.iterations), sample, self.iterations)


def is_krylov(case: Case) -> bool:
    return case.work.endswith("_step") and case.work.split("_")[0] in SOLVERS


def scipy_peers() -> Iterator[Peer]:
    library = KrylovLibrary("numpy", "scipy", 20)
    yield Peer("scipy", "serial", lambda case: library.forms(case) if is_krylov(case) else ())


def krylov_in_double(case: Case) -> tuple[float, ...] | None:
    wide = replace(case, name=case.name.replace("float", "double"))
    forms = KrylovLibrary("numpy", "scipy", SAMPLED_STEPS).forms(wide)
    return next((form.sample() for form in forms), None)


def cupy_krylov_forms(case: Case) -> Iterator[Form]:
    return KrylovLibrary("cupy", "cupyx.scipy", 300).forms(case)
