"""The little markup of lessons and help: paragraphs, lists, **bold**, `code`, $formulas$ and $$displayed formulas$$."""

import re
from typing import Literal, NamedTuple

# As in Pandoc, a formula hugs its dollars and no digit follows, so "$5 or $6" is plain text.
CODE = r"(?m:^```\w*\n(?P<block>(?s:.*?))\n```$)|`(?P<code>[^`\n]+)`"
ITEM = re.compile(r"(-|[0-9]{1,2}\.) +")  # at the start of a line
_MARKS = re.compile(CODE + r"|\$\$(?P<display>[^$]+)\$\$|(?<!\\)\$(?!\s)(?P<formula>[^$\n]+)(?<![\s\\])\$(?!\d)|\*\*")


class Run(NamedTuple):
    text: str
    kind: Literal["plain", "bold", "formula", "display", "code", "block"]


def formula_spans(text: str) -> list[tuple[int, int]]:
    return [mark.span() for mark in _MARKS.finditer(text) if mark.lastgroup in ("formula", "display")]


def runs(text: str) -> list[Run]:
    found: list[Run] = []
    bold, start = False, 0
    marks = list(_MARKS.finditer(text))
    stars = [mark for mark in marks if not mark.lastgroup]
    if len(stars) % 2:
        marks.remove(stars[-1])  # as in x**2
    for mark in [*marks, None]:
        if words := text[start : mark.start() if mark else None]:
            found.append(Run(words.replace("\\$", "$"), "bold" if bold else "plain"))
        if mark is None:
            break
        start = mark.end()
        if mark.lastgroup in ("code", "block"):
            found.append(Run(mark[mark.lastgroup], "code" if mark["code"] else "block"))
        elif mark.lastgroup:
            found.append(Run(mark[mark.lastgroup].strip(), "display" if mark["display"] else "formula"))
        else:
            bold = not bold
    return found
