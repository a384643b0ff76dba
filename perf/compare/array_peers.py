"""NumPy on one thread, and CuPy, PyTorch, torch.compile and JAX on the GPU."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import Any

from .calls import call_forms
from .formulas import FORMULAS, Formula
from .krylov import cupy_krylov_forms, is_krylov
from .peer import Form, Peer
from .ports import PORTS, port_forms
from .rays import Rays, sinogram_shape
from .results import Case
from .steps import STEPS, Step, coupled, tomography
from .values import DTYPES, SAMPLED_STEPS, Array, noise, samples

Function = Callable[..., Any]


def inputs_of(case: Case, formula: Formula) -> list[Array]:
    entries = DTYPES[case.entry_type]
    reals = DTYPES["double" if "double" in case.entry_type else "float"]
    count = formula.inputs or len(case.shape)
    return [noise(case.shape, reals if k in formula.weights else entries, k) for k in range(count)]


def form_of(name: str, function: Function, *arguments: Any) -> Form:
    run = partial(function, *arguments)
    return Form(name, run, lambda: samples(run()))


@dataclass(frozen=True)
class Library:
    xp: Any
    upload: Callable[[Array], Array]
    compiler: Callable[[Function], Function] | None = None

    def prepared(self, formula: Function) -> Function:
        def function(*arrays: Array) -> Any:
            return formula(self.xp, *arrays)

        if self.compiler:
            return self.compiler(function)
        return function

    def forms(self, case: Case) -> Iterator[Form]:
        if case.work in PORTS:
            yield from port_forms(self.xp, self.upload, self.compiler, case)
        elif case.work.startswith("call_"):
            yield from call_forms(self.xp, case)
        elif case.work == "tv_step" and "complex" in case.entry_type:
            yield self.complex_tv(case)
        elif case.work == "tv_ct_step" and self.compiler:
            yield self.tv_ct(case)
        # Without a compiler, the other steps are as far behind as that of plain TV.
        elif case.shape and case.work in STEPS and (self.compiler or case.work == "tv_step"):
            yield self.real_problem(case, STEPS[case.work])
        if not case.shape or not (formula := FORMULAS.get(case.work)):
            return
        arrays = [self.upload(array) for array in inputs_of(case, formula)]
        yield form_of("plain", self.prepared(formula.plain), *arrays)
        if formula.in_place and not self.compiler:
            spare = (self.xp.zeros_like(arrays[0]) for _ in range(2))
            yield form_of("in place", formula.in_place, self.xp, *spare, *arrays)
        if formula.is_fusable and self.xp.__name__ == "cupy" and "complex" not in case.entry_type:
            fused = self.xp.fuse(self.prepared(formula.plain))
            yield form_of("cupy.fuse", fused, *arrays)

    def real_problem(self, case: Case, problem: Step) -> Form:
        entries, rank = DTYPES[case.entry_type], len(case.shape)
        data = [self.upload(noise(case.shape, entries, k)) for k in range(problem.data)]
        start = tuple(
            data[k] + 0 if k < problem.channels else self.xp.zeros_like(data[0])
            for k in range(problem.planes(rank))
        )
        count = problem.unknowns(rank)
        return self.stepping(problem.function, data, start, lambda state: state[:count])

    def complex_tv(self, case: Case) -> Form:
        """On real and imaginary planes, since the compilers are slow with complex entries."""
        values = noise(case.shape, DTYPES[case.entry_type], 0)
        data = [self.upload(part.copy()) for part in (values.real, values.imag)]
        duals = [self.xp.zeros_like(part) for part in data * len(case.shape)]
        start = (data[0] + 0, data[1] + 0, *duals)
        return self.stepping(coupled(2), data, start, lambda state: state[0] + 2 * state[1])

    def tv_ct(self, case: Case) -> Form:
        entries, side = DTYPES[case.entry_type], case.shape[0]
        x = self.upload(noise(case.shape, entries, 0))
        measured = self.upload(noise(sinogram_shape(side), entries, 1))
        step = partial(tomography, Rays(self.xp, self.upload, side))
        start = (x, *map(self.xp.zeros_like, (measured, x, x)))
        return self.stepping(step, [measured], start, lambda state: state[0])

    def stepping(
        self, function: Function, data: list[Array], start: tuple[Array, ...], unknown: Function
    ) -> Form:
        step = partial(self.prepared(function), *data)

        def sample() -> tuple[float, ...]:
            state = start
            for _ in range(1 + SAMPLED_STEPS):  # the first is only the opening dual half step
                state = step(*state)
            return samples(unknown(state))

        return Form("plain", partial(step, *step(*start)), sample)


def numpy_peers() -> Iterator[Peer]:
    numpy = import_module("numpy")
    yield Peer("NumPy", "serial", Library(numpy, numpy.asarray).forms)


def cupy_peers() -> Iterator[Peer]:
    cupy = import_module("cupy")
    library = Library(cupy, cupy.asarray)

    def forms(case: Case) -> Iterator[Form]:
        yield from cupy_krylov_forms(case) if is_krylov(case) else library.forms(case)
        cupy.get_default_memory_pool().free_all_blocks()

    yield Peer("CuPy", "cuda", forms, lambda _result: cupy.cuda.Device().synchronize())


def torch_peers() -> Iterator[Peer]:
    torch = import_module("torch")

    def compiled(function: Function) -> Any:
        torch.compiler.reset()
        torch.cuda.empty_cache()
        return torch.compile(function, dynamic=False)

    for name, compiler in (("PyTorch", None), ("torch.compile", compiled)):
        library = Library(torch, partial(torch.as_tensor, device="cuda"), compiler)
        yield Peer(name, "cuda", library.forms, lambda _result: torch.cuda.synchronize())


def jax_peers() -> Iterator[Peer]:
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax = import_module("jax")
    jax.config.update("jax_platforms", "cuda")  # never time its CPU fallback
    jax.config.update("jax_default_matmul_precision", "highest")  # float32, not TF32
    jax.config.update("jax_enable_x64", True)
    library = Library(jax.numpy, jax.numpy.asarray, jax.jit)
    yield Peer("JAX", "cuda", library.forms, jax.block_until_ready)
