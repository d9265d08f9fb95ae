"""An instructor builds a ten-step lecture of their own numbers in the window, checks it, and gives it by clicker."""

import json
import os

import numpy as np
import pytest
from driver import open_menu, wait_for
from PIL import Image
from writer import Writer

from losslab import cli
from losslab.core.teaching.lessons import lessonfile
from losslab.gui.kit.prose import Prose

SCORES = np.array([[4, 5.1, -1.7], [1.3, 4.9, 2], [2.2, 2.5, 1]])  # the first and the last are the instructor's


def hinge(scores, margin=1):
    """The mean SVM loss, where example i is of class i."""
    return sum(max(0, row[j] - row[i] + margin) for i, row in enumerate(scores) for j in range(3) if j != i) / 3


def look(window, name):
    if folder := os.environ.get("LOSSLAB_SHOTS"):
        window.grab().save(f"{folder}/{name}.png")


def write(writer, answer_with, folder):
    editor, form, task, user = writer.editor, writer.form, writer.form.task, writer.user
    writer.fill(editor.title, "Week 3")
    writer.choose(editor.others, "A step of words alone")
    writer.fill(form.title, "Today")
    writer.fill(form.text, "We ask how bad a $W$ is.")
    for kind, words in (("A list item", "The hinge"), ("A list item", "Descent"), ("A block of code", "W -= a * dW")):
        writer.choose(form.insert, kind)
        user.type(words)
    writer.click(form.more)
    writer.fill(form.notes, "Welcome them")
    writer.fill(form.footnote, "Notes are on the course page.")
    look(user.window, "editor-words")

    writer.add("My numbers")
    writer.choose(form.shows, "Only these panels", "Scores")
    writer.set_score(0, 0, "4")
    writer.set_score(2, 2, "1")
    writer.fill(form.text, "The loss is ")
    writer.choose(form.insert, "A live number", "The data loss")
    writer.choose(form.without, "The gradients")
    writer.choose(editor.language, "简体中文")
    writer.fill(form.title, "我的数字")
    writer.choose(editor.language, "English")
    writer.click(form.more)

    writer.add("Predict")
    writer.choose(task.kind, "Asks for a number")
    writer.fill(task.ask, "What is the frog's loss?")
    writer.choose(task.measure, "Of one example", "Loss", "a frog")
    assert task.answer.text == "Answer: 4.7"

    writer.add("What if")
    writer.choose(task.kind, "Choices: the scene decides")
    writer.fill(task.ask, "What does a car's score of 9 do to the loss?")
    rises, stays = task.choices.rows
    writer.fill(rises.text, "It rises")
    writer.fill(stays.text, "It does not")
    writer.choose(rises.conditions.rows[0].comparison, ">")
    writer.choose(rises.conditions.rows[0].comparison, "Compare with", "As it was before")
    assert task.answer.text == "Answer: It does not"
    writer.click(task.what_if.switch)
    writer.set_score(0, 1, "9")
    assert task.answer.text == "Answer: It rises" and rises.tick.isChecked()
    look(user.window, "editor-what-if")
    writer.click(task.what_if.switch)
    assert writer.scores == pytest.approx(SCORES)

    writer.add("Your turn")
    writer.choose(task.kind, "Sets a challenge")
    writer.fill(task.task, "Make the cat's loss zero.")
    goal = task.goals.rows[0]
    writer.fill(goal.text, "It is zero")
    writer.choose(goal.conditions.rows[0].measure, "Of one example", "Loss", "a cat")
    writer.fill(task.hint, "Raise its own score.")
    writer.click(task.solution.switch)
    assert not goal.tick.isChecked()
    writer.set_score(0, 0, "7")
    assert goal.tick.isChecked() and task.answer.text == "The solution meets every goal."
    look(user.window, "editor-challenge")

    writer.add("In code")  # from the solution's scene
    writer.set_score(0, 0, "4")
    writer.click(form.more)
    writer.choose(form.figure, "Code: the hinge loss")

    writer.add("Descend")
    writer.choose(form.shows, "Pieces and bowl")
    writer.click(form.play.switch)
    for _ in range(3):
        user.window.session.runner.step()
        user.idle()
    writer.click(form.play.switch)
    user.enter(form.seconds, "0.2")
    writer.choose(form.without, "The whole card of controls")
    look(user.window, "editor-play")

    writer.choose(editor.others, "A step of words alone")
    writer.fill(form.title, "A picture")
    Image.radial_gradient("L").save(answer_with(folder / "bowl.png"))
    writer.choose(form.figure, "A picture from a file")
    writer.click(form.more)

    writer.choose(editor.others, "A step of words alone")
    writer.fill(form.title, "Quiz")
    writer.choose(task.kind, "Choices: you tick")
    writer.fill(task.ask, "What is the least that the loss can be?")
    writer.click(task.add)
    for choice, words in zip(task.choices.rows, ("Minus one", "One", "Zero"), strict=True):
        writer.fill(choice.text, words)
    writer.click(task.choices.rows[2].tick)
    look(user.window, "editor-quiz")

    (answer_with(folder / "old.losslesson")).write_text('{"steps": [{}, {"title": "Borders", "topic": "boundaries"}]}')
    writer.choose(editor.others, "Copy from a file")
    wait_for(open_menu)
    user.pick(editor.sources, "2. Borders")
    writer.click(form.more)
    writer.choose(form.without, "The whole card of controls")
    writer.click(editor.up)
    path = answer_with(folder / "week 3.losslesson")
    writer.click(editor.export)
    assert user.notice.startswith("Saved.")
    return path


def test_a_lecture_is_written_checked_and_given(open_window, answer_with, tmp_path, capsys):
    user = open_window(size=(1366, 768))
    own = user.window.store.scene
    user.keys("Ctrl+L")
    user.click(user.window.dock.contents.write)
    writer = Writer(user)
    path = write(writer, answer_with, tmp_path)
    writer.click(writer.editor.contents)
    assert user.window.store.scene is own

    assert cli.main(["check", str(path), "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert [step["answer"] for step in report["steps"]] == ["", "", "4.7", "It rises", *[""] * 5, "Zero"]
    steps = lessonfile.load(path).steps
    assert steps[0].text.said("en") == "We ask how bad a $W$ is.\n- The hinge\n- Descent\n```\nW -= a * dW\n```\n"
    assert (steps[0].notes.said("en"), steps[1].title.said("zh")) == ("Welcome them", "我的数字")
    assert steps[3].question.then["scores"] == [[0, 1, 9]] and steps[6].play.changes == {"descend": 3}

    lecturer = open_window(size=(1024, 768))
    window, stops = lecturer.window, []
    window.session.opener.open(path)
    wait_for(lambda: window.visit)
    window.stage.present(True)
    window.showNormal()
    window.resize(1024, 768)
    for _ in range(15):
        lecturer.idle()
        wait_for(lambda: not window.session.animation.playing)
        scene, view = window.store.scene, window.dock.step
        shown = [each for each in view.question.findChildren(Prose) if each.isVisible()]
        answer = "".join(each.text for each in shown if each.text.startswith(("Answer", "✓")))
        stops.append((view.title.text, answer, scene.result.data_loss, scene.run.steps))
        look(window, f"stop-{len(stops):02}")
        lecturer.keys("PgDown")
    titles, answers, losses, runs = zip(*stops, strict=True)
    assert titles == (
        *("Today", "My numbers", "Predict", "Predict", "What if", "What if", "Your turn", "Your turn"),
        *("In code", "Descend", "Descend", "A picture", "Borders", "Quiz", "Quiz"),
    )
    assert {at: each for at, each in enumerate(answers) if each} == {3: "Answer: 4.7", 5: "✓ It rises", 14: "✓ Zero"}
    mine, what_if, solved = (hinge(SCORES + np.outer([1, 0, 0], by)) for by in ([0, 0, 0], [0, 3.9, 0], [3, 0, 0]))
    assert losses[1:10] == pytest.approx([mine] * 4 + [what_if, mine, solved, mine, mine])
    assert runs[9:11] == (0, 3) and losses[10] < mine and window.size().toTuple() == (1024, 768)
