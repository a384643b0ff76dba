import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest

import tenspace as ts

ROOT = Path(__file__).parents[2]

needs_gpu = pytest.mark.skipif("cuda" not in ts.devices(), reason="needs a build with CUDA")


def skip_without(library, call):
    try:
        return call()
    except OSError as error:
        if library in str(error):
            pytest.skip(f"needs a build with {library}")
        raise


def random(shape, dtype="float64", seed=0):
    values = np.random.default_rng(seed).standard_normal((2, *np.atleast_1d(shape)))
    return (values[0] + 1j * values[1] if "complex" in dtype else values[0]).astype(dtype)


def host(x):
    return np.asarray(x.to("cpu")) if isinstance(x, ts.Array) else np.asarray(x)


def assert_close(actual, expected, epsilons=100):
    """Relative to the largest expected entry, in the precision of the actual ones."""
    actual, expected = host(actual), host(expected)
    assert actual.shape == expected.shape
    bound = epsilons * np.finfo(actual.dtype).eps * np.abs(expected).max(initial=0)
    np.testing.assert_allclose(actual, expected, rtol=0, atol=bound)


def weighted_grid(shape, dtype="float64", device="cpu"):
    """Unequal spacings, and a weight for each entry."""
    upper = [1.5 + axis for axis in range(len(shape))]
    grid = ts.uniform_grid([0] * len(shape), upper, shape, dtype=dtype, device=device)
    return grid.with_weights(0.5 + np.abs(random(shape, seed=7)))


def denoising(shape=(24, 20), dtype="float64", device="cpu"):
    """The start and the pieces of a TV problem."""
    space = ts.uniform_grid(shape, dtype=dtype, device=device)
    gradient = ts.gradient(space, pad="symmetric")
    f = 0.5 * ts.l2_squared(space).translated(random(shape, dtype))
    return space.zero(), f, 0.3 * ts.group_l1(gradient.range), gradient


def run_script(code, *arguments, folder=None):
    """What it prints. It must end well, and leave standard error empty."""
    result = subprocess.run(
        [sys.executable, "-B", "-c", textwrap.dedent(code), *map(str, arguments)],
        capture_output=True,
        text=True,
        timeout=300,
        cwd=folder,
        check=False,
    )
    assert (result.returncode, result.stderr) == (0, ""), result.stderr
    return result.stdout
