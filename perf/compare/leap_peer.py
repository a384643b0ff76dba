"""LEAP's matched cone-beam projectors and its FDK, on the scans of imaging.cpp.

Its footprints are separable, and by default it leaves out the voxels beyond the field of view. So
only times are compared.
"""

import math
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from typing import Any

from .peer import Form, Peer
from .results import Case

METHODS = {"project": "project", "back_project": "backproject", "fbp": "FBP"}


def leap_forms(gpu: int, ones: Callable[[tuple[int, ...]], Any], case: Case) -> Iterator[Form]:
    beam = case.name.split("/")[2] if case.work in METHODS else ""
    if beam not in ("cone", "rolled_cone", "helix"):
        return
    side = int(case.name.split("/")[3])
    leap = import_module("leapctype").tomographicModels()
    leap.set_gpu(gpu)
    middle, degrees = (side - 1) / 2, leap.setAngleArray(side, 360)
    pitch = side / 2 / (2 * math.pi) if beam == "helix" else 0
    roll = 1 if beam == "rolled_cone" else 0
    leap.set_conebeam(
        *[side] * 3, 2, 2, middle, middle, degrees, 2 * side, 4 * side, 0, pitch, roll
    )
    leap.set_volume(side, side, side, 1, 1)
    views, volume = ones((side,) * 3), ones((side,) * 3)
    yield Form("", partial(getattr(leap, METHODS[case.work]), views, volume), tuple)


def leap_host_peers() -> Iterator[Peer]:
    """It takes all the cores that it may run on."""
    ones = partial(import_module("numpy").ones, dtype="float32")
    yield Peer("LEAP", "openmp", partial(leap_forms, -1, ones))


def leap_gpu_peers() -> Iterator[Peer]:
    torch = import_module("torch")
    forms = partial(leap_forms, 0, partial(torch.ones, device="cuda"))
    yield Peer("LEAP", "cuda", forms, lambda _result: torch.cuda.synchronize())
