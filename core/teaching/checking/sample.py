"""A bundled solution with one slip in it, which shows what the check does before a student has chosen a file.

It has no gradient, so that it gives no homework away.
"""

from functools import cache
from typing import Any

from losslab import resources
from losslab.core.teaching.checking.marking import FUNCTIONS, Mark, mark

SLIP_LINE = 8  # counted from 1


@cache
def sample_source() -> str:
    return (resources.FOLDER / "samples" / "solution.txt").read_text(encoding="utf-8")


@cache
def sample_marks() -> tuple[Mark, ...]:
    """The sample is the app's own code, so it needs no child process."""
    names: dict[str, Any] = {}
    exec(sample_source(), names)
    return tuple(mark(name, names[name]) for name in FUNCTIONS if name in names)
