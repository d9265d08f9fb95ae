"""The `losslab check` verb."""

import argparse
import json
from pathlib import Path

from losslab.core.base import check
from losslab.core.base.messages import Refusal
from losslab.core.io.opening import is_lesson_file
from losslab.core.teaching.checking import feedback
from losslab.core.teaching.checking.submission import SECONDS, check_submission
from losslab.verbs.check_lesson import check_lesson


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", type=Path, metavar="SOLUTION", help="a .py file, notebook, folder or zip; it will be run"
    )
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
    report = check_submission(options.file, seconds, check.whole("--seed", options.seed))
    if options.json:
        print(json.dumps(feedback.as_document(report)))
    else:
        print(*("  " * depth + str(line) for depth, line in feedback.lines(report)), sep="\n")
    if not report.checked:
        raise Refusal("{place}: nothing was checked. {cause}", place=options.file, cause=feedback.why_nothing(report))
    return 0 if report.passed else 1
