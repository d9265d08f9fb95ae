"""run.py on any Python, and a start that fails."""

import importlib.util
import os
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parent.parent


@pytest.fixture
def run():
    spec = importlib.util.spec_from_file_location("run", ROOT / "run.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def test_each_python_has_one_pin_within_the_range_of_each_library(run):
    pins = [Requirement(line) for line in (ROOT / "constraints.txt").read_text().splitlines() if line[0] != "#"]
    for line in tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]:
        needed = Requirement(line)
        for minor in range(11, run.NEWEST_PINNED[1] + 1):
            mine = [pin for pin in pins if pin.name.replace("_", "-") == needed.name]
            (pin,) = [pin for pin in mine if not pin.marker or pin.marker.evaluate({"python_version": f"3.{minor}"})]
            assert next(iter(pin.specifier)).version in needed.specifier


def test_an_environment_of_another_python_is_known(run, tmp_path):
    assert not run.made_by_another_python(tmp_path)
    venv.create(tmp_path, symlinks=os.name != "nt")
    assert not run.made_by_another_python(tmp_path)
    settings = (tmp_path / "pyvenv.cfg").read_text()
    (tmp_path / "pyvenv.cfg").write_text(settings.replace("version = 3.", "version = 3.9"))
    assert run.made_by_another_python(tmp_path)
    (tmp_path / "pyvenv.cfg").write_text(settings)
    run.python_in(tmp_path).unlink()
    assert run.made_by_another_python(tmp_path)


def test_an_environment_that_may_be_in_use_is_added_to_and_not_made_again(run, monkeypatch, tmp_path):
    venv.create(tmp_path, symlinks=os.name != "nt")
    commands = []
    monkeypatch.setattr(subprocess, "call", lambda command, **_: commands.append(command) or 0)
    run.environment(tmp_path)
    run.environment(tmp_path, "test")
    assert [command[2] for command in commands if command[1] == "-m"] == ["venv", "pip", "pip"]


@pytest.mark.parametrize(("newest", "pinned", "advice"), [((3, 99), True, "network"), ((3, 10), False, "Python 3.10")])
def test_a_python_newer_than_the_pins_goes_without_them(run, monkeypatch, newest, pinned, advice):
    commands = []
    monkeypatch.setattr(run, "NEWEST_PINNED", newest)
    monkeypatch.setattr(subprocess, "call", lambda command, cwd: commands.append(command) or 1)
    with pytest.raises(SystemExit, match=advice):
        run.install(Path("python"), ["."])
    assert ("constraints.txt" in commands[0]) == pinned


READ_THE_DIALOG = """
import sys
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QMessageBox
from losslab import cli

def read(box, show=QMessageBox.exec):
    QTimer.singleShot(0, lambda: (print(box.isVisible(), box.text()), box.close()))
    return show(box)

QMessageBox.exec = read
{fault}
sys.exit(cli.main([]))
"""


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("sys.modules['losslab.gui.shell.window'] = None", "ModuleNotFoundError"),
        ("from losslab.gui.shell import app; app.open_windows = lambda *_: 1 / 0", "ZeroDivisionError"),
    ],
)
def test_a_failure_before_the_first_window_is_said_on_the_terminal_and_in_a_dialog(fault, cause, home):
    (home / "settings.ini").write_text("[General]\nlanguage=en\n")
    command = [sys.executable, "-c", READ_THE_DIALOG.format(fault=fault)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=60)
    assert done.returncode == 1 and f"could not start: {cause}" in done.stderr
    assert done.stdout.startswith(f"True LossLab could not start.\n\n{cause}")
