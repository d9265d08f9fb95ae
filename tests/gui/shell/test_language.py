import json
import runpy
from pathlib import Path
from string import Formatter

import onscreen
import pytest
from driver import LEFT, PLAIN, settle
from PySide6.QtTest import QTest

from losslab import resources
from losslab.core.io.opening import open_scene
from losslab.gui.pages.catalogue import PAGES
from losslab.gui.shell.window import Window
from losslab.gui.state.language import chosen_language, use_language

CHINESE = json.loads((resources.FOLDER / "translations" / "zh.json").read_bytes())


@pytest.fixture
def chinese():
    use_language("zh")
    yield
    use_language("en")


def blanks(sentence):
    return {name for _, name, _, _ in Formatter().parse(sentence) if name}


def test_every_sentence_is_translated_with_the_same_blanks():
    """If this fails, run scripts/update_translations.py and fill in what it adds."""
    sentences = runpy.run_path(str(Path(__file__).parents[3] / "scripts" / "update_translations.py"))["sentences"]()
    assert len(sentences) > 500
    assert [each for each in sentences if not CHINESE.get(each) or blanks(CHINESE[each]) != blanks(each)] == []


def test_the_bundled_fonts_hold_every_character():
    files = [file for part in ("lessons", "help") for file in (resources.FOLDER / part).iterdir()]
    assert onscreen.missing_glyphs([*CHINESE, *CHINESE.values(), *(file.read_text("utf-8") for file in files)]) == set()


@pytest.mark.parametrize("name", ["cat-car-frog", "polar-rings", "stripes"])
def test_no_page_shows_english_in_chinese(chinese, open_window, name):
    user = open_window(size=(1280, 720))
    user.window.session.opener.open_own(open_scene(name))
    for key in PAGES:
        user.click(user.window.tabs[key])
        assert onscreen.english_in(user.window) == set(), key


def test_the_choice_of_language_is_remembered(user):
    menus = user.window.menus
    view = next(each.menu() for each in menus.actions() if each.text() == "&View")
    languages = next(each.menu() for each in view.actions() if each.text() == "Language")
    languages.popup(user.window.pos())
    settle()
    QTest.mouseClick(languages, LEFT, PLAIN, languages.actionGeometry(languages.actions()[-1]).center())
    settle()
    use_language("en")
    assert chosen_language() == "zh"
    assert [window.page.bowl.title.text() for window in Window.opened] == [CHINESE["Average loss"]]
