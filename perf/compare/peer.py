"""What a peer is, and how it is timed."""

import math
import statistics
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from .results import Case, Timing


@dataclass(frozen=True)
class Form:
    """One way to write a piece of work."""

    name: str
    run: Callable[[], Any]
    sample: Callable[[], tuple[float, ...]]
    repeats: int = 1  # how often `run` does the work


@dataclass(frozen=True)
class Peer:
    name: str
    backend: str
    forms: Callable[[Case], Iterable[Form]]
    wait: Callable[[Any], object] = lambda _result: None


def timed(peer: Peer, form: Form) -> Timing:
    """The median of synchronised batches, as in harness.cpp."""

    def batch(calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls):
            result = form.run()
        peer.wait(result)
        return (time.perf_counter() - start) / calls

    sampled = form.sample()  # compiles too
    once = batch(1)
    batches = (batch(math.ceil(0.02 / once)) for _ in range(3 if once > 0.2 else 7))
    return Timing(1e6 * statistics.median(batches) / form.repeats, sampled)
