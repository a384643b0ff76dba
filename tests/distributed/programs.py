"""Runs programs under an MPI launcher as a user would."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np

LAUNCHER, BIN, PHOTOGRAPH = sys.argv[1:4]


class Launched(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.volume = np.random.default_rng(7).random((7, 9, 12), dtype=np.float32)

    def launch(self, ranks, program, *arguments):
        launcher = [LAUNCHER, "-n", str(ranks)] if ranks else []
        command = [*launcher, Path(BIN) / program, *arguments]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, timeout=120)

    def denoise(self, ranks, source):
        done = self.launch(ranks, "tenspace-denoise", source, "out.npy", "--iterations", "40")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual(done.stdout.count("energy"), 1)
        return float(done.stdout.split()[1]), np.load(self.folder / "out.npy")

    def check_against_one_process(self, source, counts):
        energy, expected = self.denoise(None, source)
        for ranks in counts:
            with self.subTest(ranks=ranks):
                own_energy, result = self.denoise(ranks, source)
                self.assertAlmostEqual(own_energy / energy, 1, places=5)
                np.testing.assert_allclose(result, expected, rtol=0, atol=1e-5)

    def test_a_volume(self):
        np.save(self.folder / "in.npy", self.volume)
        self.check_against_one_process("in.npy", (1, 2, 3, 4))

    def test_a_volume_in_another_type_and_order(self):
        np.save(self.folder / "in.npy", np.asfortranarray(self.volume.astype(">f8")))
        self.check_against_one_process("in.npy", (3,))

    def test_fewer_slices_than_ranks(self):
        np.save(self.folder / "in.npy", self.volume[:2])
        self.check_against_one_process("in.npy", (4,))

    def test_a_photograph(self):
        self.check_against_one_process(PHOTOGRAPH, (3,))

    def test_a_checkpoint_goes_on_with_other_ranks(self):
        np.save(self.folder / "in.npy", self.volume)
        _, expected = self.denoise(None, "in.npy")
        for ranks, count in ((3, "10"), (None, "20"), (2, "40")):
            options = "--iterations", count, "--checkpoint", "state"
            done = self.launch(ranks, "tenspace-denoise", "in.npy", "out.npy", *options)
            self.assertIn(f"after {count} iterations", done.stdout, done.stderr)
            self.assertNotIn("only a start", done.stderr)
        np.testing.assert_allclose(np.load(self.folder / "out.npy"), expected, rtol=0, atol=1e-5)

    def test_an_error_is_told_once_and_spares_the_output(self):
        np.save(self.folder / "in.npy", self.volume)
        self.volume[-1, 0, 0] = np.nan
        np.save(self.folder / "nan.npy", self.volume)
        (self.folder / "cut.npy").write_bytes((self.folder / "in.npy").read_bytes()[:-4])
        (self.folder / "out.npy").write_text("precious")
        for source, target, cause in (
            ("absent.npy", "out.npy", "No such file"),
            ("cut.npy", "out.npy", "cut short"),
            ("nan.npy", "out.npy", "NaN"),
            ("in.npy", "nowhere/out.npy", "cannot write"),
        ):
            with self.subTest(cause):
                done = self.launch(3, "tenspace-denoise", source, target)
                self.assertNotEqual(done.returncode, 0)
                self.assertEqual(done.stderr.count(cause), 1, done.stderr)
                self.assertEqual((self.folder / "out.npy").read_text(), "precious")
                self.assertEqual(len(list(self.folder.iterdir())), 4)

    def test_ranks_with_different_files(self):
        np.save(self.folder / "in.npy", self.volume)
        second = [":", "-n", "1", Path(BIN) / "tenspace-denoise", "in.npy", "b.npy"]
        done = self.launch(1, "tenspace-denoise", "in.npy", "a.npy", *second)
        self.assertNotEqual(done.returncode, 0)
        self.assertIn("but rank 1 gave the arguments in.npy b.npy", done.stderr)
        done = self.launch(
            1, "tenspace-denoise", "in.npy", "a.npy", "--no-mpi", *second, "--no-mpi"
        )
        self.assertEqual(done.stdout.count("energy"), 2, done.stderr)
        np.testing.assert_array_equal(*(np.load(self.folder / f"{name}.npy") for name in "ab"))

    def test_a_rank_that_leaves_ends_the_job(self):
        self.assertEqual(self.launch(3, "tenspace-distributed-tests", "desert", "5").returncode, 5)
        done = self.launch(3, "tenspace-distributed-tests", "desert", "0")
        self.assertNotEqual(done.returncode, 0)
        self.assertIn("another rank is in another call", done.stderr)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
