"""The Images page's topics, on their own examples and on others."""

import numpy as np
import pytest
from driver import wait_for
from PySide6.QtCore import QPoint
from readings import numbers_in

from losslab.core.analysis.images.examples import trained
from losslab.core.io import presets
from losslab.core.io.opening import open_scene
from losslab.core.scene import edits, layers, recipes


def short(scene):
    return trained(edits.set_optimizer(scene, iterations=5))


def test_with_no_data_shared_templates_form_by_themselves(open_window):
    user = open_window(presets.preset("nine-points"))
    user.click(user.window.tabs["images"])
    wait_for(lambda: user.window.store.scene.run.steps > 1)
    user.arrive()
    assert "needs a data set" in str(user.window.session.scenes.objection)
    canvas = user.window.page.templates.canvas
    canvas.grab()
    assert "sneaker" in canvas.written and canvas.written.count("its mean") == 10


def test_a_mistake_is_picked_explained_and_taken_to_the_workbench(open_window):
    user = open_window(presets.preset("nine-points"))
    panel, store = user.topic("images", "one-picture").prediction, user.window.store
    assert panel.headline.text.startswith("This ankle boot scores higher on the sneaker template")
    row, tile = list(panel.strip.tiles.items())[3]
    user.click(user.at(panel.strip.canvas, tile.center()))
    scene, data = store.scene, store.scene.data
    x, truth = (data.dataset.x[row].ravel() - data.mean) / data.spread, data.dataset.y[row]
    guess = (scene.W @ x + scene.b).argmax()
    assert guess != truth and "training mean" in panel.steps.text
    sums = [numbers_in(text) for text in panel.canvas.written if text.startswith("products")]
    for said, klass in zip(sums, (guess, truth), strict=True):
        assert said == pytest.approx(
            [scene.W[klass] @ x, scene.b[klass], scene.W[klass] @ x + scene.b[klass]], abs=0.01
        )
    spot = panel.canvas.painter.spots()[14 * 28 + 9]
    user.move(user.at(panel.canvas, spot.box.center()))
    value, weight = x[14 * 28 + 9], scene.W[guess, 14 * 28 + 9]
    assert numbers_in(panel.hint.text) == pytest.approx([14, 9, value, weight, value * weight], rel=0.01)
    user.click(panel.workbench)
    user.idle()
    assert user.window.page_key == "workbench" and store.scene.examples.rows[store.scene.view.example] == row


def test_features_and_tuning_fill_themselves_in(open_window):
    user = open_window(presets.preset("nine-points"))
    accuracies = dict(user.topic("images", "features").features.numbers()[1:])
    assert accuracies["hog+hue"] > accuracies["hog"] > accuracies["pixels"] + 0.1
    assert sum(text.endswith("%") for text in user.topic("images", "tuning").sweep.canvas.written) == 16


def test_the_loss_labels_are_in_the_order_of_their_curves_and_the_last_run_stays(open_window):
    user = open_window(short(edits.set_objective(open_scene("wine"), lambda_=0.3)))
    page = user.topic("images", "training")
    assert [text.split()[0] for text in page.loss.plot.written] == ["total", "data"]  # written from the top down
    user.click(page.training.restart)
    assert "the run before" in page.loss.plot.chart.labelled


def test_a_table_s_label_and_left_out_columns_stay_in_view(open_window, tmp_path):
    (tmp_path / "t.csv").write_text("id,size,kind\n" + "".join(f"{i},{i * i % 7}.5,{'ab'[i % 2]}\n" for i in range(40)))
    user = open_window(short(open_scene(str(tmp_path / "t.csv"))))
    for topic in ("templates", "training", "tuning"):
        data = user.topic("images", topic).data
        assert data.label.isVisible() and data.left_out.isVisible() and data.left_out.text == "Left out: id."
    panel = user.topic("images", "one-picture").prediction
    assert panel.columns.isVisible() and panel.columns.text == "Label: kind · Left out: id."
    assert "size" in panel.canvas.written
    user.topic("images", "features")
    assert "is a table" in str(user.window.session.scenes.objection)


@pytest.mark.parametrize(("features", "units"), [("pixels", 0), ("hue", 0), ("hog+hue", 0), ("pixels", 70)])
def test_colour_pictures_are_explained_through_any_features_and_model(open_window, features, units):
    scene = short(layers.with_hidden(recipes.with_features(open_scene("stripes"), features), units))
    panel = open_window(scene).topic("images", "one-picture").prediction
    scores = scene.scores_at(scene.raw_examples.x[:1])[0]
    *products, biases, shown = (line[-2:] for line in panel.numbers()[1:])
    assert np.sum(products, axis=0) + biases == pytest.approx(shown)
    assert shown[0] == pytest.approx(scores.max())
    assert panel.explanation.written(scores.max()) in panel.canvas.written


def test_a_click_on_a_pixel_plots_its_weight_on_the_workbench(user):
    panel = user.topic("images", "one-picture").prediction
    panel.canvas.grab()
    user.click(user.at(panel.canvas, panel.canvas.painter.spots()[14 * 28 + 9].box.center()))
    assert user.window.page.bowl.plot.x_title == "weight W[sneaker, 14,9]"


def test_more_noise_compares_the_features_again(user):
    page = user.topic("images", "features")
    before = dict(page.features.numbers()[1:])
    user.enter(page.data.noise.field, "0.9")
    wait_for(lambda: user.window.store.scene.data.dataset.source.noise == 0.9)
    user.idle()
    assert dict(page.features.numbers()[1:])["hog"] < before["hog"]
    assert user.window.page.topic.key == "features" and not user.window.session.scenes.sharing


def test_pictures_are_made_again_once_their_noise_is_let_go(user):
    noise, store = user.topic("images", "features").data.noise, user.window.store
    before, end = store.scene.data, user.at(noise.slider) + QPoint(20, 0)
    user.press(user.at(noise.slider))
    user.move(end)
    shown = float(noise.field.text())
    assert store.scene.data is before and shown != before.dataset.source.noise
    user.release(end)
    assert store.scene.data.dataset.source.noise == pytest.approx(shown)


def test_a_random_search_shows_every_draw_and_its_curve_is_the_best_so_far(open_window):
    scene = edits.set_optimizer(open_scene("wine"), method="random", step_size=0.3, iterations=40, automatic=False)
    user = open_window(trained(scene))
    page = user.topic("images", "training")
    user.idle()
    draws, history = page.controller.draws.result, page.controller.history
    best = np.minimum.accumulate([history[0].data_loss + history[0].penalty, *draws])
    assert len(draws) == 40 and best[-1] < best[0] and (draws > best[1:]).sum() > 30
    assert [each.data_loss + each.penalty for each in history] == pytest.approx(
        [best[each.step] for each in history], rel=1e-5
    )
    page.loss.plot.grab()
    assert "each dot is one draw" in page.loss.plot.chart.labelled


def test_a_run_that_is_only_foreseen_is_not_the_run_before(open_window):
    start = edits.set_optimizer(open_scene("wine"), iterations=5)
    user = open_window(start)
    page = user.topic("images", "training")
    user.window.store.foreseen.emit([trained(start)])
    page.loss.plot.grab()
    assert "the run before" not in page.loss.plot.chart.labelled
