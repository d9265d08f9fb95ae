"""What the Images page says, against numbers worked out from the data, and what it does with no data."""

import numpy as np
import onscreen
import oracle
import pytest
from driver import wait_for
from readings import numbers_in, written_as

from losslab.cli import main
from losslab.core.analysis.workbench.lossmap import LossMap
from losslab.core.data.dataset import Dataset, Source
from losslab.core.data.generated import stripes
from losslab.core.io import presets, scenefile
from losslab.core.io.opening import open_scene
from losslab.core.ml.features import hog
from losslab.core.scene import edits, layers, recipes
from losslab.core.teaching.lessons.panels import panels_of
from losslab.core.training import fit
from losslab.core.training.sweep import grid_around, sweep
from losslab.gui.panels import summaries


def table_scene(x, y):
    classes, features = tuple("abcd"[: y.max() + 1]), tuple(f"f{index}" for index in range(x.shape[1]))
    return recipes.first_scene(Dataset("table", Source(), "", x, y, classes, features))


@pytest.fixture
def show(user):
    def shown(scene, topic="training"):
        user.window.session.scenes.share()
        user.show(scene, "images")
        return user.topic("images", topic)

    return shown


@pytest.mark.parametrize("loss", oracle.LOSS_NAMES)
def test_every_number_on_random_tables(user, show, loss):
    rng = np.random.default_rng(oracle.LOSS_NAMES.index(loss))
    for margin in (0, 1e-3, 1):
        y = np.append(rng.choice(3, 100, p=rng.dirichlet([2, 2, 2])), [0, 1, 2])
        raw = (rng.normal(size=(len(y), 3)) + np.eye(3)[y]) * 10.0 ** rng.integers(-3, 6, 3)
        start = edits.set_optimizer(edits.set_objective(table_scene(raw, y), loss=loss, margin=margin), iterations=8)
        train, validation, test = start.data.parts
        x = (raw - raw[train].mean(axis=0)) / raw[train].std(axis=0)
        at_zero = float(oracle.example_loss(start.objective, [0, 0, 0], 0))

        for scene, near_zero in ((start, True), (edits.with_weights(start, 5 - 9 * np.eye(3), start.b), False)):
            words, rows = show(scene).loss.hint.text, zip(x[train] @ scene.W.T, y[train], strict=True)
            first = np.mean([float(oracle.example_loss(scene.objective, *row)) for row in rows])
            assert numbers_in(words)[:2] == [written_as(first, 2), written_as(at_zero, 2)]
            assert ("not near zero" in words) != near_zero

        scene = fit.fit(start).scene
        page, scores = show(scene), x @ scene.W.T + scene.b
        losses = np.array([float(oracle.example_loss(scene.objective, *row)) for row in zip(scores, y, strict=True)])
        right, commonest = scores.argmax(axis=1) == y, max(np.mean(y[validation] == each) for each in range(3))
        assert page.accuracy.hint.text == f"Test: {right[test].mean():.1%} of {len(test)} examples"
        assert set(page.accuracy.plot.written) == {
            f"training {right[train].mean():.1%}",
            f"validation {right[validation].mean():.1%}",
            f"majority class {commonest:.1%}",
        }
        total = losses[train].mean() + float(oracle.penalty(scene))
        assert numbers_in(page.loss.plot.written[0]) == [written_as(total, 2)]
        assert f"{right[validation].sum()} of {len(validation)} right" in summaries.summary(page.confusion)
        pairs = list(zip(y[validation], scores[validation].argmax(axis=1), strict=True))
        counts = [[pairs.count((truth, guess)) for guess in range(3)] for truth in range(3)]
        assert [line[1:4] for line in page.confusion.numbers()[1:]] == counts
        assert numbers_in(show(scene, "templates").data.hint.text) == [len(train), len(validation), len(test)]
        user.window.stage.spotlight("gallery")
        user.idle()
        page.gallery.canvas.grab()
        tiles = list(page.gallery.tiles)
        user.window.stage.spotlight("")
        assert losses[tiles[0]] == pytest.approx(losses[validation].max(), abs=1e-5)
        assert losses[tiles[len(tiles) // 2]] == pytest.approx(losses[validation].min(), abs=1e-5)


def test_a_margin_of_zero_does_not_make_tiny_scores_large(show):
    page = show(scenefile.from_document({"data": "digits", "loss": "svm", "margin": 0}))
    assert page.loss.hint.text.endswith(" The data loss began at 4.7e−4. Scores of zero give 0.00.")


def test_a_useless_model_on_lopsided_data_is_level_with_the_majority_class(show):
    y = (np.arange(1000) % 10 == 0).astype(int)
    page = show(fit.fit(table_scene(np.random.default_rng(0).normal(size=(1000, 2)), y)).scene)
    assert {"majority class 90.0%", "validation 90.0%"} <= set(page.accuracy.plot.written)


def test_the_controls_say_what_a_run_will_do(user, show):
    scene = open_scene("digits")
    page = show(edits.set_optimizer(scene, method="local"))
    assert page.training.batch.text().startswith("Full batch")
    user.topic("images", "tuning")
    assert "follow the gradient" in str(user.window.session.scenes.objection)
    user.topic("images", "training")
    page = show(edits.set_optimizer(fit.fit(edits.set_optimizer(scene, iterations=5)).scene, iterations=3))
    assert page.training.hint.text == "Step 5"
    show(edits.set_objective(scene, penalty="max_norm"))
    user.window.stage.spotlight("sweep")
    user.idle()
    assert "with L2" in page.sweep.hint.text


def test_it_is_by_brightness_that_hog_tells_warm_stripes_from_cool():
    random = np.random.RandomState(0)
    y = random.randint(4, size=2000)
    pictures, warm = stripes(y, random), y < 2
    brightness = (pictures @ [0.299, 0.587, 0.114]).mean(axis=(1, 2))

    def accuracy(pictures):
        x = np.column_stack([hog(255 * (pictures + 0.1 * random.randn(*pictures.shape))), np.ones(len(y))])
        w = np.linalg.lstsq(x[:1500], 2 * warm[:1500] - 1)[0]
        return np.mean((x[1500:] @ w > 0) == warm[1500:])

    assert brightness[warm].mean() > 1.2 * brightness[~warm].mean()
    assert accuracy(pictures) > 0.7 and accuracy(0.3 * pictures / brightness[:, None, None, None]) < 0.58


def test_the_templates_name_only_what_they_draw(show):
    assert "hue" not in show(recipes.with_features(open_scene("digits"), "hog"), "templates").templates.hint.text
    assert "edges" not in show(recipes.with_features(open_scene("stripes"), "hue"), "templates").templates.hint.text
    written = show(table_scene(np.eye(70), np.arange(70) % 2), "templates").templates.canvas.written
    drawn = sum(text.startswith("f") for text in written)
    assert f"weights, for the strongest {drawn} of 70 features" in written


@pytest.mark.parametrize("units", [0, 4])
def test_each_cell_of_a_sweep_is_its_model_s_accuracy_or_empty(show, units):
    page = show(edits.set_optimizer(layers.with_hidden(open_scene("wine"), units), iterations=8), "tuning")
    scene = page.store.scene
    for result in (next(sweep(scene, *grid_around(scene))), page.sweep.result):
        page.sweep._sweep.result = result
        page.sweep._show()
        data, table = page.store.scene.data, page.sweep.numbers()
        for row, column in np.ndindex(4, 4):
            cell, rows = table[row + 1][column + 1], data.parts.validation
            if (row, column) not in result.ends:
                assert cell == ""
            elif cell != "diverged":
                guesses = result.scene(row, column).scores_at(data.x(rows)).argmax(axis=1)
                assert cell == pytest.approx(np.mean(guesses == data.dataset.y[rows]))


def test_a_summary_names_the_ends_and_the_lowest_point():
    rng = np.random.default_rng(0)
    for size in 10.0 ** np.arange(-3, 6):
        across, up, loss = np.arange(5.0), np.arange(10.0, 14), size * rng.uniform(1, 2, (4, 5))
        least, x, y = min((loss[j, i], across[i], up[j]) for i in range(5) for j in range(4))
        said = numbers_in(summaries.relief(LossMap(across, up, loss)))
        assert said == pytest.approx([least, x, y, loss.max()], rel=0.01)
        said = numbers_in(summaries.course("loss", across, loss[0]))
        assert said == pytest.approx([loss[0, 0], loss[0, -1], *min(zip(loss[0], across, strict=True))], rel=0.01)


def test_no_panel_outlives_its_data_set(user, show):
    digits = open_scene("digits")
    for panel in show(digits).panels:
        show(presets.preset("nine-points"))
        user.window.session.opener.open_own(digits)
        user.window.stage.spotlight(panel.key)
        user.idle()
        assert panel.isVisible()
        user.keys("Ctrl+Z")
        user.idle()
        page = user.window.page
        assert page.scope.alone == panel.key
        assert set(onscreen.texts(page)) == set(onscreen.texts(page.invitation)) != set()
        assert onscreen.clipped(user.window) == []
        user.window.stage.spotlight("")


@pytest.mark.parametrize("panel", panels_of("images"))
def test_rendering_a_panel_with_no_data_is_refused(panel, tmp_path, capsys):
    out = tmp_path / "out.csv"
    assert main(["render", "--page", "images", "--panel", panel, "--out", str(out)]) == 2
    assert "need a data set" in capsys.readouterr().err and not out.exists()


def test_using_changed_data_anyway_shows_no_held_out_accuracy_until_starting_over(user, tmp_path):
    rng, data, path = np.random.default_rng(0), tmp_path / "noise.npz", tmp_path / "noise.losslab"
    x, y = rng.normal(size=(101, 150)), rng.integers(2, size=101)
    np.savez(data, x=x[:100], y=y[:100])
    scenefile.save(fit.fit(edits.set_optimizer(open_scene(str(data)), iterations=50)).scene, path)
    np.savez(data, x=x, y=y)
    notices = []
    user.window.store.noticed.connect(notices.append)
    user.window.session.opener.open(path)
    user.idle()
    dict(notices[-1].actions)["Use it anyway"]()
    user.idle()
    page = user.topic("images", "training")
    assert "may have seen any example" in user.notice and "Start over" in page.accuracy.hint.text
    assert not [label for label in page.accuracy.plot.written if "validation" in label]
    user.click(page.training.restart)
    user.idle()
    assert page.accuracy.hint.text.startswith("Test:")


def test_going_back_after_a_blow_up_brings_no_weights_to_another_split(user, show):
    scene = fit.fit(edits.set_optimizer(open_scene("digits"), iterations=20)).scene
    page, notices = show(edits.set_optimizer(scene, iterations=200, step_size=1e6)), []
    page.store.noticed.connect(notices.append)
    user.click(page.training.train)
    wait_for(lambda: notices)
    user.click(page.more.switch)
    user.choose(page.training.recipes, "The assignment")
    user.idle()
    notices[0].actions[0][1]()
    user.window.session.runner.stop()
    assert page.store.scene.run.steps == 0
