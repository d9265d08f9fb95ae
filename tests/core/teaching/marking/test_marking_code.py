"""Marking a class's code, through the command."""

import csv
import io
import sys
import zipfile
from pathlib import Path

import pytest
from disks import needs_links

from losslab.cli import main
from losslab.core.base import files
from losslab.core.base.messages import Refusal
from losslab.core.teaching.checking.submission import Checker
from losslab.core.teaching.marking.submissions import opened_export

HEAD = "import numpy as np\n"
RELU = HEAD + "def relu_forward(x):\n    return np.maximum(0, x), x\n"
SGD = "def sgd(w, dw, config=None):\n    config = config or {'learning_rate': 1e-2}\n"
RIGHT_SGD = SGD + "    return w - config['learning_rate'] * dw, config\n"
UPHILL = RIGHT_SGD.replace("w - config", "w + config")


def zipped(contents):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in contents.items():
            archive.writestr(name, content)
    return file.getvalue()


def folder_of(folder, contents):
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def mark(folder, out, *options):
    return main(["mark", str(folder), "--out", str(out), *options])


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {next(iter(row.values())): row for row in csv.DictReader(file)}


def test_every_submission_gets_a_row_that_says_what_happened(tmp_path, capsys):
    contents = {
        "ann.py": RELU + RIGHT_SGD,
        "bob/a1/layers.py": RELU,
        "bob/a1/optim.py": UPHILL,
        "李.zip": zipped({"optim.py": UPHILL}),
        "=1+1.py": RELU,
        "broken.py": "def sgd(w, dw, config=None:\n",
        "damaged.zip": b"PK\x03\x04",
        "empty.py": "",
        "endless.py": RELU + SGD + "    while True: pass\n",
        "essay.pdf": b"%PDF",
        "other.py": RELU + "def sgd(a, b, c, d, e): return 1\n",
        "twice/a/optim.py": RIGHT_SGD,
        "twice/b/optim.py": UPHILL,
        **dict.fromkeys((".DS_Store", "__MACOSX/._ann.py", "index.html"), ""),
    }
    assert mark(folder_of(tmp_path / "class", contents), tmp_path / "g.csv", "--time-limit", "1") == 0
    rows, said = rows_of(tmp_path / "g.csv"), capsys.readouterr()
    halves, nothing = (
        ("'=1+1.py", "bob", "endless.py", "other.py"),
        ("broken.py", "damaged.zip", "empty.py", "essay.pdf"),
    )
    scores = {"ann.py": 1} | dict.fromkeys(halves, 0.5) | dict.fromkeys((*nothing, "twice", "李.zip"), 0)
    assert {name: float(row["score"]) for name, row in rows.items()} == scores
    for name, cause in zip(nothing, ("line 1", "damaged", "empty", "not a Python file"), strict=True):
        assert cause in rows[name]["notes"] and rows[name]["sgd"] == "not checked" and rows[name]["not checked"] == "2"
    assert "endless loop" in rows["endless.py"]["notes"] and "wrong for another" in rows["twice"]["notes"]
    assert rows["other.py"]["sgd"] == "not checked" and "earned nothing: sgd" in rows["other.py"]["notes"]
    assert (rows["李.zip"]["relu_forward"], rows["李.zip"]["sgd"], rows["李.zip"]["notes"]) == ("missing", "wrong", "")
    assert "not sandboxed" in said.err and "Marked: 7 of 11." in said.out and "index.html" in said.out
    assert list(rows_of(tmp_path / "g-mistakes.csv")) == ["3", "1"]
    feedback = {file.stem: file.read_text("utf-8") for file in (tmp_path / "g-feedback").iterdir()}
    assert len(feedback) == 11 and "Right: 1 of 2." in feedback["bob"] and "sgd: wrong" in feedback["bob"]
    assert str(tmp_path) not in "".join(feedback.values())


ATTEMPT = "A1_liwei_attempt_2026-01-31-09-00-00"
SITES = {
    "canvas": (
        {"liwei_LATE_1234_567_layers.py": RELU, "liwei_LATE_1234_568_optim.py": RIGHT_SGD, "ann_222_333_a.pdf": ""},
        {"ann_222_333_a.pdf": ("ann", "0"), "liwei_LATE_1234": ("liwei", "1")},
    ),
    "none": (
        {"week_3_1001_a.py": RELU, "week_3_1002_b.py": RELU},
        {"week_3_1001_a.py": ("", "1"), "week_3_1002_b.py": ("", "1")},
    ),
    "moodle": (
        {"Li Wei_12_assignsubmission_file_/a1.zip": zipped({"layers.py": RELU})},
        {"Li Wei_12_assignsubmission_file_": ("Li Wei", "1")},
    ),
    "blackboard": ({f"{ATTEMPT}.txt": "Name:", f"{ATTEMPT}_a.py": RELU}, {f"{ATTEMPT}_a.py": ("liwei", "1")}),
    "gradescope": (
        {
            "export/submission_7/a.py": RELU,
            "export/submission_metadata.yml": "---\nsubmission_7:\n  :submitters:\n  - :name: Li Wei\n    :sid: '1'\n",
        },
        {"submission_7": ("Li Wei", "1")},
    ),
}


@pytest.mark.parametrize("as_zip", [False, True])
@pytest.mark.parametrize("site", SITES)
def test_a_course_sites_export_gives_a_row_a_student(site, as_zip, tmp_path):
    contents, expected = SITES[site]
    source = (
        folder_of(tmp_path, {"a.zip": zipped(contents)}) / "a.zip" if as_zip else folder_of(tmp_path / "a", contents)
    )
    assert mark(source, tmp_path / "g.csv") == 0
    assert {name: (row["student"], row["score"]) for name, row in rows_of(tmp_path / "g.csv").items()} == expected


def test_the_zip_of_a_class_stays_in_its_folder_and_survives_a_damaged_member(tmp_path):
    content = zipped({"../../ann.py": RELU, "bob.py": RIGHT_SGD}).replace(b"def sgd", b"def sgx")
    with opened_export(folder_of(tmp_path, {"a.zip": content}) / "a.zip") as export:
        ann, bob = export.submissions
        assert ann.paths[0].parent == bob.paths[0].parent and (ann.damaged, bob.damaged) == (False, True)


@pytest.mark.parametrize(
    "out",
    [
        "work-feedback/g.csv",
        "work-feedback/ann/g.csv",
        pytest.param("link/g.csv", marks=needs_links),
        "work.csv",
        "g.py",
    ],
)
def test_outputs_stay_away_from_the_submissions(out, tmp_path, capsys):
    folder = folder_of(tmp_path / "work-feedback", {"ann/a.py": RELU})
    if out.startswith("link"):
        (tmp_path / "link").symlink_to(folder)
    before = sorted(tmp_path.rglob("*"))
    assert mark(folder, tmp_path / out) == 2
    assert sorted(tmp_path.rglob("*")) == before and str(Path(out)) in capsys.readouterr().err


def test_nothing_is_written_unless_everything_is(tmp_path, monkeypatch):
    folder, writable = folder_of(tmp_path / "class", {"ann.py": RELU}), files._require_writable

    def refuse_the_last(target):
        if target.name == "g.csv" and (tmp_path / "g-feedback").exists():
            raise Refusal("The disk is full.")
        writable(target)

    monkeypatch.setattr(files, "_require_writable", refuse_the_last)
    assert mark(folder, tmp_path / "g.csv") == 2
    assert [*tmp_path.iterdir()] == [tmp_path / "class"]


def test_a_failure_of_the_checker_is_one_row(tmp_path, monkeypatch):
    monkeypatch.setattr(Checker, "check", lambda *_: 1 / 0)
    assert mark(folder_of(tmp_path / "class", {"ann.py": RELU}), tmp_path / "g.csv") == 0
    assert "LossLab failed on it" in rows_of(tmp_path / "g.csv")["ann.py"]["notes"]


def test_on_a_terminal_it_asks_first(tmp_path, monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setattr(sys, "stdin", Terminal("\n"))
    monkeypatch.setattr(sys, "stderr", Terminal())
    assert mark(folder_of(tmp_path / "class", {"ann.py": RELU}), tmp_path / "g.csv") == 1
    assert "not sandboxed" in sys.stderr.getvalue() and [*tmp_path.iterdir()] == [tmp_path / "class"]


@pytest.mark.parametrize(("students", "score"), [(5, 1), (2, 0.5)])
def test_a_stub_that_a_whole_class_left_alone_is_not_held_against_it(tmp_path, capsys, students, score):
    code = RELU + "def dropout_forward(x, dropout_param):\n    pass\n"
    assert mark(folder_of(tmp_path / "class", {f"{n}.py": code for n in range(students)}), tmp_path / "g.csv") == 0
    assert {float(row["score"]) for row in rows_of(tmp_path / "g.csv").values()} == {score}
    assert ("nobody began them: dropout_forward" in capsys.readouterr().out) == (score == 1)
