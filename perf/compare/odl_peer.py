"""ODL on its NumPy backend, through its own spaces, operators and solvers."""

from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from typing import Any

from .array_peers import form_of, inputs_of
from .formulas import FORMULAS
from .peer import Form, Peer
from .results import Case
from .steps import SIGMA, TAU, TV_WEIGHT
from .values import DTYPES, SAMPLED_STEPS, Array, noise, samples

ITERATIONS = 10


def grid_of(odl: Any, case: Case) -> Any:
    origin = [0] * len(case.shape)
    return odl.uniform_discr(origin, case.shape, case.shape, dtype=DTYPES[case.entry_type])


def lincomb(odl: Any, case: Case) -> Form:
    space = odl.tensor_space(case.shape, dtype=DTYPES[case.entry_type])
    x, y = map(space.element, inputs_of(case, FORMULAS[case.work]))
    out = space.zero()
    return form_of("in place", lambda: space.lincomb(0.3, x, 0.7, y, out).data)


def weighted(exponent: float, odl: Any, case: Case) -> Form:
    *arrays, weights = inputs_of(case, FORMULAS[case.work])
    space = odl.tensor_space(case.shape, arrays[0].dtype, weighting=weights, exponent=exponent)
    measure = space.norm if len(arrays) == 1 else space.dist
    run = partial(measure, *map(space.element, arrays))
    return Form("plain", run, lambda: (float(run()),) * 8)


def differences(odl: Any, case: Case) -> Form:
    grid = grid_of(odl, case)
    arrays = inputs_of(case, FORMULAS[case.work])
    if case.work == "divergence":
        operator, given = odl.Divergence(range=grid), arrays
    else:
        operator, given = getattr(odl, case.work.title())(grid), arrays[0]
    run = partial(operator, operator.domain.element(given), out=operator.range.zero())

    def sample() -> tuple[float, ...]:
        parts = run().parts if case.work == "gradient" else [run()]
        return samples(tuple(part.data for part in parts))

    return Form("in place", run, sample)


def denoising(odl: Any, case: Case) -> Form:
    grid = grid_of(odl, case)
    data = grid.element(noise(case.shape, DTYPES[case.entry_type], 0))
    gradient = odl.Gradient(grid, pad_mode="symmetric")
    f = 0.5 * odl.functionals.L2NormSquared(grid).translated(data)
    g = TV_WEIGHT * odl.functionals.GroupL1Norm(gradient.range)

    def solve(steps: int) -> Array:
        x = data.copy()
        odl.solvers.pdhg(x, f, g, gradient, steps, tau=TAU, sigma=SIGMA)
        return x.data

    steps = ITERATIONS if case.size < 1 << 20 else SAMPLED_STEPS
    return Form("pdhg", partial(solve, steps), lambda: samples(solve(SAMPLED_STEPS)), steps)


WORKS: dict[str, Callable[[Any, Case], Form]] = {
    "lincomb": lincomb,
    "weighted_norm": partial(weighted, 2),
    "weighted_distance": partial(weighted, 1.5),
    "gradient": differences,
    "divergence": differences,
    "laplacian": differences,
    "tv_step": denoising,
}


def odl_peers() -> Iterator[Peer]:
    odl = import_module("odl")

    def forms(case: Case) -> list[Form]:
        if case.work == "tv_step" and "complex" in case.entry_type:
            return []
        return [WORKS[case.work](odl, case)] if case.shape and case.work in WORKS else []

    yield Peer("ODL", "serial", forms)
