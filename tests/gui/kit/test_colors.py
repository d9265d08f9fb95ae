"""WCAG 2 contrast, and the colours as the three dichromacies see them. `pytest -s` prints the least of each."""

import re
from itertools import combinations, product

import numpy as np
import pytest
from PySide6.QtCore import QRectF
from PySide6.QtWidgets import QWidget

from losslab.core.data.dataset import Source
from losslab.core.io import presets
from losslab.gui.kit.canvas import Canvas
from losslab.gui.kit.painter import Painter
from losslab.gui.kit.plot import Plot
from losslab.gui.kit.theme import THEMES, blend
from losslab.gui.pages.catalogue import PAGES
from losslab.gui.pages.images.confusion import FULLEST

TEXT, MARK = 4.5, 3.0
# Machado, Oliveira and Fernandes (2009) at severity 1, on linear RGB.
VISIONS = {
    "typical": np.eye(3),
    "protanopia": [[0.152286, 1.052583, -0.204868], [0.114503, 0.786281, 0.099216], [-0.003882, -0.048116, 1.051998]],
    "deuteranopia": [[0.367322, 0.860646, -0.227968], [0.280085, 0.672501, 0.047413], [-0.011820, 0.042940, 0.968881]],
    "tritanopia": [[1.255528, -0.076749, -0.178779], [-0.078411, 0.930809, 0.147602], [0.004733, 0.691367, 0.303900]],
}


def linear(color):
    rgb = np.array(color.getRgbF()[:3])
    return np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)


def contrast(one, other):
    dark, light = sorted(linear(each) @ (0.2126, 0.7152, 0.0722) + 0.05 for each in (one, other))
    return light / dark


def seen(color, vision):
    rgb = (VISIONS[vision] @ linear(color)).clip(0, 1)
    return pytest.importorskip("skimage.color").rgb2lab(
        np.where(rgb <= 0.0031308, 12.92 * rgb, 1.055 * rgb ** (1 / 2.4) - 0.055)
    )


def at_least(floor, measured, what):
    print(f"\n{what}: least {min(measured.values()):.2f} of {len(measured)}")
    assert {pair: round(float(value), 2) for pair, value in measured.items() if value < floor} == {}


def contrasts(pairs):
    return {(one.name(), other.name()): contrast(one, other) for one, other in pairs}


@pytest.mark.parametrize("theme", THEMES)
def test_text_is_legible_on_every_plain_ground(theme):
    c = THEMES[theme]
    inks = (c.text, c.muted, c.accent, c.alarm, c.softmax, *c.classes)
    pairs = [*product(inks, (c.card, c.page, c.wash, c.glow, c.alarm_wash)), (c.on_accent, c.accent), (c.card, c.alarm)]
    pairs.append((c.text, blend(c.accent, c.card, FULLEST)))
    at_least(TEXT, contrasts(pairs), f"{theme} text")


@pytest.mark.parametrize("theme", THEMES)
def test_marks_stand_out_from_their_grounds(theme):
    c = THEMES[theme]
    regions = [blend(each, c.card, 0.17) for each in c.classes]
    pairs = [
        (c.outline, c.card),  # fields, cells, tracks and scroll bars
        *product([c.accent], (c.card, c.page, c.wash, c.glow)),  # focus rings
        *product((c.text, c.accent, *c.classes), regions),  # points, arrows and boundaries
    ]
    at_least(MARK, contrasts(pairs), f"{theme} marks")


@pytest.mark.parametrize("theme", THEMES)
def test_lines_stand_out_from_the_highest_ground_of_a_map(theme):
    c = THEMES[theme]
    lines = (c.text, c.accent, c.softmax, *c.classes)
    at_least(MARK, contrasts(product(lines, c.heights)), f"{theme} lines on maps")


@pytest.mark.parametrize(("theme", "vision"), list(product(THEMES, VISIONS)))
def test_colours_stay_apart_for_the_colour_blind(theme, vision):
    difference = pytest.importorskip("skimage.color").deltaE_ciede2000
    c = THEMES[theme]
    roles = (c.text, c.accent, c.alarm, c.softmax)
    labs = {each.name(): seen(each, vision) for each in (*c.classes, *roles)}
    for what, floor, pairs in (
        ("three classes", 12, combinations(c.classes[:3], 2)),
        ("five classes", 8, combinations(c.classes[:5], 2)),
        ("ten classes", 6, combinations(c.classes, 2)),
        ("text, accent, alarm, softmax", 10, combinations(roles, 2)),
        ("those and three classes", 5.5, product(roles, c.classes[:3])),
    ):
        names = [(one.name(), other.name()) for one, other in pairs]
        apart = {(one, other): difference(labs[one], labs[other]) for one, other in names}
        at_least(floor, apart, f"{theme} {vision} {what}")


def painted_text(drawing, monkeypatch):
    """Paint a drawing without its text, and yield each piece's colour and the ground where it would have been."""
    pieces = []

    def note(painter, x, y, text, type_, color, align=0):
        width = type_.width(text)
        pieces.append((text, color, QRectF(x - align * width, y - 1, width, 2)))
        return width

    with monkeypatch.context() as patch:
        patch.setattr(Painter, "text", note)
        image = drawing.grab().toImage()
    for text, color, box in pieces:
        places = [(int(x), int(box.center().y())) for x in np.linspace(box.left(), box.right(), 7)[1:-1]]
        grounds = sorted(
            (image.pixelColor(*at) for at in places if image.valid(*at)), key=lambda each: each.lightness()
        )
        if grounds and re.search(r"\w", text):
            yield text, color, grounds[len(grounds) // 2]


@pytest.mark.parametrize("theme", THEMES)
def test_the_text_that_the_pages_paint_is_legible(theme, open_window, monkeypatch):
    user = open_window(presets.preset("nine-points"))
    user.window.stage.choose_theme(theme)
    pairs = {}
    for key in PAGES:
        if key == "images":
            user.window.session.opener.open_source(Source(name="iris"))
            user.idle()
        user.window.show_page(key)
        user.idle()
        for drawing in user.window.page.findChildren(QWidget):
            if isinstance(drawing, Canvas | Plot) and drawing.isVisible():
                for text, color, ground in painted_text(drawing, monkeypatch):
                    pairs[color.name(), ground.name()] = (key, text), color, ground
    assert len(pairs) > 20
    measured = {(*where, *pair): contrast(color, ground) for pair, (where, color, ground) in pairs.items()}
    at_least(TEXT, measured, f"{theme} painted text")
