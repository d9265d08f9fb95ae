"""The `losslab mark` verb."""

import argparse
import sys
import tempfile
from pathlib import Path

from losslab.core.base import check
from losslab.core.base.messages import Refusal, concerning
from losslab.core.data.dataset import Progress
from losslab.core.teaching.checking.submission import SECONDS
from losslab.core.teaching.marking import outputs
from losslab.core.teaching.marking.code import NOT_SANDBOXED, mark_code
from losslab.core.teaching.marking.gradebook import Gradebook
from losslab.core.teaching.marking.submissions import Export, opened_export
from losslab.terminal import progress_bar

MOST_PRINTED = 5  # mistakes


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.description = f"Mark a class. {NOT_SANDBOXED}"
    parser.add_argument(
        "folder", type=Path, metavar="FOLDER", help="or its zip: a file, folder or zip for each student"
    )
    parser.add_argument(
        "--out", type=Path, required=True, metavar="F.csv", help="the gradebook, beside F-mistakes.csv and F-feedback/"
    )
    parser.add_argument(
        "--lesson", metavar="FILE", help="mark handed-in answers: a lesson file, or a course lesson's number or id"
    )
    parser.add_argument("--yes", action="store_true", help="on a terminal, run the code without asking")
    parser.add_argument("--seed", type=int, default=0, help="of the test problems")
    parser.add_argument(
        "--time-limit",
        type=float,
        default=SECONDS,
        metavar="SECONDS",
        help="for each function or challenge; default: %(default)g",
    )
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    seconds = check.number("--time-limit", options.time_limit, least=0.1, most=3600)
    seed = check.whole("--seed", options.seed)
    outputs.check_destination(options.out, options.folder)
    with opened_export(options.folder) as export:
        if options.lesson is None and not _may_run_code(ask=not options.yes):
            print("Nothing was run.", file=sys.stderr)
            return 1
        with progress_bar("Marking") as progress:
            if options.lesson is None:
                book = mark_code(export, progress, seconds, seed)
            else:
                book = _mark_answers(export, options.lesson, seconds, progress)
    outputs.write_gradebook(book, options.out)
    print(*book.summary())
    if mistakes := book.commonest_mistakes()[:MOST_PRINTED]:
        print("\nThe commonest mistakes, and how many students made each:")
        print(*(f"{each.students:>5}  {', '.join(each.tasks)}\n       {each.example}" for each in mistakes), sep="\n")
    print(f"\nGradebook: {options.out}\nMistakes: {outputs.mistakes_path(options.out)}")
    print(f"Feedback: {outputs.feedback_folder(options.out)}")
    return 0


def _may_run_code(ask: bool) -> bool:
    print(f"losslab: {NOT_SANDBOXED}", file=sys.stderr, flush=True)
    if not (ask and all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))):
        return True
    print("Run it? [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _mark_answers(export: Export, name: str, seconds: float, progress: Progress) -> Gradebook:
    from losslab.core.teaching.lessons import lessonfile, packing
    from losslab.core.teaching.lessons.course import course
    from losslab.core.teaching.marking.answers import AnswerKey, mark_answers

    if Path(name).is_file():
        lesson = lessonfile.load(Path(name))
    else:
        names = [(str(number), each.key, each.title.said("en").lower()) for number, each in enumerate(course(), 1)]
        if not (found := [each for each, known in zip(course(), names, strict=True) if name.lower() in known]):
            text = "{name}: there is no such file, nor lesson of the course. Its lessons are {lessons}."
            raise Refusal(text, name=name, lessons=", ".join(f"{number} {key}" for number, key, _ in names))
        lesson = found[0]
    with concerning(name), tempfile.TemporaryDirectory(prefix="losslab-lesson-", ignore_cleanup_errors=True) as cache:
        return mark_answers(export, AnswerKey(packing.unpacked(lesson, Path(cache)), "en", seconds), progress)
