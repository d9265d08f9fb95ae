import csv
import errno
import os
import sys

import pytest

from losslab.core.base.files import table_text, write_atomically
from losslab.core.base.messages import Refusal

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX links and permissions")


@pytest.fixture
def path(tmp_path):
    (tmp_path / "scene").write_bytes(b"old")
    return tmp_path / "scene"


def test_the_file_is_all_old_until_it_is_all_new(path, monkeypatch):
    seen = []
    monkeypatch.setattr(os, "fsync", lambda _: seen.append(path.read_bytes()))
    write_atomically(path, b"new")
    assert (seen, path.read_bytes(), list(path.parent.iterdir())) == ([b"old"], b"new", [path])


def test_a_full_disk_leaves_the_old_file_and_no_draft(path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(Refusal, match="scene: No space left"):
        write_atomically(path, b"new")
    assert (path.read_bytes(), list(path.parent.iterdir())) == (b"old", [path])


def test_a_read_only_file_is_not_replaced(path, monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)  # permission bits would not stop an administrator
    with pytest.raises(Refusal, match="denied"):
        write_atomically(path, b"new")
    assert path.read_bytes() == b"old"


@pytest.mark.parametrize("name", ["missing/scene", "folder"])
def test_a_place_that_cannot_hold_a_file_is_refused(tmp_path, name):
    (tmp_path / "folder").mkdir()
    with pytest.raises(Refusal, match=name.split("/")[0]):
        write_atomically(tmp_path / name, b"new")
    assert [each.name for each in tmp_path.iterdir()] == ["folder"]


@posix
def test_links_and_permissions_survive(path):
    path.chmod(0o640)
    link = path.with_name("link")
    link.symlink_to(path)
    write_atomically(link, b"new")
    assert (link.is_symlink(), path.read_bytes(), path.stat().st_mode & 0o777) == (True, b"new", 0o640)


def test_names_stay_text_and_numbers_stay_numbers():
    text = table_text([["=1+1", 'a, "b"', "猫"], [-2.5, 3.4e-48, 7]])
    assert list(csv.reader(text.splitlines())) == [["'=1+1", 'a, "b"', "猫"], ["-2.5", "3.4e-48", "7"]]
