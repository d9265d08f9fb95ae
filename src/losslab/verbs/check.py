"""The `losslab check` verb."""

import argparse
import json
from pathlib import Path

from losslab.core.base import check
from losslab.core.io.opening import is_lesson_file
from losslab.core.teaching.checking.marking import STATUSES
from losslab.core.teaching.checking.submission import SECONDS, check_file
from losslab.verbs.check_lesson import check_lesson


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="SOLUTION.py", help="such as linear_svm.py; it will be run")
    parser.add_argument("--json", action="store_true", help="print only JSON")
    parser.add_argument("--seed", type=int, default=0, help="of the test problems")
    parser.add_argument(
        "--time-limit", type=float, default=SECONDS, metavar="SECONDS", help="for each function; default: %(default)g"
    )
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    if is_lesson_file(options.file):
        return check_lesson(options.file, options.json)
    seconds = check.number("--time-limit", options.time_limit, least=0.1, most=3600)
    marks = check_file(options.file, seconds, check.whole("--seed", options.seed))
    passed = all(mark.status == "right" for mark in marks)
    if options.json:
        functions = {mark.function: {"status": mark.status, "remarks": list(map(str, mark.remarks))} for mark in marks}
        print(json.dumps({"passed": passed, "functions": functions}))
    else:
        for mark in marks:
            print(f"{mark.function}: {STATUSES[mark.status]}", *mark.remarks, sep="\n  ")
    return 0 if passed else 1
