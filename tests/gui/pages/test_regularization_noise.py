"""The Regularization page's Noise topic, on short runs."""

import csv

import numpy as np
import pytest
from comparisons import measured
from PySide6.QtCore import QPoint, Qt

from losslab import cli
from losslab.core.analysis.regularization.noise_runs import verdict
from losslab.core.base.numerals import percent
from losslab.core.data.dataset import Source
from losslab.core.io import scenefile
from losslab.core.io.opening import open_data
from losslab.gui.pages.regularization.shared import set_page
from losslab.gui.panels.summaries import summary


def short(name, **source):
    return set_page(open_data(Source(name=name, **source)), noise_steps=3)


@pytest.fixture
def show(open_window):
    def show(scene):
        user = open_window(scene, size=(1366, 768))
        return user, user.topic("regularization", "noise")

    return show


def test_each_noise_has_its_picture_its_strength_and_its_measured_headline(show):
    user, page = show(short("stripes", count=200))
    for key, strength, written in (
        ("dropout", ["drop_chance"], "×2"),
        ("batch_norm", ["norm_batch"], "unit 4"),
        ("stochastic_depth", ["skip_chance"], "×0.5"),
        ("fractional_pooling", [], "pooled to"),
    ):
        user.click(page.noise.switches[key])
        user.idle()
        result = measured(user.window.store.scene)
        assert [name for name, each in page.noise.switches.items() if each.isChecked()] == [key]
        assert [name for name, each in page.noise.strengths.items() if each.isVisible()] == strength
        assert any(written in text for text in page.noise_draw.canvas.written)
        assert page.noise_curves.headline.text == str(verdict(result))
        assert f"validation, with: {percent(result.validation[-1, 1])}" in summary(page.noise_curves)
        assert f"At test time: {page.noise_draw.draw.test.says}" in summary(page.noise_draw)
        assert {row[0] for row in page.noise_draw.numbers()[1:]} == {"training", "test"}


def test_next_draw_trains_nothing_and_another_seed_trains_both_again(show):
    user, page = show(short("rings"))
    first, result = page.noise_draw.numbers(), page.noise_curves.runs.result
    page.noise_draw.next.setFocus(Qt.FocusReason.TabFocusReason)
    user.keys("Space")
    assert "Training step 2" in page.noise_draw.canvas.written
    assert page.noise_draw.numbers() != first
    assert page.noise_curves.runs.result is result
    user.keys("Ctrl+Z")
    assert page.noise_draw.numbers() == first
    user.click(page.noise_run.another)
    user.idle()
    assert page.noise_curves.runs.result.experiment.seed == 1
    assert page.noise_draw.numbers() != first


def test_dragging_the_chance_drops_more_units(show):
    user, page = show(short("rings"))
    slider, before = page.noise.strengths["drop_chance"].slider, page.noise_draw.draw.training.choices.factors
    user.drag(user.at(slider), user.at(slider) + QPoint(slider.width() // 2, 0))
    user.idle()
    after = page.noise_draw.draw.training.choices.factors
    assert np.count_nonzero(after) < np.count_nonzero(before)
    assert f"{(after == 0).sum()} of 128 units are dropped" in summary(page.noise_draw)
    assert page.noise_curves.runs.result.experiment.strength == 0.9


def test_a_table_cannot_be_pooled_and_the_topic_says_so(show):
    user, page = show(short("rings"))
    user.click(page.noise.switches["fractional_pooling"])
    user.idle()
    assert "not pictures" in page.noise_curves.headline.text
    assert "not pictures" in page.noise_draw.hint.text
    user.keys("Ctrl+Z")
    user.idle()
    assert page.noise_curves.headline.text == str(verdict(measured(user.window.store.scene)))


def test_render_waits_for_the_finished_curves(tmp_path):
    scene, file = short("rings"), tmp_path / "a.losslab"
    scenefile.save(scene, file)
    command = ["render", str(file), "--topic", "noise", "--out"]
    assert cli.main([*command, str(tmp_path / "a.svg")]) == 0
    assert "Training step 1" in (tmp_path / "a.svg").read_text("utf-8")
    assert cli.main([*command, str(tmp_path / "a.csv"), "--panel", "noise-curves"]) == 0
    last = list(csv.reader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines()))[-1]
    result = measured(scene)
    assert list(map(float, last)) == pytest.approx([3, *result.training[-1], *result.validation[-1]])
