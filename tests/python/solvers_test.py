import numpy as np
import pytest

import tenspace as ts
from support import assert_close, denoising, host, random, weighted_grid

D = 1 + abs(random(12, seed=2))


def solve_lasso(name, x, A, b, **options):
    """Minimises norm(A x - b) ** 2 / 2 + l1(x)."""
    fit = 0.5 * ts.l2_squared(A.range).translated(b)
    if name == "fista":
        return ts.fista(x, ts.l1(A.domain), fit @ A, **options)
    return getattr(ts, name)(x, ts.l1(A.domain), [(fit, A)], **options)


@pytest.mark.parametrize("name", ["pdhg", "linearized_admm", "douglas_rachford", "fista"])
def test_proximal_methods_find_the_soft_threshold(name, dtype, device):
    X = weighted_grid((12,), dtype, device)
    b, x = random(12, dtype), X.zero()
    report = solve_lasso(name, x, ts.multiplication(X, D), b, tolerance=1e-5, max_iterations=9000)
    assert (report.converged, report.stop_reason) == (True, "converged")
    np.testing.assert_allclose(
        host(x), np.sign(b) * np.maximum(abs(D * b) - 1, 0) / D**2, atol=3e-3
    )
    assert report.history[-1].iteration == report.iterations


EQUATIONS = {
    "cg": ts.cg,
    "minres": ts.minres,
    "bicgstab": ts.bicgstab,
    "gmres": lambda *given, **options: ts.gmres(*given, restart=5, **options),
    "cgn": ts.cgn,
    "lsqr": ts.lsqr,
    "landweber": ts.landweber,
    "lbfgs": lambda x, A, b, **options: ts.lbfgs(x, ts.l2_squared(A.range) @ (A - b), **options),
}


@pytest.mark.parametrize("name", EQUATIONS)
def test_equations_are_solved(name, dtype, device):
    X = weighted_grid((12,), dtype, device)
    b, x = X.normal(3), X.zero()
    EQUATIONS[name](x, ts.multiplication(X, D), b, tolerance=1e-6)
    np.testing.assert_allclose(host(x), host(b) / D, atol=1e-3)


def test_mlem_finds_the_means(real_dtype, device):
    X = ts.TensorSpace(12, dtype=real_dtype, device=device)
    A, b = ts.multiplication(X, D), X.element(D**2)
    for problem in [(A, b), ([(A, b), (A, b)],)]:
        x = X.one()
        ts.mlem(x, *problem, max_iterations=2)
        assert_close(x, D)


def test_own_options_arrive():
    X = ts.TensorSpace(12)
    A, b = ts.multiplication(X, D), random(12)
    x = np.zeros(12)
    ts.lsqr(x, A, b, damping=2, tolerance=1e-13)
    assert_close(x, D * b / (D**2 + 4), 1e4)
    x = np.zeros(12)
    ts.landweber(x, A, b, ts.nonnegativity(X), step=0.01, max_iterations=1)
    assert_close(x, np.maximum(0.01 * D * b, 0))
    x = np.zeros(12)
    fit = ts.l2_squared(X).translated(b)
    ts.pdhg(x, fit, ts.l1(X), A, tau=0.25, sigma=1e-30, primal_convexity=0, max_iterations=1)
    assert_close(x, b / 3)
    assert ts.cg(np.zeros(12), A, b, A.inverse(), tolerance=1e-12).iterations == 1


def test_arrays_and_matrices_need_no_space():
    M = random((9, 9)) + 9 * np.eye(9)
    for matrix in [M, ts.csr_from_dense(M)]:
        x = np.zeros(9)
        ts.gmres(x, matrix, np.ones(9), ts.jacobi(matrix), tolerance=1e-13)
        assert_close(x, np.linalg.solve(M, np.ones(9)), 1e4)


def test_real_and_complex_terms_mix(device):
    X = ts.uniform_grid(8, device=device)
    F = ts.centred_fourier_transform(X)
    b, x = random(8), X.zero()
    fit = 0.5 * ts.l2_squared(F.range).translated(F(X.element(b)))
    ts.pdhg(x, ts.zero_functional(X), [(fit, F), (ts.l1(X), ts.identity(X))], tolerance=1e-9)
    np.testing.assert_allclose(host(x), np.sign(b) * np.maximum(abs(b) - 1, 0), atol=1e-6)


def test_python_functions_run_inside_a_solver(device):
    x, f, g, G = denoising(device=device)
    own_G = ts.linear_operator(G.domain, G.range, G, G.conj_transpose())
    own_f = ts.custom_functional(f.space, prox=f.prox)
    y = x.copy()
    steps = {"tau": 0.3, "sigma": 0.3, "primal_convexity": 0, "max_iterations": 20}
    assert ts.pdhg(x, f, g, G, **steps).fused
    assert not ts.pdhg(y, own_f, g, own_G, **steps).fused
    assert_close(y, x)


def test_a_callback_sees_iterates_and_may_stop(device):
    x, *problem = denoising(device=device)
    seen = {}

    def look(iterate, progress):
        seen[progress.iteration] = iterate.copy()
        return np.less(progress.iteration, 15)

    report = ts.pdhg(x, *problem, callback=look, callback_every=5)
    assert (report.stop_reason, list(seen)) == ("callback", [5, 10, 15])
    assert x.dist(seen[15]) == 0


def test_an_error_in_a_callback_keeps_the_iterate_and_the_state(device):
    x, *problem = denoising(device=device)
    expected, state = x.copy(), ts.SolverState()
    with pytest.raises(RuntimeError, match="using this state"):
        ts.pdhg(x, *problem, state=state, callback=lambda *_: state.reset(), callback_every=7)
    assert state.iterations == 7
    ts.pdhg(x, *problem, state=state, max_iterations=13)
    ts.pdhg(expected, *problem, max_iterations=20)
    assert_close(x, expected)


def test_a_checkpoint_resumes_on_any_device(dtype, device, tmp_path):
    x, *problem = denoising(dtype=dtype, device=device)
    state = ts.SolverState()
    ts.pdhg(x, *problem, state=state, max_iterations=10)
    state.save(tmp_path / "run.checkpoint")
    ts.pdhg(x, *problem, state=state, max_iterations=10)

    y, *same = denoising(dtype=dtype)
    loaded = ts.SolverState()
    loaded.load(tmp_path / "run.checkpoint", y)
    ts.pdhg(y, *same, state=loaded, max_iterations=10)
    assert loaded.iterations == 20
    assert_close(y, x, 1000)


def test_duals_give_a_warm_start():
    x, f, g, G = denoising()
    state, warm = ts.SolverState(), ts.SolverState()
    cold = ts.pdhg(x, f, g, G, state=state, tolerance=1e-7, max_iterations=10000)
    dual = state.dual(G.range)
    np.testing.assert_allclose(f.gradient(x), -G.H(dual), atol=1e-4)
    warm.start_from([dual])
    assert ts.pdhg(x, f, g, G, state=warm, tolerance=1e-4).iterations < cold.iterations / 4


def test_progress_shows_on_any_stream(capsys):
    ts.pdhg(*denoising(), max_iterations=30, progress=True)
    assert "30/30" in capsys.readouterr().err


x, f, g, G = denoising()
SINGLE = denoising(dtype="float32")


@pytest.mark.parametrize(
    ("error", "words", "call"),
    [
        (ts.SpaceError, "float", lambda: ts.pdhg(SINGLE[0], f, g, G)),
        (ts.SpaceError, "float", lambda: ts.pdhg(x, f, SINGLE[2], G)),
        (ts.SpaceError, "float", lambda: ts.pdhg(x, f, *SINGLE[2:])),
        (ts.SpaceError, "float", lambda: ts.fista(x, f, SINGLE[1])),
        (ts.SpaceError, "float", lambda: ts.lbfgs(x, f, ts.identity(SINGLE[0].space))),
        (ts.SpaceError, "float", lambda: ts.cg(x, G.H @ G, x + 1, ts.identity(SINGLE[0].space))),
        (ts.SpaceError, "complex", lambda: ts.cg(x, ts.complex_embedding(x.space), 1)),
        (TypeError, "output", lambda: ts.pdhg(np.zeros(x.shape, "float32"), f, g, G)),
        (TypeError, "its operator", lambda: ts.pdhg(x, f, g)),
        (TypeError, "real", lambda: ts.mlem(x, ts.complex_embedding(x.space), 1)),
        (ValueError, "subset", lambda: ts.mlem(x, [])),
        (ValueError, "shares", lambda: ts.pdhg(x, f.translated(x), g, G)),
        (
            ValueError,
            "callback_every",
            lambda: ts.pdhg(x, f, g, G, callback=print, callback_every=0),
        ),
        (FileNotFoundError, "missing", lambda: ts.SolverState().load("missing", x)),
        (OSError, "checkpoint", lambda: ts.SolverState().load(__file__, x)),
    ],
)
def test_bad_input_is_named(error, words, call):
    with pytest.raises(error, match=words):
        call()
