"""The `losslab worksheet` verb."""

import argparse
import os
from contextlib import closing
from pathlib import Path

from losslab.core.teaching.worksheet.kinds import KINDS
from losslab.core.teaching.worksheet.outputs import check_destination, key_paths
from losslab.core.teaching.worksheet.plan import PAPERS, Plan, secret_seed
from losslab.qt_libraries import require_qt
from losslab.terminal import progress_bar


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar="F.pdf", help="the sheet, beside F-key.pdf and .csv")
    parser.add_argument("--seed", type=int, help="the same seed gives the same sheet; default: a secret one")
    parser.add_argument("--title", default="", metavar="TEXT", help="printed at the top of each variant")
    parser.add_argument("--variants", type=int, default=1, metavar="N", help="copies with other numbers; default: 1")
    parser.add_argument("--problems", type=int, metavar="N", help="in each variant; default: one for each topic")
    parser.add_argument("--topics", nargs="+", metavar="TOPIC", help=f"any of {', '.join(KINDS)}; default: all")
    parser.add_argument("--language", type=str.lower, choices=("en", "zh"), default="en")
    parser.add_argument("--paper", type=str.lower, choices=PAPERS, default="a4")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    topics = tuple(dict.fromkeys(" ".join(options.topics or KINDS).lower().replace(",", " ").split()))
    problems = max(1, len(topics)) if options.problems is None else options.problems
    seed = secret_seed() if options.seed is None else options.seed
    plan = Plan(seed, topics, problems, options.variants, options.title)
    check_destination(options.out)
    require_qt(display=False)
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    from losslab.gui.shell.app import application
    from losslab.gui.teaching.worksheet.sheets import write_worksheet

    application()
    steps = write_worksheet(options.out, plan, options.language, options.paper)
    with progress_bar("Typesetting") as progress, closing(steps):
        for share in steps:
            progress(share)
    key, answers = key_paths(options.out)
    print(f"Sheet: {options.out}\nKey: {key}\nAnswers: {answers}\nSeed: {plan.seed} (keep it from the students)")
