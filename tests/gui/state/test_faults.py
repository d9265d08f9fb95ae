"""Kills, failing disks and damaged files: nothing is lost, and each message names its cause."""

import base64
import json
import os
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace

import pytest
from disks import FULL, READ_ONLY, full_disk, read_only_disk
from driver import Driver, settle, wait_for
from PySide6.QtWidgets import QMessageBox

from losslab.core.base.messages import Refusal
from losslab.core.data.dataset import Source
from losslab.core.io import presets, scenefile
from losslab.core.io.opening import open_data
from losslab.core.scene import edits
from losslab.core.scene.scene import Weight
from losslab.core.teaching.lessons import lessonfile
from losslab.core.teaching.lessons.course import course
from losslab.core.teaching.worksheet.outputs import save_sheet
from losslab.gui.kit.prose import formula
from losslab.gui.shell import app
from losslab.gui.shell.window import Window
from losslab.gui.state.drafts import free_drafts, write_draft
from losslab.gui.state.filing import recent_files
from losslab.gui.state.places import last_folder, settings
from losslab.gui.state.store import Document
from losslab.gui.teaching.lessons import progress
from losslab.gui.teaching.lessons.keeping import own_lessons

Button = QMessageBox.StandardButton
SCENE = presets.preset("cat-car-frog")
TABLE = "a,label\n" + "".join(f"{i % 7}.5,{['cat', 'dog'][i % 2]}\n" for i in range(40))
failing_disks = pytest.mark.parametrize(("disk", "cause"), [(full_disk, FULL), (read_only_disk, READ_ONLY)])


@pytest.fixture
def asked(monkeypatch):
    """The questions that were put to a user who always cancels."""
    questions = []
    monkeypatch.setattr(QMessageBox, "question", lambda _, __, text, *___: questions.append(text) or Button.Cancel)
    return questions


def edit(store, value):
    store.edit("", lambda scene: edits.set_weight(scene, Weight(0, 0), value))


def launch():
    app.open_windows(None, None)
    user = Driver(Window.opened[-1])
    user.idle()
    return user


@contextmanager
def killed_afterwards(script, *arguments):
    with subprocess.Popen([sys.executable, "-c", script, *arguments], stdout=subprocess.PIPE) as child:
        try:
            yield child
        finally:
            child.kill()


STALLED_SAVE = """
import os, pathlib, sys, time
from losslab.core.io import presets, scenefile
os.fsync = lambda _: (print(flush=True), time.sleep(60))
scenefile.save(presets.preset("overflow"), pathlib.Path(sys.argv[1]))
"""


def test_a_kill_during_a_save_leaves_the_old_file_and_a_later_save_tidies_up(tmp_path):
    path, bystander = tmp_path / "mine.losslab", tmp_path / ".losslab-notes.tmp"
    scenefile.save(SCENE, path)
    with killed_afterwards(STALLED_SAVE, path) as child:
        child.stdout.readline()
    assert scenefile.load(path).title == SCENE.title
    (leftover,) = set(tmp_path.iterdir()) - {path}
    scenefile.save(SCENE, path)
    assert leftover.exists(), "so recent a one may be another window's"
    bystander.touch()
    for each in (leftover, bystander):
        os.utime(each, (0, 0))
    scenefile.save(SCENE, path)
    assert set(tmp_path.iterdir()) == {path, bystander}


ENDLESS_RUN = """
from losslab.core.scene import edits
from losslab.gui.shell import app, window
from losslab.gui.state import drafts
drafts.BUSY_DELAY_MS = 50
application, each = app.application(), window.Window()
each.store.edit("", lambda scene: edits.set_objective(scene, loss="softmax"))
each.session.runner.toggle()
application.exec()
"""


def test_a_kill_during_a_run_keeps_its_steps(home):
    def steps_kept():
        return sum(json.loads(draft.read_bytes())["steps"] for draft in home.glob("unsaved/*.open"))

    with killed_afterwards(ENDLESS_RUN):
        wait_for(steps_kept)
    steps, scene = steps_kept(), launch().window.store.scene
    assert (scene.run.steps, scene.objective.loss) == (steps, "softmax")


@pytest.mark.parametrize("lock", [b"", b"\xff garbage"])
def test_work_comes_back_despite_a_damaged_lock_and_a_full_disk(home, lock):
    write_draft(replace(SCENE, title="Mine"), Document(key="a"), ".open")
    (home / "unsaved" / "a.lock").write_bytes(lock)
    with full_disk():
        title = launch().window.store.scene.title
    assert title == "Mine"


@failing_disks
def test_a_failed_save_or_export_keeps_the_old_file(user, store, page, tmp_path, answer_with, disk, cause):
    edit(store, 7)
    for name in ("a.losslab", "a.png", "a.pdf", "a.csv"):
        path = answer_with(tmp_path / name)
        path.write_text("old")
        with disk():
            user.window.filing.save() if name == "a.losslab" else page.scores.save_as(path.suffix)
            user.idle()
        assert name in user.notice and cause in user.notice and path.read_text() == "old"
    assert store.unsaved and len(list(tmp_path.iterdir())) == 4


def test_a_worksheet_that_does_not_fit_keeps_the_old_sheet_and_keys(tmp_path):
    save_sheet(tmp_path / "a.pdf", b"old sheet", b"old key", [["old answers"]])
    before = {each: each.read_bytes() for each in tmp_path.iterdir()}
    with full_disk(100), pytest.raises(Refusal, match=FULL):
        save_sheet(tmp_path / "a.pdf", bytes(200), b"new key", [["new answers"]])
    assert {each: each.read_bytes() for each in tmp_path.iterdir()} == before and len(before) == 3


@failing_disks
def test_work_that_cannot_be_put_aside_is_not_closed_on(user, store, home, asked, disk, cause):
    edit(store, 6)
    wait_for(lambda: list(home.glob("unsaved/*.open")))
    edit(store, 7)
    with disk():
        user.window.session.opener.open_preset("overflow")
        notice, closed = user.notice, user.window.close()
    assert cause in notice and cause in asked[0] and not closed
    assert user.window.close()
    assert [draft.read()[0].W[0, 0] for draft in free_drafts()] == [7]


@failing_disks
def test_a_lesson_that_cannot_be_written_is_not_closed_on_or_replaced(user, asked, disk, cause):
    dock = user.window.dock
    dock.add_view()
    with disk():
        dock.edit_file(None)
        closed = user.window.close()
    assert not closed and [cause in question for question in asked] == [True, True]
    assert user.window.close()
    assert [len(lessonfile.load(path).steps) for path in own_lessons()] == [1]


def test_a_draft_whose_data_has_moved_and_changed_keeps_its_weights(home, tmp_path, answer_with):
    (tmp_path / "t.csv").write_text(TABLE)
    write_draft(edits.set_weight(open_data(Source(tmp_path / "t.csv")), Weight(0, 0), 7), Document(), ".open")
    (tmp_path / "t.csv").unlink()
    answer_with(tmp_path / "moved.csv").write_text(TABLE + "9.5,cat\n")
    user = launch()
    for cause, choice in (("no longer at", 0), ("not the data", 2)):
        assert cause in user.notice and len(free_drafts()) == 1
        user.click(user.window.notices.buttons[choice])
        user.idle()
    assert user.window.store.scene.W[0, 0] == 7


def test_a_lesson_s_unpacked_data_is_mended_and_then_needs_no_room(user, store, home, tmp_path):
    def examples_after_opening():
        user.window.leave_lesson()
        user.window.session.opener.open(path)
        user.idle()
        user.idle()
        return store.scene.data and len(store.scene.data.raw)

    path, files = tmp_path / "a.losslesson", {"t.csv": base64.b64encode(TABLE.encode()).decode()}
    path.write_text(json.dumps({"steps": [{"scene": {"data": "t.csv"}}], "files": files}))
    with read_only_disk():
        assert not examples_after_opening() and READ_ONLY in user.notice
    assert examples_after_opening() == 40
    next(home.glob("data/*/t.csv")).write_text(TABLE[:99])
    assert examples_after_opening() == 40
    with read_only_disk():
        assert examples_after_opening() == 40


@failing_disks
def test_progress_that_cannot_be_saved_is_told_once(user, disk, cause):
    tutor = user.window.dock.tutor
    with disk():
        tutor.go(course()[0], 0)
        user.idle()
        assert "progress will be lost" in user.notice and cause in user.notice
        user.window.notices.hide()
        tutor.go(course()[0], 1)
        user.idle()
        assert not user.window.notices.isVisible()


def test_progress_outlives_a_full_disk(home):
    lesson = course()[0]
    progress.remember(lesson, 0, done=True)
    before = (home / "settings.ini").read_bytes()
    with full_disk():
        progress.remember(lesson, 1, done=True)
    assert (home / "settings.ini").read_bytes() == before
    progress.remember(lesson, 2, done=True)
    assert all(key in (home / "settings.ini").read_text() for key in lesson.step_keys[:3])


@pytest.mark.parametrize(
    "value", [b"a, b", rb"a\0b", b"@Size(1 2)", rb"@ByteArray(\xff)", rb"@Variant(\0\0\0\x7f\0\0\0\x3no\0)"]
)
def test_a_setting_of_the_wrong_type_counts_as_not_set(home, value):
    usual_folder = last_folder()
    keys = ["recent", "folder", "language", "theme", "text", "offered", "welcomed"]
    keys += ["progress\\latest", f"progress\\{course()[0].key}"]
    (home / "settings.ini").write_bytes(b"".join(b"%s=%s\n" % (key.encode(), value) for key in keys) + b"[\xff\0")
    write_draft(SCENE, Document(), ".kept")
    window = launch().window
    window.show_lessons(True)
    settle()
    assert (recent_files(), last_folder(), window.stage.theme_name) == ([], usual_folder, "system")
    window.stage.choose_theme("dark")
    assert settings().value("theme") == "dark" and b"theme=dark" in (home / "settings.ini").read_bytes()


@pytest.mark.parametrize(
    "latex",
    [
        "x^{" * 40 + "x" + "}" * 40,
        r"\left(" * 25 + "x" + r"\right)" * 25,
        r"\left(\rule{1em}{9999999em}\right)",
        r"\overbrace{\hspace{999999em}}",
        r"\def\a{xx}\def\b{\a\a}\b",
    ],
)
def test_a_formula_that_could_take_for_ever_is_left_as_typed(latex):
    assert formula(latex) is None
    assert formula(
        r"\frac{1}{100}\sum_i\left[-\log\left(\frac{e^{w_{y_i}^{T}x_i}}{\sum_j e^{w_j^{T}x_{i}}}\right)\right]"
    )
