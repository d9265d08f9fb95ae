"""A bundled solution with one slip in it, which shows what the check does before a student has chosen a file.

It has no gradient, so that it gives no homework away.
"""

from functools import cache

from losslab import resources
from losslab.core.teaching.checking.marking import FUNCTIONS, mark
from losslab.core.teaching.checking.marks import Report
from losslab.core.teaching.checking.solution import Solution
from losslab.core.teaching.checking.source import read_source

SLIP_LINE = 8  # counted from 1


@cache
def sample_report() -> Report:
    """The sample is the app's own code, so it needs no child process."""
    source = read_source(resources.FOLDER / "samples" / "solution.txt", FUNCTIONS)
    solution = Solution(source, FUNCTIONS, {})
    return Report(tuple(mark(name, solution) for name in source.defines(FUNCTIONS)), texts={"": source.text})
