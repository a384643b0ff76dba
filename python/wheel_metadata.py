"""The metadata of a wheel that pyproject.toml cannot state: its version and its licence."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

# Kokkos, nanobind and Random123 are compiled in, and so is nanobind's hash map.
COMPILED_IN = "Apache-2.0 AND BSD-3-Clause AND MIT"


def dynamic_metadata(settings: Mapping[str, Any], project: Mapping[str, Any]) -> dict[str, str]:
    build = (Path(__file__).parents[1] / "CMakeLists.txt").read_text()
    links_fftw = os.environ.get("TENSPACE_WITH_FFTW", "ON") != "OFF"  # as in cmake/wheel.cmake
    return {
        "version": re.findall(r"project\(tenspace VERSION (\S+)", build)[0],
        "license": COMPILED_IN + (" AND GPL-2.0-or-later" if links_fftw else ""),
    }
