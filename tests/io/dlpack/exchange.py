"""Passes arrays to and from NumPy, or on a GPU CuPy and PyTorch, while their work is still queued.

Each side adds 1 many times on a stream of its own, so a missing wait loses some of the additions.
usage: exchange.py BRIDGE
"""

import contextlib
import ctypes
import gc
import sys
import unittest
from importlib import import_module
from importlib.util import find_spec

POINTER = ctypes.c_void_p
FRESH, USED = b"dltensor_versioned", b"used_dltensor_versioned"
CPU, CUDA = 1, 2
TIMES = 300

python = ctypes.pythonapi
python.PyCapsule_GetPointer.argtypes = python.PyCapsule_SetName.argtypes = (
    ctypes.py_object,
    ctypes.c_char_p,
)
python.PyCapsule_GetPointer.restype = POINTER
python.PyCapsule_New.argtypes = POINTER, ctypes.c_char_p, POINTER
python.PyCapsule_New.restype = ctypes.py_object

bridge = ctypes.CDLL(sys.argv.pop(1))
bridge.bridge_stream.restype = bridge.bridge_give.restype = POINTER
bridge.bridge_take.argtypes = bridge.bridge_give.argtypes = (POINTER,)
bridge.bridge_make.argtypes = (ctypes.c_int64,)


def take(array):
    capsule = array.__dlpack__(stream=bridge.bridge_stream(), max_version=(1, 0))
    bridge.bridge_take(python.PyCapsule_GetPointer(capsule, FRESH))
    python.PyCapsule_SetName(capsule, USED)


class Given:
    def __dlpack_device__(self):
        return CUDA if bridge.bridge_stream() else CPU, 0

    def __dlpack__(self, stream=None, **_):
        return python.PyCapsule_New(bridge.bridge_give(stream), FRESH, None)


class Exchange:
    """The tests, for a library `name` and its `stream`, `zeros` and `address`."""

    size = 1 << 26

    def setUp(self):
        if bool(bridge.bridge_stream()) == (self.name == "numpy") or not find_spec(self.name):
            self.skipTest(f"{self.name} is missing, or for another device")
        self.xp = import_module(self.name)
        self.first, self.second = self.stream(), self.stream()

    def count_up(self, array):
        for _ in range(TIMES):
            array += 1

    def assert_all(self, array, value):
        self.assertEqual((float(array.min()), float(array.max())), (value, value))

    def test_their_array_comes_back_in_order_and_without_a_copy(self):
        for _ in range(2):  # the first time, loading kernels and adopting streams make all wait
            with self.first:
                theirs = self.zeros()
                self.count_up(theirs)
                take(theirs)
            bridge.bridge_count_up(TIMES)
            with self.second:
                back = self.xp.from_dlpack(Given())
                self.count_up(back)
                self.assertEqual(self.address(back), self.address(theirs))
                self.assert_all(back, 3 * TIMES)
            bridge.bridge_drop()

    def test_their_entries_live_while_we_hold_them(self):
        with self.first:
            take(self.zeros() + 7)
            gc.collect()
            bystander = self.zeros()
            bridge.bridge_count_up(1)
            self.assert_all(self.xp.from_dlpack(Given()), 8)
            self.assert_all(bystander, 0)
        bridge.bridge_drop()

    def test_our_entries_live_while_they_hold_them(self):
        bridge.bridge_make(self.size)
        bridge.bridge_count_up(TIMES)
        with self.second:
            ours = self.xp.from_dlpack(Given())
            bridge.bridge_drop()
            bridge.bridge_make(self.size)
            bridge.bridge_count_up(1)
            self.assert_all(ours, TIMES)
        bridge.bridge_drop()


class NumPy(Exchange, unittest.TestCase):
    name = "numpy"
    size = 1000
    stream = contextlib.nullcontext

    def zeros(self):
        return self.xp.zeros(self.size, "float32")

    def address(self, array):
        return array.ctypes.data


class CuPy(Exchange, unittest.TestCase):
    name = "cupy"
    zeros = NumPy.zeros

    def stream(self):
        STREAMS.append(self.xp.cuda.Stream(non_blocking=True))
        return STREAMS[-1]

    def address(self, array):
        return array.data.ptr


class PyTorch(Exchange, unittest.TestCase):
    name = "torch"

    def stream(self):
        return self.xp.cuda.stream(self.xp.cuda.Stream())

    def zeros(self):
        return self.xp.zeros(self.size, device="cuda")

    def address(self, array):
        return array.data_ptr()


STREAMS = []  # must outlive the queues that adopt them

if __name__ == "__main__":
    bridge.bridge_start()
    result = unittest.main(exit=False, verbosity=2).result
    bridge.bridge_stop()
    sys.exit(not result.wasSuccessful() or (77 if len(result.skipped) == result.testsRun else 0))
