import json
import runpy
from pathlib import Path
from string import Formatter

import pytest
from PySide6.QtGui import QRawFont

from losslab import resources
from losslab.gui.language import chosen_language, use_language
from losslab.gui.pages import PAGES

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
    sentences = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "update_translations.py"))["sentences"]()
    assert len(sentences) > 500
    assert [each for each in sentences if not CHINESE.get(each) or blanks(CHINESE[each]) != blanks(each)] == []


def test_the_bundled_fonts_hold_every_chinese_character():
    fonts = [QRawFont(str(file), 12) for file in (resources.FOLDER / "fonts").glob("*.otf")]
    letters = {letter for text in CHINESE.values() for letter in text if ord(letter) >= 0x3000}
    assert [letter for letter in letters if not any(font.supportsCharacter(ord(letter)) for font in fonts)] == []


def test_every_page_opens_in_chinese(chinese, open_window):
    user = open_window(size=(1280, 720))
    assert user.window.page.bowl.title.text() == CHINESE["Average loss"]
    for key in PAGES:
        user.click(user.window.tabs[key])
        user.idle()
        assert not user.window.tabs[key].text().isascii()


def test_the_choice_of_language_is_remembered(user):
    user.menu("View", "Language", "简体中文")
    assert chosen_language() == "zh"
