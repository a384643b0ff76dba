import numpy as np
import pytest

import tenspace as ts
from support import assert_close, host, random, weighted_grid

SHAPE = (2, 2, 5)
G = 0.5 + abs(random(SHAPE, seed=5))


def huber(size, gamma):
    return np.where(size < gamma, size**2 / (2 * gamma), size - gamma / 2)


def singular_values(a):
    return np.linalg.svd(np.moveaxis(a, -1, 0), compute_uv=False)


def matrices(dtype, device):
    return ts.power_space(weighted_grid((5,), dtype, device), (2, 2))


def assert_is_proximal(f, x, step=0.7):
    """No other point of the domain, such as another proximal point, is better."""

    def cost(z):
        return f(z) + z.dist(x) ** 2 / (2 * step)

    best = f.prox(step, x)
    assert np.isfinite(f(best))
    for seed in range(4):
        other = f.prox(step, x + 0.3 * x.space.normal(seed))
        assert cost(best) <= cost(other) + 1e-4 * abs(cost(other))


VALUES = {
    "zero": (ts.zero_functional, lambda a, w: 0),
    "l1": (ts.l1, lambda a, w: np.sum(w * abs(a))),
    "l2": (ts.l2, lambda a, w: np.sqrt(np.sum(w * abs(a) ** 2))),
    "l2_squared": (ts.l2_squared, lambda a, w: np.sum(w * abs(a) ** 2)),
    "linf": (ts.linf, lambda a, w: abs(a).max()),
    "group_l1": (ts.group_l1, lambda a, w: np.sum(w * np.linalg.norm(a, axis=0))),
    "huber": (lambda X: ts.huber(X, 0.8), lambda a, w: np.sum(w * huber(abs(a), 0.8))),
    "group_huber": (
        lambda X: ts.group_huber(X, 2),
        lambda a, w: np.sum(w * huber(np.linalg.norm(a, axis=0), 2)),
    ),
    "nuclear": (ts.nuclear_norm, lambda a, w: w @ singular_values(a).sum(1)),
    "spectral": (lambda X: ts.nuclear_norm(X, np.inf), lambda a, w: w @ singular_values(a)[:, 0]),
    "quadratic": (
        lambda X: ts.quadratic_form(ts.multiplication(X, G)),
        lambda a, w: np.sum(w * G * abs(a) ** 2),
    ),
    "separable": (
        lambda X: ts.separable_sum([ts.l1(X.part(0)), ts.l2_squared(X.part(1))]),
        lambda a, w: np.sum(w * (abs(a[0]) + abs(a[1]) ** 2)),
    ),
    "calculus": (
        lambda X: 1 + (ts.l1(X).translated(G).rescaled(2) * 3).tilted(G).plus_quadratic(4) / 2 - 5,
        lambda a, w: np.sum(w * (3 * abs(2 * a - G) + G * a.real + 4 * abs(a) ** 2)) / 2 - 4,
    ),
    "sum and composition": (
        lambda X: ts.l2_squared(X) + ts.l1(X) @ ts.scaling(X, 3),
        lambda a, w: np.sum(w * (abs(a) ** 2 + 3 * abs(a))),
    ),
    "conjugate": (lambda X: ts.l2_squared(X).conjugate(), lambda a, w: np.sum(w * abs(a) ** 2) / 4),
}


@pytest.mark.parametrize("name", VALUES)
def test_values_and_proximals(name, dtype, device):
    make, formula = VALUES[name]
    X = matrices(dtype, device)
    f, a = make(X), random(SHAPE, dtype)
    assert f(X.element(a)) == pytest.approx(formula(a, host(X.weights())[0, 0]), rel=1e-5)
    assert_is_proximal(f, X.element(a))


SETS = {
    "l1_ball": (lambda X: ts.l1_ball(X, 2), lambda z, w: np.sum(w * abs(z)), 2),
    "l2_ball": (lambda X: ts.l2_ball(X, 2), lambda z, w: np.sum(w * z**2), 4),
    "linf_ball": (lambda X: ts.linf_ball(X, 2), lambda z, w: abs(z).max(), 2),
    "frobenius_ball": (ts.frobenius_ball, lambda z, w: np.sum(z**2, (0, 1)).max(), 1),
    "spectral_ball": (ts.spectral_ball, lambda z, w: singular_values(z).max(), 1),
    "nuclear_ball": (ts.nuclear_ball, lambda z, w: singular_values(z).sum(1).max(), 1),
    "box": (lambda X: ts.box(X, -np.inf, G), lambda z, w: (z / G).max(), 1),
    "nonnegativity": (ts.nonnegativity, lambda z, w: z.min() + 1, 1),
    "simplex": (lambda X: ts.simplex(X, 3), lambda z, w: abs(z).sum(), 3),
    "sum_constraint": (lambda X: ts.sum_constraint(X, -3), lambda z, w: z.sum(), -3),
}


@pytest.mark.parametrize("name", SETS)
def test_projections_reach_the_boundary(name, real_dtype, device):
    make, measure, bound = SETS[name]
    X = matrices(real_dtype, device)
    f, x = make(X), 3 * X.normal(9)
    assert f(x) == np.inf
    assert measure(host(f.prox(1, x)), host(X.weights())) == pytest.approx(bound, rel=1e-4)
    assert_is_proximal(f, x)


def test_epigraphs(real_dtype, device):
    X = ts.power_space(ts.TensorSpace(1, dtype=real_dtype, device=device), 2)
    assert_close(ts.quadratic_epigraph(X, 2).prox(1, [[3], [0]]), [[1.0], [1]])
    cone = ts.piecewise_linear_epigraph(X, [[1], [-1], [0]], [0, 0, -9], pieces=[0, 1])
    assert_close(cone.prox(1, [[2], [0]]), [[1.0], [1]])


def test_entropies(real_dtype, device):
    X = ts.TensorSpace(SHAPE, dtype=real_dtype, device=device).with_weight(2)
    x = X.element(2 * G)
    assert ts.kullback_leibler(X, G)(x) == pytest.approx(2 * G.sum() * (1 - np.log(2)), rel=1e-5)
    assert_close(ts.kl_cross_entropy(X).gradient(x), np.log(2 * G))
    assert ts.check_derivative(ts.kullback_leibler(X, G), x)


def test_constants_and_steps_for_parts():
    X = ts.TensorSpace(2)
    f = 3 * ts.l2_squared(X)
    assert (f.lipschitz(), f.strong_convexity, ts.l1(X).lipschitz()) == (6, 6, None)
    assert_close(ts.separable_sum([ts.l1(X)] * 2).prox([1, 2], [5, 5]), [[4.0, 4], [3, 3]])
    assert "(3 * l2_squared)" in repr(f)


def test_a_long_sum_of_squares_has_its_proximal():
    X = ts.TensorSpace(1)
    f = sum(ts.l2_squared(X).translated([k]) for k in range(100))
    assert_close(f.prox(1, [0]), [2 * 4950 / 201])


def test_functions_make_a_functional(device):
    X = weighted_grid((6,), device=device)
    f = ts.custom_functional(
        X,
        value=lambda x: x.norm() ** 2,
        partial_derivatives=lambda x: 2 * x * X.weights(),
        prox=lambda step, x: x / (1 + 2 * step),
        conjugate_value=lambda y: y.norm() ** 2 / 4,
    )
    x = X.normal(0)
    assert_close(f.gradient(x), 2 * x)
    assert_close(f.conjugate().prox(2, x), x / 2)
    assert f.conjugate()(2 * x) == pytest.approx(f(x))
    assert ts.check_derivative(f, x)


X = ts.TensorSpace(3)


@pytest.mark.parametrize(
    ("error", "words", "call"),
    [
        (TypeError, "complex128", lambda: ts.box(X.complex_space(), 0, 1)),
        (ValueError, "above", lambda: ts.box(X, 1, 0)),
        (ValueError, "step", lambda: ts.l1(X).prox(-1, X.one())),
        (ValueError, "at least one", lambda: ts.separable_sum([])),
        (ts.SpaceError, "float", lambda: ts.l1(X) + ts.l1(X.astype("float32"))),
        (ts.SpaceError, "complex", lambda: ts.l1(X) @ ts.complex_embedding(X)),
        (ts.SpaceError, "complex", lambda: ts.quadratic_form(ts.complex_embedding(X))),
        (TypeError, "a number", lambda: ts.custom_functional(X, value=repr)(X.one())),
    ],
)
def test_bad_input_is_named(error, words, call):
    with pytest.raises(error, match=words):
        call()
