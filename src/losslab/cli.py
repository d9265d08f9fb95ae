"""The `losslab` command. Qt is imported only by the verbs that draw."""

import argparse
import gc
import json
import sys
from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from losslab import __version__
from losslab.core.base.messages import Refusal
from losslab.terminal import print_in_utf8, progress_bar, until_unread
from losslab.verbs import FILE_HELP, open_for

# Each has a module in losslab.verbs, which is imported only when it is asked for.
VERBS = {
    "render": "draw a page, one panel or a film into a file",
    "train": "train on a data set and report the accuracy, or descend a surface",
    "slice": "compute the loss over a plane of weights",
    "check": "check the loss functions in an assignment file",
    "mark": "mark a class's code, or the answers that it handed in",
    "worksheet": "write a seeded problem sheet and its key, as PDF",
}
ON_DATA = ("train", "slice")


def main(arguments: Sequence[str] | None = None) -> int:
    print_in_utf8()
    status = 0
    with until_unread():
        status = _run(list(sys.argv[1:] if arguments is None else arguments))
    return status  # noqa: RET504 (the block may end early)


def _run(arguments: list[str]) -> int:
    parser, verbs = _parser(arguments[0] if arguments else "")
    if len(arguments) < 2 and not {*verbs, "-h", "--help", "--version"} & set(arguments):
        arguments.insert(0, "open")
    options = parser.parse_args(arguments)
    try:
        with np.errstate(all="ignore"):  # overflow is caught where it matters, and reported in words
            return int(options.run(options) or 0)
    except Refusal as refusal:
        with until_unread():
            print(f"losslab: {refusal}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


def _parser(wanted: str) -> tuple[argparse.ArgumentParser, list[str]]:
    parser = argparse.ArgumentParser(
        prog="losslab",
        description="Handle loss functions and optimization. `losslab [FILE]` opens the window.",
    )
    parser.add_argument("--version", action="version", version=f"LossLab {__version__}")
    verbs = parser.add_subparsers(metavar="COMMAND")

    window = verbs.add_parser("open", help="open the window (the word itself may be left out)")
    window.add_argument("file", nargs="?", metavar="FILE", help=FILE_HELP)
    window.add_argument(
        "--in-window", action="store_true", help="say in the window, not here, if FILE cannot be opened"
    )
    window.set_defaults(run=_open)

    report = verbs.add_parser("report", help="print the worked calculation")
    report.add_argument("file", metavar="FILE", help=FILE_HELP)
    report.add_argument("--json", action="store_true", help="print every number as JSON")
    report.set_defaults(run=_report)

    data = _verb_on_data(verbs, "data", "say what was read from a data set, and what was left out")
    data.set_defaults(run=_data)
    for name, purpose in VERBS.items():
        verb = _verb_on_data(verbs, name, purpose) if name in ON_DATA else verbs.add_parser(name, help=purpose)
        if name == wanted:
            import_module(f"losslab.verbs.{name}").add_options(verb)
    return parser, list(verbs.choices)


def _verb_on_data(verbs: Any, name: str, purpose: str) -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = verbs.add_parser(name, help=purpose)
    parser.add_argument("file", metavar="FILE", help=FILE_HELP)
    parser.add_argument("--label", metavar="COLUMN", help="the name or number of a table's class column")
    parser.add_argument("--json", action="store_true", help="print only JSON")
    return parser


def _open(options: argparse.Namespace) -> int:
    gc.disable()  # importing makes no garbage to look for, and the window collects its own
    from losslab.core.data.dataset import Unclear
    from losslab.core.io.opening import is_lesson_file, is_scene_file
    from losslab.core.io.reference import DataLost
    from losslab.qt_libraries import require_qt

    scene, path = None, Path(options.file or "")
    retry = bool(options.file and (options.in_window or is_lesson_file(path)))  # the window is to read it
    try:
        scene = open_for(options.file, any_scene=True) if options.file and not retry else None
    except (Unclear, DataLost) as question:  # the window can ask the user, if there is one
        print(f"losslab: {question}", file=sys.stderr)
        retry = True
    require_qt(display=True)
    from losslab.gui.shell.start import launch

    return launch(scene, path if retry or is_scene_file(path) else None)


def _report(options: argparse.Namespace) -> None:
    from losslab.core.analysis.report import report_numbers, report_text

    scene = open_for(options.file)
    print(json.dumps(report_numbers(scene)) if options.json else report_text(scene))


def _data(options: argparse.Namespace) -> None:
    from losslab.core.data.reading import read
    from losslab.core.data.summary import summary_numbers, summary_text
    from losslab.core.io.opening import source_of

    if source := source_of(options.file):
        with progress_bar("Reading") as progress:
            dataset = read(replace(source, label=options.label), progress)
    else:
        dataset = open_for(options.file, options.label).as_dataset()
    print(json.dumps(summary_numbers(dataset)) if options.json else summary_text(dataset))
