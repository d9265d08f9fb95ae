from itertools import combinations, cycle

import numpy as np
import pytest
from driver import settle
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QAbstractButton, QLabel

from losslab.core.io import presets, scenefile
from losslab.core.scene import edits
from losslab.core.scene.objective import LOSSES, PENALTIES
from losslab.gui.kit.canvas import Canvas
from losslab.gui.kit.plot import Plot
from losslab.gui.state.store import Link


@pytest.fixture
def user(preset_user):
    return preset_user


def total(page):
    return page.formula.canvas.written[-1]


@pytest.mark.parametrize(
    ("entry", "mean"),
    [
        ("Squared hinge", "30.55"),
        ("Structured", "3.17"),
        ("One-vs-all", "7.40"),
        ("What if j", "6.27"),
        ("What if the", "2.63"),
    ],
)
def test_variants(user, page, entry, mean):
    user.choose(page.objective.variants, entry)
    assert total(page) == mean
    assert page.bowl.plot.written[0].startswith(mean)
    assert mean in page.scores.grid.written[-3:]


def test_softmax_and_the_overlay(user, page):
    user.click(page.pieces.overlay)
    assert "softmax" in page.bowl.plot.written
    user.click(page.objective.losses["softmax"])
    assert {"cat 2.04", "car 0.08", "frog 6.16", "pale: SVM"} <= set(page.pieces.plot.written)
    assert total(page) == "2.76"


def test_the_penalty_is_a_layer_of_its_own(user, page):
    user.choose(page.objective.penalty, "L1")
    assert {"penalty", "6.93, slope −0.23"} <= set(page.bowl.plot.written)  # 5.27, and 0.1 times the 16.6 of all |W|
    user.enter(page.objective.strength.field, "1")
    assert "lowest 21.20 at 0" in page.bowl.plot.written


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("zero-loss", "lowest 0.00, between 3.25 and 6.5"),
        ("jiggle-triples", "lowest 0.00 from 10 on"),
        ("overflow", "no lowest point: it keeps falling"),
    ],
)
def test_the_bottom_of_the_bowl_in_words(open_window, name, words):
    assert words in open_window(presets.preset(name)).window.page.bowl.plot.written


def test_hovering_links_term_cell_and_curve(user, page, store):
    glow = user.window.theme.colors.glow
    user.move(user.at(page.formula.canvas, QPoint(100, 12)))
    assert store.link == Link(1, 0)
    assert (
        page.scores.grid.grab()
        .toImage()
        .pixelColor(page.scores.grid.frame.box(1, 0).topLeft().toPoint() + QPoint(8, 8))
        == glow
    )
    assert "the cat term" in page.pieces.plot.written

    user.move(user.point(page.pieces.plot, 4.5, 2))  # a piece shows its terms while it is pointed at
    user.move(user.point(page.pieces.plot, 4.5, 9.8))  # on the frog's term for the cat: 6.3 + (4.5 - 1)
    assert store.link == Link(2, 0)
    assert "2.2 − (−3.1) + 1" in "".join(page.formula.canvas.written)
    user.click(user.point(page.pieces.plot, 4.5, 9.8))
    assert store.scene.view.example == 2
    assert not store.unsaved


def crowd():
    rng = np.random.default_rng(0)
    x, y, W = rng.normal(size=(1000, 8)), rng.integers(10, size=1000), rng.normal(size=(10, 8))
    return scenefile.from_document({"x": x.tolist(), "y": y.tolist(), "W": W.tolist()})


def test_a_thousand_examples_draw_the_selected_few_and_the_mean_of_all(open_window):
    user = open_window(crowd())
    page, scene = user.window.page, user.window.store.scene
    page.scores.grid.down.setValue(700)
    user.click(user.cell(page.scores.grid, 701, 0))
    assert sum("#" in label for label in page.pieces.plot.written) == 5
    assert f"{scene.examples.names[701]}: {scene.result.losses[701]:.2f}" in page.pieces.plot.written
    assert page.bowl.plot.written[0].startswith(f"{scene.result.losses.mean():.2f}")


@pytest.mark.parametrize("size", [(1280, 720), (1920, 1080)])
def test_no_label_overlaps_or_clips(open_window, size):
    user = open_window(size=size)
    for scene in (*map(presets.preset, presets.PRESETS), crowd()):
        user.window.filing.show(scene)
        settle()
        for plot in filter(Plot.isVisible, user.window.findChildren(Plot)):
            boxes = plot.chart.label_boxes
            assert all(plot.chart.bounds.contains(box) for box in boxes)
            assert not any(a.intersects(b) for a, b in combinations(boxes, 2)), (scene.title, plot.written)
        for kind in (QLabel, QAbstractButton):
            for widget in filter(kind.isVisible, user.window.page.findChildren(kind)):
                assert widget.width() >= widget.minimumSizeHint().width(), widget.text()


ODD = {
    "two classes, one example": {"x": [[1]], "y": [0], "W": [[0], [0]]},
    "all zeros": {"x": [[0, 0], [0, 0]], "y": [0, 0], "W": [[0, 0]] * 3},
    "tiny": {"x": [[1e-300], [2e-300]], "y": [0, 1], "W": [[1e-300], [0]]},
    "huge features": {"x": [[1e150], [-2e150]], "y": [0, 1], "W": [[1], [2]]},
    "huge scores": {"scores": [[1e300, -1e300, 0]], "y": [2]},
    "a hundred classes": {"scores": [list(range(100))] * 2, "y": [0, 99], "example_names": ["long " * 40, ""]},
}


@pytest.mark.parametrize("name", ODD)
def test_odd_scenes_draw_without_nonsense(open_window, name):
    scene = scenefile.from_document(ODD[name])
    user = open_window(scene, (1280, 720))
    for index, (loss, penalty) in enumerate(zip(LOSSES, cycle(PENALTIES))):
        changed = edits.choose_penalty(edits.set_objective(scene, loss=loss), penalty)
        changed = edits.set_view(changed, contour=index % 2 == 1, overlay=True)
        user.window.store.attempt("", lambda _, changed=changed: changed)
        user.idle()
        shown = [text for kind in (Plot, Canvas) for each in user.window.findChildren(kind) for text in each.written]
        assert len(shown) > 40
        assert not [text for text in shown if "NaN" in text or "nan" in text or "inf" in text]
