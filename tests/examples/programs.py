"""Run each example as a user would: on its own data, on the user's files, and on bad ones."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

PROGRAMS = Path(sys.argv.pop(1)).resolve()
SOURCES = Path(__file__).resolve().parents[2] / "examples"
X0 = [[1, 2, 3], [4, 5, 6]]

# What shortens the longer ones.
BRIEF = {
    "deblur": ["--iterations", 5],
    "decomposition": ["--tolerance", 1000],
    "frontier": ["--band", 50],
    "heat": ["--steps", 3],
    "initial_conditions": ["--cells", 33],
    "lennard_jones": ["--steps", 5],
    "mri": ["--iterations", 5],
    "sparse_view_ct": ["--iterations", 5],
    "tgv": ["--iterations", 5],
}


class Examples(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def start(self, name, *arguments):
        """Lists and arrays among the arguments become files."""
        words = []
        for argument in arguments:
            if isinstance(argument, list | np.ndarray):
                words.append(f"{len(words)}.npy")
                np.save(self.folder / words[-1], argument)
            else:
                words.append(str(argument))
        command = [PROGRAMS / name, *words, "--output", name]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True)

    def output(self, name, *arguments):
        done = self.start(name, *arguments)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def result(self, name, array, *arguments):
        self.output(name, *arguments)
        return np.load(self.folder / name / f"{array}.npy")

    def matrix_market(self, size, entries):
        lines = ["%%MatrixMarket matrix coordinate real general", f"{size} {size} {len(entries)}"]
        (self.folder / "in.mtx").write_text("\n".join(lines + entries))
        return "in.mtx"

    def test_each_runs_without_arguments_and_draws(self):
        names = [path.stem for path in SOURCES.glob("*/*.cpp") if path.parent.name != "support"]
        self.assertTrue(names)
        for name in names:
            with self.subTest(name):
                self.output(name, *BRIEF.get(name, []))
                if name != "queued_axpy":
                    self.assertGreater((self.folder / name / "picture.png").stat().st_size, 500)

    def test_reconstruction_takes_files(self):
        bins = np.arange(47) - 23
        disc = np.tile(2 * np.sqrt(np.maximum(12**2 - bins**2, 0)), (15, 1))
        image = self.result("sparse_view_ct", "image", "--sinogram", disc, "--side", 33)
        assert_allclose(image[12:21, 12:21], 1, atol=0.03)

        step = np.tile(np.arange(31) > 14, (5, 1)) + 0.0
        blurred = (step + np.pad(step, ((0, 0), (0, 1)), "edge")[:, 1:]) / 2
        sharp = self.result("deblur", "image", "--image", blurred, "--kernel", [[1, 1]])
        assert_allclose(sharp, step, atol=0.01)

        k_space = np.fft.fftshift(np.fft.fft2(np.fft.ifftshift(1j * step), norm="ortho"))
        assert_allclose(self.result("mri", "image", "--k-space", k_space), 1j * step, atol=0.01)

        population = [step, 2 * step, 3 * step]
        arguments = ["--image", 2.5 * step, "--population", population, "--modes", 1]
        normal = self.result("decomposition", "normal", *arguments, "--tolerance", 0)
        assert_allclose(normal, 2.5 * step, atol=0.01)

        sky = np.random.default_rng(1).normal(0, 1, (65, 63))
        sky[20:25, 40:45] += 3 * np.outer([1, 4, 6, 4, 1], [1, 4, 6, 4, 1])
        sources = self.result("source_extraction", "sources", "--image", sky, "--scales", 3)
        self.assertEqual(np.unravel_index(sources.argmax(), sky.shape), (22, 42))

    def test_streams_take_files(self):
        antennas, beams = [[0, 0, 0], [1, 0, 0]], [[[1, 1], [1, 1]], [[0, 1], [0, 1]]]
        files = [
            antennas,
            beams,
            np.eye(3)[None],
            [[0, 0.6, 0], [0, 0, 0], [1, 0.8, -1]],
            [1, 4, 9],
        ]
        arguments = ["--files", *files, "--frequency", np.pi / 1.2]
        expected = [[[5, 0.5 - 3.2j], [0.5 + 3.2j, 2.81]]]
        assert_allclose(self.result("visibilities", "visibilities", *arguments), expected, 1e-5)

        arguments = ["--spectrum", [[0, 4]], "--cells", 33, "--side", 33, "--smoothing", 0]
        assert_allclose(self.result("initial_conditions", "density", *arguments).var(), 4, 0.03)

        y = self.result("queued_axpy", "y", "--x", [1, 2, 3], "--y", [1, 0, 1], "--a", -1)
        assert_array_equal(y, [0, -2, -2])
        arguments = ["--signal", np.arange(7), "--length", 2, "--frames", 2]
        assert_array_equal(self.result("frame_ring", "frames", *arguments), [[4, 2], [5, 3]])

    def test_algebra_takes_files(self):
        arguments = ["--knots", [[0], [1], [3]], "--targets", [[0], [2], [3]], "--costs", [1]]
        fit = self.result("thin_plate_spline", "parameters", *arguments).ravel()
        assert_allclose(fit, [0.229611, 0.962359, -0.230866, 0.346299, -0.115433], atol=1e-6)

        arguments = ["--samples", X0, "--layers", [[1, 0, -1], [0.5, 0.5, 0.5]], [3, -2]]
        shares = self.result("dense_network", "probabilities", *arguments)
        assert_allclose(shares, [[0.5, 0.5], [0.010987, 0.989013]], atol=1e-6)

        weights = self.matrix_market(2, ["1 1 1", "1 2 1"])
        self.output("hebbian", "--weights", weights, "--patterns", [[2, 0]], "--rate", 1)
        learnt = np.loadtxt(self.folder / "hebbian" / "weights.mtx", comments="%")[1:, 2]
        assert_allclose(learnt, [5 / 6, 1 / 6], 1e-6)

        arguments = ["--batch", [[1 + 2j, 3], [1j, 1 - 1j]], "--filter", [2 - 1j, 1j]]
        filtered = self.result("filter_batch", "filtered", *arguments)
        assert_array_equal(filtered, [[4 + 3j, 3j], [1 + 2j, 1 + 1j]])

        model = [[0.25, 0.75], [[0, 0], [2, 2]], [[1, 1], [4, 0.25]]]
        scores = self.result("mixture", "log_likelihoods", "--points", [[1, 2]], "--model", *model)
        assert_allclose(scores, [-2.220025], 1e-6)

        files = [[[4, 1], [2, 5]], [[1, 0], [1, 1], [1, 3]], [[10], [20], [30]]]
        arguments = ["--files", *files, "--classes", [1, 0], [0, 1, 1]]
        assert_array_equal(self.result("dictionary", "parameters", *arguments), [[20], [10]])

    def test_images_particles_and_graphs_take_files(self):
        edges = self.result("sobel", "edges", "--image", [[1, 2, 4], [3, 7, 5], [0, 6, 9]])
        self.assertEqual(edges[1, 1], 20)
        labels = self.result("watershed", "labels", "--image", [[1, 4, 3, 2]], "--relief")
        assert_array_equal(labels, [[0, 0, 3, 3]])
        inside = self.result("mandelbrot", "inside", "--real", 0, "--radius", 1, "--side", 3)
        assert_array_equal(inside, [[0, 1, 0], [1, 1, 0], [0, 1, 0]])

        self.assertIn("row", self.output("line_scan"))
        dimmed = (self.folder / "line_scan" / "picture.png").rename(self.folder / "dimmed.png")
        self.assertIn("none", self.output("line_scan", "--image", dimmed))

        particles = ["--positions", [[0.5, 5, 5], [9.3, 5, 5]], "--velocities", np.zeros((2, 3))]
        self.assertIn("-0.890965", self.output("lennard_jones", *particles, "--side", 10))
        graph = self.matrix_market(4, ["1 2 1", "2 3 5", "3 1 1"])
        assert_array_equal(self.result("frontier", "costs", "--graph", graph), [0, 1, 6, np.inf])

    def test_bad_input_gets_a_message_and_leaves_no_result(self):
        for cause, name, *arguments in [
            ("No such file", "sobel", "--image", "absent.png"),
            ("two axes", "sobel", "--image", [1, 2]),
            ("not finite", "deblur", "--image", [[1, np.nan]]),
            ("go together", "decomposition", "--image", X0),
            ("five files", "visibilities", "--files", X0),
            ("ascending", "initial_conditions", "--spectrum", [[2, 1], [1, 1]], "--cells", 4),
            ("(2, 3)", "dense_network", "--samples", X0, "--layers", np.eye(2), [0, 0]),
            ("variances", "mixture", "--model", [1], [[0, 0]], [[1, 0]]),
            ("cutoff", "lennard_jones", "--side", 4),
            ("--steps", "mandelbrot", "--steps", "many"),
            ("--steps", "lennard_jones", "--steps", -3),
            ("--smoothing", "initial_conditions", "--smoothing", "nan"),
            ("weight", "mri", "--weight", 0),
            ("does not end with", "filter_batch", "--batch", X0, "--filter", [[1], [2]]),
            ("negative", "heat", "--conductivity", [[1, -1]]),
            ("(2, rows, columns)", "convection_diffusion", "--wind", X0),
            ("one length", "queued_axpy", "--y", [5]),
        ]:
            with self.subTest(name):
                done = self.start(name, *arguments)
                self.assertIn(done.returncode, range(1, 126))
                self.assertIn(cause, done.stderr)
                self.assertFalse(list((self.folder / name).glob("*")))


if __name__ == "__main__":
    unittest.main()
