"""Time the ASTRA Toolbox's CPU projectors, which use one thread, on imaging.cpp's 512² scans."""

import argparse
import importlib
import importlib.util
import math
import statistics
import timeit
from pathlib import Path
from typing import Any

from peers import tenspace_microseconds

SIDE = 512
VIEWS = 360
BINS = SIDE * 3 // 2


def microseconds(astra: Any, algorithm: str, kind: str, geometry: Any) -> float:
    volume = astra.create_vol_geom(SIDE, SIDE)
    config = astra.astra_dict(algorithm)
    config["ProjectorId"] = astra.create_projector(kind, geometry, volume)
    config["ProjectionDataId"] = astra.data2d.create("-sino", geometry, 1.0)
    image = "VolumeDataId" if algorithm == "FP" else "ReconstructionDataId"
    config[image] = astra.data2d.create("-vol", volume, 1.0)
    task = astra.algorithm.create(config)
    return 1e6 * statistics.median(timeit.repeat(lambda: astra.algorithm.run(task), number=1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, nargs="?", help="JSON from tenspace-bench")
    results = parser.parse_args().results
    if not importlib.util.find_spec("astra"):
        print("The ASTRA Toolbox is not installed, so its projectors are not timed.")
        return
    astra = importlib.import_module("astra")
    ours = tenspace_microseconds(results) if results else {}
    half = [math.pi * view / VIEWS for view in range(VIEWS)]
    parallel = astra.create_proj_geom("parallel", 1, BINS, half)
    fan = astra.create_proj_geom("fanflat", 1.5, BINS, [2 * a for a in half], 2 * SIDE, SIDE)
    for beam, kind, geometry in (
        ("parallel", "linear", parallel),
        ("parallel", "line", parallel),
        ("fan", "line_fanflat", fan),
    ):
        for work, algorithm in (("project", "FP"), ("back_project", "BP")):
            case = f"{work}/{beam}/{SIDE}"
            theirs = microseconds(astra, algorithm, kind, geometry)
            row = f"{case:28}ASTRA, {kind:14}{theirs:10.0f} µs"
            if own := ours.get(f"serial/{case}"):
                row += f", which is {theirs / own:.2f} times tenspace's {own:.0f} on Serial"
            print(row, flush=True)


if __name__ == "__main__":
    main()
