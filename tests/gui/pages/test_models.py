"""Choosing deeper networks and the ready models in the window."""

import numpy as np
import pytest
from driver import wait_for

from losslab.core.io.opening import open_scene
from losslab.core.scene import edits, layers
from losslab.core.training import metrics


def on_images(open_window, scene, topic="templates"):
    user = open_window(scene)
    user.window.show_page("images", user.window.page_for("images").topics[topic])
    page = user.window.page
    user.click(page.more.switch)
    return user, page, user.window.store


def test_hidden_layers_are_added_typed_and_undone(open_window):
    user, page, store = on_images(open_window, open_scene("digits"))
    user.click(page.model.kinds["network"])
    user.click(page.model.depths[2])
    user.enter(page.model.widths[1], "7")
    assert store.scene.model.widths == (100, 7, 100) and page.model.kinds["network"].text() == "Four layers"
    assert "first layer's 100 units" in page.templates.headline.text and "h₀" in page.templates.canvas.written
    user.keys("Ctrl+Z", "Ctrl+Z")
    assert page.model.kinds["network"].text() == "Two layers" and not page.model.widths[1].isVisible()


def test_the_convolutional_model_brings_its_settings_and_shows_its_filters(open_window):
    scene = edits.set_optimizer(edits.set_objective(open_scene("fashion-mnist"), lambda_=0.5), step_size=1e-4)
    user, page, store = on_images(open_window, scene)
    user.click(page.model.kinds["conv"])
    assert store.scene.objective.lambda_ < 0.01 and store.scene.optimizer.automatic
    assert "the batch size changed from 200 to 50" in user.notice
    assert {"the picture", "filter 7", "its output"} <= set(page.templates.canvas.written)
    assert np.array_equal([line[1:] for line in page.templates.numbers()[1:-1]], store.scene.model.first.W.T)
    user.click(page.model.fractional_pooling)
    assert layers.switches_of(store.scene.model) == {"fractional_pooling": True}
    user.click(page.model.kinds["residual"])
    user.click(page.model.stochastic_depth)
    assert layers.switches_of(store.scene.model) == {"stochastic_depth": 0.2}
    assert not page.model.fractional_pooling.isVisible() and not page.model.dropout.isVisible()


def test_a_model_that_does_not_fit_changes_nothing(open_window):
    user, page, store = on_images(open_window, open_scene("iris"))
    scene, notices = store.scene, []
    store.noticed.connect(notices.append)
    user.click(page.model.kinds["conv"])
    assert store.scene is scene and "not pictures" in notices[0].text and not page.model.kinds["conv"].isChecked()


def test_after_a_convolutional_run_the_confusion_is_of_the_last_weights(open_window):
    scene = edits.set_optimizer(layers.with_ready(open_scene("fashion-mnist"), "conv"), iterations=3)
    user, page, store = on_images(open_window, scene, "training")
    user.keys("Ctrl+R")
    wait_for(lambda: store.scene.run.steps == 3 and not store.running)
    assert page.controller.marks.scores == pytest.approx(metrics.metrics_of(store.scene, "validation").scores)


def test_the_landscape_says_why_it_cannot_show_a_convolutional_network(open_window):
    window = open_window(layers.with_ready(open_scene("fashion-mnist"), "conv")).window
    window.show_page("landscape")
    wait_for(lambda: not window.session.scenes.loading)
    assert "too slow" in str(window.session.scenes.objection) and window.page.shown
