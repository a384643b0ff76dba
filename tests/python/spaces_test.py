import copy
import operator

import numpy as np
import pytest

import tenspace as ts
from support import assert_close, host, random, weighted_grid


def test_norms_and_inner_products_are_weighted_sums(dtype, device):
    w = 1 + np.arange(12.0).reshape(3, 4)
    X = ts.TensorSpace((3, 4), dtype=dtype, device=device).with_weights(w)
    a, b = random((3, 4), dtype, 1), random((3, 4), dtype, 2)
    x, y = X.element(a), X.element(b)
    assert ts.inner(x, y) == x.inner(y) == pytest.approx(np.sum(w * a * b.conj()), rel=1e-5)
    assert isinstance(x.inner(y), complex if "complex" in dtype else float)
    assert ts.norm(x) == x.norm() == pytest.approx(np.sqrt(np.sum(w * abs(a) ** 2)), rel=1e-5)
    assert ts.dist(x, y) == pytest.approx(np.sqrt(np.sum(w * abs(a - b) ** 2)), rel=1e-5)
    cubic = X.with_exponent(3).element(a)
    assert cubic.norm() == pytest.approx(np.sum(w * abs(a) ** 3) ** (1 / 3), rel=1e-5)


def test_a_grid_integrates(device):
    U = ts.uniform_grid(
        [0, -1], [2, 1], (5, 4), nodes_on_boundary=[True, (False, True)], device=device
    )
    assert U.one().norm() ** 2 == pytest.approx(4)
    assert_close(U.nodes(0), np.linspace(0, 2, 5))
    assert (U.cell_side(0), U.coordinate(1).shape) == (0.5, (1, 4))
    assert (U.lower, U.upper) == (pytest.approx([0, -1]), pytest.approx([2, 1]))
    assert U.nodes_on_boundary == [(True, True), (False, True)]
    X = ts.TensorSpace((5, 4), device=device)
    assert_close(X.with_axis_weights([2, [1, 2, 3, 4]]).weights(), np.tile([2.0, 4, 6, 8], (5, 1)))
    assert (U.weight, X.with_weight(3).weight) == (None, 3)


@pytest.mark.parametrize(
    ("given", "name"),
    [
        (np.float32, "float32"),
        (np.dtype("c8"), "complex64"),
        (float, "float64"),
        (complex, "complex128"),
    ],
)
def test_types_have_the_usual_spellings(given, name):
    assert ts.TensorSpace(3, dtype=given).dtype == name


def test_spaces_are_values():
    X = ts.uniform_grid((2, 3))
    assert {X: 1}[ts.uniform_grid([2, 3])] == 1
    others = [
        X.astype("float32"),
        X.complex_space(),
        X.with_weight(2),
        ts.TensorSpace((2, 3)),
        None,
    ]
    assert all(other != X for other in others)
    assert X.complex_space().real_space() == copy.deepcopy(X)
    assert (X.zero() in X, X.zero() in others[0], 1 in X) == (True, False, False)
    assert "float64 grid of shape (2, 3)" in repr(X)


@pytest.mark.parametrize("op", [operator.add, operator.sub, operator.mul, operator.truediv])
def test_arithmetic_is_numpys(op, dtype, device):
    X = weighted_grid((3, 4), dtype, device)
    a, b = random((3, 4), dtype, 1), random((3, 4), dtype, 2)
    x, y = X.element(a), X.element(b)
    for other, values in [(y, b), (2.5, 2.5), (np.float64(3), 3), ([1, 2, 3, 4], np.arange(1, 5))]:
        assert op(x, other) in X
        assert op(other, x) in X
        assert_close(op(x, other), op(a, values))
        assert_close(op(other, x), op(values, a))
    z = x.copy()
    assert getattr(operator, "i" + op.__name__)(z, y) is z
    assert_close(z, op(a, b))


def test_other_operations_on_elements(dtype, device):
    X = weighted_grid((3, 4), dtype, device)
    a = random((3, 4), dtype)
    x = X.element(a, copy=True)
    for own, expected in [(-x, -a), (abs(x), abs(a)), (x**2, a**2), (x.conj(), a.conj())]:
        assert_close(own, expected)
    assert_close(x.real + 2 * x.imag, a.real + 2 * a.imag)
    assert_close(x.astype("complex128"), a.astype("complex128"))
    ts.lincomb(2, x, -3, X.one(), out=x)
    assert_close(x, 2 * a - 3)


def test_views_share_entries_and_keep_their_weights(device):
    X = weighted_grid((4, 5), device=device)
    a = random((4, 5))
    x = X.element(a, copy=True)
    assert x[1:, ::-2].norm() ** 2 == pytest.approx(np.sum((host(X.weights()) * a**2)[1:, ::-2]))
    x[0] = 7
    x[..., -1] += 1
    a[0] = 7
    a[..., -1] += 1
    assert_close(x, a)
    x[0, 1], x[2, 3] = x[2, 3], x[0, 1]
    assert (x[2, 3], x[0, 1]) == (7, a[2, 3])
    x[1:] = x[:-1]
    assert (x[3, 3], float(x[3, 3, ...])) == (7, 7)
    with pytest.raises(IndexError):
        x[4]
    with pytest.raises(TypeError):
        x[True]


def test_numpy_treats_an_element_as_an_array():
    x = ts.TensorSpace(2, dtype=complex).element([1, 2j])
    a = same = np.ones(2, complex)
    a += x
    assert_close(same, [2, 1 + 2j])
    assert_close(np.ones((1, 2)) @ x, [1 + 2j])
    np.negative(x, out=x)
    x.real += 3
    assert np.sum(x) == 5 - 2j


def test_products_take_and_give_parts(device):
    U, V = ts.uniform_grid(3, device=device), ts.TensorSpace((2, 2), device=device).with_weight(2)
    X = ts.product_space([U, V])
    x = X.element([[1, 2, 3], np.ones((2, 2))])
    u, v = x
    assert (u in U, v in V, X.parts, len(x)) == (True, True, [U, V], 2)
    assert x.norm() ** 2 == pytest.approx(14 + 8)
    x.part(1).assign(0)
    assert_close(x, [1.0, 2, 3, 0, 0, 0, 0])
    assert ts.product_space([U, U]) == ts.power_space(U, 2)
    with pytest.raises(ts.ShapeError, match="2 parts"):
        X.element([u])


def test_a_metric_can_be_a_function(device):
    X = ts.TensorSpace(3, device=device)
    x = [3.0, -4, 0]
    assert X.with_inner(lambda a, b: 4 * host(a) @ host(b)).element(x).norm() == 10
    assert X.with_norm(lambda a: abs(host(a)).sum()).element(x).norm() == 7
    counting = X.with_dist(lambda a, b: np.count_nonzero(host(a) - host(b)))
    assert counting.element(x).dist(counting.zero()) == 2


def test_normal_entries_are_seeded(device):
    X = ts.TensorSpace(40000, device=device)
    assert X.normal(1).dist(X.normal(1)) == 0
    assert X.normal(1).dist(X.normal(2)) ** 2 / X.size == pytest.approx(2, rel=0.05)


X = ts.uniform_grid((2, 3))


@pytest.mark.parametrize(
    ("error", "words", "call"),
    [
        (TypeError, "int32", lambda: ts.TensorSpace(3, dtype="int32")),
        (TypeError, "float16", lambda: ts.TensorSpace(3, dtype=np.float16)),
        (ValueError, "'cpu' or 'cuda'", lambda: ts.TensorSpace(3, device="gpu")),
        (ts.DeviceError, "CUDA", lambda: ts.TensorSpace(3, device="cuda:99")),
        (ts.ShapeError, "-1", lambda: ts.TensorSpace(-1)),
        (MemoryError, "bytes", lambda: ts.TensorSpace(2**55).zero()),
        (ts.ShapeError, r"\(3, 2\)", lambda: X.element(np.zeros((3, 2)))),
        (TypeError, "complex128 to float64", lambda: X.element(np.zeros((2, 3), complex))),
        (TypeError, "cannot convert", lambda: X.element([list("abc"), list("def")])),
        (TypeError, "complex number", lambda: 1j * X.one()),
        (TypeError, "unsupported operand", lambda: X.one() + None),
        (ts.SpaceError, "weight 2", lambda: X.one() + X.with_weight(2).one()),
        (ts.SpaceError, "float", lambda: X.one() + X.astype("float32").one()),
        (ts.SpaceError, "complex", lambda: ts.product_space([X, X.complex_space()])),
        (TypeError, "dist", lambda: X.one() == X.one()),
        (ts.ShapeError, "one entry|1 entry", lambda: bool(X.one())),
        (ValueError, "positive", lambda: X.with_weight(0)),
    ],
)
def test_bad_input_is_named(error, words, call):
    with pytest.raises(error, match=words):
        call()


def test_the_pool_has_a_limit_and_gives_memory_back(device):
    ts.release_cached_memory()
    before = ts.memory_usage(device)["current_bytes"]
    ts.set_memory_limit(before + 2**24, device)
    try:
        with pytest.raises(MemoryError):
            ts.TensorSpace(2**22, device=device).zero()
    finally:
        ts.set_memory_limit(None, device)
    x = ts.TensorSpace(2**22, device=device).zero()
    assert ts.memory_usage(device)["current_bytes"] >= before + 2**25
    del x
    ts.release_cached_memory()
    assert ts.memory_usage(device)["cached_bytes"] == 0
