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
        [sys.executable, "-m", "losslab", *map(str, arguments)], env=environment, capture_output=True, encoding="utf-8"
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
    assert "6.27, slope" in (tmp_path / "out.svg").read_text("utf-8")
    assert list(home.iterdir()) == []


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--panel", "nope"], "pieces, bowl"),
        (["--page", "nope"], "workbench"),
        (["--size", "big"], "1440x900"),
        (["--out", "x.bmp"], ".svg"),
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


def printed(capsys, *arguments):
    assert main([*map(str, arguments), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_data_says_what_was_read(tmp_path, capsys):
    (tmp_path / "t.csv").write_text("a,b,c\n1,0,2\n3,1,4\n5,1,9\n7,0,1\n")
    numbers = printed(capsys, "data", tmp_path / "t.csv", "--label", "b")
    assert [numbers[key] for key in ("examples", "features", "classes", "means")] == [4, 2, {"0": 2, "1": 2}, [4, 4]]


def test_train_saves_a_scene_that_scores_the_same(tmp_path, capsys):
    numbers = printed(capsys, "train", "digits", "--loss", "svm", "--iterations", 200, "--out", tmp_path / "s.losslab")
    assert numbers["first_loss"] == pytest.approx(9, abs=0.01)
    assert numbers["test_accuracy"] > 0.9 and not numbers["diverged"]
    again = printed(capsys, "train", tmp_path / "s.losslab", "--iterations", 0)
    assert (again["test_accuracy"], again["first_loss"]) == (numbers["test_accuracy"], numbers["final_loss"])


def test_train_reports_divergence_with_finite_numbers(capsys):
    numbers = printed(capsys, "train", "iris", "--lambda", 10, "--step-size", 5)
    assert numbers["diverged"] and numbers["final_loss"] < 1e300


def test_train_reaches_the_demo_s_end_loss(capsys):
    numbers = printed(capsys, "train", "nine-points", "--loss", "softmax", "--iterations", 3000)
    assert (round(numbers["final_loss"], 3), numbers["test_accuracy"]) == (0.876, None)


@pytest.mark.parametrize(
    "options", [["--step-size", "0"], ["--lambda", "-1"], ["--features", "hog"], ["--batch", "-2"]]
)
def test_train_refuses_bad_settings(options, capsys):
    assert main(["train", "iris", *options]) == 2
    assert capsys.readouterr().err.startswith("losslab: ")


def test_train_takes_the_settings_of_the_new_losses(tmp_path, capsys):
    out = tmp_path / "a.json"
    options = ["--formula", "max(0, 1 - m)^2", "--class-weights", "1,2,9", "--iterations", "2"]
    assert main(["train", "iris", *options, "--out", str(out)]) == 0
    saved = json.loads(out.read_text("utf-8"))
    assert (saved["loss"], saved["class_weights"]) == ("custom", [1, 2, 9])
    assert "precision" in capsys.readouterr().out


@pytest.mark.parametrize(
    "options", [["--loss", "svm", "--smoothing", "0.1"], ["--method", "adam", "--momentum", "0.5"]]
)
def test_train_refuses_an_option_that_would_do_nothing(options, capsys):
    assert main(["train", "iris", *options]) == 2
    assert f"{options[2]} does nothing with" in capsys.readouterr().err
