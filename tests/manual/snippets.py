"""Each C++ snippet of the README and the manual stands in a test, so that it is compiled and run.

A snippet is cut at its blank lines and after its types. The tests may put their own lines between
those pieces, and may differ in spacing and comments.
"""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).parents[2]
TESTS = [*(ROOT / "tests/manual").glob("*.cpp"), ROOT / "tests/distributed/manual_test.cpp"]


def bare(code):
    return re.sub(r"//.*|^#include .*|^namespace ts = .*|\s", "", code, flags=re.M)


def pieces(page):
    for snippet in re.findall(r"^```cpp\n(.*?)^```", page.read_text(), flags=re.M | re.S):
        yield from re.split(r"\n\n|(?<=\n};)", snippet)


class Snippets(unittest.TestCase):
    def test_each_stands_in_a_test(self):
        tested = bare("\n".join(path.read_text() for path in TESTS))
        pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
        found = [(page.name, piece) for page in pages for piece in pieces(page)]
        self.assertTrue(found)
        for name, piece in found:
            with self.subTest(name):
                self.assertTrue(bare(piece) in tested, f"no test has:\n{piece}")


if __name__ == "__main__":
    unittest.main()
