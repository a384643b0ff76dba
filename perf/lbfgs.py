"""Sets the evaluations of tenspace's L-BFGS beside SciPy's: lbfgs.py PATH/TO/tenspace-count-lbfgs.

Both keep 10 pairs, and are stopped once f is 1e-10 of its first value.
"""

import importlib
import subprocess
import sys
from collections.abc import Callable
from typing import Any

np = importlib.import_module("numpy")
optimize = importlib.import_module("scipy.optimize")

Residuals = Callable[[Any], Any]


def rosenbrock(x: Any) -> Any:
    return np.r_[10 * (x[1:] - x[:-1] ** 2), 1 - x[:-1]]


def powell(x: Any) -> Any:
    a, b, c, d = x.reshape(-1, 4).T
    return np.r_[a + 10 * b, 5**0.5 * (c - d), (b - 2 * c) ** 2, 10**0.5 * (a - d) ** 2]


def wood(x: Any) -> Any:
    a, b, c, d = x
    ties = 10**0.5 * (b + d - 2), (b - d) / 10**0.5
    return np.r_[10 * (b - a * a), 1 - a, 90**0.5 * (d - c * c), 1 - c, ties]


def beale(x: Any) -> Any:
    return np.r_[1.5, 2.25, 2.625] - x[0] * (1 - x[1] ** np.r_[1, 2, 3])


def helical_valley(x: Any) -> Any:
    turn = np.arctan(x[1] / x[0]) / (2 * np.pi) + (0.5 if x[0].real < 0 else 0)
    return np.r_[10 * (x[2] - 10 * turn), 10 * (np.sqrt(x[0] ** 2 + x[1] ** 2) - 1), x[2]]


def brown(x: Any) -> Any:
    return np.r_[x[0] - 1e6, x[1] - 2e-6, x[0] * x[1] - 2]


def variably_dimensioned(x: Any) -> Any:
    total = (np.arange(1, x.size + 1) * (x - 1)).sum()
    return np.r_[x - 1, total, total**2]


def broyden(x: Any) -> Any:
    return (3 - 2 * x) * x - np.r_[0, x[:-1]] - 2 * np.r_[x[1:], 0] + 1


def boundary_value(x: Any) -> Any:
    h = 1 / (x.size + 1)
    cubes = (x + h * np.arange(1, x.size + 1) + 1) ** 3
    return 2 * x - np.r_[0, x[:-1]] - np.r_[x[1:], 0] + h * h * cubes / 2


PROBLEMS: dict[str, tuple[Residuals, list[float]]] = {
    "rosenbrock_2": (rosenbrock, [-1.2, 1]),
    "rosenbrock_100": (rosenbrock, [-1.2, 1] * 50),
    "powell_20": (powell, [3.0, -1, 0, 1] * 5),
    "wood": (wood, [-3, -1, -3, -1]),
    "beale": (beale, [1, 1]),
    "helical_valley": (helical_valley, [-1, 0, 0]),
    "brown": (brown, [1, 1]),
    "variably_dimensioned_10": (variably_dimensioned, [1 - i / 10 for i in range(1, 11)]),
    "broyden_50": (broyden, [-1.0] * 50),
    "boundary_value_10": (boundary_value, [i * (i - 11) / 121 for i in range(1, 11)]),
}


def scipy_evaluations(residuals: Residuals, start: list[float]) -> int:
    values: list[float] = []

    def value_and_gradient(x: Any) -> tuple[float, Any]:
        values.append((residuals(x) ** 2).sum())
        stepped = [(residuals(x + 1e-100j * unit) ** 2).sum() for unit in np.eye(x.size)]
        return values[-1], np.imag(stepped) * 1e100

    options = {"ftol": 0, "gtol": 0, "maxfun": 2000}
    optimize.minimize(value_and_gradient, start, jac=True, method="L-BFGS-B", options=options)
    return next(k for k, value in enumerate(values, 1) if value <= 1e-10 * values[0])


def main() -> None:
    lines = subprocess.run(sys.argv[1], check=True, capture_output=True, text=True).stdout
    print("| Problem | tenspace | SciPy | Ratio |\n|---|---|---|---|")
    for name, own in map(str.split, lines.splitlines()):
        theirs = scipy_evaluations(*PROBLEMS[name])
        print(f"| {name} | {own} | {theirs} | {int(own) / theirs:.2f} |")


if __name__ == "__main__":
    main()
