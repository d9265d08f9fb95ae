"""Figures: every picture panel of every topic, and the ways of asking for one."""

import re
import xml.etree.ElementTree as ET

import numpy as np
import pytest
from driver import settle, wait_for
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget

from losslab.cli import main
from losslab.core.analysis.optimizers.examples import race_example
from losslab.core.analysis.optimizers.racers import RACERS
from losslab.core.io import presets
from losslab.core.scene import edits
from losslab.core.scene.scene import Weight
from losslab.gui.kit.instructions import facts_of
from losslab.gui.kit.plot import Plot
from losslab.gui.pages.catalogue import PAGES
from losslab.gui.panels import export
from losslab.gui.panels.figure import Look, figure_of
from losslab.gui.panels.figure_dialog import FigureDialog
from losslab.gui.panels.page import Scope
from losslab.gui.shell.film import pixels_of
from losslab.gui.shell.studio import Subject, studio_for
from losslab.gui.state.language import sentences_in
from losslab.gui.state.store import Link

WITH_REAL_PICTURES = {"line", "means", "templates", "prediction", "gallery", "features", "filters", "noise-draw"}
ROWS_OF_NAMES = {"hinge", "leads", "jiggle"}  # up these plots are classes or examples, each named where it stands
OWN_TITLES = {
    "errors": ("Step h", "error: |numerical − analytic|"),
    "probabilities": ("", "loss"),
    "jiggle": ("its loss, shake after shake", ""),
}


def svg_of(shot, tmp_path):
    """Return the texts of an SVG, and its count of bitmaps."""
    export.picture(shot, tmp_path / "figure.svg")()
    tree = ET.parse(tmp_path / "figure.svg")
    return [each.text or "" for each in tree.iterfind(".//{*}text")], len(tree.findall(".//{*}image"))


def drawn(subject, tmp_path, look=Look()):  # noqa: B008
    with studio_for(subject, look, "light") as studio, studio.camera() as shoot:
        return svg_of(shoot(""), tmp_path)


def faults_of(panel, texts, bitmaps):
    yield from (text for text in texts if re.search(r"\b(drag|click|press|hover|scroll|type or)\b", text, re.I))
    if bitmaps and panel.key not in WITH_REAL_PICTURES:
        yield "a bitmap"
    for plot in (each for each in panel.drawings if isinstance(each, Plot)):
        own = OWN_TITLES.get(panel.key, ("", ""))
        for way, title, written in zip(("across", "up"), plot.titles, own, strict=True):
            needed = way == "across" or plot.y_ticks or panel.key not in ROWS_OF_NAMES
            if needed and (title or written or "?") not in texts:
                yield f"no title {way}"


@pytest.mark.parametrize("page_key", PAGES)
def test_no_figure_has_an_instruction_an_untitled_axis_or_a_bitmap(page_key, tmp_path):
    faults, count = {}, 0
    with studio_for(Subject(page=page_key), Look(), "light") as studio:
        page = studio.page
        for topic in page.topics.values():
            page.narrow(Scope(waiting=True), topic)
            studio.session.scenes.show(topic.request(page_key)._replace(slow=False, begin=topic.finish))
            for panel in filter(page.suits, topic.panels):
                page.narrow(Scope(alone=panel.key))
                studio.settle()
                if panel.drawings:
                    with figure_of(panel, Look((720, 520))) as shot:
                        faults[topic.key, panel.key] = list(faults_of(panel, *svg_of(shot, tmp_path)))
                    count += 1
    assert count >= len(page.topics)
    assert {key: found for key, found in faults.items() if found} == {}


@pytest.mark.parametrize(
    ("hint", "facts"),
    [
        ("Drag the ball.", ""),
        ("Drag a score of “St. Bernard”. A share is 0.5 of the sum.", "A share is 0.5 of the sum."),
        ("3 of the 9 examples; pick any to see it. Drag the line.", "3 of the 9 examples."),
        ("The class “drag” wins. Pressure is first.", "The class “drag” wins. Pressure is first."),
        ("涵盖 98% 的移动，底图用 500 个样本。可拖动起点。", "涵盖 98% 的移动，底图用 500 个样本。"),
        ("9 个样本中的 3 个，选中即可显示。可拖动竖线。", "9 个样本中的 3 个。"),
    ],
)
def test_a_hint_keeps_its_facts(hint, facts):
    assert facts_of(hint) == facts


def test_chinese_hints_lose_the_same_instructions():
    hints = {text: said for text, said in sentences_in("zh").items() if re.search(r"(^|\. )(Drag|Click) .*\.$", text)}
    assert len(hints) > 40
    assert [said for said in hints.values() if re.search("拖|点击", facts_of(said))] == []
    assert [said for text, said in hints.items() if said and facts_of(text) and not facts_of(said)] == []


@pytest.mark.parametrize("size", [(720, 520), (300, 220)])
def test_the_race_names_every_path(size, tmp_path):
    scene = edits.set_view(race_example(), "race", racers=tuple(RACERS))
    texts, bitmaps = drawn(Subject(scene, "optimizers", panel="paths"), tmp_path, Look(size))
    assert {str(racer.title) for racer in RACERS.values()} <= set(texts) and not bitmaps


def test_a_name_with_no_room_goes_to_the_legend(page, tmp_path):
    def crowd(chart):
        for klass in range(10):
            chart.label(*chart.data_at(chart.area.topLeft()), f"curve {klass} " + "x" * 80, chart.colors.of(klass))

    page.bowl.plot._draw = crowd
    with figure_of(page.bowl, Look((600, 330))) as shot:
        texts, _ = svg_of(shot, tmp_path)
        chart = page.bowl.plot.chart
    assert any(name.text.startswith("curve") for name in chart.legend)
    assert {text[:7] for text in texts} >= {f"curve {klass}" for klass in range(10)}


def test_bands_as_shapes_have_the_colours_of_the_screen(tmp_path):
    from PySide6.QtGui import QPainter
    from PySide6.QtSvg import QSvgRenderer

    with studio_for(Subject(topic="race", panel="paths"), Look(), "light") as studio, studio.camera() as shoot:
        shot = shoot("")
        pixels = pixels_of(export.image_of(shot, 1))
        export.picture(shot, tmp_path / "paths.svg")()
    image = QImage(720, 520, QImage.Format.Format_RGB32)
    with QPainter(image) as qt:
        QSvgRenderer(str(tmp_path / "paths.svg")).render(qt)
    assert (np.abs(pixels_of(image).astype(int) - pixels).max(axis=2) < 3).mean() > 0.85


def test_the_sample_and_the_preprocessing_survive(tmp_path):
    texts, bitmaps = drawn(Subject(topic="one-picture", panel="prediction"), tmp_path)
    assert any(text.startswith("Preprocessing") for text in texts) and bitmaps


@pytest.mark.parametrize(("page_key", "key"), [("classifier", "plane"), ("workbench", "weights")])
def test_a_figure_shows_no_selection_hover_or_focus(open_window, page_key, key):
    user = open_window(presets.preset("cat-car-frog"), page=page_key)
    store, panel = user.window.store, next(each for each in user.window.page.panels if each.key == key)

    def picture():
        with figure_of(panel, Look((600, 400))) as shot:
            return export.image_of(shot)

    plain = picture()
    store.select(lambda scene: edits.select_example(scene, 2))
    store.select(lambda scene: edits.select_weight(scene, Weight(1, 2)))
    store.hover(Link(1))
    panel.drawings[0].setFocus()
    assert picture() == plain
    assert panel.drawings[0].hasFocus()


def test_the_dialog_previews_and_saves_and_leaves_the_window_as_it_was(user, page, tmp_path, answer_with):
    def layout():
        return [(each.geometry(), each.isVisible()) for each in page.findChildren(QWidget) if each.isVisible()]

    before, history = layout(), page.store.history
    user.choose(page.bowl.more, "Save with a title")
    dialog = user.window.findChild(FigureDialog)
    for field, text in ((dialog.title, "Figure 2"), (dialog.size_field, "wide")):
        field.selectAll()
        QTest.keyClicks(field, text)
    wait_for(lambda: "is not a size" in dialog.complaint.text())
    dialog.size_field.setText("900x300")
    wait_for(lambda: dialog.preview.pixmap().width() > 2 * dialog.preview.pixmap().height())
    out = answer_with(tmp_path / "out.svg")
    dialog.saves[".svg"].click()
    user.idle()
    settle()
    root = ET.parse(out).getroot()
    assert root.get("viewBox") == "0 0 900 300" and "Figure 2" in [each.text for each in root.iterfind(".//{*}text")]
    assert layout() == before and page.store.history == history


@pytest.mark.parametrize(
    ("options", "instructed"), [(["--panel", "bowl"], False), (["--topic", "pieces-and-bowl"], True)]
)
def test_render_takes_a_title_for_a_figure_and_for_a_picture_of_the_screen(options, instructed, tmp_path):
    out = tmp_path / "a.svg"
    assert main(["render", *options, "--title", "A & <B>", "--size", "1200x700", "--out", str(out)]) == 0
    root = ET.parse(out).getroot()
    texts = [each.text or "" for each in root.iterfind(".//{*}text")]
    assert root.get("viewBox") == "0 0 1200 700" and "A & <B>" in texts
    assert any("Drag" in text for text in texts) == instructed


@pytest.mark.parametrize("key", ["scores", "weights", "formula"])
def test_a_low_panel_saved_at_its_own_size_loses_nothing(page, key):
    panel = next(each for each in page.shown if each.key == key)
    (drawing,) = panel.drawings
    drawing.grab()
    written = drawing.written
    with figure_of(panel, Look()):
        assert drawing.written == written and panel.rect().contains(drawing.geometry())
        assert drawing.height() >= drawing.minimumSizeHint().height()
