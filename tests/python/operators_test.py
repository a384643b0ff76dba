import numpy as np
import pytest

import tenspace as ts
from support import assert_close, host, random, weighted_grid

SHAPE = (6, 8)
KERNEL = np.array([[1.0, 2, 3], [4, 5, 7], [0, -1, 2]])
M = random((5, 48), seed=3)
C = random(SHAPE, seed=4)


def difference(a, axis):
    """Forward and periodic, on the spacings of `weighted_grid`."""
    return (np.roll(a, -1, axis) - a) * SHAPE[axis] / (1.5 + axis)


def convolved(a, kernel):
    return sum(k * np.roll(a, np.subtract(at, 1), (0, 1)) for at, k in np.ndenumerate(kernel))


def second_differences(a):
    return sum(np.roll(difference(difference(a, k), k), 1, k) for k in (0, 1))


def plain(X, shape):
    return ts.TensorSpace(shape, dtype=X.dtype, device=X.device)


def grad(X):
    return ts.gradient(X, pad="periodic")


def strain(a):
    d = [[difference(difference(a, i), j) for j in (0, 1)] for i in (0, 1)]
    return [d[0][0], d[1][1], d[0][1]]


LINEAR = {
    "identity": (ts.identity, lambda a: a),
    "scaling": (lambda X: ts.scaling(X, 3), lambda a: 3 * a),
    "zero": (lambda X: ts.zero_operator(X, plain(X, 2)), lambda a: np.zeros(2)),
    "multiplication": (lambda X: ts.multiplication(X, C[0]), lambda a: C[0] * a),
    "by an element": (lambda X: ts.multiplication(X.element(C)), lambda a: C * a),
    "partial": (lambda X: ts.partial_derivative(X, 1, pad="periodic"), lambda a: difference(a, 1)),
    "gradient": (grad, lambda a: [difference(a, 0), difference(a, 1)]),
    "divergence": (
        lambda X: ts.divergence(grad(X).range, method="backward", pad="periodic") @ grad(X),
        second_differences,
    ),
    "laplacian": (lambda X: ts.laplacian(X, pad="periodic"), second_differences),
    "strain": (lambda X: ts.symmetrized_gradient(grad(X).range, pad="periodic") @ grad(X), strain),
    "stencil": (
        lambda X: ts.stencil_operator(X, {(0, 1): C, (-1, 0): 2}, pad="periodic"),
        lambda a: C * np.roll(a, -1, 1) + 2 * np.roll(a, 1, 0),
    ),
    "convolution": (
        lambda X: ts.convolution(X, KERNEL, pad="periodic"),
        lambda a: convolved(a, KERNEL),
    ),
    "by fft": (
        lambda X: ts.convolution(X, KERNEL, pad="periodic", method="fft"),
        lambda a: convolved(a, KERNEL),
    ),
    "separable": (
        lambda X: ts.separable_convolution(X, [KERNEL[0], KERNEL[1]], pad="periodic"),
        lambda a: convolved(a, np.outer(KERNEL[0], KERNEL[1])),
    ),
    "resizing": (
        lambda X: ts.resizing(X, (8, 6), pad="edge", offset=(2, 0)),
        lambda a: np.pad(a, [(2, 0), (0, 0)], "edge")[:, :6],
    ),
    "dft": (ts.discrete_fourier_transform, np.fft.fftn),
    "dft along": (
        lambda X: ts.discrete_fourier_transform(X, axes=0, sign="plus"),
        lambda a: np.fft.ifft(a, axis=0, norm="forward"),
    ),
    "centred": (
        ts.centred_fourier_transform,
        lambda a: np.fft.fftshift(np.fft.fftn(np.fft.ifftshift(a), norm="ortho")),
    ),
    "matrix": (lambda X: ts.matrix_operator(M, X, plain(X, 5)), lambda a: M @ a.ravel()),
    "matrix along": (
        lambda X: ts.matrix_operator(M[:, :6], X, plain(X, (5, 8)), axis=0),
        lambda a: M[:, :6] @ a,
    ),
    "right": (lambda X: ts.right_multiplication(M[:, :8].T, X), lambda a: a @ M[:, :8].T),
    "sampling": (lambda X: ts.sampling(X, [3, 3, -1]), lambda a: a.ravel()[[3, 3, -1]]),
    "indexed": (
        lambda X: ts.indexed_multiplication(KERNEL[None], [[1, 7, 1]], X),
        lambda a: -(a[:, [1, 7, 1]] @ KERNEL.T)[None],
    ),
    "real part": (ts.real_part, np.real),
    "imag part": (ts.imag_part, np.imag),
    "embedding": (ts.complex_embedding, lambda a: a + 0j),
    "pointwise sum": (
        lambda X: ts.pointwise_sum(grad(X).range, weights=[1, 2]) @ grad(X),
        lambda a: difference(a, 0) + 2 * difference(a, 1),
    ),
    "pointwise inner": (
        lambda X: ts.pointwise_inner(grad(X).range.element([C, 0])) @ grad(X),
        lambda a: C * difference(a, 0),
    ),
    "column": (
        lambda X: ts.block_column([ts.identity(X), ts.sampling(X, [1])]),
        lambda a: np.append(a, a[0, 1]),
    ),
    "row": (
        lambda X: ts.block_row([ts.scaling(X, 2), ts.identity(X)]) @ grad(X),
        lambda a: 2 * difference(a, 0) + difference(a, 1),
    ),
    "diagonal": (
        lambda X: ts.block_diagonal([ts.scaling(X, 2), ts.identity(X)]) @ grad(X),
        lambda a: [2 * difference(a, 0), difference(a, 1)],
    ),
    "blocks": (
        lambda X: ts.block_operator([[None, ts.identity(X)], [ts.scaling(X, 2), None]]) @ grad(X),
        lambda a: [difference(a, 1), 2 * difference(a, 0)],
    ),
    "component": (
        lambda X: ts.component_projection(grad(X).range, -1) @ grad(X),
        lambda a: difference(a, 1),
    ),
    "algebra": (
        lambda X: -(np.float32(3) * ts.identity(X) - C * ts.scaling(X, 2) / 4) + ts.identity(X),
        lambda a: (C / 2 - 2) * a,
    ),
}


@pytest.mark.parametrize("name", LINEAR)
def test_linear_operators_have_their_values_and_exact_adjoints(name, dtype, device):
    make, formula = LINEAR[name]
    X = weighted_grid(SHAPE, dtype, device)
    A, a = make(X), random(SHAPE, dtype)
    assert A.is_linear
    assert_close(A @ X.element(a), formula(a))
    x, y = X.normal(1), A.range.normal(2)
    scale = A(x).norm() * y.norm() * (1e-5 if dtype in ("float32", "complex64") else 1e-13)
    assert A(x).inner(y).real == pytest.approx(x.inner(A.H(y)).real, abs=scale)
    assert ts.check_adjoint(A)


def test_the_fourier_transform_keeps_a_gaussian(device):
    U = ts.uniform_grid(-20, 20, 4096, dtype="complex128", device=device)
    F = ts.fourier_transform(U)
    x = U.element(np.exp(-(host(U.nodes(0)) ** 2) / 2))
    np.testing.assert_allclose(host(F(x)), np.exp(-(host(F.range.nodes(0)) ** 2) / 2), atol=1e-5)
    assert_close(F.inverse()(F(x)), x)


ANALYTIC = "square reciprocal sqrt exp expm1 log log1p sin cos tanh"
NONLINEAR = {
    "power": (lambda X: ts.power_operator(X, 1.5), lambda a: a**1.5),
    "modulus": (ts.modulus, abs),
    "product": (
        lambda X: ts.entrywise_product(ts.identity(X), ts.identity(X) + 1),
        lambda a: a * (a + 1),
    ),
    "norm": (
        lambda X: ts.pointwise_norm(grad(X).range, exponent=3) @ grad(X),
        lambda a: np.cbrt(abs(difference(a, 0)) ** 3 + abs(difference(a, 1)) ** 3),
    ),
    "affine": (lambda X: C - ts.scaling(X, 2), lambda a: C - 2 * a),
    **{
        name: (lambda X, name=name: ts.entrywise_operator(X, name), getattr(np, name))
        for name in ANALYTIC.split()
    },
}


@pytest.mark.parametrize("name", NONLINEAR)
def test_nonlinear_operators_have_their_values_and_derivatives(name, dtype, device):
    make, formula = NONLINEAR[name]
    X = weighted_grid(SHAPE, dtype, device)
    a = (0.5 + 0.2 * np.sin(random(SHAPE, dtype).real)).astype(dtype)
    A = make(X)
    assert not A.is_linear
    assert_close(A(X.element(a)), formula(a))
    assert ts.check_derivative(A, X.element(a))


def test_outputs_and_coefficients():
    X = ts.TensorSpace(3, dtype="complex128")
    out = np.array([1, 2, 3j])
    ts.scaling(X, 2)(out, out, alpha=1j, beta=3)
    assert_close(out, (2j + 3) * np.array([1, 2, 3j]))


def test_sums_stay_linear_and_are_refused_before_the_stack_overflows():
    one = ts.identity(ts.TensorSpace(1))
    assert float(sum([one * 2] * 1900).H([1])) == 3800
    with pytest.raises(RecursionError):
        sum([one] * 20000)


def test_norms_and_inverses():
    X = ts.TensorSpace(48)
    A = ts.matrix_operator(M, X, ts.TensorSpace(5))
    assert ts.operator_norm(A, tolerance=1e-9, max_applications=900) == pytest.approx(
        np.linalg.norm(M, 2)
    )
    assert (A.known_norm(), ts.scaling(X, -3).known_norm()) == (None, 3)
    assert_close(ts.with_inverse(A, A.conj_transpose()).inverse()(np.ones(5)), M.sum(0))
    assert "(matrix_operator.H @ matrix_operator)" in repr(A.H @ A)


def test_functions_make_operators_with_exact_adjoints(dtype):
    X, Y = weighted_grid((7,), dtype), ts.TensorSpace(7, dtype=dtype).with_weight(3)
    A = ts.linear_operator(X, Y, np.cumsum, lambda y: np.cumsum(y[::-1])[::-1])
    assert_close(A(np.ones(7)), np.arange(1.0, 8))
    assert ts.check_adjoint(A)
    assert not ts.check_adjoint(ts.linear_operator(X, Y, np.cumsum, np.cumsum))


def test_functions_make_nonlinear_operators(device):
    X = weighted_grid((5,), device=device)
    square = ts.nonlinear_operator(X, X, lambda x: x * x, lambda x: 2 * ts.multiplication(x))
    cube = ts.entrywise_operator(X, lambda x: x**3, lambda x: 3 * x**2)
    assert_close((cube @ square)([1, 2, 0, -1, 1]), [1.0, 64, 0, 1, 1])
    assert ts.check_derivative(cube @ square, X.normal(0))


X = ts.uniform_grid(SHAPE)
SINGLE = X.astype("float32")


def overwrite(x):
    x += 1


@pytest.mark.parametrize(
    ("error", "words", "call"),
    [
        (ValueError, "'symmetric'", lambda: ts.gradient(X, pad="mirror")),
        (ValueError, "its derivative", lambda: ts.entrywise_operator(X, "atan")),
        (ts.SpaceError, "float", lambda: ts.identity(X) @ ts.identity(SINGLE)),
        (ts.SpaceError, "float", lambda: ts.identity(X) + ts.identity(SINGLE)),
        (ts.SpaceError, "float", lambda: ts.gradient(X, ts.power_space(SINGLE, 2))),
        (ts.SpaceError, "float", lambda: ts.block_row([ts.identity(X), ts.identity(SINGLE)])),
        (
            ts.SpaceError,
            "complex",
            lambda: ts.block_column([ts.identity(X), ts.complex_embedding(X)]),
        ),
        (ts.SpaceError, "precision", lambda: ts.linear_operator(X, SINGLE, np.copy)),
        (ts.SpaceError, "float", lambda: ts.identity(X)(SINGLE.one())),
        (ts.ShapeError, "block", lambda: ts.block_column([])),
        (ts.ShapeError, r"\(48,\)", lambda: ts.identity(X)(np.zeros(48))),
        (ts.ShapeError, "your function", lambda: ts.linear_operator(X, X, np.ravel)(X.one())),
        (TypeError, "NoneType", lambda: ts.linear_operator(X, X, lambda x: None)(X.one())),
        (TypeError, "complex", lambda: 1j * ts.identity(X)),
        (TypeError, "float64 to int64", lambda: ts.sampling(X, [1.5])),
        (TypeError, "bool to int64", lambda: ts.sampling(X, np.ones(SHAPE, bool))),
        (
            TypeError,
            "Operator",
            lambda: ts.nonlinear_operator(X, X, np.sin, np.cos).derivative(X.one()),
        ),
        (ValueError, "read-only", lambda: ts.linear_operator(X, X, overwrite)(X.one())),
        (ValueError, "not linear", lambda: ts.modulus(X).H),
        (ValueError, "out", lambda: ts.identity(X)(X.one(), beta=1)),
        (IndexError, "48", lambda: ts.sampling(X, [48])),
        (ZeroDivisionError, "zero", lambda: ts.identity(X) / 0),
        (KeyError, "own", lambda: ts.linear_operator(X, X, lambda x: {}["own"])(X.one())),
    ],
)
def test_bad_input_is_named(error, words, call):
    with pytest.raises(error, match=words):
        call()
