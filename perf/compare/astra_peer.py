"""The ASTRA Toolbox's CPU projectors, which use one thread, on the scans of imaging.cpp.

Its discretisations differ from ours, so only times are compared.
"""

import math
from collections.abc import Iterator
from functools import partial
from importlib import import_module
from typing import Any

from .peer import Form, Peer
from .results import Case

VIEWS = 360
ALGORITHMS = {"project": "FP", "back_project": "BP"}
PROJECTORS = {"parallel": ("linear", "line"), "fan": ("line_fanflat",)}


def astra_forms(astra: Any, case: Case) -> Iterator[Form]:
    if case.work not in ALGORITHMS or case.name.split("/")[2] not in PROJECTORS:
        return
    beam, side = case.name.split("/")[2], case.size
    bins = side * 3 // 2
    half = [math.pi * view / VIEWS for view in range(VIEWS)]
    if beam == "parallel":
        scan = astra.create_proj_geom("parallel", 1, bins, half)
    else:
        scan = astra.create_proj_geom("fanflat", 1.5, bins, [2 * a for a in half], 2 * side, side)
    volume = astra.create_vol_geom(side, side)
    image = "VolumeDataId" if case.work == "project" else "ReconstructionDataId"
    for projector in PROJECTORS[beam]:
        config = astra.astra_dict(ALGORITHMS[case.work])
        config["ProjectorId"] = astra.create_projector(projector, scan, volume)
        config["ProjectionDataId"] = astra.data2d.create("-sino", scan, 1.0)
        config[image] = astra.data2d.create("-vol", volume, 1.0)
        yield Form(projector, partial(astra.algorithm.run, astra.algorithm.create(config)), tuple)


def astra_peers() -> Iterator[Peer]:
    yield Peer("ASTRA", "serial", partial(astra_forms, import_module("astra")))
