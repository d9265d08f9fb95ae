import csv
import logging
import subprocess
import sys
import xml.etree.ElementTree as ET
from dataclasses import replace
from pathlib import Path

import pytest
from driver import Driver, settle, wait_for
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QFileOpenEvent, QGuiApplication, QImage
from PySide6.QtWidgets import QApplication, QMessageBox

from losslab.core.base.messages import Message
from losslab.core.data import reading
from losslab.core.io import presets, scenefile
from losslab.core.scene import edits, reshape
from losslab.gui.shell import app
from losslab.gui.shell.window import Window
from losslab.gui.state import dialogs
from losslab.gui.state.drafts import free_drafts


def set_first_weight(user, text):
    user.enter(user.cell(user.window.page.weights.grid, 0, 0), text)


def drop(window, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path))])
    rest = (Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
    QApplication.sendEvent(window.windowHandle(), QDragEnterEvent(QPoint(700, 200), *rest))
    QApplication.sendEvent(window.windowHandle(), QDropEvent(QPointF(700, 200), *rest))


def test_save_then_open_from_the_recent_files(user, store, tmp_path, answer_with):
    path = answer_with(tmp_path / "mine.losslab")
    set_first_weight(user, "0.123456789012345")
    assert user.window.isWindowModified()
    user.keys("Ctrl+S")
    assert not user.window.isWindowModified()
    user.choose(user.window.presets, "Three 1-D")
    assert store.scene.classes == ("A", "B", "C")
    user.menu("File", "Open Recent", "mine.losslab")
    user.idle()
    assert (store.document.path, store.scene.W[0, 0]) == (path, 0.123456789012345)
    assert free_drafts() == []


def test_saving_takes_what_is_half_typed(user, page, tmp_path, answer_with):
    path = answer_with(tmp_path / "mine.losslab")
    user.click(user.cell(page.weights.grid, 0, 0))
    user.type("42")
    user.keys("Ctrl+S")
    assert scenefile.load(path).W[0, 0] == 42


@pytest.mark.filterwarnings("ignore:.*QDragEnterEvent")  # its successor is not in every supported Qt
def test_dropping_a_file_on_a_plot_opens_it(user, store, tmp_path):
    path = tmp_path / "dropped.json"
    path.write_text('{"scores": [[1, 2]], "y": [0]}')
    drop(user.window, path)
    user.idle()
    assert user.window.page.formula.canvas.written[-1] == "2.00"


def test_a_bad_file_leaves_the_scene_as_it_was(user, store, tmp_path, answer_with):
    answer_with(tmp_path / "bad.json").write_text('{"scores": [[1, 2]], "y": [0], "margn": 2}')
    before = store.scene
    user.keys("Ctrl+O")
    user.idle()
    assert "bad.json" in user.notice and '"margn"' in user.notice
    assert store.scene is before


def test_a_failed_save_says_why_and_stays_unsaved(user, store, tmp_path, answer_with):
    answer_with(tmp_path / "missing" / "mine.losslab")
    set_first_weight(user, "5")
    user.keys("Ctrl+S")
    assert user.notice.startswith("Not saved.") and "mine.losslab" in user.notice
    assert store.unsaved


def test_undoing_an_open_saves_to_the_right_file(user, store, tmp_path, answer_with):
    mine = answer_with(tmp_path / "mine.losslab")
    user.keys("Ctrl+S")
    set_first_weight(user, "5")
    other = answer_with(tmp_path / "other.losslab")
    scenefile.save(presets.preset("overflow"), other)
    user.keys("Ctrl+O")
    user.idle()
    user.keys("Ctrl+Z", "Ctrl+S")
    assert (scenefile.load(mine).W[0, 0], scenefile.load(other).W[0, 0]) == (5, 123)


def test_saving_over_another_window_s_version_keeps_it(open_window, tmp_path):
    path = tmp_path / "shared.losslab"
    scenefile.save(presets.preset("cat-car-frog"), path)
    first, second = open_window(), open_window()
    for user in (first, second):
        user.window.filing.show(scenefile.load(path), path)
    for user, value in ((first, "11"), (second, "22")):
        user.window.activateWindow()
        settle()
        set_first_weight(user, value)
        user.keys("Ctrl+S")
    assert scenefile.load(path).W[0, 0] == 22
    assert [draft.read()[0].W[0, 0] for draft in free_drafts()] == [11]


def test_work_replaced_by_a_preset_can_be_restored(user, store):
    set_first_weight(user, "7")
    user.choose(user.window.presets, "Overflow")
    user.menu("File", "Unsaved Work", "Cat, car, frog")
    user.idle()
    assert store.scene.W[0, 0] == 7 and store.unsaved
    assert free_drafts() == []


def test_closing_keeps_untitled_work_and_offers_it_next_time(user):
    set_first_weight(user, "7")
    assert user.window.close()
    app.open_windows(None, None)
    settle()
    again = Driver(Window.opened[0])
    again.click(again.window.notices.buttons[0])
    again.idle()
    assert again.window.store.scene.W[0, 0] == 7


def test_closing_asks_about_changes_to_a_file(user, tmp_path, answer_with, monkeypatch):
    path = answer_with(tmp_path / "mine.losslab")
    user.keys("Ctrl+S")
    set_first_weight(user, "7")
    monkeypatch.setattr(QMessageBox, "question", lambda *_: QMessageBox.StandardButton.Cancel)
    assert not user.window.close()
    monkeypatch.setattr(QMessageBox, "question", lambda *_: QMessageBox.StandardButton.Save)
    assert user.window.close()
    assert scenefile.load(path).W[0, 0] == 7


EDIT_IN_TWO_WINDOWS = """
from losslab.core.scene import edits, scene
from losslab.core.data import reading
from losslab.core.base.messages import Message
from losslab.gui.shell import app, window
application = app.application()
for value in (11, 22):
    each = window.Window()
    each.store.edit("", lambda old: edits.set_weight(old, scene.Weight(0, 0), value))
application.exec()
"""


def test_unsaved_work_in_two_windows_comes_back_after_a_kill(home):
    with subprocess.Popen([sys.executable, "-c", EDIT_IN_TWO_WINDOWS]) as other:
        try:
            wait_for(lambda: len(list(home.glob("unsaved/*.open"))) == 2)
            assert free_drafts() == [], "the work of a living window is its own"
        finally:
            other.kill()
    app.open_windows(None, None)
    wait_for(lambda: not any(window.session.worker.busy("open") for window in Window.opened))
    assert sorted(window.store.scene.W[0, 0] for window in Window.opened) == [11, 22]
    assert all(window.store.unsaved for window in Window.opened)


def test_a_damaged_draft_does_not_stop_the_app(home):
    (home / "unsaved").mkdir()
    (home / "unsaved" / "abc.open").write_text('{"name": "half a')
    app.open_windows(None, None)
    Driver(Window.opened[0]).idle()
    assert "abc.open" in Driver(Window.opened[0]).notice
    assert not free_drafts()[0].crashed


def test_an_unexpected_exception_is_logged_and_shown(user, page, store, monkeypatch, caplog):
    user.click(page.more.switch)
    before = store.scene
    with monkeypatch.context() as patch, caplog.at_level(logging.ERROR, "losslab"):
        patch.setattr(sys, "excepthook", app.report_exception)
        patch.setattr(edits, "scale_weights", lambda *_, **__: 1 / 0)
        user.click(page.weights.scale)
    assert "ZeroDivisionError" in user.notice and "ZeroDivisionError" in caplog.text
    assert store.scene is before


def test_an_exception_while_drawing_a_plot_is_survived(user, page, monkeypatch):
    user.click(page.more.switch)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "excepthook", app.report_exception)
        patch.setattr(page.bowl, "_draw_slopes", lambda *_: 1 / 0)
        user.click(page.weights.scale)
    assert "ZeroDivisionError" in user.notice


@pytest.mark.parametrize(
    "key", ["scores", "weights", "examples", "pieces", "bowl", "probabilities", "jiggle", "formula"]
)
def test_every_panel_is_copied_and_saved(user, page, tmp_path, answer_with, key):
    panel = next(each for each in page.panels if each.key == key)
    user.choose(panel.more, "Copy picture")
    assert QGuiApplication.clipboard().image().size() == panel.size() * 2
    for suffix in ("png", "svg", "pdf"):
        answer_with(tmp_path / f"out.{suffix}")
        user.choose(panel.more, f"Save picture as {suffix.upper()}")
    answer_with(tmp_path / "out.csv")
    user.choose(panel.more, "Save numbers")

    user.idle()
    assert QImage(str(tmp_path / "out.png")).size() == panel.size() * 2
    tags = [element.tag.split("}")[1] for element in ET.parse(tmp_path / "out.svg").iter()]
    assert tags.count("text") > 5 and "image" not in tags
    assert (tmp_path / "out.pdf").read_bytes().startswith(b"%PDF")
    assert len((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()) > 3


def test_an_svg_clips_each_plot_where_the_plot_is(page, tmp_path):
    page.bowl.captured(tmp_path / "bowl.svg")()
    area = page.bowl.plot.chart.area
    left = page.bowl.plot.mapTo(page.bowl, area.topLeft().toPoint()).x()
    clips = ET.parse(tmp_path / "bowl.svg").iterfind(".//{*}clipPath/{*}path")
    assert any(clip.get("d").startswith(f"M{left},") for clip in clips)


def test_the_numbers_in_a_csv_are_exact_and_names_stay_text(open_window, tmp_path):
    user = open_window(reshape.rename_class(presets.preset("cat-car-frog"), 0, "=1+1"))
    user.window.page.scores.captured(tmp_path / "scores.csv")()
    with (tmp_path / "scores.csv").open(encoding="utf-8-sig", newline="") as file:
        heading, first, *_ = csv.reader(file)
    assert heading == ["", "'=1+1", "car", "frog", "SVM", "Softmax"]
    assert first == ["'=1+1", "3.2", "5.1", "-1.7", "2.9", "2.04035515280017"]


def test_a_scene_on_a_data_set_from_another_build_asks_where_it_is(user, store, tmp_path, monkeypatch, answer_with):
    table = tmp_path / "week-3.csv"
    table.write_text("a,kind\n" + "".join(f"{i},{['cat', 'dog'][i % 2]}\n" for i in range(40)))
    with monkeypatch.context() as with_it:
        with_it.setitem(reading.INCLUDED, "week-3", table)
        with_it.setitem(reading.NAMED, "week-3", Message("week-3"))
        user.choose(user.window.presets, "week-3")
        user.idle()
        scenefile.save(store.scene, tmp_path / "a.losslab")
    assert '"name": "week-3"' in (tmp_path / "a.losslab").read_text()
    answer_with(table)
    user.window.session.opener.open(tmp_path / "a.losslab")
    user.idle()
    assert "does not come with this copy" in user.notice
    user.click(user.window.notices.buttons[0])
    user.idle()
    assert store.scene.data.dataset.source.path == table


def test_a_bad_file_from_the_desktop_is_explained_in_the_window(tmp_path):
    (tmp_path / "bad.losslab").write_text("{")
    app.open_windows(None, tmp_path / "bad.losslab")
    user = Driver(Window.opened[-1])
    user.idle()
    assert "not valid JSON" in user.notice


def test_a_file_that_macos_hands_over_is_opened(user, store, tmp_path):
    scenefile.save(presets.preset("overflow"), tmp_path / "a.losslab")
    app.Application.event(QApplication.instance(), QFileOpenEvent(str(tmp_path / "a.losslab")))
    user.idle()
    assert store.document.path == tmp_path / "a.losslab"


@pytest.mark.parametrize(("title", "suggestion"), [("Week 3: hinges", "week-3-hinges"), ("🐱 / 🐶?", "scene")])
def test_save_as_suggests_a_name_with_the_suffix(open_window, monkeypatch, title, suggestion):
    asked = []
    monkeypatch.setattr(dialogs, "ask_to_save", lambda _, __, name, ___: asked.append(Path(name)))
    open_window(replace(presets.preset(presets.DEFAULT), title=title)).menu("File", "Save As")
    assert [(path.stem, path.suffix) for path in asked] == [(suggestion, ".losslab")]
