"""What the Images page's topics say, against numbers worked out another way."""

from decimal import Decimal

import numpy as np
import pytest

from losslab.core.analysis.images import examples, headlines
from losslab.core.analysis.images.explanation import Explanation, explain, explanation_headline
from losslab.core.analysis.images.templates import class_means, count_alike, templates_headline
from losslab.core.base.numerals import percent
from losslab.core.data.feature_images import signed_map
from losslab.core.io.opening import open_scene
from losslab.core.scene import edits, layers, recipes
from losslab.core.scene.scene import Record
from losslab.core.training import fit
from losslab.core.training.sweep import Sweep


def number(text):
    return Decimal(text.replace("−", "-"))


@pytest.mark.parametrize(
    ("share", "text"),
    [(0.9996, "99.96%"), (0.9999999, ">99.99%"), (1, "100.0%"), (0, "0.0%"), (4e-4, "0.04%"), (1e-9, "<0.01%")],
)
def test_a_share_never_passes_for_all_or_none(share, text):
    assert percent(share) == text


def test_the_written_products_and_bias_add_up_to_the_written_score():
    rng = np.random.default_rng(0)
    for size in 10.0 ** rng.integers(-5, 4, 200):
        x, W, b = rng.normal(size=6), size * rng.normal(size=(4, 6)), size * rng.normal(size=4)
        explanation = Explanation(x, W, b, int(rng.integers(4)))
        for line, klass in enumerate(explanation.pair):
            total, bias, score = map(number, explanation.written_sum(klass))
            products = sum(value * weight for value, weight in zip(x, W[klass], strict=True))
            assert total + bias == score
            assert float(total) == pytest.approx(products, abs=10.0 ** total.as_tuple().exponent)
            assert explanation.products[line].sum() == pytest.approx(products)


@pytest.mark.parametrize(("name", "units"), [("digits", 0), ("wine", 0), ("digits", 5)])
def test_a_prediction_s_headline_is_true(name, units):
    trained = fit.fit(edits.set_optimizer(layers.with_hidden(open_scene(name), units), iterations=2)).scene
    for row in trained.data.parts.validation[:20].tolist():
        scene, truth = recipes.with_example(trained, row), trained.data.dataset.y[row]
        scores = scene.scores_at(scene.data.x(np.array([row])))[0]
        said = explanation_headline(scene, explain(scene))
        assert float(number(said.values["own"])) == pytest.approx(scores[truth], abs=0.0051)
        assert float(number(said.values["other"])) == pytest.approx(np.delete(scores, truth).max(), abs=0.0051)
        assert ("highest" in str(said) or "rightly" in str(said)) == (scores.argmax() == truth)
    level = edits.with_weights(trained, 0 * trained.W, 0 * trained.b)
    assert "level with" in str(explanation_headline(level, explain(level)))


def test_templates_are_counted_by_their_cosines():
    rng = np.random.default_rng(0)
    for _ in range(50):
        means = rng.normal(size=(5, 8)) * 10.0 ** rng.integers(-3, 3, 8)
        centred = means - means.mean(axis=0)
        W = centred + rng.normal(size=means.shape) * centred.std()
        cosines = np.array([[w @ m / np.linalg.norm(w) / np.linalg.norm(m) for m in centred] for w in W])
        assert count_alike(W, means) == sum(row.argmax() == k and row[k] > 0 for k, row in enumerate(cosines))
    assert count_alike(0 * W, means) == 0


def test_a_table_s_means_and_strongest_weight():
    scene = open_scene("iris")
    data, W = scene.data, np.zeros((3, 4))
    x, y = data.x(data.parts.train), data.dataset.y[data.parts.train]
    assert class_means(data) == pytest.approx(np.array([x[y == klass].mean(axis=0) for klass in range(3)]))
    W[0, 0], W[2, 1] = 2, -3
    scene = edits.with_weights(scene, W, scene.b)
    assert str(templates_headline(scene, class_means(data))).endswith("the largest weight has the size 3.")
    said = templates_headline(scene.with_run(steps=7), class_means(data))
    assert str(said) == "At step 7, the strongest weight is −3: that of “sepal width (cm)” for virginica."


@pytest.mark.parametrize(
    ("first", "last", "words"),
    [(2, 1, "fallen from 2.50 to 1.50"), (1, 2, "risen from 1.50 to 2.50"), (1, 1, "is 1.50"), (None, 1, "is 1.50")],
)
def test_a_run_s_headline_follows_the_total(first, last, words):
    said = str(headlines.training_headline([Record(0, first, 0.5, 0.1, 0.2), Record(9, last, 0.5, 0.7, 0.6)]))
    assert words in said and said.endswith("validation accuracy is 60.0%.")


def test_features_are_said_to_gain_only_when_they_do():
    assert str(headlines.features_headline({"pixels": 0.5, "hue": 0.4, "hog": 0.8})).endswith("80.0% on HOG.")
    assert "gain nothing" in str(headlines.features_headline({"pixels": 0.8, "hog": 0.8}))


def test_a_sweep_s_headline_names_its_best_finished_cell():
    accuracy, ends = np.array([[np.nan, 0.5], [0.7, 0.9]]), dict.fromkeys([(0, 0), (0, 1), (1, 0)])
    said = str(headlines.sweep_headline(Sweep(None, (1, 2), (3, 4), 1, accuracy, ends)))
    assert said == "Of 3 pairs tried, none beats step size 1 with λ = 4: 70.0% on validation."


def test_a_signed_map_keeps_signs_and_adds_channels():
    assert signed_map(np.arange(6.0) - 2, "pixels", (1, 2, 3)).tolist() == [[-3, 6]]
    weights = np.zeros(144)
    weights[0], weights[-1] = -1, 2
    stars = signed_map(weights, "hog", (32, 32, 1))
    assert (stars[:15, :15].min(), stars[:15, :15].max(), stars[-15:, -15:].max()) == (-1, 0, 2)


def test_the_examples_share_their_pictures():
    makers = examples.templates_example, examples.training_example, examples.mistake_example, examples.tuning_example
    assert len({id(make().data) for make in makers}) == 1
