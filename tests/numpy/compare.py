"""Runs seeded random calls through tenspace, on each backend, and through NumPy."""

import argparse
import subprocess
import sys
import tempfile
import warnings
import zlib
from pathlib import Path

import algebra_cases  # noqa: F401
import entrywise_cases  # noqa: F401
import function_cases  # noqa: F401
import indexing_cases  # noqa: F401
import layout_cases  # noqa: F401
import numpy as np
import product_cases  # noqa: F401
import reduction_cases  # noqa: F401
from arrays import Maker
from case import MAKERS, listed, mismatch

LEAST_CASES = 2000


def family_of(signature):
    return signature.split(":")[0].split(".")[0]


def write_case(folder, number, signature, case, maker):
    """Saves the operands, in any format version and byte order, and returns the case's line."""
    words = [number, signature, *listed(case.numbers)]
    files = {}
    for operand in case.operands:
        base, view = operand.base, operand.view
        if id(base) not in files:
            files[id(base)] = f"{number}.{len(files)}.npy"
            stored = base.astype(base.dtype.newbyteorder(maker.one_of("<<>")))
            with open(folder / files[id(base)], "wb") as file:
                np.lib.format.write_array(file, stored, version=(maker.between(1, 3), 0))
        offset = 0 if family_of(signature) == "load" else operand.offset()
        strides = [stride // view.itemsize for stride in view.strides]
        words += [files[id(base)], offset, *listed(view.shape), *listed(strides)]
    return " ".join(map(str, words))


def expected_of(case):
    try:
        results = case.oracle()
    except (IndexError, ValueError, OverflowError) as error:
        return error
    return list(results) if isinstance(results, tuple | list) else [results]


def failure_of(stem, expected, case):
    """Words for what is wrong with the results that start with `stem`, or None."""
    refusal = Path(f"{stem}.0.error")
    if isinstance(expected, Exception):
        if not refusal.exists():
            return f"nothing was thrown, but NumPy says: {expected}"
        is_right = type(expected) is not IndexError or refusal.read_text().startswith("IndexError")
        return None if is_right else f"{refusal.read_text()}, but NumPy says: {expected!r}"
    if refusal.exists():
        return refusal.read_text()
    for k, want in enumerate(expected):
        got = (
            Path(f"{stem}.{k}.txt").read_text()
            if isinstance(want, str)
            else np.load(f"{stem}.{k}.npy")
        )
        if words := mismatch(got, want, case):
            return words
    return None


def compare(driver, backends, signatures, options, folder):
    """Returns the number of cases, how many of them NumPy refuses, and the number of failures."""
    cases, lines = [], []
    for signature in signatures:
        name, types = signature.split(":")
        maker = Maker([options.seed, zlib.crc32(signature.encode())])
        make = MAKERS[family_of(signature)]
        # The values in one case of an entrywise function cover what others need many shapes for.
        for _ in range(options.cases * (1 if make.__module__ == "entrywise_cases" else 3)):
            case = make(maker, name, types.split(","))
            lines.append(write_case(folder, len(cases), signature, case, maker))
            cases.append((signature, case, expected_of(case)))
    (folder / "cases.txt").write_text("\n".join(lines))

    failures = {}
    for backend in backends:
        subprocess.run([driver, folder, backend], check=True)
        for number, (signature, case, expected) in enumerate(cases):
            if words := failure_of(folder / backend / str(number), expected, case):
                failures.setdefault(signature, []).append(f"{backend}: {words}\n  {lines[number]}")
    for signature, texts in failures.items():
        print(f"{signature} fails {len(texts)} times, first on {texts[0]}")
    refused = sum(isinstance(expected, Exception) for _, _, expected in cases)
    return len(cases), refused, sum(map(len, failures.values()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("driver")
    parser.add_argument("--seed", type=int, default=2026)
    parser.add_argument("--cases", type=int, default=8, help="for each function and type")
    parser.add_argument("--only", default="", help="a part of the signatures to run")
    options = parser.parse_args()
    if np.lib.NumpyVersion(np.__version__) < "2.3.0":
        sys.exit(f"NumPy {np.__version__} promotes and prints by older rules; 2.3 is needed")
    warnings.simplefilter("ignore")
    np.seterr(all="ignore")

    first_line, *signatures = subprocess.check_output([options.driver], text=True).splitlines()
    if missing := MAKERS.keys() - map(family_of, signatures):
        sys.exit(f"the driver lacks {sorted(missing)}")
    signatures = [signature for signature in signatures if options.only in signature]
    totals = np.zeros(3, int)
    for start in range(0, len(signatures), 100):  # in batches, to bound the memory and the disk
        with tempfile.TemporaryDirectory() as folder:
            batch = signatures[start : start + 100]
            totals += compare(options.driver, first_line.split(), batch, options, Path(folder))
    count, refused, failures = totals
    print(f"NumPy {np.__version__} against {first_line}")
    print(f"{count} cases, {refused} of them errors: {failures} failures")
    sys.exit(1 if failures or (count < LEAST_CASES and not options.only) else 0)


if __name__ == "__main__":
    main()
