"""What Windows does differently, acted out so that it can fail on any system."""

import ctypes
import errno
import importlib.resources
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtGui import QFontDatabase

import losslab.gui
from losslab import cli, resources
from losslab.core.base import files, messages
from losslab.core.base.messages import Refusal
from losslab.gui.kit import fonts


def run(*arguments, variables=(), **streams):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    return subprocess.run([sys.executable, *map(str, arguments)], env=os.environ | dict(variables), **streams)


@pytest.fixture
def closed_pipe():
    reading, writing = os.pipe()
    os.close(reading)
    yield writing
    os.close(writing)


@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("arguments", [["report", "cat-car-frog"], ["--help"]])
def test_a_closed_pipe_ends_it_quietly(closed_pipe, arguments, unbuffered):
    done = run("-m", "losslab", *arguments, stdout=closed_pipe, variables={"PYTHONUNBUFFERED": unbuffered})
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_refusal_that_nobody_reads_still_fails(closed_pipe):
    assert run("-m", "losslab", "report", "nothing.csv", stdout=closed_pipe, stderr=closed_pipe).returncode == 2


@pytest.mark.parametrize("filename", [None, "a?.csv"])
def test_windows_calls_a_closed_pipe_an_invalid_argument(monkeypatch, closed_pipe, filename):
    def fail(_):
        raise OSError(errno.EINVAL, "Invalid argument", filename)

    monkeypatch.setattr(cli, "_report", fail)
    with open(closed_pipe, "w", closefd=False) as pipe, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", pipe)
        if filename:
            with pytest.raises(OSError, match="Invalid"):
                cli.main(["report", "iris"])
        else:
            assert cli.main(["report", "iris"]) == 0


@pytest.mark.parametrize("code_page", ["cp1252", "gbk"])
def test_piped_errors_are_utf8(code_page):
    done = run("-m", "losslab", "report", "没有.csv", variables={"PYTHONIOENCODING": code_page})
    assert "没有.csv".encode() in done.stderr


@pytest.fixture
def held(tmp_path, monkeypatch):
    """A file that another program has open. Only on Windows does that really stop it being replaced."""
    path, replace = tmp_path / "held.csv", Path.replace
    path.write_bytes(b"old")

    def as_on_windows(source, target):
        if target == path and not file.closed:
            raise PermissionError(errno.EACCES, "Access is denied", str(source), None, str(target))
        return replace(source, target)

    if os.name != "nt":
        monkeypatch.setattr(messages, "OPEN_FILES_ARE_LOCKED", True)
        monkeypatch.setattr(Path, "replace", as_on_windows)
    with path.open("rb") as file:
        yield path, file


def test_a_file_held_open_is_named_before_the_work_and_nothing_is_replaced(held):
    path, other = held[0], held[0].with_name("other.csv")
    with pytest.raises(Refusal, match=r"held\.csv: It is open in another program"):
        files.check_outputs(path)
    with pytest.raises(Refusal, match="another program"), files.staged(path, b"new"), files.staged(other, b"new"):
        pass
    assert (path.read_bytes(), list(path.parent.iterdir())) == (b"old", [path])


def test_a_file_held_for_a_moment_is_waited_for(held, monkeypatch):
    path, file = held
    monkeypatch.setattr(files.time, "sleep", lambda _: file.close())
    files.write_atomically(path, b"new")
    assert path.read_bytes() == b"new"


def test_the_bundled_fonts_are_not_opened_by_name(monkeypatch, qapp):
    given = []
    monkeypatch.setattr(QFontDatabase, "addApplicationFont", lambda _: -1)
    monkeypatch.setattr(QFontDatabase, "addApplicationFontFromData", given.append)
    fonts.load_fonts()
    assert set(given) == {file.read_bytes() for file in resources.FOLDER.glob("fonts/*.otf")} != set()


def test_a_figure_takes_a_rare_letter_from_windows_fonts_or_says_that_it_cannot(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # Windows' folder has a plain name, which this one may not
    (tmp_path / "none.conf").write_text("<fontconfig/>")
    (tmp_path / "Fonts").mkdir()
    variables = {"WINDIR": ".", "FONTCONFIG_FILE": str(tmp_path / "none.conf")}
    command = ("-m", "losslab", "render", "--panel", "bowl", "--title", "猫 Բ", "--out", tmp_path / "a.pdf")
    assert "has Բ, so a box".encode() in run(*command, variables=variables).stderr
    shutil.copy(importlib.resources.files("ziafont") / "fonts" / "DejaVuSans.ttf", tmp_path / "Fonts")
    assert b"box" not in run(*command, variables=variables).stderr
    assert b"+DejaVuSans" in (tmp_path / "a.pdf").read_bytes()


def test_windows_own_icu_is_loaded_before_qt(monkeypatch):
    loaded = []
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr(ctypes, "CDLL", lambda name, winmode: loaded.append((name, winmode)))
    importlib.reload(losslab.gui)
    assert loaded == [("icuuc.dll", 0x800)]
