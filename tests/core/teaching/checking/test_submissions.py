"""Files as students have them, and the child process that runs them."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pytest
from solutions import LAYERS, ODD_HINGE, OPTIM

from losslab.cli import main
from losslab.core.base.messages import Refusal
from losslab.core.teaching.checking import feedback, server
from losslab.core.teaching.checking.submission import Checker, check_submission

CASES = Path(__file__).parent / "cases"
EXPECTED = json.loads((CASES / "expected.json").read_text("utf-8"))
SAYS = {
    "layers_losses.py": "subtract the largest score",
    "columns_2015.py": "2015 layout",
    "mixed_penalties.py": "different penalties",
    "scratch_like_weights.py": "fails when N > D",
    "one_too_small.py": "removed twice",
    "log_of_sum.py": "take the log before summing",
    "minus_one_per_class.py": "applied C times",
    "softmax_twice.py": "applied twice",
    "sum_over_everything.py": "lacks axis=1",
    "batch_shift.py": "underflow",
    "python2_print.py": "line 12: this is Python 2. Change `print value` to `print(value)`",
    "torch_tensors.py": "Only NumPy code is checked",
    "loops_in_vectorized.py": "still has a Python loop",
    "tabs_and_spaces.py": "line 14: this mixes tabs and spaces",
}
NUMPY = "import numpy as np\n"
RELU = "def relu_forward(x):\n    return x.clip(0), x\n"
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")


@pytest.fixture(scope="module")
def checker():
    with Checker(seconds=5) as shared:
        yield shared


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder / next(iter(files))


def notebook(*cells):
    code = [{"cell_type": "code", "source": cell.splitlines(keepends=True)} for cell in cells]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": "def adam(): ..."}, *code]})


def statuses(report):
    return {label: mark.status for label, mark in report.labelled().items()}


def test_a_result_that_windows_is_still_renaming_is_read_a_moment_later(checker, tmp_path, monkeypatch):
    (tmp_path / "layers.py").write_bytes((CASES / "layers_affine_relu.py.txt").read_bytes())
    read, denied = Path.read_bytes, []

    def denied_once(path):
        if path.name == "loaded" and path.exists() and not denied:
            denied.append(path)
            raise PermissionError(13, "Permission denied")
        return read(path)

    monkeypatch.setattr(Path, "read_bytes", denied_once)
    assert checker.check(tmp_path / "layers.py").passed and denied


@pytest.mark.parametrize("name", EXPECTED)
def test_each_case_gets_its_verdict(checker, tmp_path, name):
    write(tmp_path, {str(f.relative_to(CASES).with_suffix("")): f.read_text("utf-8") for f in CASES.rglob("*.txt")})
    try:
        report = checker.check(tmp_path / name)
    except Refusal as refusal:
        verdict, said = "refused", str(refusal)
    else:
        verdict = statuses(report) if report.checked else "not checked"
        said = " ".join(str(line) for _, line in feedback.lines(report))
        assert report.passed == (set(statuses(report).values()) == {"right"})
    assert verdict == EXPECTED[name]["verdict"]
    assert SAYS.get(name, "") in said


@pytest.mark.parametrize("form", ["folder", "zip", "zip in a folder"])
def test_a_whole_assignment(checker, tmp_path, form):
    files = {
        "cs231n/layers.py": "from cs231n.shared import np\n" + LAYERS + "def conv_forward_naive(): pass",
        "cs231n/optim.py": "from .shared import *\n" + OPTIM,
        "cs231n/shared.py": NUMPY,
        "cs231n/classifiers/softmax.py": "def softmax_loss_naive(W, X, y, reg):\n    print W",
        "cs231n/classifiers/k_nearest_neighbor.py": "class KNearestNeighbor: pass\nwhile True: pass",
        "cs231n/.ipynb_checkpoints/optim-checkpoint.py": "def adam(w, dw, config): pass",
        "__MACOSX/cs231n/optim.py": "def adam(w, dw, config): pass",
    }
    path = tmp_path / "a1"
    write(path, files)
    if form != "folder":
        path = Path(shutil.make_archive(str(tmp_path / "upload" / "a1"), "zip", path))
    report = checker.check(path.parent if form == "zip in a folder" else path)
    assert [mark.status for mark in report.checked] == ["right"] * 12
    assert "Python 2" in str(report.labelled()["softmax_loss_naive"].remarks[0])
    assert not report.passed
    assert set(report.others) == {"k_nearest_neighbor.py", "conv_forward_naive", "shared.py"}


def test_a_function_in_two_files_is_marked_in_each(checker, tmp_path):
    write(tmp_path, {"a1/layers.py": RELU, "a2/layers.py": RELU.replace("clip(0)", "clip(1)")})
    expected = {"relu_forward (a1/layers.py)": "right", "relu_forward (a2/layers.py)": "wrong"}
    assert statuses(checker.check(tmp_path)) == expected


def test_a_notebook_runs_only_what_its_functions_need(checker, tmp_path):
    cells = (
        "%matplotlib inline\nimport numpy as np, no_such_package\n!pip install x\nFLOOR = 0",
        "while True: train()",
        "%%bash\nls -l *.py",
        "def relu_forward(x):\n    return np.maximum(x, FLOOR), x\nout = relu_forward(load())",
        "def relu_backward(dout, cache):\n    return dout * mask",
    )
    forward, backward = checker.check(write(tmp_path, {"mine.ipynb": notebook(*cells)})).marks
    assert (forward.status, backward.status) == ("right", "wrong")
    assert "cell 6, line 2: NameError" in str(backward.remarks[0])


def test_the_course_notebook_leads_to_the_functions_that_it_imports(checker, tmp_path):
    files = {"nets.ipynb": notebook("from cs231n.optim import adam"), "cs231n/optim.py": NUMPY + OPTIM}
    assert statuses(checker.check(write(tmp_path, files))) == {"adam": "right"}


def test_what_is_not_checked_is_named_and_never_wrong(tmp_path, capsys):
    assert main(["check", str(write(tmp_path, {"knn.py": "class KNearestNeighbor: pass"})), "--json"]) == 2
    assert json.loads(capsys.readouterr().out) == {
        "passed": False,
        "functions": {},
        "not_checked": ["KNearestNeighbor"],
    }


def test_json_holds_the_example_even_if_it_is_not_finite(tmp_path, capsys):
    path = write(tmp_path, {"svm.py": ODD_HINGE.replace("M.sum()", "np.log(-M.sum())")})
    assert main(["check", str(path), "--json"]) == 1
    found = json.loads(capsys.readouterr().out)["functions"]["svm_loss_vectorized"]
    assert (found["mistakes"], found["example"]["theirs"]) == (["not-finite"], None)


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [("a.zip", "PK", "damaged"), ("a.ipynb", "[]", "not a notebook"), ("a/notes.txt", "", "holds no Python file")],
)
def test_bad_input_is_refused(checker, tmp_path, name, text, words):
    write(tmp_path, {name: text})
    with pytest.raises(Refusal, match=words):
        checker.check(tmp_path / name.partition("/")[0])


def test_a_zip_with_odd_names_stays_in_its_folder(checker, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("..\\..\\cs231n\\layers.py", RELU)
    assert [mark.file for mark in checker.check(tmp_path / "a.zip").marks] == ["cs231n/layers.py"]


@pytest.mark.skipif("WINEPREFIX" in os.environ and os.name == "nt", reason="Wine ignores a job's limit on memory")
@pytest.mark.parametrize("forks", {False, server.FORKS})
def test_one_submission_leaves_no_trace_on_the_next(tmp_path, monkeypatch, forks):
    monkeypatch.setattr(server, "FORKS", forks)
    hog = "import numpy as np\nnp.maximum = None\ndef relu_forward(x):\n    return np.ones(2**29), x"
    with Checker() as checker:
        assert checker.check(write(tmp_path, {"a.py": hog})).marks[0].mistakes == ("out-of-memory",)
        assert checker.check(write(tmp_path, {"b.py": NUMPY + LAYERS})).passed


def starting_a_daemon(folder, then):
    """Return a file that starts a process in a new session, and notes both process ids."""
    code = f"""import os, pathlib, subprocess
daemon = subprocess.Popen(["sleep", "60"], start_new_session=True)
pathlib.Path({str(folder / "draft")!r}).write_text(f"{{os.getpid()}} {{daemon.pid}}")
os.rename({str(folder / "draft")!r}, {str(folder / "pids")!r})
{then}
{RELU}"""
    return write(folder, {"layers.py": code})


def survivors(folder):
    return [pid for pid in (folder / "pids").read_text().split() if Path("/proc", pid).exists()]


def wait_until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@linux_only
def test_nothing_outlives_a_check(checker, tmp_path):
    assert checker.check(starting_a_daemon(tmp_path, "")).passed
    assert survivors(tmp_path) == []


@linux_only
def test_nothing_outlives_a_cancelled_check(tmp_path):
    def cancel_once_it_runs():
        if (tmp_path / "pids").exists():
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        check_submission(starting_a_daemon(tmp_path, "while True: pass"), check_cancelled=cancel_once_it_runs)
    assert survivors(tmp_path) == []


@linux_only
def test_nothing_outlives_a_killed_checker(tmp_path):
    command = [sys.executable, "-m", "losslab", "check", starting_a_daemon(tmp_path, "while True: pass")]
    with subprocess.Popen([*command, "--time-limit", "60"], start_new_session=True) as process:
        wait_until((tmp_path / "pids").exists)
        assert len(survivors(tmp_path)) == 2
        os.killpg(process.pid, signal.SIGKILL)
    wait_until(lambda: not survivors(tmp_path))
