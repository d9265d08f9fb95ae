"""Exceptions in methods that Qt calls."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def reported() -> Iterator[None]:
    """Report an exception and go on. Passing through Qt, it would spoil other widgets' painting, or crash."""
    try:
        yield
    except Exception:
        sys.excepthook(*sys.exc_info())


@contextmanager
def reraised() -> Iterator[None]:
    """Raise at the end what was only reported, so that a command does not succeed with half a picture."""
    errors: list[BaseException] = []
    hook, sys.excepthook = sys.excepthook, lambda kind, error, trace: errors.append(error)
    try:
        yield
    finally:
        sys.excepthook = hook
    if errors:
        raise errors[0]
