"""A student hands in a lesson, and an instructor marks a class, in the window."""

import json
from pathlib import Path

import pytest
from driver import Driver, settle, wait_for

from losslab.core.teaching.lessons import lessonfile
from losslab.gui.teaching.lessons.handing_in import HandInDialog
from losslab.gui.teaching.lessons.progress import keep_work, work_in
from losslab.gui.teaching.marking.dialog import MarkingDialog

RELU = "import numpy as np\ndef relu_forward(x):\n    return np.maximum(0, x), x\n"
QUESTION = {"id": "q", "scene": {"scores": [[3, 5]], "y": [0]}, "question": {"ask": "?", "answer": "data_loss"}}
CHALLENGE = {"task": "!", "goals": [{"text": "No loss", "when": ["data_loss", "=", 0]}]}
LESSON = {"id": "week", "title": "Week 3", "steps": [QUESTION, {"show": ["scores"], "challenge": CHALLENGE}]}


def lesson_of(**question):
    return lessonfile.from_document(LESSON | {"steps": [QUESTION | question, LESSON["steps"][1]]}, Path())


def marking(user, folder):
    user.menu("Teach", "Mark a Class")
    dialog = user.window.findChild(MarkingDialog)
    dialog.folder.setText(str(folder))
    return dialog, Driver(dialog)


def table_of(dialog):
    items = map(dialog.results.table.topLevelItem, range(dialog.results.table.topLevelItemCount()))
    return [[item.text(column) for column in range(3)] for item in items]


def test_a_student_sees_the_result_that_the_instructor_works_out(user, answer_with, tmp_path):
    (tmp_path / "class").mkdir()
    tutor, step = user.window.dock.tutor, user.window.dock.step
    tutor.go(lesson_of(), 0)
    user.idle()
    user.enter(step.question.guess, "2")
    user.click(step.next)
    user.idle()
    assert not step.hand_in.isVisible()
    user.enter(user.cell(user.window.page.scores.grid, 0, 0), "7")
    user.idle()
    assert step.tally.label.text() == "First answers right: 0 of 1\nChallenges solved: 1 of 1"

    user.click(step.hand_in)
    user.idle()
    form, file = user.window.findChild(HandInDialog), answer_with(tmp_path / "class" / "a.losshandin")
    student = Driver(form)
    assert "You said 2. The answer is 3." in form.steps.toPlainText()
    student.click(form.save)
    assert "name is needed" in form.findings.text() and not file.exists()
    student.type("李 Wei")
    student.click(form.save)
    assert "a.losshandin" in form.findings.text() and "verdict" not in file.read_text("utf-8")
    student.click(form.leave)

    dialog, instructor = marking(user, tmp_path / "class")
    answer_with(tmp_path / "a.losslesson").write_text(json.dumps(LESSON))
    instructor.choose(dialog.kind, "Answers to a lesson file")
    assert "No code is run" in dialog.warning.text()
    instructor.click(dialog.start)
    user.idle()
    assert table_of(dialog) == [["李 Wei", "0.50", "1/2"]]
    assert "1 of 1 students, in step 1" in dialog.results.mistakes.toPlainText()


def test_an_answer_that_is_right_for_the_students_own_numbers_counts(user):
    tutor, step = user.window.dock.tutor, user.window.dock.step
    lesson = lessonfile.from_document(LESSON | {"steps": [QUESTION | {"show": ["scores"]}]}, Path())
    tutor.go(lesson, 0)
    user.idle()
    user.enter(user.cell(user.window.page.scores.grid, 0, 0), "1")
    user.enter(step.question.guess, "5")  # 5 - 1 + 1, where the lesson's own numbers give 3
    user.idle()
    assert step.tally.label.text() == "First answers right: 1 of 1"


def test_a_step_that_has_changed_can_be_answered_afresh(user):
    reworded, rescaled = lesson_of(title="New"), lesson_of(set={"scale": 2})
    keep_work(lesson_of(), 0, guess=1)
    assert (work_in(reworded), work_in(rescaled)) == ({"q": {"guess": 1}}, {})
    keep_work(rescaled, 0, guess=5)
    assert work_in(rescaled) == {"q": {"guess": 5}}


def test_code_is_marked_after_a_warning_and_can_be_cancelled_and_saved(user, answer_with, tmp_path):
    folder = tmp_path / "class"
    dialog, instructor = marking(user, folder)
    assert "not sandboxed" in dialog.warning.text() and not dialog.save.isEnabled()
    instructor.click(dialog.start)
    user.idle()
    with pytest.raises(FileNotFoundError) as missing:  # the system says so in its own language
        list(folder.iterdir())
    assert missing.value.strerror in dialog.findings.text()

    folder.mkdir()
    (folder / "ann.py").write_text(RELU)
    began = f"open({str(tmp_path / 'began')!r}, 'w')"
    (folder / "bob.py").write_text(f"def relu_forward(x):\n    {began}\n    while True: pass\n", "utf-8")
    instructor.click(dialog.start)
    wait_for(lambda: (tmp_path / "began").exists() and dialog.bar.value() == 500)
    instructor.click(dialog.cancel)
    assert table_of(dialog) == [] and dialog.start.isEnabled()

    (folder / "bob.py").write_text("")
    instructor.click(dialog.start)
    user.idle()
    assert table_of(dialog) == [["ann.py", "1.00", "1/1"], ["bob.py", "0.00", "–"]]
    table = dialog.results.table
    instructor.click(instructor.at(table.viewport(), table.visualItemRect(table.topLevelItem(1)).center()))
    assert "empty" in dialog.results.feedback.toPlainText()
    for out, saved in ((folder / "g.csv", False), (tmp_path / "g.csv", True)):
        answer_with(out)
        instructor.click(dialog.save)
        settle()
        assert out.exists() == saved == dialog.findings.text().startswith("Saved")
