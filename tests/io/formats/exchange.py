"""Exchanges files with tifffile, Pillow and h5py. The argument is the program of convert.cpp."""

import struct
import subprocess
import sys
import tempfile
import unittest
from contextlib import chdir
from pathlib import Path

import numpy as np
from numpy.testing import assert_array_equal

try:
    import h5py
    import tifffile
    from PIL import Image
except ImportError:
    sys.exit(77)

CONVERT = sys.argv.pop(1)
GREY = {"photometric": "minisblack"}


def noise(shape, dtype="u2"):
    low = -100 if np.dtype(dtype).kind in "if" else 0
    return np.random.default_rng(1).integers(low, 120, shape).astype(dtype)


class InFolder(unittest.TestCase):
    def setUp(self):
        self.enterContext(chdir(self.enterContext(tempfile.TemporaryDirectory())))

    def convert(self, source, dataset="", out="out.npy", dtype="f8", region=()):
        ends = [str(end) for part in region for end in (part.start, part.stop)]
        command = [CONVERT, source, dataset, out, dtype, *ends]
        return subprocess.run(command, capture_output=True, text=True, timeout=60)

    def check(self, source, expected, dataset="", dtype="f8"):
        """All of it, and a box that starts and ends inside each axis that is long enough."""
        box = tuple(slice(n // 3, n - n // 4) for n in expected.shape)
        for region in ((), box):
            done = self.convert(source, dataset, dtype=dtype, region=region)
            self.assertEqual((done.returncode, done.stderr), (0, ""))
            assert_array_equal(np.load("out.npy"), expected[region].astype(dtype), strict=True)

    def refuse(self, source, *words, **options):
        done = self.convert(source, **options)
        self.assertEqual(done.returncode, 1)
        self.assertEqual(done.stderr.count("\n"), 1, done.stderr)
        for word in words:
            self.assertIn(word, done.stderr)


class Tiff(InFolder):
    def test_types_and_byte_orders(self):
        for dtype in ("u1", "i1", "u2", "i2", "u4", "i4", "i8", "f2", "f4", "f8"):
            for order in "<>":
                with self.subTest(order + dtype):
                    values = noise((5, 7, 9), dtype)
                    tifffile.imwrite("a.tif", values, byteorder=order)
                    self.check("a.tif", values)

    def test_layouts(self):
        values = noise((5, 40, 70))
        for options in (
            {"rowsperstrip": 7},
            {"tile": (16, 32)},
            {"tile": (16, 16), "compression": "zlib", "predictor": True, "byteorder": ">"},
            {"compression": "lzma"},
            {"bigtiff": True, "metadata": None},
            {"truncate": True},
            {"imagej": True},
            {"imagej": True, "truncate": True, "byteorder": ">"},
        ):
            with self.subTest(options):
                tifffile.imwrite("a.tif", values, **options)
                self.check("a.tif", values)

    def test_further_axes(self):
        for shape, options in (
            ((1, 5, 6), {}),
            ((2, 3, 5, 6), GREY),
            ((2, 3, 2, 5, 6), {"imagej": True}),
            ((5, 6, 3), {"photometric": "rgb"}),
            ((2, 5, 6, 4), {"photometric": "rgb"}),
            ((3, 20, 36), {"photometric": "rgb", "planarconfig": "separate", "tile": (16, 16)}),
        ):
            with self.subTest(shape):
                tifffile.imwrite("a.tif", noise(shape), **options)
                self.check("a.tif", noise(shape))

    def test_thumbnails_are_left_out(self):
        with tifffile.TiffWriter("a.tif") as file:
            file.write(noise((8, 9)), metadata=None)
            file.write(noise((4, 4)), subfiletype=1, metadata=None)
        self.check("a.tif", noise((8, 9)))

    def test_pillow(self):
        for dtype in ("?", "u1", "u2", "i4", "f4"):
            for compression in (None, "tiff_lzw", "packbits", "tiff_adobe_deflate"):
                with self.subTest(dtype, compression=compression):
                    values = noise((3, 9, 13)) > 60 if dtype == "?" else noise((3, 9, 13), dtype)
                    first, *rest = map(Image.fromarray, values)
                    first.save("a.tif", save_all=True, append_images=rest, compression=compression)
                    self.check("a.tif", values)

    def test_twelve_bits(self):
        tifffile.imwrite("a.tif", np.array([[0x12, 0x3A, 0xBC], [0xFF, 0xF0, 0x01]], "u1"))
        with tifffile.TiffFile("a.tif", mode="r+b") as file:
            file.pages[0].tags["BitsPerSample"].overwrite(12)
            file.pages[0].tags["ImageWidth"].overwrite(2)
        self.check("a.tif", np.array([[0x123, 0xABC], [0xFFF, 0x001]]))

    def test_folders(self):
        values = noise((12, 4, 5))
        Path("d").mkdir()
        self.refuse("d", "no .tif")
        for number, page in enumerate(values):
            tifffile.imwrite(f"d/run7_{number}.{'TIFF' if number == 3 else 'tif'}", page)
        for other in ("._run7_0.tif", "notes.txt"):
            Path("d", other).write_text("no picture")
        self.check("d", values)
        tifffile.imwrite("d/flat_1.tif", values[0, :3])
        self.refuse("d", "several series", "d/run*_*.tif*")
        self.check("d/run*", values)
        self.refuse("d/*.tif", "differ in size", "(3, 5)", "(4, 5)")

    def test_folders_of_unclear_order(self):
        for number, (names, words) in enumerate(
            (
                ("a1_0 a1_1 a2_0 a2_1", "a1_*.tif"),
                ("v_-2 v_-1 v_0", "negative"),
                ("v1 v01", "same number"),
            )
        ):
            Path(str(number)).mkdir()
            for name in names.split():
                tifffile.imwrite(f"{number}/{name}.tif", noise((2, 2)))
            self.refuse(str(number), words)

    def test_a_file_that_is_cut_anywhere(self):
        for options in ({}, {"compression": "zlib"}, {"imagej": True, "truncate": True}):
            tifffile.imwrite("a.tif", noise((5, 30, 30)), **options)
            whole = Path("a.tif").read_bytes()
            for length in np.linspace(6, len(whole) - 60, 9).astype(int):
                with self.subTest(options, length=length):
                    Path("cut.tif").write_bytes(whole[:length])
                    self.refuse("cut.tif", "cut.tif", "cut short")

    def test_unequal_pages(self):
        for rows in (4, 5):
            tifffile.imwrite("a.tif", noise((rows, 6)), append=True)
        self.refuse("a.tif", "a.tif", "page 2", "(5, 6)", "(4, 6)")

    def test_a_size_beyond_the_limit(self):
        tifffile.imwrite("a.tif", noise((4, 4)), compression="zlib")
        with tifffile.TiffFile("a.tif", mode="r+b") as file:
            for name in ("ImageWidth", "ImageLength", "RowsPerStrip"):
                file.pages[0].tags[name].overwrite(100_000, dtype="I")
        self.refuse("a.tif", "a.tif", "limit")

    def test_a_loop_of_pages(self):
        tifffile.imwrite("a.tif", noise((4, 4)))
        data = bytearray(Path("a.tif").read_bytes())
        (tags,) = struct.unpack_from("<H", data, 8)
        struct.pack_into("<I", data, 10 + 12 * tags, 8)
        Path("a.tif").write_bytes(data)
        self.refuse("a.tif", "a.tif", "damaged")

    def test_what_we_write(self):
        for shape, dtype in (((2, 300, 200), "f8"), ((3, 4, 3), "u2"), ((2, 1, 40, 5), "c8")):
            np.save("a.npy", noise(shape, dtype))
            self.assertEqual(self.convert("a.npy", out="b.tif", dtype=dtype).returncode, 0)
            assert_array_equal(tifffile.imread("b.tif"), noise(shape, dtype), strict=True)
            self.check("b.tif", noise(shape, dtype), dtype=dtype)
        np.save("a.npy", noise((3, 4, 5), "i4"))
        self.convert("a.npy", out="b.tif", dtype="i4")
        with Image.open("b.tif") as picture:
            picture.seek(2)
            assert_array_equal(np.array(picture), noise((3, 4, 5), "i4")[2])


class Hdf5(InFolder):
    def test_types_and_layouts(self):
        cases = [(dtype, {}) for dtype in ("u1", ">i2", "u8", "f2", ">f4", "c8", ">c16", "?")]
        cases += [("u2", {"chunks": (2, 3, 4), "compression": "gzip", "shuffle": True})]
        cases += [("i4", {"fletcher32": True, "scaleoffset": None, "maxshape": (None, 7, 9)})]
        for dtype, options in cases:
            with self.subTest(dtype), h5py.File("a.h5", "w", userblock_size=512) as file:
                values = noise((5, 7, 9), dtype)
                file.create_dataset("a/b c", data=values, **options)
                file["title"], file["count"] = "words", 3
                file.close()
                self.check("a.h5", values, dtype="c8" if "c" in dtype else "f8")

    def test_names(self):
        with h5py.File("a.h5", "w") as file:
            file["g/x"], file["g/y"], file["n"], file["s"] = noise(4), noise(5), 7, "words"
            file["g/loop"] = file["g"]
        self.check("a.h5", noise(5), "g/y")
        self.check("a.h5", np.array(7), "/n")
        self.refuse("a.h5", "a.h5", "name one", "/g/x, /g/y")
        self.refuse("a.h5", "a.h5", "no dataset '/g/z'", "/g/x", dataset="/g/z")
        self.refuse("a.h5", "a.h5", "plain numbers", dataset="s")

    def test_links_and_virtual_datasets(self):
        Path("d").mkdir()
        layout = h5py.VirtualLayout((2, 6), "u2")
        for k in range(2):
            with h5py.File(f"d/{k}.h5", "w") as file:
                file["x"] = noise((2, 6))[k]
            layout[k] = h5py.VirtualSource(f"{k}.h5", "x", (6,))
        with h5py.File("d/a.h5", "w") as file:
            file.create_virtual_dataset("all", layout)
            file["last"] = h5py.ExternalLink("1.h5", "x")
        self.check("d/a.h5", noise((2, 6)), "all")
        self.check("d/a.h5", noise((2, 6))[1], "last")
        Path("d/1.h5").unlink()
        self.refuse("d/a.h5", "virtual", "1.h5", "missing", dataset="all")
        self.refuse("d/a.h5", "link", "missing", dataset="last")

    def test_refusals(self):
        with h5py.File("a.h5", "w") as file:
            file.create_dataset("x", (4,), "u1", compression=54321, allow_unknown_filter=True)
            file.create_dataset("huge", (1 << 20, 1 << 20), "f4", chunks=(8, 8))
            file["large"] = [70000]
            file["y"] = noise(5000)
        self.refuse("a.h5", "a.h5", "filter 54321", dataset="x")
        self.refuse("a.h5", "a.h5", "limit", dataset="huge")
        self.assertEqual(self.convert("a.h5", "huge", region=[slice(5, 6)]).returncode, 0)
        self.refuse("a.h5", "70000 does not fit", dataset="large", dtype="u2")
        Path("cut.h5").write_bytes(Path("a.h5").read_bytes()[:-100])
        self.refuse("cut.h5", "cut.h5", "cut short", dataset="y")

    def test_writing_keeps_the_rest_of_a_file(self):
        with h5py.File("b.h5", "w") as file:
            file["precious"] = noise(3)
        for dtype in ("?", "u2", "i4", "c8"):
            np.save("a.npy", noise((3, 4), dtype))
            self.assertEqual(self.convert("a.npy", out="b.h5", dtype=dtype).returncode, 0)
            with h5py.File("b.h5") as file:
                assert_array_equal(file["copy/values"][()], noise((3, 4), dtype), strict=True)
                assert_array_equal(file["precious"], noise(3))

    def test_writing_spares_groups_and_other_files(self):
        np.save("a.npy", noise(3))
        with h5py.File("b.h5", "w") as file, h5py.File("c.h5", "w") as other:
            file["copy/values/inside"] = 1
            other["copy"] = h5py.ExternalLink("b.h5", "/")
        before = Path("b.h5").read_bytes()
        self.refuse("a.npy", "b.h5", "group", out="b.h5")
        self.refuse("a.npy", "c.h5", out="c.h5")
        self.assertEqual(Path("b.h5").read_bytes(), before)
        self.assertEqual(len(list(Path().iterdir())), 3)


class Npy(InFolder):
    def test_regions_in_either_order(self):
        for order in "CF":
            np.save("a.npy", noise((5, 6, 7), ">i2").copy(order))
            self.check("a.npy", noise((5, 6, 7), "i2"))


if __name__ == "__main__":
    unittest.main()
