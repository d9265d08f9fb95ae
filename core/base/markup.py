"""The little markup of lessons and help: paragraphs, **bold**, $formulas$ and $$displayed formulas$$."""

import re
from typing import Literal, NamedTuple

# As in Pandoc, a formula hugs its dollars and no digit follows, so "$5 or $6" is plain text.
_MARKS = re.compile(r"\$\$(?P<display>[^$]+)\$\$|(?<!\\)\$(?!\s)(?P<formula>[^$\n]+)(?<![\s\\])\$(?!\d)|\*\*")


class Run(NamedTuple):
    text: str
    kind: Literal["plain", "bold", "formula", "display"]


def formula_spans(text: str) -> list[tuple[int, int]]:
    return [mark.span() for mark in _MARKS.finditer(text) if mark.lastgroup]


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
        if mark.lastgroup:
            found.append(Run(mark[mark.lastgroup].strip(), "display" if mark["display"] else "formula"))
        else:
            bold = not bold
    return found
