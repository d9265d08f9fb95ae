"""Undo in the lesson editor, and what it shows before saving for students."""

import pytest
from driver import settle

from losslab.core.io import scenefile
from losslab.core.teaching.lessons import lessonfile
from losslab.gui.teaching.lessons.handout import HandoutDialog
from losslab.gui.teaching.lessons.keeping import own_lessons


@pytest.fixture
def editor(user):
    user.keys("Ctrl+Shift+L")
    user.type("First")
    return user.window.dock.editor


def listed(editor):
    return [editor.list.item(row).text() for row in range(editor.list.count())]


def set_score(user, text):
    user.enter(user.cell(user.window.page.scores.grid, 0, 0), text)


def score(user):
    return pytest.approx(user.window.store.scene.result.scores[0, 0])


@pytest.mark.parametrize("focus", ["list", "title"])
def test_undo_brings_a_deleted_step_back_and_leaves_the_scene(user, editor, focus):
    set_score(user, "7")
    user.click(editor.delete)
    getattr(editor, focus).setFocus()
    assert listed(editor) == [] and user.window.menus._undo.text() == "Undo deleting a step"
    user.keys("Ctrl+Z")
    assert listed(editor) == ["1. First"] and score(user) == 7 and user.notice == ""
    editor.keep()
    assert lessonfile.load(own_lessons()[0]).steps[0].title.said("en") == "First"


def test_every_change_is_undone_and_redone_in_turn_with_the_scenes(user, editor):
    def typing(field, words):
        user.click(field)
        user.type(words)

    def state():
        form = editor.form
        texts = (editor.title.text(), form.text.toPlainText(), form.ask.text(), form.shows.text(), form.answer.text())
        return editor.draft, listed(editor), texts, user.window.store.scene.result.total

    states = [state()]
    for act in (
        lambda: typing(editor.title, "Week 3"),
        lambda: set_score(user, "7"),
        lambda: user.click(editor.retake),
        lambda: typing(editor.form.text, "Look"),
        lambda: user.choose(editor.form.shows, "Scores"),
        lambda: user.choose(editor.form.answer, "The data loss"),
        lambda: typing(editor.form.ask, "Well?"),
        lambda: user.click(editor.add),
        lambda: set_score(user, "1"),
        lambda: user.click(editor.up),
        lambda: user.click(editor.delete),
    ):
        act()
        states.append(state())
    editor.form.text.setFocus()
    for expected in states[-2::-1]:
        user.keys("Ctrl+Z")
        assert state() == expected
    for expected in states[1:]:
        user.keys("Ctrl+Shift+Z")
        assert state() == expected


def test_undo_is_the_scenes_alone_once_the_editor_is_left(user, editor):
    set_score(user, "7")
    user.click(editor.add)
    user.click(editor.contents)
    user.keys("Ctrl+Z")
    assert len(editor.draft.steps) == 2 and score(user) == 3.2 and not user.window.menus._undo.isEnabled()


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
