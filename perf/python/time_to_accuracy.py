"""The time until an image is within 0.1% of the solution, for tenspace and the installed peers.

Each side runs with its default steps, and with the best of a grid of steps. The solution is a long
run in double precision, which every peer must reach too. A time includes setting the problem up,
but not torch's compilation.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from typing import Any

import tenspace as ts
from models import Model, Solve, Steps, by_tenspace, models, pieces
from peers import by_odl, by_scikit_image, by_torch_compile

ACCURACY = 1e-3
MAX_ITERATIONS = 10000
SOLVERS: dict[str, Callable[[Model, Steps | None, str], Solve | None]] = {
    "tenspace": by_tenspace,
    "ODL": by_odl,
    "scikit-image": by_scikit_image,
    "torch.compile": by_torch_compile,
}


class Reached(Exception):
    pass


def is_accurate(image: Any, solution: ts.Element) -> bool:
    return solution.dist(solution.space.element(image)) <= ACCURACY * solution.norm()


def iterations_of(solve: Solve, solution: ts.Element, most: int = MAX_ITERATIONS) -> int | None:
    count = 0

    def look(image: Any) -> None:
        nonlocal count
        count += 1
        if is_accurate(image, solution):
            raise Reached

    try:
        solve(most, look)
    except Reached:
        return count
    return None


def iterations_by_bisection(solve: Solve, solution: ts.Element) -> int | None:
    """For a solver that shows no iterates."""
    too_few, enough = 0, 16
    while not is_accurate(solve(enough, None), solution):
        too_few, enough = enough, 2 * enough
        if too_few > MAX_ITERATIONS:
            return None
    while enough - too_few > enough // 32 + 1:
        middle = (too_few + enough) // 2
        reached = is_accurate(solve(middle, None), solution)
        too_few, enough = (too_few, middle) if reached else (middle, enough)
    return enough


def best_steps(model: Model, solution: ts.Element) -> Steps:
    """All sides but scikit-image run the same iteration, so the same steps are best for them."""
    operators = [op for _, op in pieces(model, "float32", solution.device)[2]]
    balance = 1.0
    if model.name == "CT":  # whose two operators are far apart in norm
        balance = (ts.operator_norm(operators[0]) / ts.operator_norm(operators[1])) ** 2
        operators[1] = balance**0.5 * operators[1]
    norm = 1.02 * ts.operator_norm(ts.block_column(operators))
    best, least = Steps(1 / norm, 1 / norm, 0, balance), MAX_ITERATIONS
    for power in sorted(range(-14, 7), key=lambda k: abs(k + 2)):
        for convexity in (0, 0.25, 0.5, 1) if model.name == "TV" else (0,):
            ratio = 2 ** (power / 2)
            steps = Steps(ratio / norm, 1 / ratio / norm, convexity, balance)
            if count := iterations_of(by_tenspace(model, steps, solution.device), solution, least):
                best, least = steps, count
    return best


def seconds_of(solve: Solve, iterations: int) -> float:
    times: list[float] = []
    while len(times) < 7 and sum(times) < 3:
        start = time.perf_counter()
        float(solve(iterations, None)[0, 0])  # which waits for the device
        times.append(time.perf_counter() - start)
    return min(times)


def rows_of(model: Model, device: str) -> Iterator[str]:
    exact = by_tenspace(model, None, device, "float64")(MAX_ITERATIONS, None)
    solution = exact.astype("float32")
    for steps in (None, best_steps(model, solution)):
        for name, solver in SOLVERS.items():
            if solve := solver(model, steps, device):
                if solver is by_scikit_image:
                    count = iterations_by_bisection(solve, solution)
                else:
                    count = iterations_of(solve, solution)
                outcome = f"{count} | {1e3 * seconds_of(solve, count):.1f}" if count else "never |"
                problem = f"{model.name}, {model.side}²"
                yield f"| {problem} | {'best' if steps else 'default'} | {name} | {outcome} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=list(ts.devices()), default="cpu")
    parser.add_argument("--side", type=int, default=512, help="of the picture; CT takes half")
    parser.add_argument("--only", choices=["TV", "TGV", "CT"], nargs="+")
    options = parser.parse_args()
    print("| Problem | Steps | Solver | Iterations | ms |\n|---|---|---|---|---|")
    for model in models(options.side):
        if not options.only or model.name in options.only:
            for row in rows_of(model, options.device):
                print(row, flush=True)


if __name__ == "__main__":
    main()
