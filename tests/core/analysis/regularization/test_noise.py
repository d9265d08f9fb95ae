"""The Noise topic's experiment: that it is fair, that its pictures are of the real run, and that its words are true."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from comparisons import measured
from scipy.stats import binomtest

from losslab.core.analysis.regularization import examples
from losslab.core.analysis.regularization.noise import NOISES, draw_of, experiment_of, objection, starts, subset
from losslab.core.analysis.regularization.noise_draws import SHOWN_UNITS
from losslab.core.analysis.regularization.noise_runs import basis, mcnemar, verdict
from losslab.core.base.messages import Refusal
from losslab.core.base.numerals import percent
from losslab.core.data.dataset import Source
from losslab.core.io import presets, scenefile
from losslab.core.io.opening import open_data
from losslab.core.ml.convolution import FractionalMaxPool
from losslab.core.ml.layers import Dropout
from losslab.core.ml.residual import Residual
from losslab.core.scene import edits
from losslab.core.scene.views.regularization import NOISE_KEYS
from losslab.core.training import descent, fit


@pytest.fixture(scope="module")
def garments():
    return examples.garments()


@pytest.fixture(scope="module")
def rings():
    return open_data(Source(name="rings", count=300, noise=0.3))


def asking(scene, **settings):
    return edits.set_view(scene, "regularization", **settings)


def test_the_example_opens_on_a_draw_that_drops_half_of_the_units_shown(garments):
    assert np.mean(draw_of(garments).training.choices.factors[:, :SHOWN_UNITS] == 0) == 0.5


def test_the_subset_keeps_training_validation_and_test_apart(garments):
    few, whole = subset(garments.data), garments.data
    train, held = ({row.tobytes() for row in few.raw[rows]} for rows in few.parts[:2])
    assert (len(train), len(held), len(few.parts.test)) == (300, 2000, 0)
    assert not train & held
    assert not (train | held) & {row.tobytes() for row in whole.raw[whole.parts.test]}
    assert np.allclose(few.mean, few.raw[few.parts.train].mean(axis=0))


@pytest.mark.parametrize("noise", NOISE_KEYS)
def test_both_runs_start_alike_and_only_one_is_noisy(garments, noise):
    plain, noisy = starts(experiment_of(asking(garments, noise=noise)))
    x = plain.raw_examples.x[:20]
    assert np.array_equal(plain.model.first.W, noisy.model.first.W)
    assert np.array_equal(plain.W, noisy.W)
    assert np.array_equal(*(list(islice(descent.draws(each), 25)) for each in (plain, noisy)))
    for scene, is_noisy in ((plain, False), (noisy, True)):
        in_training = scene.model.body.forward(x, np.random.default_rng(1))[0]
        assert np.allclose(in_training, scene.model.body.scores(x)) != is_noisy
    if noise != "stochastic_depth":  # whose branches are scaled down at test time
        assert np.allclose(plain.model.body.scores(x), noisy.model.body.scores(x))


@pytest.mark.parametrize(
    ("noise", "kind", "read", "shown"),
    [
        ("dropout", Dropout, lambda masks: [mask[0] for mask in masks], lambda drawn: drawn.factors),
        ("stochastic_depth", Residual, lambda caches: [each.share for each in caches], lambda drawn: drawn.shares),
        (
            "fractional_pooling",
            FractionalMaxPool,
            lambda caches: caches[0][:2],
            lambda drawn: np.array(drawn[:2]) - drawn.rows[0],
        ),
    ],
)
def test_the_picture_shows_the_choices_that_the_run_makes(garments, monkeypatch, noise, kind, read, shown):
    scene, seen = asking(edits.set_seed(garments, 3), noise=noise), []
    noisy = starts(experiment_of(scene))[1]
    network, after = type(noisy.model), type(noisy.model).after
    monkeypatch.setattr(network, "after", lambda model, caches: seen.append(caches) or after(model, caches))
    list(islice(descent.descend(noisy), 3))
    assert len(seen) == 4
    for step, caches in enumerate(seen):
        own = [cache for layer, cache in zip(noisy.model.layers, caches, strict=True) if isinstance(layer, kind)]
        assert np.array_equal(shown(draw_of(asking(scene, noise_draw=step)).training.choices), read(own))


def test_batch_statistics_and_their_running_averages(garments):
    scene = asking(garments, noise="batch_norm", norm_batch=8)
    noisy = starts(experiment_of(scene))[1]
    products = noisy.data.x(noisy.data.parts.train) @ noisy.model.first.W.T
    mean, variance = products.mean(axis=0), products.var(axis=0)
    for step, rows in enumerate(islice(descent.draws(noisy), 4)):
        batch, draw = products[rows], draw_of(asking(scene, noise_draw=step))
        mean, variance = 0.9 * mean + 0.1 * batch.mean(axis=0), 0.9 * variance + 0.1 * batch.var(axis=0)
        assert np.allclose(draw.training.choices[:2], [batch.mean(axis=0), batch.std(axis=0)])
        assert np.allclose(draw.test.choices[:2], [mean, np.sqrt(variance)])
        assert "the 8 examples" in str(draw.training.says)


def test_the_pooling_grid_varies_widely(garments):
    grids = (draw_of(asking(garments, noise="fractional_pooling", noise_draw=step)) for step in range(12))
    assert len({tuple(each.training.choices.rows) for each in grids}) > 5


def test_a_pooled_pixel_is_the_largest_in_its_window(garments):
    draw = draw_of(asking(garments, noise="fractional_pooling"))
    for rows, columns, pooled in (draw.training.choices, draw.test.choices):
        largest = [[draw.example[i : i + 2, j : j + 2].max() for j in columns] for i in rows]
        assert np.array_equal(pooled[..., 0], largest)


@pytest.mark.parametrize("settings", [{"drop_chance": 0}, {"noise": "stochastic_depth", "skip_chance": 0}])
def test_with_no_strength_the_runs_are_the_same(rings, settings):
    scene = asking(rings, noise_steps=20, **settings)
    result = measured(scene)
    assert np.array_equal(*result.validation.T)
    assert (result.gained, result.lost, result.significant) == (0, 0, False)
    assert np.all(draw_of(scene).training.choices[0] == 1)


def test_mcnemar_is_the_two_sided_binomial_test():
    for gained, lost in [(0, 5), (6, 0), (7, 7), (85, 62), (900, 1100)]:
        assert mcnemar(gained, lost) == pytest.approx(binomtest(gained, gained + lost).pvalue)


@pytest.mark.parametrize("seed", range(6))
def test_the_headline_agrees_with_runs_made_apart(rings, seed):
    scene = asking(edits.set_seed(rings, seed), noise=NOISE_KEYS[seed % 3], noise_steps=30, drop_chance=0.9)
    result, pair = measured(scene), starts(experiment_of(scene))
    data = pair[0].data
    x, y = data.x(data.parts.validation), data.dataset.y[data.parts.validation]
    plain, noisy = (fit.fit(each).scene.model.scores(x).argmax(axis=1) == y for each in pair)
    assert (result.gained, result.lost) == ((noisy > plain).sum(), (noisy < plain).sum())
    assert str(basis(result)).endswith(f"corrected {(noisy > plain).sum()} and spoiled {(noisy < plain).sum()}.")
    said = str(verdict(result))
    assert percent(plain.mean()) in said
    assert percent(noisy.mean()) in said


def test_only_a_difference_beyond_sampling_error_is_called_one(rings):
    result = replace(measured(asking(rings, noise_steps=2)), validation=np.array([[0.7, 0.75]]))
    assert "raised validation accuracy from 70.0% to 75.0%" in str(verdict(replace(result, gained=20, lost=5)))
    assert "lowered" in str(verdict(replace(result, gained=5, lost=20)))
    assert "within sampling error" in str(verdict(replace(result, gained=20, lost=12)))
    assert "so far" in str(verdict(replace(result, steps=np.array([1]), gained=20, lost=5)))


def test_what_cannot_be_used_is_refused_with_its_cause(rings):
    assert objection(rings) is None
    assert "needs a data set" in str(objection(presets.preset(presets.DEFAULT)))
    assert "10 examples" in str(objection(open_data(Source(name="rings", count=40))))
    with pytest.raises(Refusal, match="not pictures"):
        measured(asking(rings, noise="fractional_pooling"))
    for name, value in {"noise": "x", "drop_chance": 1, "norm_batch": 1, "noise_steps": 0, "noise_draw": -1}.items():
        with pytest.raises(Refusal, match=name):
            asking(rings, **{name: value})


def test_the_settings_are_saved(rings, tmp_path):
    assert tuple(NOISES) == NOISE_KEYS
    scene = asking(rings, noise="batch_norm", norm_batch=5, skip_chance=0.2, noise_steps=10, noise_draw=4)
    scenefile.save(scene, tmp_path / "a.losslab")
    again = scenefile.load(tmp_path / "a.losslab")
    assert again.views.regularization == scene.views.regularization
    assert np.array_equal(measured(again).validation, measured(scene).validation)
