"""Writes valid files of one format, for a fuzzer to start from: seeds.py FORMAT FOLDER."""

import gzip
import itertools
import shutil
import sys
from pathlib import Path

import numpy as np


def write_npy(folder):
    types = ["?", "u1", ">i2", "<i4", "<u8", "<f2", ">f4", "<f8", "<c8", ">c16"]
    forms = itertools.product(types, [(), (3,), (2, 0, 5), (2, 3)], "CF", [1, 3])
    for k, (dtype, shape, order, version) in enumerate(forms):
        with (folder / f"seed{k}").open("wb") as file:
            np.lib.format.write_array(file, np.ones(shape, dtype, order), (version, 0))
    np.savez(folder / "stored", a=np.arange(3))
    np.savez_compressed(folder / "deflated", a=np.arange(3))


def write_mtx(folder):
    values = {"real": "-1.5e3", "integer": "7", "complex": "1D2 nan", "pattern": ""}
    symmetries = ["general", "symmetric", "skew-symmetric", "hermitian"]
    for k, (field, symmetry) in enumerate(itertools.product(values, symmetries)):
        value = values[field]
        bodies = {"coordinate": f"3 3 2\n2 1 {value}\n3 2 {value}\n", "array": f"1 1\n{value}\n"}
        for form, body in bodies.items():
            banner = f"%%MatrixMarket matrix {form} {field} {symmetry}\n% a comment\n"
            (folder / f"seed{k}-{form}").write_text(banner + body)
    (folder / "gzipped").write_bytes(gzip.compress((folder / "seed0-array").read_bytes()))


def write_checkpoint(folder):
    shutil.copytree(Path(__file__).parents[1] / "solvers/version_1", folder, dirs_exist_ok=True)


if __name__ == "__main__":
    writers = {"npy": write_npy, "mtx": write_mtx, "checkpoint": write_checkpoint}
    writers[sys.argv[1]](Path(sys.argv[2]))
