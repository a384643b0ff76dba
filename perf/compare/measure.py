"""Adds the peers in Python, the check of values and the compile time to a result file."""

import itertools
import os
import subprocess
import time
from collections.abc import Iterator
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from .array_peers import cupy_peers, inputs_of, jax_peers, numpy_peers, torch_peers
from .astra_peer import astra_peers
from .formulas import FORMULAS
from .krylov import is_krylov, krylov_in_double, scipy_peers
from .leap_peer import leap_gpu_peers, leap_host_peers
from .odl_peer import odl_peers
from .peer import Peer, timed
from .results import Case, Results
from .values import agree, samples

MODULES = {
    "serial": {"numpy": numpy_peers, "scipy": scipy_peers, "odl": odl_peers, "astra": astra_peers},
    "openmp": {"leapctype": leap_host_peers},
    "cuda": {
        "cupy": cupy_peers,
        "torch": torch_peers,
        "jax": jax_peers,
        "leapctype": leap_gpu_peers,
    },
}


def installed_peers(results: Results) -> Iterator[Peer]:
    os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
    for backend in results.backends:
        for module, peers in MODULES.get(backend, {}).items():
            if find_spec(module):
                results.context[module] = getattr(import_module(module), "__version__", "unknown")
                yield from peers()
            else:
                print(f"{module} is not installed, so it is not timed")


def time_peers(results: Results) -> list[str]:
    """Each peer counts with its fastest form. Returns the errors, which spare the other results."""
    errors = []
    peers = list(installed_peers(results))
    for case, peer in itertools.product(results.cases.values(), peers):
        if peer.backend != case.backend:
            continue
        timings = {}
        try:
            for form in peer.forms(case):
                timings[form.name] = timed(peer, form)
        except Exception as error:
            errors.append(f"{case.name}: {peer.name} failed: {error!r}")
        if timings:
            best, timing = min(timings.items(), key=lambda item: item[1].microseconds)
            results.add_peer(case, peer.name, timing, best)
            print(f"{case.name + '@' + peer.name:64}{timing.microseconds:12.1f} us, {best}")
    return errors


def in_double(case: Case) -> tuple[float, ...] | None:
    if is_krylov(case) and find_spec("scipy"):
        return krylov_in_double(case)
    if case.work not in FORMULAS or not find_spec("numpy"):
        return None
    formula = FORMULAS[case.work]
    wide = (
        x.astype("complex128" if x.dtype.kind == "c" else "float64")
        for x in inputs_of(case, formula)
    )
    return samples(formula.plain(import_module("numpy"), *wide))


def check_values(results: Results) -> list[str]:
    """Returns the disagreements that are not a peer's own rounding.

    Long sums in float lose their digits in some peers. Where one differs, the same work in double
    decides.
    """
    errors = []
    for case in results.cases.values():
        own = case.own.samples
        if not own:
            continue
        others = {name: timing.samples for name, timing in case.peers.items() if timing.samples}
        differing = [name for name in others if not agree(own, others[name], case.entry_type)]
        if differing and (truth := in_double(case)) and agree(truth, own, case.entry_type):
            for name in differing:
                results.mark_inexact(case, name)
        else:
            errors += [f"{case.name}: {name} gives {others[name]}, not {own}" for name in differing]
        serial = results.cases.get(case.name.replace(case.backend, "serial", 1))
        if serial and not agree(serial.own.samples, own, case.entry_type):
            errors.append(f"{case.name}: Serial gives {serial.own.samples}, not {own}")
    return errors


def compile_seconds(build: Path) -> float:
    """The time to compile the README's example."""
    (build / "perf" / "readme.cpp").touch()
    command = ["cmake", "--build", str(build), "--target", "tenspace-readme"]
    start = time.perf_counter()
    subprocess.run(command, env=os.environ | {"CCACHE_DISABLE": "1"}, check=True)
    return time.perf_counter() - start
