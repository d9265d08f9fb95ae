"""What marking writes: the gradebook, and beside it the commonest mistakes and a folder of feedback."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

from losslab.core.base.files import Row, check_outputs, staged, table_text
from losslab.core.base.messages import Message, Refusal, concerning
from losslab.core.teaching.marking.gradebook import Gradebook, Line, Result

LONGEST_FILE_NAME = 200  # bytes

Worded = Callable[[Message], str]


def mistakes_path(out: Path) -> Path:
    return out.with_name(f"{out.stem}-mistakes.csv")


def feedback_folder(out: Path) -> Path:
    return out.with_name(f"{out.stem}-feedback")


def check_destination(out: Path, submissions: Path) -> None:
    if out.suffix.lower() != ".csv":
        raise Refusal("{path}: the name of a gradebook must end in .csv.", path=out)
    feedback = feedback_folder(out)
    with concerning(submissions):
        inputs = [submissions, *(submissions.iterdir() if submissions.is_dir() else ())]  # an entry may be a link
    outputs = [Path(os.path.realpath(each)) for each in (out, mistakes_path(out), feedback)]
    if any(output.is_relative_to(real) for real in map(os.path.realpath, inputs) for output in outputs):
        raise Refusal("{path} would put the marks among the submissions. Choose a place outside them.", path=out)
    check_outputs(out, mistakes_path(out))
    if os.path.isdir(feedback):  # noqa: PTH112 (Path.is_dir raises on odd names)
        check_outputs(feedback / "feedback.txt")
    elif os.path.lexists(feedback):
        raise Refusal("{path} is in the way of the feedback folder. Choose another name.", path=feedback)


def write_gradebook(book: Gradebook, out: Path, worded: Worded = str) -> None:
    """No file changes until all are written."""
    folder = feedback_folder(out)
    texts = {folder / _file_name(each.submission): feedback_text(book, each, worded) for each in book.results}
    texts[mistakes_path(out)] = "\ufeff" + table_text(_mistake_rows(book, worded))  # Excel needs it, to read UTF-8
    texts[out] = "\ufeff" + table_text(_grade_rows(book, worded))  # swapped in first: a spreadsheet may have locked it
    is_new = not folder.exists()
    with concerning(folder):
        folder.mkdir(exist_ok=True)
    try:
        with ExitStack() as stack:
            for path, text in texts.items():
                stack.enter_context(staged(path, text.encode(errors="backslashreplace")))
    finally:
        with suppress(OSError):
            if is_new:
                folder.rmdir()  # which only an empty one allows


def feedback_text(book: Gradebook, result: Result, worded: Worded = str) -> str:
    heading = [Message("{line}", line=result.student or result.submission)]
    if result.statuses:
        heading.append(Message("Right: {count} of {total}.", count=result.count("right"), total=len(book.tasks)))
    if missing := book.having(result, "missing"):
        heading.append(Message("Not found: {tasks}.", tasks=", ".join(missing)))
    parts = [(0, each) for each in (*heading, *result.notes)], result.feedback
    return "\n".join(indented(lines, worded) for lines in parts if lines)


def indented(lines: Iterable[Line], worded: Worded = str) -> str:
    return "".join("  " * depth + worded(line).rstrip() + "\n" for depth, line in lines)


def _grade_rows(book: Gradebook, worded: Worded) -> Iterator[Row]:
    yield "submission", "student", "score", "right", "out of", "not checked", "notes", *book.tasks
    for each in book.results:
        counts = each.count("right"), len(book.tasks), len(book.having(each, "not checked"))
        statuses = (book.status(each, task) for task in book.tasks)
        yield each.submission, each.student, book.score(each), *counts, " ".join(map(worded, each.notes)), *statuses


def _mistake_rows(book: Gradebook, worded: Worded) -> Iterator[Row]:
    yield "students", "where", "example"
    for each in book.commonest_mistakes():
        yield each.students, ", ".join(each.tasks), worded(each.example)


def _file_name(submission: str) -> str:
    name = submission.replace("\\", "_").encode()
    if len(name) > LONGEST_FILE_NAME:
        name = name[:LONGEST_FILE_NAME] + hashlib.sha256(name).hexdigest()[:8].encode()
    return name.decode(errors="ignore") + ".txt"
