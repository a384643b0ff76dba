"""The benchmarks' report and comparison, on result files whose figures are worked out by hand."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from compare.measure import check_values
from compare.metrics import efficiencies
from compare.report import report
from compare.results import Results
from compare.values import noise, samples

LINCOMB = "lincomb/float/268435456"
BYTES = 12 << 28


def row(name, microseconds, values=()):
    return {
        "name": f"{name}/iterations:1/manual_time",
        "run_type": "iteration",
        "real_time": microseconds,
        "GB/s": BYTES / microseconds / 1e3,
        "label": " ".join(map(str, values)),
    }


class Compared(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def results(self, *rows, name="results.json"):
        path = self.folder / name
        path.write_text(json.dumps({"context": {}, "benchmarks": rows}))
        return Results(path)

    def diff(self, *paths):
        command = [sys.executable, "-Bm", "compare", "diff", *paths]
        return subprocess.run(command, capture_output=True, text=True)

    def test_the_portability_metric_is_the_harmonic_mean_of_capped_shares(self):
        results = self.results(
            row(f"serial/{LINCOMB}", 400),
            row(f"serial/{LINCOMB}@triad", 200),
            row("serial/copy", 1),
            row("cuda/copy", 12),
            row(f"cuda/{LINCOMB}", 10),
        )
        self.assertEqual(efficiencies(results), {"lincomb/float": {"serial": 0.5, "cuda": 1}})
        text = report(results, [])
        self.assertIn("| All | 0.50 | 1.00 | 0.67 |", text)
        self.assertIn("| 0.50 | **2.00** |", text)

    def test_a_peer_is_inexact_only_if_we_are_right(self):
        name = "serial/lincomb/float/100"
        x, y = (noise((100,), "float32", operand) for operand in range(2))
        right = samples(0.3 * x + 0.7 * y)
        wrong = (*right[:-1], right[-1] * 1.01)
        results = self.results(row(name, 1, right), row(f"{name}@Eigen", 1, wrong))
        self.assertEqual(check_values(results), [])
        results.save()
        self.assertTrue(Results(results.path).cases[name].peers["Eigen"].is_inexact)
        for own in (wrong, [float("nan")] * 8):
            results = self.results(row(name, 1, own), row(f"{name}@Eigen", 1, right))
            self.assertIn("Eigen gives", check_values(results)[0])

    def test_backends_must_agree(self):
        results = self.results(row("serial/any", 1, [1, 2]), row("openmp/any", 1, [1, 2.1]))
        self.assertIn("openmp/any: Serial gives", check_values(results)[0])

    def test_a_regression_is_found_by_the_median(self):
        old = self.results(row("serial/a", 100), row("serial/b", 100), name="old.json")
        repeats = (row("serial/a", time) for time in (900, 105, 90))
        new = self.results(*repeats, row("serial/b", 150), row("serial/c", 1))
        done = self.diff(old.path, new.path)
        self.assertEqual(done.returncode, 1)
        self.assertIn("| serial/a | 100 | 105 | 1.05 |", done.stdout)
        self.assertIn("| serial/b | 100 | 150 | **1.50** |", done.stdout)
        self.assertEqual(self.diff(new.path, old.path).returncode, 0)

    def test_other_files_are_refused(self):
        good = self.results(row("serial/a", 1)).path
        other = self.results(row("serial/b", 1), name="other.json").path
        (self.folder / "list.json").write_text("[]")
        for path, cause in (
            (self.folder / "list.json", "not a result file"),
            (self.folder / "absent.json", "No such file"),
            (other, "no benchmark in common"),
        ):
            done = self.diff(good, path)
            self.assertEqual(done.returncode, 2)
            self.assertIn(cause, done.stderr)


if __name__ == "__main__":
    unittest.main()
