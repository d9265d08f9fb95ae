"""Holding a page's axes still across a change, so that the change is seen."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QObject

from losslab.gui.kit.ranges import Axis


def axes_of(page: QObject) -> list[Axis]:
    held = [value for owner in page.findChildren(QObject) for value in vars(owner).values()]
    held += [each for value in held if isinstance(value, list | tuple) for each in value[:2]]  # across, and up
    return [each for each in held if isinstance(each, Axis)]


@contextmanager
def widening(page: QObject) -> Iterator[None]:
    """Let the axes only grow for now, and keep the size that they reach."""
    axes = axes_of(page)
    for axis in axes:
        axis.widening = True
    try:
        yield
    finally:
        for axis in axes:
            axis.widening, axis.kept = False, True
