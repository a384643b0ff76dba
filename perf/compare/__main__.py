"""Runs tenspace-bench and its peers, and reports on the results."""

import argparse
import os
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from .measure import check_values, compile_seconds, time_peers
from .plots import draw
from .report import difference, report
from .results import Results


def write_report(results: Results) -> None:
    folder = results.path.parent
    pictures = draw(results, folder) if find_spec("matplotlib") else []
    if not pictures:
        print("matplotlib is not installed, so the report has no plots")
    (folder / "report.md").write_text(report(results, pictures), encoding="utf-8")
    print(f"The report is {folder / 'report.md'}, and the figures are in {results.path}")


def run(build: Path, arguments: list[str]) -> int:
    path = build.resolve() / "bench" / "results.json"
    path.parent.mkdir(exist_ok=True)
    fresh = path.with_suffix(".new")
    binding = {"OMP_PROC_BIND": "spread", "OMP_PLACES": "threads"}
    command = [str(build / "bin" / "tenspace-bench"), f"--benchmark_out={fresh}", *arguments]
    subprocess.run(command, env=binding | os.environ, check=True)
    if not fresh.exists() or fresh.stat().st_size == 0:
        raise ValueError("no benchmark was run")
    results = Results(fresh.replace(path))
    if model := re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()):
        results.context["cpu"] = model[1]
    errors = time_peers(results) + check_values(results)
    results.save()
    results.context["compile_seconds"] = compile_seconds(build)
    results.save()
    write_report(results)
    for error in errors:
        print(error, file=sys.stderr)
    return 1 if errors else 0


def main() -> int:
    parser = argparse.ArgumentParser("compare", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    running = commands.add_parser("run", help="measure, check the values, and report")
    running.add_argument("build", type=Path, help="a build folder that has tenspace-bench")
    reporting = commands.add_parser("report", help="write the report beside a result file")
    reporting.add_argument("results", type=Path)
    comparing = commands.add_parser("diff", help="the status is 1 if the second is ever slower")
    comparing.add_argument("results", type=Path, nargs=2)
    comparing.add_argument("--noise", type=float, default=0.1, help="the share that is tolerated")
    options, for_benchmark = parser.parse_known_args()

    if options.command == "run":
        return run(options.build, for_benchmark)
    options = parser.parse_args()
    if options.command == "report":
        write_report(Results(options.results))
        return 0
    first, second = map(Results, options.results)
    text, slower = difference(first, second, options.noise)
    print(text)
    return 1 if slower else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        print(f"compare: {error}", file=sys.stderr)
        sys.exit(2)
