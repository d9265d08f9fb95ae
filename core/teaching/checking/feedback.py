"""A report in words, and as JSON."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from losslab.core.base.messages import Message
from losslab.core.teaching.checking.marks import STATUSES, Example, Report

MOST_NAMES = 40


def lines(report: Report) -> Iterator[tuple[int, Message]]:
    """Yield each line, after its depth of indentation."""
    for label, mark in report.labelled().items():
        yield 0, Message("{function}: {status}", function=label, status=STATUSES[mark.status])
        yield from ((1, each) for each in mark.remarks)
        if example := mark.example:
            yield 1, Message("A tiny example:")
            yield from ((2, Message("{line}", line=each)) for each in (*example.given(), *example.results()))
            yield 1, Message("Our working:")
            yield from ((2, Message("{line}", line=each)) for each in example.working)
    if report.others:
        yield 0, not_checked(report)


def not_checked(report: Report) -> Message:
    names, more = ", ".join(report.others[:MOST_NAMES]), len(report.others) - MOST_NAMES
    if more > 0:
        return Message("Not checked: {names} and {count} more.", names=names, count=more)
    return Message("Not checked: {names}.", names=names)


def why_nothing(report: Report) -> Message:
    """Explain a report in which no function was checked."""
    if report.marks:
        return report.marks[0].remarks[0]
    return Message("It defines none of the assignment's losses, layers or update rules that can be checked.")


def as_document(report: Report) -> dict[str, Any]:
    functions = {
        label: {
            "status": mark.status,
            "remarks": list(map(str, mark.remarks)),
            "mistakes": list(mark.mistakes),
            "file": mark.file,
            "example": mark.example and _example_document(mark.example),
        }
        for label, mark in report.labelled().items()
    }
    return {"passed": report.passed, "functions": functions, "not_checked": list(report.others)}


def _example_document(example: Example) -> dict[str, Any]:
    def listed(values: Any) -> Any:
        return np.where(np.isfinite(values), np.array(values, object), np.array(None)).tolist()  # JSON has no NaN

    return {
        "inputs": {name: listed(values) for name, values in example.inputs.items()},
        "quantity": example.quantity,
        "theirs": listed(example.theirs),
        "ours": listed(example.ours),
        "working": list(map(str, example.working)),
        "scene": example.scene,
    }
