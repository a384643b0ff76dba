"""Write the coefficients that orthogonal_wavelet_test.cpp compares with, by PyWavelets 1.9."""

from pathlib import Path

import numpy as np
import pywt

NAMES = ["haar", *(f"db{n}" for n in range(1, 21)), *(f"sym{n}" for n in range(2, 21))]


def coefficients(shape, name, levels):
    values = np.sin(np.arange(np.prod(shape)) ** 2.0).reshape(shape)
    return pywt.coeffs_to_array(pywt.wavedecn(values, name, "periodization", levels))[0]


folder = Path(__file__).parent
np.save(folder / "signals.npy", [coefficients((48,), name, 2) for name in NAMES])
np.save(folder / "volume.npy", coefficients((12, 16, 20), "db2", None))
