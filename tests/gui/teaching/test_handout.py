"""Drawing a lesson's step, or its handout, from the command line and from the window."""

import json
import shutil
import subprocess

import pytest
from driver import wait_for
from PySide6.QtGui import QImage

from losslab.cli import main
from losslab.core.teaching.lessons import lessonfile
from losslab.core.teaching.lessons.course import course
from losslab.gui.state.places import settings

TABULAR = {0xE071 + digit: str(digit) for digit in range(10)} | {0xE094: "."}  # the font's codes for even figures
NUMBER = {"ask": "What is the mean?", "answer": "data_loss", "because": "Add and divide."}
CHOICES = {"ask": "Which is worst?", "choices": [{"text": "The cat"}, {"text": "The frog", "right": True}]}
STEPS = [
    {"title": "Three pictures", "text": "There are {classes} classes.", "notes": "Tell the joke.", "question": NUMBER}
    | {"scene": "cat-car-frog", "show": ["scores"]},
    {"title": "The worst", "text": "Compare them.", "show": ["pieces"], "question": CHOICES},
    {"title": "At length", "text": "\n".join(f"Line number {count}." for count in range(90)), "show": []},
]


@pytest.fixture
def lecture(tmp_path):
    path = tmp_path / "lecture.losslesson"
    path.write_text(json.dumps({"format": course()[0].document["format"], "title": "A lecture", "steps": STEPS}))
    return path


def pages_of(path):
    if not shutil.which("pdftotext"):
        pytest.skip("reading a PDF needs Poppler")
    text = subprocess.run(["pdftotext", "-raw", path, "-"], capture_output=True, encoding="utf-8", check=True).stdout
    return [" ".join(page.translate(TABULAR).split()) for page in text.split("\f")[:-1]]


def test_a_handout_has_every_step_and_keeps_the_answers_for_the_end(lecture, tmp_path):
    assert main(["render", str(lecture), "--out", str(tmp_path / "out.pdf")]) == 0
    *steps, answers = pages_of(tmp_path / "out.pdf")
    text = " ".join(steps)
    for said in ("There are 3 classes.", "What is the mean?", "B. The frog", "4.9", "Line number 89."):
        assert said in text
    assert "5.27" not in text.partition("Step 2")[0] and "joke" not in text + answers
    assert all(said in answers for said in ("5.27", "Add and divide.", "B. The frog"))
    assert settings().allKeys() == []


def test_a_step_is_drawn_as_a_student_first_sees_it(lecture, tmp_path):
    assert main(["render", str(lecture), "--step", "1", "--out", str(tmp_path / "out.pdf")]) == 0
    (text,) = pages_of(tmp_path / "out.pdf")
    assert "What is the mean?" in text and "4.9" in text and "5.27" not in text and "joke" not in text
    assert settings().allKeys() == []


def test_a_lesson_of_the_course_is_found_by_its_number(tmp_path):
    assert main(["render", "2", "--step", "1", "--size", "800x600", "--out", str(tmp_path / "out.png")]) == 0
    assert QImage(str(tmp_path / "out.png")).size().toTuple() == (800, 600)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["1", "--step", "0"], "--step"),
        (["1", "--step", "99"], "--step"),
        (["1"], ".pdf"),
        (["iris", "--step", "1"], "needs a lesson"),
        (["1", "--step", "1", "--panel", "bowl"], "--panel"),
        (["lost.losslesson", "--step", "1"], "lost.losslesson"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(arguments, cause, tmp_path, capsys):
    assert main(["render", *arguments, "--out", str(tmp_path / "out.png")]) == 2
    assert cause in capsys.readouterr().err and not (tmp_path / "out.png").exists()


def test_the_window_exports_a_handout_and_can_cancel_it(user, lecture, tmp_path, answer_with):
    window, out = user.window, answer_with(tmp_path / "handout.pdf")
    window.dock.tutor.go(lessonfile.load(lecture), 1)
    user.idle()
    visit, remembered = window.visit, {key: settings().value(key) for key in settings().allKeys()}
    user.menu("Teach", "Export a Handout")
    window.handout.bar.cancel.click()
    user.idle()
    assert not out.exists()
    user.menu("Teach", "Export a Handout")
    wait_for(lambda: user.notice)
    assert "handout.pdf" in user.notice and "5.27" in pages_of(out)[-1] and window.handout.bar.bar.value() > 0
    assert window.visit is visit and {key: settings().value(key) for key in settings().allKeys()} == remembered
