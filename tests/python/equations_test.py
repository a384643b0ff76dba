import numpy as np
import pytest

import tenspace as ts
from support import assert_close, host, random


def test_sparse_algebra_is_dense_algebra(dtype, device):
    a, b = (random((5, 5), dtype, seed) * (random((5, 5), seed=seed + 2) > 0) for seed in (0, 1))
    A, B = ts.csr_from_dense(a, device=device), ts.csr_from_dense(b).to(device)
    assert (A.shape, A.nnz, A.dtype, A.device) == ((5, 5), np.count_nonzero(a), dtype, device)
    assert_close((2 * A @ B.T - A / 4 + -B).to_dense(), 2 * a @ b.T - a / 4 - b)
    assert_close(A @ [1, 2, 3, 4, 5], a @ [1, 2, 3, 4, 5])
    assert_close([1, 2, 3, 4, 5] @ A, [1, 2, 3, 4, 5] @ a)
    assert_close(A.rows(1, None, 2).to_dense(), a[1::2])
    assert_close(A.with_values(np.ones(A.nnz)).diagonal(1), 1.0 * (np.diag(a, 1) != 0))
    lower = A + ts.csr_from_diagonal(np.full(5, 9), dtype=dtype, device=device)
    expected = np.linalg.solve(np.tril(a + 9 * np.eye(5)), np.ones(5))
    assert_close(ts.solve_triangular(lower, [1] * 5, lower=True), expected)


def test_matrices_come_from_triplets_and_arrays(device):
    A = ts.csr_from_triplets(
        (2, 3), [1, 0, 1], np.array([2, 0, 2], "uint8"), [1, 2, 3], device=device
    )
    assert_close(A.to_dense(), [[2.0, 0, 0], [0, 0, 4]])
    same = ts.csr_from_arrays(A.shape, host(A.row_starts), host(A.column_indices), A.values)
    assert_close(same.to_dense(), A.to_dense())
    with pytest.raises(IndexError):
        ts.csr_from_triplets((2, 3), [2], [0], [1.0])
    with pytest.raises(TypeError, match="float32"):
        A + ts.csr_from_dense(np.ones((2, 3), "float32"), device=device)


@pytest.mark.parametrize("make", [ts.jacobi, ts.ilu0, ts.symmetric_gauss_seidel])
def test_a_linear_profile_solves_laplaces_equation(make, dtype, device):
    U = ts.uniform_grid([0, 0], [1, 2], (8, 6), dtype=dtype, device=device)
    left = ts.dirichlet(np.ones(6, int))
    for right in [ts.dirichlet(4), ts.neumann(6), ts.robin(1, 10)]:
        A = ts.diffusion(U, np.full((8, 6), 2), [(left, right), ts.periodic()])
        u = U.zero()
        assert ts.gmres(u, A, U.zero(), make(A), tolerance=1e-6, restart=48).iterations > 0
        expected = np.broadcast_to(1 + 3 * host(U.coordinate(0)), (8, 6))
        np.testing.assert_allclose(host(u), expected, atol=1e-3)


def test_fast_poisson_inverts_the_laplacian(dtype, device):
    U = ts.uniform_grid((8, 6), dtype=dtype, device=device)
    x = U.normal(0)
    faces = [ts.dirichlet(), ts.neumann()]
    assert_close(ts.fast_poisson(U, faces)(-ts.laplacian(U, faces)(x)), x)
    assert_close(ts.fast_poisson(U, "periodic", 2)(2 * x - ts.laplacian(U, pad="periodic")(x)), x)


def test_a_local_operator_has_its_matrix(device):
    A = ts.csr_from_operator(ts.laplacian(ts.uniform_grid(4, device=device)))
    assert_close(A.to_dense(), np.eye(4, k=1) + np.eye(4, k=-1) - 2 * np.eye(4))
    with pytest.raises(ts.LinAlgError):
        ts.ilu0(0 * A)
