import json

import onscreen
import pytest
from driver import Driver, settle
from PySide6.QtTest import QTest
from writer import Writer

from losslab.core.io import scenefile
from losslab.core.scene import edits, reshape
from losslab.core.teaching.lessons import lessonfile
from losslab.core.teaching.lessons.course import course
from losslab.gui.shell.window import Window
from losslab.gui.state.drafts import free_drafts
from losslab.gui.state.language import use_language
from losslab.gui.teaching.lessons.handout import HandoutDialog
from losslab.gui.teaching.lessons.keeping import own_lessons


def go(user, lesson, step):
    """`lesson` is a number, or an id."""
    found = course()[lesson - 1] if isinstance(lesson, int) else next(each for each in course() if each.key == lesson)
    user.window.dock.tutor.go(found, step - 1)
    user.idle()
    return user.window.dock.step


def set_score(user, example, klass, text):
    if not user.window.page.scores.isVisible():
        user.choose(user.window.dock.step.more, "Show the whole page")
    user.enter(user.cell(user.window.page.scores.grid, example, klass), text)


def test_the_first_launch_points_quietly_to_lesson_one(user, open_window):
    window = user.window
    assert window.header.lessons.text() == "New? Lesson 1" and user.notice == "" and window.page.bowl.isVisible()
    user.click(window.header.lessons)
    assert window.dock.contents.resume.text() == "Start lesson 1"
    assert open_window().window.header.lessons.text() == "Lessons"


def test_a_lesson_gives_back_the_users_scene_with_its_history_and_page(user, store):
    user.click(user.window.topic_bar.share)
    set_score(user, 0, 0, "7")
    user.keys("Ctrl+5")
    own = store.scene
    view = go(user, "not-unique", 1)
    assert [draft.read()[0].result.scores[0, 0] for draft in free_drafts()] == [pytest.approx(7)]  # in case of a crash
    set_score(user, 1, 1, "9")
    user.keys("Ctrl+Z", "Ctrl+Z")
    assert store.scene.title == "A zero-loss W"
    user.click(view.contents)
    assert store.scene is own and store.unsaved and user.window.page_key == "gradients"
    assert free_drafts() == [] and not store.withholding
    user.keys("Ctrl+Z")
    assert store.scene.result.scores[0, 0] == pytest.approx(3.2)


def test_closing_in_a_lesson_keeps_the_users_work_and_not_the_lessons(user):
    set_score(user, 0, 0, "7")
    go(user, 1, 6)
    set_score(user, 0, 0, "55")
    user.window.close()
    assert [draft.read()[0].result.scores[0, 0] for draft in free_drafts()] == [pytest.approx(7)]


def test_opening_a_preset_leaves_the_lesson(user, store):
    set_score(user, 0, 0, "7")
    go(user, 1, 3)
    user.choose(user.window.presets, "Three 1-D")
    assert user.window.visit is None and "2.33" in onscreen.texts(user.window.page.scores)
    user.keys("Ctrl+Z")
    assert store.scene.result.scores[0, 0] == pytest.approx(7)


def test_the_answer_is_hidden_on_every_page_until_it_is_asked_for(user):
    view = go(user, 1, 5)
    for number in (3, 4, 5, 6, 2, 1):
        user.keys(f"Ctrl+{number}")
        user.idle()
        assert not any("5.2" in text for text in onscreen.texts(user.window)), user.window.page_key
    user.choose(view.more, "Show the whole page")
    assert user.window.page.weights.isVisible() and not any("5.2" in text for text in onscreen.texts(user.window))
    user.click(view.question.reveal)
    assert view.question.answer.text == "Answer: 5.27" and "5.27" in onscreen.texts(user.window.page.scores)


@pytest.mark.parametrize(("guess", "verdict"), [("2.9", "right"), ("3", "close"), ("1.9", "✗ You said 1.9")])
def test_a_prediction_is_judged(user, guess, verdict):
    view = go(user, 1, 3)
    user.enter(view.question.guess, guess)
    assert verdict in view.question.verdict.text and view.next.hasFocus()


def test_a_guess_that_is_no_number_reveals_nothing(user):
    view = go(user, 1, 3)
    user.enter(view.question.guess, "three")
    user.click(view.question.reveal)
    assert not view.question.answer.isVisible()


def test_the_answer_follows_the_live_scene(user):
    view = go(user, 1, 3)
    set_score(user, 0, 1, "6.1")
    user.enter(view.question.guess, "3.9")
    assert (view.question.answer.text, "right" in view.question.verdict.text) == ("Answer: 3.9", True)
    set_score(user, 0, 0, "10")
    assert view.question.answer.text == "Answer: 0" and not view.question.verdict.isVisible()


def test_a_what_if_is_tried_on_the_page_and_its_question_stays_as_asked(user, store):
    view = go(user, 2, 4)
    user.click(view.question.reveal)
    user.idle()
    assert store.scene.objective.include_correct
    assert "5.27" in view.question.ask.text and view.question.answer.text == "Answer: 6.27"


def test_the_scene_decides_which_choice_is_right(user):
    view = go(user, "not-unique", 2)
    set_score(user, 0, 0, "9")
    set_score(user, 2, 2, "9")  # now the loss is zero, so doubling leaves it alone
    user.click(view.question.options[0])
    user.idle()
    assert [each.words.text for each in view.question.options if each.isVisible()] == [
        "✗ It rises",
        "✓ It stays the same",
    ]


def test_a_challenge_is_checked_as_the_student_works_and_one_key_restores_it(user, store):
    box = go(user, 1, 6).challenge
    set_score(user, 0, 0, "5.5")
    set_score(user, 0, 1, "0")
    assert [each.text[0] for each in box.goals[:2]] == ["✓", "○"] and not box.praise.isVisible()
    user.click(box.ask_hint)
    assert "margin" in box.hint.text
    user.keys("F9")
    user.idle()
    assert store.scene.result.data_loss == pytest.approx(15.8 / 3)
    set_score(user, 0, 1, "2")
    assert box.praise.text == "Solved!"


def test_progress_is_remembered(user, open_window):
    go(user, 2, 1)
    user.keys("PgDown")
    user.idle()
    later = open_window()
    later.keys("Ctrl+L")
    contents = later.window.dock.contents
    assert (contents.resume.text(), contents.list.topLevelItem(1).text(2)) == ("Go on with lesson 2", "1/6")
    later.click(contents.resume)
    later.idle()
    assert later.window.visit.index == 1


def test_page_up_takes_back_a_reveal_and_then_a_step(user):
    view = go(user, 2, 1)
    for key in ("PgDown", "PgUp"):
        user.keys(key)
        user.idle()
    assert not view.question.answer.isVisible() and user.window.store.scene.objective.margin == 1
    user.keys("PgUp")
    user.idle()
    assert view.title.text == "The same, in code"


def test_an_instructor_writes_a_lesson_and_a_student_opens_it(user, open_window, tmp_path, answer_with):
    set_score(user, 0, 0, "4")
    user.keys("Ctrl+Shift+L")
    user.type("<b>Mine</b>")
    writer = Writer(user)
    editor = writer.editor
    writer.fill(editor.form.text, "The loss $L$ is the mean of {examples}.")
    writer.choose(editor.form.shows, "Only these panels", "Scores")
    writer.choose(editor.form.task.kind, "Asks for a number")
    writer.click(editor.add)
    writer.keys("Ctrl+5")
    writer.click(editor.up)
    writer.click(editor.down)
    answer_with(tmp_path / "week 3.losslesson")
    writer.click(editor.export)

    student = open_window()
    student.keys("Ctrl+O")
    student.idle()
    student.idle()
    view = student.window.dock.step
    assert (view.title.text, view.text.text) == ("<b>Mine</b>", "The loss $L$ is the mean of 3.")
    assert [panel.key for panel in student.window.page.shown] == ["scores"]
    student.keys("PgDown")
    assert view.question.answer.text == "Answer: 5"
    student.keys("PgDown")
    student.idle()
    assert student.window.page_key == "gradients" and view.next.text() == "Finish"
    student.click(view.next)
    assert student.window.visit is None and student.window.store.document.path is None  # Save must not reach the lesson


def test_a_lesson_being_written_outlives_its_window_and_a_deleted_step_can_come_back(user, open_window):
    user.keys("Ctrl+Shift+L")
    user.type("First")
    user.click(user.window.dock.editor.delete)
    user.click(user.window.notices.buttons[0])
    user.window.close()
    settle()
    later = open_window()
    later.keys("Ctrl+L")
    contents = later.window.dock.contents.list
    later.click(later.at(contents.viewport(), contents.visualItemRect(contents.topLevelItem(len(course()))).center()))
    assert later.window.dock.editor.form.title.text() == "First" and len(own_lessons()) == 1


def test_editing_a_lesson_of_the_course_keeps_its_other_language(user):
    user.choose(go(user, 1, 6).more, "Edit this lesson")
    editor = user.window.dock.editor
    user.click(editor.form.title)
    user.keys("End")
    user.type("!")
    editor.keep()
    step = lessonfile.load(own_lessons()[0]).steps[5]
    assert (step.title.said("en"), step.title.said("zh")) == ("Your turn!", "轮到你了") and step.challenge


def test_a_lesson_on_a_table_of_ones_own_is_still_one_file(user, open_window, tmp_path, answer_with):
    table = tmp_path / "mine.csv"
    table.write_text("a,b,kind\n" + "".join(f"{i},{i % 7},{'xy'[i % 2]}\n" for i in range(60)))
    user.window.filing.show(scenefile.from_document({"data": str(table)}))
    user.keys("Ctrl+Shift+L")
    (tmp_path / "usb").mkdir()
    path = answer_with(tmp_path / "usb" / "given.losslesson")
    user.click(user.window.dock.editor.export)
    user.idle()
    user.window.findChild(HandoutDialog).save.click()
    table.unlink()
    student = open_window()
    student.window.session.opener.open(path)
    student.idle()
    student.idle()
    assert student.window.visit and len(student.window.store.scene.data.raw) == 60
    assert str(tmp_path) not in path.read_text()


def test_a_broken_lesson_names_its_step_and_changes_nothing(user, store, tmp_path):
    path = tmp_path / "broken.losslesson"
    path.write_text(json.dumps({"steps": [{}, {"set": {"scores": [[9, 0, 1]]}}]}))
    before = store.scene
    user.window.session.opener.open(path)
    user.idle()
    assert "broken.losslesson: step 2" in user.notice and store.scene is before


def test_the_language_changes_at_once_and_keeps_the_work_and_the_step(user):
    set_score(user, 0, 0, "7")
    go(user, 3, 2)
    try:
        user.window.menus._choose_language("zh")
        settle()
        (window,) = Window.opened
        window.activateWindow()
        QTest.qWaitForWindowActive(window)
        again = Driver(window)
        again.idle()
        assert window.dock.step.title.text == "Softmax 损失" and window.store.scene.classes[0] == "猫"
        again.click(window.dock.step.contents)
        assert window.store.unsaved and window.store.scene.result.scores[0, 0] == pytest.approx(7)
        window.store.undo()
        assert not window.store.unsaved
    finally:
        use_language("en")


def test_a_number_that_the_scene_has_lost_is_shown_as_a_dash(user, store):
    view = go(user, 1, 4)
    store.edit("", lambda scene: edits.select_example(reshape.remove_example(scene, 2), 0))
    user.click(view.question.reveal)
    assert view.question.answer.text == "Answer: –"


@pytest.mark.parametrize(("place", "guess"), [((3, 1), "13%"), ((7, 1), "7,850")])
def test_a_guess_is_read_as_it_was_meant(user, place, guess):
    view = go(user, *place)
    user.enter(view.question.guess, guess)
    user.idle()
    assert "right" in view.question.verdict.text


def test_impatient_presses_neither_skip_an_answer_nor_start_it_again(user):
    view = go(user, 1, 6)
    for _ in range(3):
        for _ in range(3):
            user.window.click(1)
        user.idle()
    assert (view.title.text, user.window.visit.revealed) == ("Why a margin of 1?", False)


def test_undoing_a_what_if_asks_the_question_again(user):
    view = go(user, 2, 1)
    user.keys("PgDown")
    user.idle()
    user.keys("Ctrl+Z")
    assert view.question.guess.isVisible() and not view.question.answer.isVisible()


def test_the_editor_points_out_a_misspelt_measure_and_a_broken_formula(user):
    user.keys("Ctrl+Shift+L")
    form = user.window.dock.editor.form
    user.type("{totl}")
    assert 'Did you mean "total"' in form.mistake.text
    user.type(" $x^$")
    assert "cannot be typeset" in form.mistake.text


def test_a_change_of_language_keeps_the_work_on_a_step(user):
    go(user, 1, 6)
    set_score(user, 0, 0, "7")
    twin = user.window.renew()
    assert twin.dock.step.challenge.praise.text == "Solved!"
