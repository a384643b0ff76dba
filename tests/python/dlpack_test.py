import gc
import weakref

import numpy as np
import pytest

import tenspace as ts
from support import assert_close, needs_gpu, random


@pytest.mark.parametrize("view", [np.s_[:, :], np.s_[::2, 1:], np.s_[::-1, ::-3]])
def test_numpys_memory_is_shared(view, dtype):
    a = random((6, 7), dtype).T[view]
    expected = 2 * a
    x = ts.TensorSpace(a.shape, dtype=dtype).element(a, copy=False)
    x *= 2
    assert_close(a, expected)
    assert_close(np.from_dlpack(x), expected)


def test_our_memory_is_shared_and_outlives_its_element():
    x = ts.TensorSpace(2**20).one()
    a = np.from_dlpack(x)
    a[0] = 5
    assert float(x[0]) == 5
    assert np.shares_memory(a, np.asarray(x))
    assert not np.shares_memory(a, np.array(x))
    assert not np.shares_memory(a, np.from_dlpack(x, copy=True))
    del x
    ts.TensorSpace(2**20).zero()
    ts.release_cached_memory()
    assert a.sum() == 2**20 + 4


def test_a_shared_array_lives_as_long_as_its_last_user():
    a = np.full(4, 3.0)
    is_alive = weakref.ref(a)
    A = ts.multiplication(ts.TensorSpace(4), a)
    del a
    gc.collect()
    assert_close(A([1, 2, 3, 4]), [3.0, 6, 9, 12])
    del A
    assert is_alive() is None


@pytest.mark.parametrize("own", ["uint8", ">f8", "float16", "float32", "bool"])
def test_other_types_are_converted_unless_that_is_forbidden(own):
    a = np.array([0, 1, 1], own)
    X = ts.TensorSpace(3)
    assert_close(X.element(a), [0.0, 1, 1])
    with pytest.raises(ValueError, match="only a copy"):
        X.element(a, copy=False)
    with pytest.raises(TypeError, match="output"):
        ts.identity(X)(X.one(), out=a)


def test_entries_that_are_not_aligned_are_converted():
    a = np.zeros(25, "uint8")[1:].view("float64")
    a[:] = [1, 2, 3]
    assert_close(ts.TensorSpace(3).element(a), [1.0, 2, 3])


WRITES = [
    lambda x: x.assign(1),
    lambda x: x.__iadd__(1),
    lambda x: x.__setitem__(0, 1),
    lambda x: x[1:].assign(1),
    lambda x: ts.lincomb(1, x, 1, x, out=x),
    lambda x: ts.identity(x.space)(x, out=x),
    lambda x: ts.l1(x.space).prox(1, x, out=x),
    lambda x: ts.cg(x, ts.identity(x.space), x.copy()),
    lambda x: ts.SolverState().load(__file__, x),
    ts.remove_rings,
]


@pytest.mark.parametrize("write", WRITES)
def test_read_only_entries_stay_as_they_are(write):
    a = np.full((2, 3), 5.0)
    a.flags.writeable = False
    x = ts.TensorSpace((2, 3)).element(a)
    with pytest.raises(ValueError, match="read-only"):
        write(x)
    assert (a == 5).all()
    assert not np.from_dlpack(x).flags.writeable
    assert x.copy().is_writable


def test_overlapping_windows_are_read_only():
    windows = np.lib.stride_tricks.sliding_window_view(np.arange(4.0), 2, writeable=True)
    assert not ts.TensorSpace((3, 2)).element(windows).is_writable


class OldProducer:
    def __init__(self, array):
        self.__dlpack__ = lambda stream=None: array.__dlpack__()
        self.__dlpack_device__ = array.__dlpack_device__


def test_the_old_protocol_is_read_only():
    X = ts.TensorSpace(3)
    x = X.element(OldProducer(X.one()))
    assert (x.norm() ** 2, x.is_writable) == (pytest.approx(3), False)


def test_an_unused_capsule_frees_its_entries():
    before = ts.memory_usage()["current_bytes"]
    ts.TensorSpace(1000).one().__dlpack__(max_version=(1, 0))
    assert ts.memory_usage()["current_bytes"] == before


@needs_gpu
def test_nothing_goes_through_the_host_in_silence():
    on_gpu, on_cpu = ts.TensorSpace(3, device="cuda"), ts.TensorSpace(3)
    x = on_gpu.element(np.arange(3.0))
    for call in [
        lambda: np.asarray(x),
        lambda: on_cpu.element(x),
        lambda: ts.identity(on_gpu)(np.zeros(3)),
        lambda: ts.identity(on_gpu)(x, out=np.zeros(3)),
        lambda: x + np.zeros(3),
        lambda: ts.linear_operator(on_gpu, on_gpu, lambda v: np.zeros(3))(x),
    ]:
        with pytest.raises(ts.DeviceError):
            call()
    assert_close(np.from_dlpack(x, device="cpu"), [0.0, 1, 2])


@needs_gpu
def test_cupys_memory_is_shared(dtype):
    cupy = pytest.importorskip("cupy")
    a = cupy.ones((4, 6), dtype)[:, ::2]
    x = ts.TensorSpace((4, 3), dtype=dtype, device="cuda").element(a)
    x += 1
    assert cupy.from_dlpack(x).data.ptr == a.data.ptr
    assert (a == 2).all()
    assert_close(x.space.element(cupy.ones((4, 3), "int32")), np.ones((4, 3)))


@needs_gpu
def test_streams_are_ordered():
    cupy = pytest.importorskip("cupy")
    X = ts.uniform_grid((4096, 4096), dtype="float32", device="cuda")
    halve = ts.scaling(X, 0.5)
    with cupy.cuda.Stream(non_blocking=True):
        a = cupy.zeros(X.shape, "float32")
        for _ in range(256):
            a += 1
        x = X.element(a)
        for _ in range(200):
            x += 1
        halve(x, out=x)
        assert (cupy.from_dlpack(x) == 228).all()
        for _ in range(200):
            x += 1
        ts.synchronize()
        assert (a == 428).all()
