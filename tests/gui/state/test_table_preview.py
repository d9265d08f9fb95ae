"""The preview of a table, and what stays in view after it."""

import numpy as np
import pytest
from driver import LEFT, PLAIN, Driver, settle
from onscreen import clipped
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QFileOpenEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from losslab import cli, qt_libraries
from losslab.core.base.numerals import brief
from losslab.core.data.dataset import Source, TableSettings
from losslab.core.io import scenefile
from losslab.core.io.opening import open_data, open_scene
from losslab.core.scene import edits
from losslab.core.training import fit
from losslab.gui.kit.theme import type_of
from losslab.gui.shell import app, start
from losslab.gui.shell.window import Window
from losslab.gui.state.filing import remember_file
from losslab.gui.state.table_dialog import TableDialog

FEATURES = ("sex = female", "sex = male", "age")


def write(path, **columns):
    rows = zip(*columns.values(), strict=True)
    path.write_text("\n".join(",".join(map(str, row)) for row in [columns, *rows]))
    return path


@pytest.fixture
def table(tmp_path):
    """60 passengers, of whom 20 survived and 6 have no age."""
    rng, survived = np.random.default_rng(0), np.arange(60) % 3 == 0
    return write(
        tmp_path / "passengers.csv",
        id=range(1, 61),
        survived=survived.astype(int),
        sex=rng.choice(["female", "male"], 60),
        age=["" if row % 10 == 4 else round(rng.uniform(1, 80), 1) for row in range(60)],
        rescued=np.where(survived, "yes", "no"),
    )


@pytest.fixture
def two_labels(tmp_path):
    rng = np.random.default_rng(1)
    columns = {"survived": rng.integers(2, size=60), "fare": rng.uniform(5, 90, 60).round(2)}
    columns |= {"class": rng.choice(["First", "Second", "Third"], 60), "port": rng.choice(["C", "S"], 60)}
    return write(tmp_path / "two.csv", **columns)


def previews(user):
    user.idle()
    return [each for each in user.window.findChildren(TableDialog) if each.isVisible()]


def preview_of(user, path):
    user.window.session.opener.open(path)
    (dialog,) = previews(user)
    return dialog


def lines_of(dialog):
    """Return how each column is read, and its gaps."""
    cells = [[dialog.table.item(row, place).text() for place in range(3)] for row in range(dialog.table.rowCount())]
    return {heading: (reading, gaps) for heading, reading, gaps in cells}


def tick(user, dialog, heading):
    box = dialog.table.visualItemRect(dialog.table.tick_of(list(lines_of(dialog)).index(heading)))
    QTest.mouseClick(dialog.table.viewport(), LEFT, PLAIN, QPoint(box.left() + 10, box.center().y()))
    user.idle()


def take(user, dialog):
    QTest.mouseClick(dialog.take, LEFT)
    user.idle()
    return user.window.store.scene


@pytest.fixture
def command(monkeypatch):
    """Run `losslab ...` up to where it would wait for events."""
    monkeypatch.setattr(qt_libraries, "require_qt", lambda display: None)
    monkeypatch.setattr(start, "launch", app.open_windows)

    def run(*arguments):
        assert cli.main([*map(str, arguments)]) == 0
        settle()
        return Driver(Window.opened[-1])

    return run


@pytest.mark.parametrize("way", ["menu", "drop", "recent", "event", "command", "desktop"])
def test_a_table_is_previewed_however_it_is_opened(way, table, open_window, answer_with, command):
    if way in ("command", "desktop"):
        user = command(table) if way == "command" else command("open", "--in-window", table)
    else:
        user = open_window()
    if way == "menu":
        answer_with(table)
        user.menu("File", "Open…")
    elif way == "recent":
        remember_file(table)
        user.menu("File", "Open Recent", table.name)
    elif way == "event":
        app.Application.event(QApplication.instance(), QFileOpenEvent(str(table)))
    elif way == "drop":
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(table))])
        rest = (Qt.DropAction.CopyAction, data, LEFT, PLAIN)
        QApplication.sendEvent(user.handle, QDragEnterEvent(QPoint(700, 200), *rest))
        QApplication.sendEvent(user.handle, QDropEvent(QPointF(700, 200), *rest))
    (dialog,) = previews(user)
    assert dialog.label.currentText() == "survived" and user.window.store.scene.data is None
    assert take(user, dialog).examples.features == FEATURES
    assert user.window.page_key == "images" and user.window.store.document.path is None


def test_a_saved_scene_and_a_bundled_table_open_with_no_preview(table, tmp_path, command):
    scenefile.save(open_scene(str(table)), tmp_path / "mine.losslab")
    for arguments in ([tmp_path / "mine.losslab"], ["open", "--in-window", tmp_path / "mine.losslab"], ["iris"]):
        user = command(*arguments)
        assert not previews(user) and user.window.store.scene.data


def test_the_preview_says_what_becomes_of_each_column(user, table):
    dialog = preview_of(user, table)
    assert dialog.findings.text() == "60 examples, 3 features and 2 classes: 0 (40), 1 (20)"
    assert lines_of(dialog) == {
        "id": ("Left out: an id or row number", ""),
        "survived": ("The label", ""),
        "sex": ("Words, one-hot (2)", ""),
        "age": ("Numbers", "6 filled"),
        "rescued": ("Left out: a copy of the label", ""),
    }


def test_what_was_left_out_can_be_put_back(user, table):
    dialog = preview_of(user, table)
    for heading in ("id", "rescued", "age"):
        tick(user, dialog, heading)
    assert lines_of(dialog)["age"] == ("Left out: not chosen", "6")
    assert take(user, dialog).examples.features == ("id", *FEATURES[:2], "rescued = no", "rescued = yes")
    user.window.grab()  # the page has only just been laid out
    assert user.window.page.data.left_out.written == ["Left out: age."]


def test_with_no_feature_ticked_it_cannot_be_opened_until_one_is(user, table):
    dialog = preview_of(user, table)
    for heading in ("sex", "age"):
        tick(user, dialog, heading)
    assert not dialog.take.isEnabled() and "feature" in dialog.findings.text()
    tick(user, dialog, "age")
    assert take(user, dialog).examples.features == ("age",)


def test_where_two_columns_could_be_meant_it_asks(two_labels, command):
    user = command(two_labels)
    (dialog,) = previews(user)
    assert dialog.label.currentIndex() == -1 and not dialog.take.isEnabled()
    assert "survived" in dialog.findings.text() and str(two_labels.parent) not in dialog.findings.text()
    offered = [dialog.label.itemText(index) for index in range(dialog.label.count())]
    assert (set(offered[:3]), offered[3:]) == ({"survived", "class", "port"}, ["", "fare"])
    assert [lines_of(dialog)[heading][0] for heading in ("class", "fare")] == ["Could be the label", "Numbers"]
    QTest.keyClicks(dialog.label, "s")
    user.idle()
    assert take(user, dialog).classes == ("0", "1")


def test_a_second_file_takes_the_place_of_the_first_preview(user, table, two_labels):
    preview_of(user, table)
    assert preview_of(user, two_labels).windowTitle() == two_labels.name


def test_the_label_and_what_is_left_out_stay_in_view_on_a_small_screen(open_window, table):
    user = open_window(open_scene(str(table)), (1366, 768))
    data = user.window.page.data
    assert data.label.written + data.left_out.written == ["Label: survived", "Left out: id, rescued."]
    assert "sex" in data.notes.text and "age (6)" in data.notes.text and "rescued" not in data.notes.text
    assert not clipped(user.window)


def test_only_a_change_of_columns_replaces_the_trained_weights(open_window, table):
    user = open_window(fit.fit(edits.set_optimizer(open_scene(str(table)), iterations=5)).scene)
    user.click(user.window.page.data.change)
    assert take(user, *previews(user)).run.steps == 5
    user.click(user.window.page.data.change)
    (dialog,) = previews(user)
    tick(user, dialog, "sex")
    scene = take(user, dialog)
    assert (scene.run.steps, scene.examples.features) == (0, ("age",))
    user.menu("Edit", "Undo")
    assert user.window.store.scene.run.steps == 5


def test_a_scene_keeps_its_own_settings_until_its_table_is_read_anew(open_window, table):
    settings = TableSettings(gaps="dropped")
    user = open_window(open_data(Source(table, settings=settings)))
    user.click(user.window.page.data.change)
    (dialog,) = previews(user)
    assert dialog.findings.text().startswith("54 examples") and "filled" not in lines_of(dialog)["age"][1]
    QTest.mouseClick(dialog.anew, LEFT)
    user.idle()
    assert not dialog.anew.isVisible() and len(take(user, dialog).data.dataset.y) == 60


def test_a_bar_names_its_one_hot_feature(open_window, table):
    scene = fit.fit(edits.set_optimizer(open_scene(str(table)), iterations=5)).scene
    user = open_window(scene)
    panel = user.window.page.templates
    user.move(user.at(panel.canvas, QPointF(0.55 * panel.canvas.width(), 0.4 * panel.canvas.height())))
    assert panel.hint.text == f"sex = female has the weight {brief(scene.W[1, 0], 3)} for 1"


def test_a_shortened_one_hot_name_keeps_its_word():
    type_, name = type_of(12, False), "passenger sex = female"
    for room in range(int(type_.width("… = female")) + 1, int(type_.width(name)), 3):
        shown = type_.elided(name, room)
        assert shown.endswith("… = female") and type_.width(shown) <= room + 1
