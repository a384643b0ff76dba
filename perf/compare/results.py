"""Result files, which are Google Benchmark's JSON.

A row is named `backend/work/type/shape`, with `@peer` after that for a peer. Its label holds a few
entries of its result.
"""

import json
import math
import re
import statistics
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Timing:
    microseconds: float
    samples: tuple[float, ...] = ()
    is_inexact: bool = False  # its values are further from the true ones than rounding explains


@dataclass
class Case:
    """One piece of work on one backend."""

    name: str
    own: Timing
    bytes_moved: float
    peers: dict[str, Timing] = field(default_factory=dict)

    @property
    def backend(self) -> str:
        return self.name.split("/")[0]

    @property
    def work(self) -> str:
        return self.name.split("/")[1]

    @property
    def entry_type(self) -> str:
        return self.name.split("/")[-2]

    @property
    def shape(self) -> tuple[int, ...]:
        """Empty where the name ends in a description instead."""
        last = self.name.split("/")[-1]
        return tuple(map(int, last.split("x"))) if re.fullmatch(r"\d+(x\d+)*", last) else ()

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def bandwidth(self, timing: Timing | None = None) -> float:
        """In GB/s, counting the least traffic that the work needs."""
        return self.bytes_moved / (timing or self.own).microseconds / 1e3


class Results:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self.document = json.loads(path.read_text())
            self.context: dict[str, Any] = self.document["context"]
            self.cases = _cases_in(self.document["benchmarks"])
        except (KeyError, TypeError, ValueError) as error:
            raise ValueError(f"{path} is not a result file of tenspace-bench") from error

    @property
    def backends(self) -> list[str]:
        return list(dict.fromkeys(case.backend for case in self.cases.values()))

    def on(self, backend: str) -> list[Case]:
        return [case for case in self.cases.values() if case.backend == backend]

    def add_peer(self, case: Case, peer: str, timing: Timing, form: str) -> None:
        case.peers[peer] = timing
        row = {"name": f"{case.name}@{peer}", "run_type": "iteration", "iterations": 1}
        times = {"real_time": timing.microseconds, "cpu_time": 0, "time_unit": "us"}
        label = " ".join(f"{value:.12g}" for value in timing.samples)
        self.document["benchmarks"].append(row | times | {"label": label, "form": form})

    def mark_inexact(self, case: Case, peer: str) -> None:
        timing = case.peers[peer]
        case.peers[peer] = Timing(timing.microseconds, timing.samples, is_inexact=True)
        for row in self.document["benchmarks"]:
            if _name_of(row) == f"{case.name}@{peer}":
                row["inexact"] = True

    def save(self) -> None:
        partial = self.path.with_suffix(".partial")
        partial.write_text(json.dumps(self.document, indent=1))
        partial.replace(self.path)


def _name_of(row: dict[str, Any]) -> str:
    return str(row["name"]).split("/iterations:")[0]


def _cases_in(rows: list[dict[str, Any]]) -> dict[str, Case]:
    repetitions = defaultdict(list)
    for row in rows:
        if row["run_type"] == "iteration":
            repetitions[_name_of(row)].append(row)
    timings = {
        name: Timing(
            statistics.median(row["real_time"] for row in runs),
            tuple(map(float, runs[0].get("label", "").split())),
            runs[0].get("inexact", False),
        )
        for name, runs in repetitions.items()
    }
    cases = {
        name: Case(name, timings[name], 1e3 * runs[0]["GB/s"] * runs[0]["real_time"])
        for name, runs in repetitions.items()
        if "@" not in name
    }
    for name, timing in timings.items():
        own, _, peer = name.partition("@")
        if peer and own in cases:
            cases[own].peers[peer] = timing
    return cases
