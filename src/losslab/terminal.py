"""Progress on a terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from losslab.core.data.dataset import Progress, unwatched


@contextmanager
def progress_bar(doing: str) -> Iterator[Progress]:
    """Show a bar on standard error, if that is a terminal and the work takes long enough to wonder."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield unwatched
        return
    from tqdm import tqdm

    shape = "{desc} {percentage:3.0f}% |{bar}| {remaining} left"
    with tqdm(desc=doing, total=1, bar_format=shape, delay=0.3, leave=False) as bar:
        yield lambda share: bar.update(min(share, 1) - bar.n)
