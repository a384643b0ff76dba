"""Prints the table of iterations in ../krylov_counts_test.cpp, which SciPy 1.17 gave."""

import numpy as np
from scipy import sparse
from scipy.sparse import linalg

SIDE = 32
TOLERANCE = 1e-8


def model(drift, shift):
    """Five points with conductances from 1 to 100, a drift along the rows and a shift."""
    matrix = sparse.lil_matrix((SIDE**2, SIDE**2))
    for i, j in np.ndindex(SIDE, SIDE):
        row = i * SIDE + j
        matrix[row, row] = shift
        for di, dj in ((-1, 0), (0, -1), (0, 1), (1, 0)):
            k = 10 ** (1 + np.sin(0.3 * (i + di / 2)) * np.cos(0.2 * (j + dj / 2)))
            matrix[row, row] += k
            if 0 <= i + di < SIDE and 0 <= j + dj < SIDE:
                matrix[row, row + di * SIDE + dj] = -k + drift * dj
    return matrix.tocsr()


def preconditioners(matrix):
    dense = matrix.toarray()
    diagonal = np.diag(np.diag(dense))
    yield "none", None
    yield "jacobi", np.linalg.inv(diagonal)
    yield "gauss_seidel", np.linalg.inv(np.triu(dense)) @ diagonal @ np.linalg.inv(np.tril(dense))
    factors = dense.copy()
    for i, k in zip(*np.nonzero(np.tril(dense, -1)), strict=True):
        factors[i, k] /= factors[k, k]
        factors[i, k + 1 :] -= factors[i, k] * factors[k, k + 1 :] * (dense[i, k + 1 :] != 0)
    yield "ilu0", np.linalg.inv((np.tril(factors, -1) + np.eye(len(dense))) @ np.triu(factors))


def iterations(solver, matrix, load, inverse):
    residuals = []
    if solver == "gmres":
        options = {"rtol": TOLERANCE, "callback": residuals.append, "callback_type": "pr_norm"}
        linalg.gmres(matrix, load, M=inverse, **options)
        return len(residuals)

    # Each has a stopping test of its own, so the true residual decides.
    def record(x):
        residuals.append(np.linalg.norm(load - matrix @ x) / np.linalg.norm(load))

    getattr(linalg, solver)(matrix, load, M=inverse, rtol=1e-15, maxiter=2000, callback=record)
    return 1 + int(np.argmax(np.array(residuals) <= TOLERANCE))


def main():
    load = np.cos(np.arange(SIDE**2) ** 2)
    for solver, drift in (("cg", 0), ("minres", 0), ("gmres", 2), ("bicgstab", 2)):
        matrix = model(drift, 0)
        counts = {name: iterations(solver, matrix, load, m) for name, m in preconditioners(matrix)}
        print(solver, counts)
    print("indefinite minres", iterations("minres", model(0, -1), load, None))

    matrix, damping = model(2, 0), 20
    for limit in range(1, 2000):
        x = linalg.lsqr(matrix, load, damping, atol=0, btol=0, iter_lim=limit)[0]
        gradient = matrix.T @ (load - matrix @ x) - damping**2 * x
        if np.linalg.norm(gradient) <= TOLERANCE * np.linalg.norm(matrix.T @ load):
            print("lsqr", limit)
            break


if __name__ == "__main__":
    main()
