"""Runs tenspace-reconstruct on scans of balls, whose line integrals are exact.

The arguments are the folder of the programs, and an MPI launcher if there is one.
"""

import subprocess
import sys
import tempfile
import unittest
from contextlib import chdir
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose

try:
    import h5py
    import tifffile
    from PIL import Image
except ImportError:
    sys.exit(77)

BIN, *LAUNCHER = filter(None, sys.argv[1:])
BINS, CENTRE = 64, 33.3

# Attenuation, centre and radius, in voxels.
BALLS = [(0.02, (0, 1, -2), 22), (0.03, (1, -9, 5), 7), (-0.015, (-2, 8, 6), 5)]


def line_integrals(angles, rows, distance=1e7, pitch=0):
    """A cone's detector is taken to the axis."""
    angle = np.radians(angles)[:, None, None]
    u, v = np.arange(BINS) - CENTRE, np.arange(rows)[:, None] - (rows - 1) / 2
    height = pitch * (angle - angle.mean()) / (2 * np.pi)
    source = height, distance * np.sin(angle), -distance * np.cos(angle)
    pixel = height + v, u * np.cos(angle), u * np.sin(angle)
    ray = [p - s for p, s in zip(pixel, source, strict=True)]
    total = 0
    for value, centre, radius in BALLS:
        offset = [p - c for p, c in zip(pixel, centre, strict=True)]
        along = sum(o * r for o, r in zip(offset, ray, strict=True)) ** 2 / sum(r * r for r in ray)
        miss = sum(o * o for o in offset) - along
        total = total + 2 * value * np.sqrt(np.maximum(radius**2 - miss, 0))
    return total


def frames(integrals):
    """Counts, flats and darks, of a detector with uneven gains and a dead pixel."""
    rng = np.random.default_rng(3)
    gain, dark = (rng.uniform(low, 1.5 * low, integrals.shape[1:]) for low in (20000, 100))
    gain[len(gain) // 2, 40] = 0
    parts = dark + gain * np.exp(-integrals), np.stack([dark + gain] * 2), np.stack([dark] * 3)
    return [part.round().astype("u2") for part in parts]


def truth(slices):
    axes = np.ix_(*(np.arange(n) - (n - 1) / 2 for n in (slices, BINS, BINS)))
    distances = [
        np.sqrt(sum((x - c) ** 2 for x, c in zip(axes, centre, strict=True)))
        for _, centre, _ in BALLS
    ]
    pairs = list(zip(BALLS, distances, strict=True))
    is_flat = np.all([abs(d - radius) > 2 for (_, _, radius), d in pairs], axis=0)
    return sum(value * (d < radius) for (value, _, radius), d in pairs), is_flat


def write_data_exchange(angles, unit="degrees", rows=5):
    with h5py.File("scan.h5", "w") as file:
        for name, part in zip(("", "_white", "_dark"), frames(line_integrals(angles, rows))):
            file["exchange/data" + name] = part
        file["exchange/theta"] = np.radians(angles) if unit == "rad" else angles
        file["exchange/theta"].attrs["units"] = np.bytes_(unit)


def write_nxtomo(angles, integrals, millimetres):
    counts, flats, darks = frames(integrals)
    half = len(angles) // 2
    parts = darks, flats[:1], counts[:half], 0 * darks, counts[half:], flats[1:]
    keys = np.repeat([2, 1, 0, 3, 0, 1], [len(part) for part in parts])
    turns = np.zeros(len(keys))
    turns[keys == 0] = angles
    with h5py.File("scan.nx", "w") as file:
        entry = file.create_group("entry0000")
        entry["instrument/detector/data"] = np.concatenate(parts)
        entry["instrument/detector/image_key"] = keys
        entry.create_dataset("sample/rotation_angle", data=turns).attrs["units"] = "degree"
        for name, length in zip(
            ("detector/x_pixel_size", "source/distance", "detector/distance"), millimetres
        ):
            entry.create_dataset("instrument/" + name, data=length / 1000).attrs["units"] = "m"


class Programs(unittest.TestCase):
    def setUp(self):
        self.enterContext(chdir(self.enterContext(tempfile.TemporaryDirectory())))

    def call(self, line, ranks=0, program="reconstruct"):
        launcher = [*LAUNCHER, "-n", str(ranks)] if ranks else []
        command = [*launcher, Path(BIN, "tenspace-" + program), *line.split()]
        return subprocess.run(command, capture_output=True, text=True, timeout=300)

    def volume(self, line, **options):
        self.done = self.call(line + " out.tif", **options)
        self.assertEqual(self.done.returncode, 0, self.done.stderr)
        return tifffile.imread("out.tif")

    def check(self, volume, tolerance=6e-4):
        expected, is_flat = truth(len(volume))
        self.assertLess(np.sqrt(np.mean((volume - expected)[is_flat] ** 2)), tolerance)
        self.assertAlmostEqual(float(self.done.stdout.split()[1][:-1]), CENTRE, delta=0.25)

    def check_ranks(self, line, expected, tolerance=1e-6):
        for ranks in (2, 3) if LAUNCHER else ():
            assert_allclose(self.volume(line, ranks=ranks), expected, rtol=0, atol=tolerance)

    def refuse(self, line, *words):
        Path("out.tif").write_text("precious")
        done = self.call(line)
        self.assertIn(done.returncode, range(1, 126))
        for word in words:
            self.assertIn(word, done.stderr)
        self.assertEqual(Path("out.tif").read_text(), "precious")

    def test_data_exchange_needs_no_flag(self):
        for unit in ("rad", "degrees"):
            write_data_exchange(np.arange(0, 180, 1.5), unit)
            whole = self.volume("scan.h5")
            self.check(whole)
            self.assertEqual(self.done.stderr, "")
        with Image.open("out.tif.preview.png") as preview:
            self.assertGreater(np.corrcoef(np.ravel(preview), whole[2].ravel())[0, 1], 0.99)
        assert_allclose(self.volume("scan.h5 --memory 1e-4"), whole, atol=1e-7)
        self.check_ranks("scan.h5 --memory 1e-4", whole)
        assert_allclose(self.volume(f"scan.h5 --rows 1:3 --center {CENTRE}"), whole[1:3], atol=2e-3)

    def test_degrees_and_radians_are_never_guessed_in_silence(self):
        write_data_exchange(np.arange(0, 180, 1.5), "")
        self.check(self.volume("scan.h5"))
        self.assertIn("taken as degrees", self.done.stderr)
        for unit, words in (("", "no unit"), ("deg", "calls them degrees")):
            with h5py.File("scan.h5", "r+") as file:
                file["exchange/theta"][:] = np.radians(np.arange(0, 180, 1.5))
                file["exchange/theta"].attrs["units"] = unit
            self.refuse("scan.h5 out.tif", words, "--angle-unit")
            self.check(self.volume("scan.h5 --angle-unit radians"))

    def test_nxtomo_from_a_synchrotron(self):
        angles = np.arange(0, 180.1, 1.5)
        write_nxtomo(angles, line_integrals(angles, 3), (0.002, -1e5, 0.1))
        self.check(self.volume("scan.nx") * 0.002)
        self.assertIn("parallel", self.done.stdout)

    def test_a_cone_that_turns_either_way(self):
        angles = np.arange(0, 360, 2)
        for sign in (1, -1):
            write_nxtomo(sign * angles, line_integrals(angles, 20, 150), (0.3, -15, 30))
            volume = self.volume("scan.nx --slices 12 --memory 1e-3")
            self.check(volume * 0.1)
            self.assertEqual("negated" in self.done.stderr, sign < 0)
        self.check_ranks("scan.nx --slices 12", volume, 1e-5)
        self.check(self.volume("scan.nx --rows 4:16")[3:-3] * 0.1)
        upper = self.volume("scan.nx --rows 6:20 --slices 6")
        assert_allclose(upper, volume[6:], atol=1e-5)

    def test_folders_of_tiffs(self):
        angles = np.random.default_rng(5).permutation(np.arange(0, 180, 1.5))
        Path("d").mkdir()
        for name, part in zip(("view", "flat", "dark"), frames(line_integrals(angles, 2))):
            for number, frame in enumerate(part):
                tifffile.imwrite(f"d/{name}{number}.tif", frame)
        text = "# degrees\r\n" + "\r\n".join(f'"{angle}"' for angle in angles)
        Path("angles.txt").write_text(text, encoding="utf-8-sig")
        self.refuse("d out.tif", "several series")
        self.refuse("d/view* out.tif", "--flats")
        self.refuse("d/view* out.tif --flats d/flat*", "--span")
        self.check(self.volume("d/view* --flats d/flat* --darks d/dark* --angles angles.txt"))
        self.refuse("d/view* d/view7.tif --flats d/flat* --span 180", "outside its series")
        Path("d/view7.tif").unlink()
        self.refuse("d/view* out.tif --flats d/flat* --span 180", "missing before view8.tif")

    def test_frames_without_a_beam(self):
        write_data_exchange(np.arange(0, 180, 1.5))
        with h5py.File("scan.h5", "r+") as file:
            file["exchange/data"][0:51:50] = 0
            file["exchange/data"][70] = file["exchange/data_dark"][0] + 1
            file["exchange/data_white"][1] = 0
        self.check(self.volume("scan.h5"))
        self.assertIn("3 of 120 views had no beam", self.done.stderr)
        self.assertIn("1 of 2 flats", self.done.stderr)
        swapped = "--flats scan.h5:/exchange/data_dark --darks scan.h5:/exchange/data_white"
        self.refuse("scan.h5 out.tif " + swapped, "flats", "no brighter")
        with h5py.File("scan.h5", "r+") as file:
            file["exchange/data"][...] = 1
        self.refuse("scan.h5 out.tif", "views", "no brighter")

    def test_lengths_without_a_unit(self):
        angles = np.arange(0, 360, 3)
        write_nxtomo(angles, line_integrals(angles, 2, 150), (0.3, -15, 30))
        with h5py.File("scan.nx", "r+") as file:
            del file["entry0000/instrument/source/distance"].attrs["units"]
        self.refuse("scan.nx out.tif", "source/distance has no unit")
        self.check(self.volume("scan.nx --source-distance 15") * 0.1, 2e-3)

    def test_rings(self):
        integrals = line_integrals(np.arange(0, 180, 1.5), 2)
        integrals[..., [20, 27, 28, 45]] += 0.05
        np.save("a.npy", integrals)
        line = "a.npy --line-integrals --span 180"
        self.assertRaises(AssertionError, self.check, self.volume(line), 1e-3)
        self.check(self.volume(line + " --rings 2"), 1e-3)

    def test_total_variation_from_few_views(self):
        np.save("a.npy", line_integrals(np.arange(0, 180, 12), 3))
        line = f"a.npy --line-integrals --angle-step 12 --center {CENTRE}"
        self.assertRaises(AssertionError, self.check, self.volume(line), 2e-3)
        line += " --method tv --iterations"
        whole = self.volume(line + " 120")
        self.check(whole)
        assert_allclose(self.volume(line + " 120 --size 20"), whole[:, 22:42, 22:42], atol=1e-6)
        self.volume(line + " 50 --checkpoint state")
        assert_allclose(self.volume(line + " 120 --checkpoint state"), whole, atol=1e-6)
        self.assertNotIn("only a start", self.done.stderr)
        self.check_ranks(line + " 120", whole, 1e-4)

    def test_a_helix(self):
        np.save("a.npy", line_integrals(np.arange(0, 1800, 15), 12, 150, pitch=10))
        line = "a.npy --line-integrals --angle-step 15 --angle-unit degrees --pitch 10"
        line += " --source-distance 150 --detector-distance 0 --pixel-size 1"
        self.refuse(line + " out.tif", "--method tv")
        volume = self.volume(f"{line} --method tv --center {CENTRE} --slices 50 --iterations 60")
        self.check(volume, 1e-3)

    def test_refusals(self):
        write_data_exchange(np.arange(0, 180, 1.5))
        np.save("flat.npy", np.ones((4, 4)))
        for line, word in (
            ("scan.h5 ./scan.h5", "another file"),
            ("scan.h5 out.png", "PNG"),
            ("scan.h5 no/out.tif", "No such file"),
            ("flat.npy out.tif", "(views, rows, bins)"),
            ("scan.h5 out.tif --flats flat.npy", "(4, 4)"),
            ("scan.h5 out.tif --center nan", "--center"),
            ("scan.h5 out.tif --center 64", "0 to 63"),
            ("scan.h5 out.tif --rows 3:9", "0:5"),
            ("scan.h5 out.tif --span 90", "half a turn"),
            ("scan.h5 out.tif --source-distance 100", "--pixel-size"),
            ("scan.h5 out.tif --checkpoint state", "--method tv"),
        ):
            with self.subTest(line):
                self.refuse(line, word)

    def test_denoising_takes_the_same_files(self):
        values = np.random.default_rng(1).integers(0, 9, (5, 6, 7)).astype("u2")
        np.save("a.npy", values)
        tifffile.imwrite("a.tif", values, compression="zlib")
        with h5py.File("a.h5", "w") as file:
            file["g/x"], file["y"] = values, values[0]
        expected = self.volume("a.npy", program="denoise")
        for line in ("a.tif", "a.h5 --dataset g/x"):
            for ranks in (0, 3) if LAUNCHER else (0,):
                assert_allclose(
                    self.volume(line, ranks=ranks, program="denoise"), expected, atol=0.02
                )
        self.call("a.h5 b.h5 --dataset g/x", program="denoise")
        with h5py.File("b.h5") as file:
            assert_allclose(file["g/x"], expected)

        colour = values[..., :3].astype("u1")
        tifffile.imwrite(
            "b.tif", np.moveaxis(colour, 2, 0), photometric="rgb", planarconfig="separate"
        )
        tifffile.imwrite("c.tif", 255 - colour[..., 0], photometric="miniswhite")
        for name, picture in (("b.tif", colour), ("c.tif", colour[..., 0])):
            assert_allclose(self.volume(name + " --iterations 0", program="denoise"), picture)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
