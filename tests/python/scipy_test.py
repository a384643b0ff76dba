import numpy as np
import pytest

import tenspace as ts
from support import assert_close, host, needs_gpu, random, weighted_grid

sparse = pytest.importorskip("scipy.sparse")
linalg = pytest.importorskip("scipy.sparse.linalg")


def test_scipy_gets_the_matrix_and_its_plain_transpose(dtype):
    M = random((5, 12), dtype)
    op = ts.matrix_operator(M, weighted_grid((3, 4), dtype), weighted_grid((5,), dtype)).to_scipy()
    assert (op.shape, op.dtype) == (M.shape, dtype)
    assert_close(op @ np.eye(12), M)
    assert_close(op.H @ np.eye(5), M.conj().T)
    assert_close(op @ np.full(12, 1j, "complex64"), 1j * M.sum(1))


def test_scipys_solvers_run_on_our_operators():
    op = ts.laplacian(ts.uniform_grid(30)).to_scipy()
    lowest = linalg.eigsh(op, k=1, which="SA", v0=random(30), return_eigenvectors=False)
    assert lowest == pytest.approx(-2 - 2 * np.cos(np.pi / 31))
    x, _ = linalg.cg(-op, np.ones(30), rtol=1e-12)
    assert_close(x, np.arange(1, 31) * np.arange(30, 0, -1) / 2, 1e6)


@pytest.mark.parametrize("kind", [sparse.coo_array, sparse.csc_matrix, linalg.aslinearoperator])
def test_our_solvers_run_on_scipys_operators(kind, dtype):
    M = random((12, 12), dtype) + 9 * np.eye(12, dtype=dtype)
    X = weighted_grid((3, 4), dtype)
    A = ts.from_scipy(kind(M), X)
    assert ts.check_adjoint(A)
    x = X.zero()
    ts.lsqr(x, A, X.one(), tolerance=1e-6)
    np.testing.assert_allclose(host(x).ravel(), np.linalg.solve(M, np.ones(12)), atol=1e-4)
    assert ts.from_scipy(kind(M[:5])).range == ts.TensorSpace(5, dtype=dtype)


def test_sparse_matrices_go_both_ways(dtype):
    M = sparse.random_array((6, 9), density=0.3, rng=0).astype(dtype)
    assert (ts.csr_from_scipy(M).to_scipy() != M).nnz == 0


def test_what_has_no_matrix_is_refused():
    X = ts.TensorSpace(4)
    with pytest.raises(ValueError, match="not linear"):
        ts.modulus(X).to_scipy()
    with pytest.raises(TypeError, match="complex_space"):
        ts.discrete_fourier_transform(X).to_scipy()
    with pytest.raises(TypeError, match="from_scipy"):
        ts.cg(X.zero(), sparse.eye_array(4), X.one())
    with pytest.raises(ts.ShapeError):
        ts.from_scipy(linalg.aslinearoperator(np.eye(3)), X)


@needs_gpu
def test_on_a_gpu_cupy_stands_for_scipy():
    cupy = pytest.importorskip("cupy")
    cupy_linalg = pytest.importorskip("cupyx.scipy.sparse.linalg")
    A = -ts.laplacian(ts.uniform_grid(30, device="cuda"))
    expected = np.arange(1, 31) * np.arange(30, 0, -1) / 2
    assert_close(cupy_linalg.cg(A.to_scipy(), cupy.ones(30))[0].get(), expected, 1e9)
    for theirs in [A.to_scipy(), ts.csr_from_operator(A).to_scipy()]:
        x = cupy.zeros(30)
        ts.cg(x, ts.from_scipy(theirs), cupy.ones(30), tolerance=1e-12)
        assert_close(x.get(), expected, 1e6)
