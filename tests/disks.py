"""Disks that fail, without root and without mounts."""

import errno
import os
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import pytest

FULL, READ_ONLY = os.strerror(errno.EFBIG), os.strerror(errno.EROFS)
needs_links = pytest.mark.skipif(os.name == "nt", reason="symbolic links take a privilege on Windows")


@contextmanager
def full_disk(room=0):
    """The system itself fails any write that takes a file past `room` bytes, be it Python's or Qt's."""
    resource = pytest.importorskip("resource")
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


def read_only_disk():
    """Permission bits would not stop an administrator."""
    really_open = Path.open

    def open_to_read(path, mode="r", *rest, **options):
        if "r" not in mode:
            raise OSError(errno.EROFS, READ_ONLY)
        return really_open(path, mode, *rest, **options)

    return mock.patch.object(Path, "open", open_to_read)
