"""Signals, threads, forks and the end of the process."""

import gc
import os
import signal
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

import tenspace as ts
from support import assert_close, denoising, needs_gpu, run_script

FOR_EVER = 10**9

signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job ignores it


def seconds_of(work):
    start = time.perf_counter()
    work()
    ts.synchronize()
    return time.perf_counter() - start


def interrupt(solve, after=0.3):
    """Sends Ctrl-C from another thread, which needs the GIL to do so."""
    timer = threading.Timer(after, os.kill, (os.getpid(), signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        solve()
    timer.join()


def test_ctrl_c_keeps_the_last_iterate(device):
    x, f, g, G = denoising((700, 700), device=device)
    start = f(x)
    getting_there = seconds_of(lambda: ts.pdhg(x.copy(), f, g, G, max_iterations=20))
    rarely = {"callback": print, "callback_every": FOR_EVER}
    interrupt(
        lambda: ts.pdhg(x, f, g, G, max_iterations=FOR_EVER, **rarely), 0.3 + 2 * getting_there
    )
    assert f(x) + g(G(x)) < 0.8 * start


@pytest.mark.parametrize("name", ["pdhg", "cg", "gmres"])
def test_ctrl_c_keeps_the_state(name, device):
    x, *problem = denoising((700, 700), device=device)
    if name != "pdhg":
        line = ts.uniform_grid(10**6, device=device)
        x, problem = line.zero(), (-ts.laplacian(line), line.one())
    solve, state, expected = getattr(ts, name), ts.SolverState(), x.copy()
    interrupt(lambda: solve(x, *problem, max_iterations=FOR_EVER, state=state))
    solve(x, *problem, max_iterations=3, state=state)
    solve(expected, *problem, max_iterations=state.iterations, state=ts.SolverState())
    assert_close(x, expected)


def test_ctrl_c_in_a_function_keeps_the_state():
    x, f, g, G = denoising()
    slow = ts.custom_functional(f.space, prox=lambda *given: time.sleep(0.02) or f.prox(*given))
    state, expected = ts.SolverState(), x.copy()
    steps = {"tau": 0.3, "sigma": 0.3, "primal_convexity": 0}
    interrupt(lambda: ts.pdhg(x, slow, g, G, max_iterations=FOR_EVER, state=state, **steps))
    assert state.iterations > 0
    ts.pdhg(expected, f, g, G, max_iterations=state.iterations, **steps)
    assert_close(x, expected)


def test_ctrl_c_in_an_inner_solve_keeps_the_state():
    x, _, g, G = denoising((100, 100))
    f, state = ts.quadratic_form(G.H @ G).tilted(x.space.normal(0)), ts.SolverState()
    first = seconds_of(lambda: ts.pdhg(x, f, g, G, tau=9, max_iterations=1, state=state))
    for share in (0.1, 0.3, 0.6, 3):  # in the set-up, the first iteration and a later one
        before = state.iterations
        interrupt(
            lambda: ts.pdhg(x, f, g, G, tau=9, max_iterations=FOR_EVER, state=state), share * first
        )
        assert state.iterations >= before > 0
    assert state.iterations > 1


def test_ctrl_c_stops_a_power_iteration(device):
    X = ts.uniform_grid((700, 700), device=device)
    A = ts.gradient(X) @ ts.laplacian(X)
    interrupt(lambda: ts.operator_norm(A, max_applications=FOR_EVER, tolerance=0))


def test_threads_solve_side_by_side(device):
    x, f, g, G = denoising((64, 64), device=device)
    own_f = ts.custom_functional(f.space, prox=f.prox)

    def solve(fit):
        y = x.copy()
        ts.pdhg(y, fit, g, G, tau=0.3, sigma=0.3, primal_convexity=0, max_iterations=400)
        return y

    with ThreadPoolExecutor(4) as pool:
        for y in pool.map(solve, [f, own_f] * 4):
            assert_close(y, solve(f), 1000)


def test_a_function_is_dropped_with_its_operator():
    def forward(x):
        return x

    X = ts.TensorSpace(1)
    A = 2 * ts.linear_operator(X, X, forward)
    is_alive = weakref.ref(forward)
    del forward
    gc.collect()
    assert float(A([1])) == 2
    del A
    assert is_alive() is None


class Model:
    def __init__(self):
        X = ts.TensorSpace(1)
        self.A = ts.linear_operator(X, X, self.double, self.double)
        self.f = (
            ts.custom_functional(X, value=self.value)
            @ ts.block_row([self.A]).H.H
            @ ts.block_column([self.A.H])
        )

    def double(self, x):
        return 2 * x

    def value(self, x):
        return float(x)


def test_a_cycle_through_a_function_is_collected_once_nothing_uses_it():
    model = Model()
    is_alive, f = weakref.ref(model), 3 * model.f
    del model
    gc.collect()
    assert f([1]) == 12
    del f
    gc.collect()
    assert is_alive() is None


def test_a_derivative_keeps_its_functions():
    X = ts.TensorSpace(1)
    D = ts.nonlinear_operator(X, X, abs, lambda x: Model().A).derivative([1])
    gc.collect()
    assert float(D.H([1])) == 2


def test_import_needs_no_other_package():
    code = (
        "import sys, tenspace; print({'numpy', 'scipy', 'odl', 'torch', 'tqdm'} & set(sys.modules))"
    )
    assert run_script(code) == "set()\n"


def test_objects_may_live_until_exit(device, tmp_path):
    code = """
        import atexit, sys
        atexit.register(lambda: print(x.norm()))
        import numpy as np, tenspace as ts

        X = ts.TensorSpace(4, device=sys.argv[1])
        x, state = X.element(np.ones(4)), ts.SolverState()
        A = ts.linear_operator(X, X, lambda v: v, lambda v: v)
        ts.cg(X.zero(), A, x, state=state)
        shared, capsule = np.from_dlpack(x.to("cpu")), x.__dlpack__()
        log = open(sys.argv[2], "w")
        log.write("flushed")
    """
    assert run_script(code, device, tmp_path / "log") == "2.0\n"
    assert (tmp_path / "log").read_text() == "flushed"


@pytest.mark.parametrize("pause", [None, 0, 1000])
def test_a_daemon_thread_may_be_solving_at_exit(pause, device):
    code = f"""
        import sys, threading, time
        import tenspace as ts

        X = ts.uniform_grid(10**6, device=sys.argv[1])
        options = {{"max_iterations": 10**9}}
        if {pause is not None}:
            options["callback"] = lambda *_: time.sleep({pause})
        problem = X.zero(), -ts.laplacian(X), X.one()
        threading.Thread(target=ts.cg, args=problem, kwargs=options, daemon=True).start()
        time.sleep(0.3)
    """
    assert run_script(code, device) == ""


FORK = """
    import os, signal, sys, warnings
    import numpy as np, tenspace as ts

    warnings.simplefilter("ignore", DeprecationWarning)
    X = ts.uniform_grid((512, 512), device=sys.argv[1])
    F = ts.centred_fourier_transform(X)
    M = ts.right_multiplication(np.eye(512), X, X)
    x = X.one()
    work = lambda: round(F(M(x + x)).norm())
    assert work() == 1024
    if os.fork() == 0:
        signal.alarm(60)
        try:
            print(work())
        except ts.DeviceError:
            print("refused")
        sys.exit()
    print(os.wait()[1], work())
"""


def test_a_forked_child_computes_on_the_cpu():
    assert run_script(FORK, "cpu") == "1024\n0 1024\n"


def test_a_fork_waits_for_a_thread_that_holds_a_lock():
    code = """
        import os, signal, threading, warnings
        import tenspace as ts

        warnings.simplefilter("ignore", DeprecationWarning)
        F = ts.discrete_fourier_transform(ts.TensorSpace((200, 200)))
        x = F.domain.one()

        def transform():
            while True:
                F(x)

        threading.Thread(target=transform, daemon=True).start()
        for _ in range(8):
            if os.fork() == 0:
                signal.alarm(20)
                os._exit(0 if F(x)[0, 0] == 40000 else 1)
            print(os.wait()[1], end="", flush=True)
    """
    assert run_script(code) == "0" * 8


@needs_gpu
def test_a_forked_child_is_refused_the_gpu():
    assert run_script(FORK, "cuda") == "refused\n0 1024\n"
