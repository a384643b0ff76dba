"""What a call from Python costs beside the same call in C++: overheads.py PATH/TO/tenspace-twin.

The two take turns, each time in a new process, and the least time counts.
"""

import subprocess
import sys
import time
from collections.abc import Callable

import tenspace as ts

DEVICE = "cuda" if "cuda" in ts.devices() else "cpu"
TURNS = 7


def print_time(name: str, count: int, call: Callable[[], object]) -> None:
    times = []
    for _ in range(5):
        start = time.perf_counter()
        for _ in range(count):
            call()
        ts.synchronize()
        times.append((time.perf_counter() - start) / count)
    print(name, min(times))


def time_small_calls() -> None:
    count = 2000
    U = ts.uniform_grid((4, 4), dtype="float32", device=DEVICE)
    G, f = ts.gradient(U), ts.l1(U)
    x, y, out = U.one(), U.one(), U.one()
    field = G(x)
    print_time("x+y", count, lambda: x + y)
    print_time("lincomb", count, lambda: ts.lincomb(2, x, 3, y, out))
    print_time("norm", count, lambda: ts.norm(x))
    print_time("inner", count, lambda: ts.inner(x, y))
    print_time("G(x)", count, lambda: G(x))
    print_time("G(x,out)", count, lambda: G(x, field))
    print_time("prox", count, lambda: f.prox(0.5, x, out))


def time_solvers(side: int, iterations: int) -> None:
    U = ts.uniform_grid((side, side), dtype="float32", device=DEVICE)
    G, data = ts.gradient(U, pad="symmetric"), U.normal(0)
    f, g = 0.5 * ts.l2_squared(U).translated(data), 0.5 * ts.group_l1(G.range)
    A = -ts.laplacian(U)
    print_time(
        f"pdhg/{side}",
        1,
        lambda: ts.pdhg(U.zero(), f, g, G, max_iterations=iterations, tau=0.01, primal_convexity=0),
    )
    print_time(f"cg/{side}", 1, lambda: ts.cg(U.zero(), A, data, max_iterations=iterations))


def compare(twin: str) -> None:
    least: dict[str, list[float]] = {}
    for _ in range(TURNS):
        for side, command in enumerate([[twin], [sys.executable, __file__]]):
            for line in subprocess.check_output(command, text=True).splitlines():
                name, seconds = line.split()
                pair = least.setdefault(name, [float("inf")] * 2)
                pair[side] = min(pair[side], 1e6 * float(seconds))
    print(
        f"| Call on {DEVICE} | C++, µs | Python, µs | Difference | Ratio |\n|---|---|---|---|---|"
    )
    for name, (cpp, python) in least.items():
        print(f"| {name} | {cpp:.2f} | {python:.2f} | {python - cpp:.2f} | {python / cpp:.3f} |")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        compare(sys.argv[1])
    else:
        time_small_calls()
        time_solvers(512, 500)
        time_solvers(2048, 50)
