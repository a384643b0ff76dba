"""The figures that are derived from the times."""

import statistics

from .results import Case, Results

STREAMING = ("lincomb", "weighted_norm")
BEYOND_THE_CACHES = 1 << 28  # bytes


def largest(cases: list[Case]) -> list[Case]:
    """The largest case of each work and type."""
    shaped = sorted((case for case in cases if case.shape), key=lambda case: case.size)
    return list({(case.work, case.entry_type): case for case in shaped}.values())


def limit(results: Results, backend: str) -> float | None:
    """In GB/s: a large copy on a GPU, and on a CPU the largest triad written by hand.

    A CPU's copy stores past the caches, which no compiled loop does.
    """
    cases = [case for case in results.on(backend) if case.bytes_moved >= BEYOND_THE_CACHES]
    if backend == "cuda":
        return next((case.bandwidth() for case in cases if case.work == "copy"), None)
    return next((c.bandwidth(c.peers["triad"]) for c in largest(cases) if "triad" in c.peers), None)


def efficiencies(results: Results) -> dict[str, dict[str, float]]:
    """For each streaming kernel and backend, its share of the limit, and at most 1."""
    table: dict[str, dict[str, float]] = {}
    for backend in results.backends:
        if not (most := limit(results, backend)):
            continue
        for case in largest(results.on(backend)):
            if case.work in STREAMING and case.bytes_moved >= BEYOND_THE_CACHES:
                kernel = f"{case.work}/{case.entry_type}"
                table.setdefault(kernel, {})[backend] = min(case.bandwidth() / most, 1)
    return table


def portability(shares: list[float]) -> float:
    """Pennycook, Sewall and Lee's metric (2016)."""
    return statistics.harmonic_mean(shares)
