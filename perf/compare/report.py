"""The report on one result file, and the comparison of two, in Markdown."""

import statistics
from collections.abc import Iterable, Iterator

from .metrics import efficiencies, limit, portability
from .results import Case, Results

DESCRIBED = (
    "date",
    "cpu",
    "serial",
    "openmp",
    "cuda",
    "numpy",
    "odl",
    "astra",
    "cupy",
    "torch",
    "jax",
)


def table(titles: list[str], rows: Iterable[list[str]]) -> str:
    lines = [titles, ["---"] * len(titles), *rows]
    return "\n".join("| " + " | ".join(line).replace("<", "&lt;") + " |" for line in lines)


def time_text(microseconds: float) -> str:
    return f"{microseconds:.0f}" if microseconds >= 100 else f"{microseconds:.3g}"


def ratio_text(case: Case, peer: str) -> str:
    if not (timing := case.peers.get(peer)):
        return ""
    ratio = case.own.microseconds / timing.microseconds
    text = f"{ratio:.2f}" if ratio >= 0.1 else f"{ratio:.3f}"
    return (f"**{text}**" if ratio > 1.05 else text) + (" †" if timing.is_inexact else "")


def backend_table(results: Results, backend: str) -> str:
    cases = results.on(backend)
    peers = list(dict.fromkeys(peer for case in cases for peer in case.peers))
    most = limit(results, backend)

    def row(case: Case) -> list[str]:
        rate = case.bandwidth()
        rates = [f"{rate:.1f}" if rate else "", f"{rate / most:.2f}" if rate and most else ""]
        ratios = [ratio_text(case, peer) for peer in peers]
        return [case.name.partition("/")[2], time_text(case.own.microseconds), *rates, *ratios]

    return table(["Work", "µs", "GB/s", "Share of the limit", *peers], map(row, cases))


def portability_section(results: Results) -> Iterator[str]:
    shares = efficiencies(results)
    backends = [b for b in results.backends if all(b in row for row in shares.values())]
    if not shares or not backends:
        return
    rows = {kernel: [row[backend] for backend in backends] for kernel, row in shares.items()}
    rows["All"] = [portability(list(column)) for column in zip(*rows.values(), strict=True)]
    yield "## Portability"
    yield "Shares of the limit, capped at 1, and their harmonic mean over the backends of this run."
    yield table(
        ["Kernel", *backends, "Metric"],
        ([name, *(f"{x:.2f}" for x in [*row, portability(row)])] for name, row in rows.items()),
    )


def report(results: Results, pictures: list[str]) -> str:
    context = results.context
    parts = ["# tenspace beside its peers"]
    parts.append("\n".join(f"- {key}: {context[key]}" for key in DESCRIBED if key in context))
    if seconds := context.get("compile_seconds"):
        parts.append(f"The README's example compiles in {seconds:.1f} s.")
    parts += [f"![{name.partition('.')[0]}]({name})" for name in pictures]
    parts += portability_section(results)
    for backend in results.backends:
        parts.append(f"## {backend}")
        if most := limit(results, backend):
            parts.append(f"The limit is {most:.1f} GB/s. Arrays that fit a cache can exceed it.")
        parts.append(backend_table(results, backend))
    parts.append(
        "A peer's column has tenspace's time over the peer's, in bold where tenspace is slower by "
        "more than 5%. A † marks a peer whose values differ both from tenspace's and from NumPy's "
        "in double, while those two agree. Large products are no fair contest on Serial: there "
        "tenspace's OpenBLAS uses every core, and NumPy's one."
    )
    return "\n\n".join(parts) + "\n"


def difference(first: Results, second: Results, noise: float) -> tuple[str, list[str]]:
    """A table of the cases that both have, and those in which the second is slower."""
    times = {
        name: (case.own.microseconds, second.cases[name].own.microseconds)
        for name, case in first.cases.items()
        if name in second.cases
    }
    if not times:
        raise ValueError(f"{first.path} and {second.path} have no benchmark in common")
    slower = [name for name, (a, b) in times.items() if b / a > 1 + noise]
    rows = (
        [name, time_text(a), time_text(b), f"**{b / a:.2f}**" if name in slower else f"{b / a:.2f}"]
        for name, (a, b) in times.items()
    )
    mean = statistics.geometric_mean(b / a for a, b in times.values())
    unpaired = len(first.cases.keys() ^ second.cases.keys())
    summary = (
        f"{len(slower)} of {len(times)} take over {noise:.0%} longer in the second file. The "
        f"geometric mean of the ratios is {mean:.2f}. {unpaired} are in one file only."
    )
    titles = ["Work", f"{first.path}, µs", f"{second.path}, µs", "Ratio"]
    return f"{table(titles, rows)}\n\n{summary}", slower
