"""The lesson editor: each step's own scene, recording, undo, and that no work is lost."""

import json

import pytest
from driver import Driver, settle, wait_for
from PySide6.QtCore import QModelIndex
from writer import Writer

from losslab.core.io import scenefile
from losslab.core.scene import edits
from losslab.core.teaching.lessons import lessonfile
from losslab.core.teaching.lessons.course import course
from losslab.core.teaching.lessons.draft import Draft
from losslab.core.teaching.lessons.panels import PARTS
from losslab.core.teaching.lessons.validation import findings
from losslab.gui.teaching.lessons.handout import HandoutDialog
from losslab.gui.teaching.lessons.keeping import own_lessons


@pytest.fixture
def writer(user):
    user.keys("Ctrl+Shift+L")
    user.type("First")
    writer = Writer(user)
    writer.wait()
    return writer


@pytest.fixture
def editing(user, tmp_path):
    def opened(*steps):
        (tmp_path / "mine.losslesson").write_text(json.dumps({"steps": steps}))
        user.window.dock.edit_file(tmp_path / "mine.losslesson")
        writer = Writer(user)
        writer.wait()
        return writer

    return opened


def first_score(writer):
    return pytest.approx(writer.scores[0, 0])


def test_a_change_stays_in_its_step_and_the_users_scene_comes_back(user, editing):
    own = user.window.store.history
    writer = editing({"scene": "cat-car-frog"}, {"set": {"margin": 2}})
    writer.set_score(0, 0, "7")
    writer.select(1)
    assert first_score(writer) == 3.2 and user.window.store.scene.objective.margin == 2
    writer.select(0)
    assert first_score(writer) == 7 and user.window.store.scene.objective.margin == 1
    writer.click(writer.editor.contents)
    assert user.window.store.history == own and user.window.visit is None
    user.keys("Ctrl+Z")
    assert writer.editor.history.undo_label and first_score(writer) == 3.2


def test_the_answer_follows_the_selection_and_is_the_one_that_students_get(writer, tmp_path):
    user, task = writer.user, writer.form.task
    writer.choose(task.kind, "Asks for a number")
    writer.choose(task.measure, "The selected example's loss")
    for example, answer in ((2, "12.9"), (0, "2.9")):
        writer.click(user.window.page.scores.grid)
        user.click(user.cell(user.window.page.scores.grid, example, 0))
        writer.wait()
        assert task.answer.text == f"Answer: {answer}"
        assert findings(writer.editor.draft.lesson(tmp_path))[0].answer == answer


def test_every_change_is_undone_and_redone(writer):
    user, editor, form = writer.user, writer.editor, writer.form

    def state():
        texts = (editor.title.text(), form.text.toPlainText(), form.task.ask.toPlainText(), form.task.kind.choice)
        return editor.draft, writer.listed, texts

    states = [state()]
    for act in (
        lambda: writer.fill(editor.title, "Week 3"),
        lambda: writer.set_score(0, 0, "7"),
        lambda: writer.fill(form.text, "Look"),
        lambda: writer.choose(form.shows, "Only these panels", "Scores"),
        lambda: writer.choose(form.task.kind, "Asks for a number"),
        lambda: writer.fill(form.task.ask, "Well?"),
        lambda: (writer.click(form.task.what_if.switch), writer.set_score(0, 0, "8")),
        lambda: writer.click(editor.add),
        lambda: writer.keys("Ctrl+2"),
        lambda: writer.click(editor.up),
        lambda: writer.choose(editor.others, "Copy from the course", "2.", "1."),
        lambda: writer.click(editor.delete),
    ):
        act()
        assert state() != states[-1]
        states.append(state())
    form.text.setFocus()
    scores = []
    for expected in states[-2::-1]:
        writer.keys("Ctrl+Z")
        assert state() == expected
        scores.append(writer.scores[0, 0])
    assert scores[-8:] == pytest.approx([8, 7, 7, 7, 7, 7, 3.2, 3.2]) and user.window.page_key == "workbench"
    for expected in states[1:]:
        writer.keys("Ctrl+Shift+Z")
        assert state() == expected


def test_the_last_step_can_be_deleted_and_brought_back(writer):
    writer.set_score(0, 0, "7")
    writer.click(writer.editor.delete)
    assert writer.listed == [] and first_score(writer) == 3.2
    assert writer.user.window.menus._undo.text() == "Undo deleting a step"
    writer.keys("Ctrl+Z")
    assert writer.listed == ["1. First"] and first_score(writer) == 7 and writer.user.notice == ""


def test_bringing_a_step_back_keeps_what_was_written_since(user, editing):
    writer = editing({"title": "A"}, {"title": "B"})
    writer.click(writer.editor.delete)
    writer.fill(writer.form.text, "Look")
    writer.click(user.window.notices.buttons[0])
    assert writer.listed == ["1. A", "2. B"] and writer.editor.draft.steps[1].get("text") == "Look"
    writer.click(writer.editor.delete)
    writer.keys("Ctrl+Z")
    assert user.notice == ""  # so the step cannot come back twice


def test_every_part_that_can_be_left_out_is_offered_in_words(writer):
    menu = writer.form.without.menu()
    menu.aboutToShow.emit()
    titles = {action.text() for action in menu.actions()}
    assert "The margins" in titles and not titles & set(PARTS)


def test_a_step_that_is_dragged_keeps_its_scene(editing):
    writer = editing({"title": "A", "scene": "jiggle-triples"}, {"title": "B"}, {"title": "C", "scene": "overflow"})
    before = writer.editor.draft.steps
    writer.editor.list.model().moveRow(QModelIndex(), 0, QModelIndex(), 3)
    writer.wait()
    assert writer.listed == ["1. B", "2. C", "3. A"] and writer.editor.draft.steps == (*before[1:], before[0])
    assert before[1]["scene"] == "jiggle-triples"


@pytest.mark.parametrize("ending", ["closing", "a crash", "leaving"])
def test_the_very_last_edit_is_kept(writer, ending):
    user = writer.user
    user.enter(user.cell(user.window.page.scores.grid, 0, 0), "7")
    if ending != "a crash":
        user.window.close() if ending == "closing" else user.keys("Ctrl+L")
        settle()
    seconds = 2 if ending == "a crash" else 0
    wait_for(lambda: own_lessons() and _asked("score[0, 0]")[0].answer == "7", seconds)


def _asked(measure):
    draft = Draft.of(lessonfile.load(own_lessons()[0]))
    asking = draft.with_step(0, draft.steps[0] | {"question": {"ask": "", "answer": measure}})
    return findings(asking.lesson(own_lessons()[0].parent))


def test_a_change_of_language_keeps_the_editor_with_its_undo(writer):
    user = writer.user
    user.enter(user.cell(user.window.page.scores.grid, 0, 0), "7")
    twin = Writer(Driver(user.window.renew()))
    twin.wait()
    assert twin.editor.isVisible() and twin.listed == ["1. First"] and first_score(twin) == 7
    twin.user.window.menus._undo.trigger()
    twin.wait()
    twin.editor.keep()
    assert first_score(twin) == 3.2 and [each.answer for each in _asked("score[0, 0]")] == ["3.2"]
    assert len(own_lessons()) == 1


def test_trying_a_step_changes_nothing_and_leads_back_to_the_editor(writer):
    user, draft = writer.user, writer.editor.draft
    writer.click(writer.editor.play)
    assert user.window.dock.step.isVisible()
    writer.set_score(0, 0, "7")
    writer.click(user.window.dock.step.contents)
    assert writer.editor.isVisible() and writer.editor.draft == draft and first_score(writer) == 3.2


def test_a_panel_that_fills_the_window_still_edits_the_step(writer):
    writer.user.window.stage.spotlight("scores")
    settle()
    writer.set_score(0, 0, "7")
    writer.editor.keep()
    assert first_score(writer) == 7 and _asked("score[0, 0]")[0].answer == "7"


def test_a_step_whose_data_is_lost_says_so_and_keeps_the_data_that_is_found(user, tmp_path, answer_with):
    answer_with(tmp_path / "found.csv").write_text("a,kind\n" + "".join(f"{i}.5,{'xy'[i % 2]}\n" for i in range(60)))
    (tmp_path / "a.losslesson").write_text('{"steps": [{"scene": {"data": "lost.csv"}}]}')
    user.window.dock.edit_file(tmp_path / "a.losslesson")
    writer = Writer(user)
    wait_for(lambda: "could not be made" in writer.form.task.answer.text)
    writer.click(user.window.notices.buttons[0])
    assert writer.editor.draft.steps[0]["scene"]["data"]["path"].endswith("found.csv") and user.window.store.scene.data


def test_an_opened_scene_becomes_the_steps(writer):
    user = writer.user
    user.window.session.opener.open_preset("overflow")
    writer.wait()
    assert first_score(writer) == 123
    user.window.session.opener.open_own(scenefile.from_document({"surface": "ravine"}))
    writer.wait()
    assert user.window.page_key == "optimizers" and user.window.store.scene.surface
    writer.click(writer.editor.contents)
    assert first_score(writer) == 3.2


def test_an_untouched_example_follows_the_topic(editing):
    writer = editing({"topic": "softmax", "without": ["shares", "hints"]})
    writer.keys("Ctrl+2")
    step = writer.editor.draft.steps[0]
    assert (step["scene"], step["without"], len(writer.scores)) == ("classifier/boundaries", ["hints"], 9)


def test_what_cannot_be_recorded_is_put_back_and_told(writer):
    user = writer.user
    writer.choose(writer.form.task.kind, "Asks for a number")
    writer.click(writer.form.task.what_if.switch)
    x = user.window.store.scene.examples.x
    user.window.store.edit("a feature", lambda scene: edits.set_feature(scene, 0, 0, 5))
    writer.wait()
    assert "can be recorded" in user.notice and (user.window.store.scene.examples.x == x).all()


def test_a_what_if_that_no_longer_fits_its_scene_is_pointed_out(editing):
    writer = editing({"question": {"ask": "?", "answer": "total", "then": {"scores": [[2, 2, 1]]}}})
    writer.choose(writer.form.scene, "A preset", "Overflow")
    assert writer.form.task.answer.text.startswith('"then": ')
    writer.click(writer.form.task.what_if.clear)
    assert writer.form.task.answer.text.startswith("Answer")


def test_a_change_that_a_file_could_not_hold_is_refused(writer):
    writer.choose(writer.form.task.kind, "Sets a challenge")
    draft = writer.editor.draft
    writer.click(writer.form.task.goals.rows[0].conditions.rows[0].remove)
    assert writer.editor.draft == draft and "Every goal needs" in writer.user.notice


def test_looking_through_a_lesson_changes_nothing(user, tmp_path):
    lesson = course()[1]
    user.window.dock._edit_lesson(lesson, 0)
    writer = Writer(user)
    for index, finding in enumerate(findings(lesson)):
        writer.select(index)
        if finding.answer and "{" not in finding.answer:
            assert writer.form.task.answer.text == f"Answer: {finding.answer}"
    assert writer.editor.history.undo_label is None and own_lessons() == []


def test_the_data_is_listed_before_anything_is_saved(user, tmp_path, answer_with):
    table = tmp_path / "marks.csv"
    table.write_text(
        "email,a,b,kind\n" + "".join(f"p{i}@example.org,{i * i % 11},{i % 7},{'xy'[i % 2]}\n" for i in range(60))
    )
    user.window.filing.show(scenefile.from_document({"data": str(table)}))
    user.keys("Ctrl+Shift+L")
    path = answer_with(tmp_path / "given.losslesson")
    for choice in ("cancel", "save"):
        user.click(user.window.dock.editor.export)
        user.idle()
        dialog = user.window.findChild(HandoutDialog)
        assert dialog.list.toPlainText() == f"{table}\n60 rows of the columns: a, b\nThe class of each: x, y"
        assert not path.exists()
        getattr(dialog, choice).click()
        settle()
    assert path.exists() and user.notice.startswith("Saved.")


def test_a_lesson_whose_data_is_lost_is_not_called_saved(user, tmp_path, answer_with):
    (tmp_path / "a.losslesson").write_text('{"steps": [{"scene": {"data": "lost.csv"}}]}')
    user.window.dock.edit_file(tmp_path / "a.losslesson")
    path = answer_with(tmp_path / "given.losslesson")
    user.click(user.window.dock.editor.export)
    user.idle()
    assert "lost.csv" in user.notice and not path.exists()
