import json
import os
import struct
import subprocess
import sys

import pytest

from losslab import qt_libraries
from losslab.cli import main


def losslab(*arguments):
    environment = {name: value for name, value in os.environ.items() if name not in ("DISPLAY", "QT_QPA_PLATFORM")}
    return subprocess.run(
        [sys.executable, "-m", "losslab", *map(str, arguments)], env=environment, capture_output=True, text=True
    )


def test_report_json_is_only_json(capsys):
    assert main(["report", "cat-car-frog", "--json"]) == 0
    numbers = json.loads(capsys.readouterr().out)
    assert list(numbers) == ["scores", "probabilities", "losses", "data_loss", "penalty", "total", "dW", "db"]
    assert numbers["losses"] == pytest.approx([2.9, 0, 12.9])


@pytest.mark.parametrize("verb", [[], ["report"], ["render", "--out", "never.png"]])
def test_a_bad_file_exits_with_2_and_names_the_cause(verb, tmp_path, capsys):
    path = tmp_path / "bad.losslab"
    path.write_text('{"scores": [[1, 2]], "y": [5]}')
    assert main([*verb, str(path)]) == 2
    printed = capsys.readouterr()
    assert (printed.out, printed.err) == ("", f'losslab: {path}: "y[0]" must be at most 1, not 5.\n')


@pytest.mark.parametrize(
    ("options", "size"),
    [([], (1440, 900)), (["--size", "640x400", "--theme", "dark"], (640, 400)), (["--panel", "bowl"], (720, 520))],
)
def test_render_needs_no_display(tmp_path, options, size):
    done = losslab("render", "--out", tmp_path / "out.png", *options)
    assert (done.returncode, done.stderr) == (0, "")
    assert struct.unpack(">II", (tmp_path / "out.png").read_bytes()[16:24]) == size


def test_render_draws_the_file_s_own_numbers(tmp_path, home):
    assert losslab("render", "nine-points", "--panel", "bowl", "--out", tmp_path / "out.svg").returncode == 0
    assert "penalty 3.50" in (tmp_path / "out.svg").read_text()
    assert list(home.iterdir()) == []


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--panel", "nope"], "pieces, bowl"),
        (["--page", "nope"], "workbench"),
        (["--size", "big"], "1440x900"),
        (["--out", "x.gif"], ".svg"),
    ],
)
def test_render_refuses_bad_options(tmp_path, options, words):
    done = losslab("render", "--out", tmp_path / "out.png", *options)
    assert done.returncode == 2
    assert words in done.stderr and "Traceback" not in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can lack them")
def test_missing_system_libraries_get_an_install_command(monkeypatch, capsys):
    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    monkeypatch.setattr(qt_libraries, "_loads", lambda name: "cursor" not in name and "EGL" not in name)
    monkeypatch.setattr(qt_libraries.shutil, "which", lambda program: program == "apt-get")
    assert main([]) == 2
    assert capsys.readouterr().err.endswith("sudo apt-get install libegl1 libxcb-cursor0\n")
