"""Strong and weak scaling of 3-D TV and CG: MPI ranks beside as many OpenMP threads."""

import argparse
import math
import os
import shlex
import subprocess
from pathlib import Path
from typing import NamedTuple


class Step(NamedTuple):
    seconds: float
    norm: float


def measure(command: list[str], threads: int) -> dict[str, Step]:
    binding = {"OMP_PROC_BIND": "spread", "OMP_PLACES": "threads"} if threads > 1 else {}
    environment = os.environ | {"OMP_NUM_THREADS": str(threads)} | binding
    output = subprocess.check_output(command, env=environment, text=True)
    rows = (line.split() for line in output.splitlines())
    return {name: Step(float(seconds), float(norm)) for name, seconds, norm in rows}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="tenspace-scaling")
    parser.add_argument("--cores", type=int, default=min(len(os.sched_getaffinity(0)), 16))
    parser.add_argument("--side", type=int, default=256, help="of a slice")
    parser.add_argument("--slices", type=int, default=1024, help="of the strong series")
    parser.add_argument("--slices-per-core", type=int, default=128, help="of the weak series")
    parser.add_argument("--steps", type=int, default=40, help="of each call of a solver")
    parser.add_argument("--launcher", default="mpiexec --use-hwthread-cpus --bind-to hwthread")
    options = parser.parse_args()

    print(
        "| Scaling | Solver | Cores | Slices | OpenMP, ms | MPI, ms | MPI's speed over OpenMP's |"
    )
    print("|---|---|---|---|---|---|---|")
    for series in ("Strong", "Weak"):
        for cores in (2**k for k in range(options.cores.bit_length())):
            slices = options.slices if series == "Strong" else cores * options.slices_per_core
            sizes = (slices, options.side, options.steps)
            command = [str(options.program.resolve()), *map(str, sizes)]
            threaded = measure(command, cores)
            ranked = measure([*shlex.split(options.launcher), "-n", str(cores), *command], 1)
            for solver, openmp in threaded.items():
                mpi = ranked[solver]
                if not math.isclose(mpi.norm, openmp.norm, rel_tol=1e-4):
                    raise SystemExit(f"{solver} gives the norms {openmp.norm} and {mpi.norm}")
                print(
                    f"| {series} | {solver} | {cores} | {slices} | {1e3 * openmp.seconds:.2f} "
                    f"| {1e3 * mpi.seconds:.2f} | {openmp.seconds / mpi.seconds:.2f} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
