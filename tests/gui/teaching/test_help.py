import json
import tomllib
from pathlib import Path

import pytest
from driver import Driver, settle
from PySide6.QtGui import QAction, QRawFont
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMenu

from losslab import __version__, resources
from losslab.core.base.markup import runs
from losslab.gui.kit.prose import formula
from losslab.gui.teaching.help import texts
from losslab.gui.teaching.help.window import HelpWindow

ROOT = Path(__file__).parents[3]
FILES = sorted((resources.FOLDER / "help").glob("*.json"))


def helped(user, topic):
    window = HelpWindow(user.window)
    window.show_topic(topic)
    QTest.qWaitForWindowActive(window)
    settle()
    return Driver(window), window.topics[topic]


def entries(article):
    return {line.entry.name: line.entry.text for line in article.lines if line.isVisible()}


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_both_languages_have_the_same_formulas_and_all_can_be_set(file):
    fonts = [QRawFont(str(each), 12) for each in (resources.FOLDER / "fonts").glob("*Regular.otf")]
    for entry in (entry for section in json.loads(file.read_bytes()) for entry in section["entries"]):
        english, chinese = (
            [run for run in runs(entry["text"][code]) if run.kind in ("formula", "display")] for code in ("en", "zh")
        )
        assert english == chinese
        assert all(formula(run.text, run.kind == "display") for run in english)
    letters = set(file.read_text("utf-8")) - {"\n"}
    assert [each for each in letters if not any(font.supportsCharacter(ord(each)) for font in fonts)] == []


def test_the_glossary_is_searched_in_either_language(user):
    reader, glossary = helped(user, "glossary")
    assert len(entries(glossary.article)) >= 45
    for typed, found in (("次梯度", ["Subgradient"]), ("LEARNING rate", ["Step size"]), ("zebra", [])):
        reader.keys("Ctrl+A")
        reader.type(typed)
        reader.keys("Return")
        assert list(entries(glossary.article)) == found
    assert glossary.isVisible()
    assert glossary.tally.text() == "No term matches"


def test_the_shortcuts_follow_the_menus(user):
    reader, article = helped(user, "shortcuts")
    assert entries(article)["Ctrl+R"] == "Run or Pause"
    assert "N, P" in entries(article)
    menu = user.window.menus.findChild(QMenu).addMenu("Deeper")
    menu.addAction(QAction("&Cats && dogs…", menu, shortcut="Ctrl+K"))
    reader.click(reader.window.tabs["shortcuts"])
    assert entries(reader.window.topics["shortcuts"])["Ctrl+K"] == "Cats & dogs"


def test_every_dependency_is_credited():
    credited = " ".join(each.name for section in texts.read("credits", "en") for each in section.entries).lower()
    docs = (ROOT / "docs" / "credits.md").read_text("utf-8").lower()
    for requirement in tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]:
        name = requirement.split(">")[0].lower().removesuffix("-essentials")
        assert name in credited
        assert name in docs
    assert __version__ in texts.read("credits", "zh")[0].title


def test_every_licence_can_be_read_by_keyboard(user):
    reader, licences = helped(user, "licences")
    assert licences.text.toPlainText() == (ROOT / "LICENSE").read_text("utf-8")
    read = set()
    for _ in range(licences.names.count()):
        read.add(licences.text.toPlainText())
        reader.keys("Down")
    assert len(read) >= 6
    files = [file for file in resources.FOLDER.glob("*/*.txt") if file.parent.name != "samples"]
    assert {file.read_text("utf-8")[:40] for file in files} == {text[:40] for text in read}


def test_it_follows_the_window_and_does_not_block_it(user):
    reader, article = helped(user, "conventions")
    assert not reader.window.isModal()
    height = article.widget().height()
    user.window.stage.choose_theme("dark")
    user.window.stage.choose_text_size(150)
    settle()
    assert article.grab().toImage().pixelColor(6, 6) == user.window.theme.colors.card
    assert article.widget().height() > 1.3 * height
    reader.keys("Esc")
    assert not reader.window.isVisible()
