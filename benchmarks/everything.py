"""Time the whole product against its targets, and rank the gaps. Needs Linux, and a display of at least 2880x1800."""

import argparse
import os
import platform
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path

from results import Gap, Results

PARTS = ("drags", "doubled", "actions", "commands", "training", "networks", "searching", "marking", "startup", "frozen")


def measured(part: str, *arguments: str) -> list[Gap]:
    results = Results()
    import_module(part).measure(results, *arguments)
    return results.gaps


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cifar", type=Path, help="the path of CIFAR-10")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; by default all")
    parser.add_argument(
        "--only", help='a pattern for the scenes and pages of drags or actions, such as "examples, work"'
    )
    options = parser.parse_args()
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}", flush=True)
    gaps: list[Gap] = []
    for part in options.parts or PARTS:
        only = [options.only] if options.only and part in ("drags", "doubled", "actions") else []
        with tempfile.TemporaryDirectory() as home:
            os.environ["LOSSLAB_HOME"] = home
            with ProcessPoolExecutor(1, get_context("spawn")) as fresh:  # no part inherits another's threads or caches
                gaps += fresh.submit(measured, part, str(options.cifar.resolve()), *only).result()
    missed = sorted((gap for gap in gaps if gap.size > 1), reverse=True)
    print(f"\n{len(missed)} of {len(gaps)} missed, the worst first:", *(gap.line for gap in missed), sep="\n")
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
