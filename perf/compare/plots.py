"""The report's pictures."""

import math
from importlib import import_module
from pathlib import Path
from typing import Any

from .metrics import largest, limit
from .results import Case, Results
from .values import DTYPES

SWEPT = ("lincomb", "weighted_norm", "function_chain")
OURS = "black"
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#999999")
MARKERS = "osD^vPX*<>"  # more than the colours, so that no two peers look alike


def styles(cases: list[Case]) -> dict[str, dict[str, str]]:
    peers = dict.fromkeys(peer for case in cases for peer in case.peers)
    return {
        peer: {"color": COLOURS[k % len(COLOURS)], "marker": MARKERS[k % len(MARKERS)]}
        for k, peer in enumerate(peers)
    }


def figure_of(width: float, height: float) -> Any:
    return import_module("matplotlib.figure").Figure((width, height), layout="constrained")


def bandwidths(results: Results) -> Any:
    figure = figure_of(11, 3 * len(results.backends))
    grid = figure.subplots(len(results.backends), len(SWEPT), sharey="row", squeeze=False)
    for backend, row in zip(results.backends, grid, strict=True):
        for work, axes in zip(SWEPT, row, strict=True):
            cases = [c for c in results.on(backend) if c.work == work and c.entry_type == "float"]
            cases = [case for case in cases if case.shape]
            axes.set(title=f"{work}, {backend}", xlabel="floats")
            if not cases:
                continue
            for peer, style in styles(results.on(backend)).items():
                if points := [
                    (c.size, c.bandwidth(c.peers[peer])) for c in cases if peer in c.peers
                ]:
                    axes.loglog(*zip(*points, strict=True), label=peer, lw=1, ms=3, **style)
            sizes, rates = [case.size for case in cases], [case.bandwidth() for case in cases]
            axes.loglog(sizes, rates, ".-", color=OURS, lw=2, label="tenspace")
            if most := limit(results, backend):
                axes.axhline(most, color="grey", ls=":", label="memory's limit")
        row[0].set_ylabel("GB/s")
        if row[0].lines:
            row[0].legend(fontsize="small", ncols=2)
    return figure


def standing(results: Results, backend: str) -> Any:
    typed = (case for case in largest(results.on(backend)) if case.entry_type in DTYPES)
    cases = sorted((case for case in typed if case.bytes_moved), key=lambda case: case.name)
    figure = figure_of(11, 1.2 + 0.24 * len(cases))
    shares, ratios = figure.subplots(1, 2, sharey=True)
    names = [case.name.partition("/")[2] for case in cases]
    most = limit(results, backend) or math.nan
    shares.barh(names, [case.bandwidth() / most for case in cases], color="grey")
    shares.set(xlabel=f"share of the limit, {backend}", ylim=(len(cases) - 0.4, -0.6))
    for peer, style in styles(results.on(backend)).items():
        points = [
            (case.peers[peer].microseconds / case.own.microseconds, row)
            for row, case in enumerate(cases)
            if peer in case.peers
        ]
        if points:
            ratios.semilogx(*zip(*points, strict=True), ls="", label=peer, **style)
    ratios.set_xlabel("peer's time / tenspace's (below 1, the peer wins)")
    ratios.grid(axis="y", color="0.9")
    if ratios.lines:
        ratios.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, fontsize="small")
    for axes in (shares, ratios):
        axes.axvline(1, color=OURS, lw=1)
    return figure


def draw(results: Results, folder: Path) -> list[str]:
    figures = {"bandwidth.png": bandwidths(results)}
    figures |= {f"{backend}.png": standing(results, backend) for backend in results.backends}
    for name, figure in figures.items():
        figure.savefig(folder / name, dpi=90)
    return list(figures)
