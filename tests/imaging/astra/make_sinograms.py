"""Write the sinograms that ray_test.cpp compares with, by the CPU projectors of the ASTRA Toolbox.

It needs conda-forge's astra-toolbox. The files beside it are from version 2.5.0.
"""

from pathlib import Path

import astra
import numpy as np

ROWS, COLUMNS, SAMPLES, VIEWS, BINS = 401, 335, 4, 21, 431

# Toft's values, and Shepp and Logan's half axes, centres and degrees, with y pointing up.
ELLIPSES = [
    (1, 0.69, 0.92, 0, 0, 0),
    (-0.8, 0.6624, 0.874, 0, -0.0184, 0),
    (-0.2, 0.11, 0.31, 0.22, 0, -18),
    (-0.2, 0.16, 0.41, -0.22, 0, 18),
    (0.1, 0.21, 0.25, 0, 0.35, 0),
    (0.1, 0.046, 0.046, 0, 0.1, 0),
    (0.1, 0.046, 0.046, 0, -0.1, 0),
    (0.1, 0.046, 0.023, -0.08, -0.605, 0),
    (0.1, 0.023, 0.023, 0, -0.605, 0),
    (0.1, 0.023, 0.046, 0.06, -0.605, 0),
]


def phantom():
    y, x = ((np.arange(n * SAMPLES) + 0.5) / (n * SAMPLES) * 2 - 1 for n in (ROWS, COLUMNS))
    places = x - 1j * y[:, None]
    fine = np.zeros(places.shape)
    for value, a, b, x0, y0, degrees in ELLIPSES:
        own = (places - (x0 + 1j * y0)) * np.exp(-1j * np.radians(degrees))
        fine += value * ((own.real / a) ** 2 + (own.imag / b) ** 2 <= 1)
    return fine.reshape(ROWS, SAMPLES, COLUMNS, SAMPLES).mean((1, 3)).astype(np.float32)


def main():
    # ASTRA's detector starts along the last axis, a quarter turn after tenspace's.
    steps = np.arange(VIEWS) / VIEWS
    parallel = astra.create_proj_geom("parallel", 1, BINS, np.pi * (steps - 0.5))
    fan = astra.create_proj_geom("fanflat", 1.5, BINS, np.pi * (2 * steps - 0.5), 600, 300)
    volume = astra.create_vol_geom(ROWS, COLUMNS)
    for name, kind, geometry in (("parallel", "linear", parallel), ("fan", "line_fanflat", fan)):
        _, sinogram = astra.create_sino(phantom(), astra.create_projector(kind, geometry, volume))
        np.save(Path(__file__).with_name(f"{name}.npy"), sinogram)


if __name__ == "__main__":
    main()
