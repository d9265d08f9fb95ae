"""What a check finds: a mark for each function, and a report on the whole submission."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np

from losslab.core.base.arrays import Floats
from losslab.core.base.messages import Message
from losslab.core.base.numerals import brief

Status = Literal["right", "wrong", "unstable", "stub", "not checked"]

STATUSES: dict[Status, Message] = {
    "right": Message("right"),
    "wrong": Message("wrong"),
    "unstable": Message("unstable"),
    "stub": Message("unfinished"),
    "not checked": Message("not checked"),
}


class Finding(NamedTuple):
    key: str  # names the mistake, whatever its numbers and language. Empty for a remark that blames nothing
    message: Message
    line: int = 0  # of the file's text, where that is known


def remark(message: Message) -> Finding:
    return Finding("", message)


def written(values: Any) -> str:
    """Write a number or an array on one line, as it would be typed."""
    return f"[{', '.join(map(written, values))}]" if np.ndim(values) else brief(float(values), 5)


@dataclass(frozen=True, eq=False)
class Example:
    """A tiny input on which the student's function differs from ours."""

    inputs: dict[str, Any]
    quantity: str
    theirs: Floats | float
    ours: Floats | float
    working: tuple[Message | str, ...]
    scene: dict[str, Any] | None = None  # for a loss: the same numbers, as a scene file holds them

    def given(self) -> list[str]:
        return [f"{name} = {written(values)}" for name, values in self.inputs.items()]

    def results(self) -> list[Message]:
        return [
            Message("Yours: {quantity} = {value}", quantity=self.quantity, value=written(self.theirs)),
            Message("Ours: {quantity} = {value}", quantity=self.quantity, value=written(self.ours)),
        ]


@dataclass(frozen=True)
class Mark:
    function: str
    status: Status
    findings: tuple[Finding, ...]
    example: Example | None = None
    penalty: str = ""  # the one that its loss adds, if that is one of the assignment's
    file: str = ""  # inside the submission

    @property
    def remarks(self) -> tuple[Message, ...]:
        return tuple(finding.message for finding in self.findings)

    @property
    def faulty_line(self) -> int:
        return max(finding.line for finding in self.findings)

    @property
    def mistakes(self) -> tuple[str, ...]:
        return tuple(finding.key for finding in self.findings if finding.key)


class Verdict(Exception):
    """Ends the marking of a function early."""

    def __init__(self, status: Status, *findings: Finding, example: Example | None = None) -> None:
        self.status, self.findings, self.example = status, findings, example


def wrong(key: str, message: Message, example: Example | None = None) -> Verdict:
    return Verdict("wrong", Finding(key, message), example=example)


def unfinished(message: Message) -> Verdict:
    return Verdict("stub", Finding("unfinished", message))


@dataclass(frozen=True)
class Report:
    marks: tuple[Mark, ...]  # one for each of the assignment's functions, in each file that defines it
    others: tuple[str, ...] = ()  # the other functions, classes and files, which are not checked
    texts: dict[str, str] = field(default_factory=dict)  # the code of each mark's file

    @property
    def checked(self) -> list[Mark]:
        return [mark for mark in self.marks if mark.status != "not checked"]

    @property
    def passed(self) -> bool:
        return bool(self.marks) and all(mark.status == "right" for mark in self.marks)

    def line_of(self, mark: Mark) -> int:
        """Return where the function begins in its file's text, counted from 1."""
        lines = enumerate(self.texts[mark.file].split("\n"), 1)
        return max((n for n, line in lines if re.match(rf"(def\s+)?{mark.function}\s*[(=]", line)), default=1)

    def labelled(self) -> dict[str, Mark]:
        """Name each mark by its function, and by its file too if several define that function."""
        counts = Counter(mark.function for mark in self.marks)
        return {m.function if counts[m.function] == 1 else f"{m.function} ({m.file})": m for m in self.marks}
