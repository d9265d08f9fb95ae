"""The diagram's features and headline, and the points that it trains and validates on."""

import re
from itertools import islice

import numpy as np
import pytest

from losslab.core.analysis.classifier import examples, patterns, units
from losslab.core.analysis.classifier.history import LossHistory
from losslab.core.analysis.classifier.plane import plane_of
from losslab.core.base.messages import Refusal
from losslab.core.data.generated import IN_A_PLANE
from losslab.core.io import scenefile
from losslab.core.io.opening import open_scene
from losslab.core.scene import edits, layers, reshape
from losslab.core.scene.transforms import Transform
from losslab.core.training.descent import descend

BOX = ((-2.0, 2.0), (-1.0, 1.0))
SPIRALS = examples.spirals()


def by_loops(scene, point):
    """Return the values of every layer at one point, the scores last."""
    values = [scene.transform(np.array([point]))[0].tolist()]
    for layer in layers.hidden_layers(scene.model):
        values.append([max(0, np.dot(w, values[-1]) + b) for w, b in zip(layer.W, layer.b, strict=True)])
    return [*values, [np.dot(w, values[-1]) + b for w, b in zip(scene.W, scene.b, strict=True)]]


def random_scene(seed):
    rng = np.random.default_rng(seed)
    scene = patterns.with_pattern(edits.set_seed(SPIRALS, seed), IN_A_PLANE[seed % 4])
    scene = layers.with_transform(scene, Transform(("none", "polar", "polynomial")[seed % 3]))
    scene = layers.with_hidden(scene, rng.integers(1, 20, rng.integers(0, 4)).tolist())
    scene = layers.set_hidden(scene, batch_norm=bool(seed % 2 and scene.model.widths))
    return patterns.redrawn(scene.at(list(islice(descend(scene), 5))[-1], ()), noise=rng.uniform(0, 0.4))


@pytest.mark.parametrize("seed", range(10))
def test_tiles_and_the_headline_agree_with_plain_loops(seed):
    scene = random_scene(seed)
    columns = units.columns_of(scene, plane_of(scene), BOX)
    *features, scores = by_loops(scene, (2 - 2 / 32, -1 + 1 / 32))  # the middle of the bottom right pixel
    for column, values in zip(columns, [*features, np.exp(scores) / np.exp(scores).sum()], strict=True):
        assert len(column) == len(values) and column.maps[:, 0, -1] == pytest.approx(values[:16])

    seen, unseen = scene.raw_examples, patterns.validation_points(scene)
    passes = [[by_loops(scene, point) for point in each.x] for each in (seen, unseen)]
    right = [(np.argmax([each[-1] for each in some], axis=1) == seen.y).sum() for some in passes]
    hidden = np.array([np.concatenate([[], *each[1:-1]]) for each in passes[0]])
    count, dead = hidden.shape[1], (hidden == 0).all(axis=0).sum()
    expected = [count] * (count > 1) + [dead] * bool(dead and count > 1) + [right[0], 180, 100 * right[1] / 180]
    said = re.findall(r"\d+\.?\d*", str(units.headline(scene, columns)))
    assert list(map(float, said)) == pytest.approx(expected, abs=0.05)

    losses = [
        np.mean([np.log(np.exp(each[-1]).sum()) - each[-1][y] for each, y in zip(some, seen.y, strict=True)])
        for some in passes
    ]
    assert LossHistory(patterns.data_losses).follow(scene)[-1].tolist() == pytest.approx([5, *losses])


@pytest.mark.parametrize("pattern", IN_A_PLANE)
def test_the_example_learns_every_pattern_in_a_hundred_steps(pattern):
    scene = patterns.with_pattern(SPIRALS, pattern)
    assert scene.run.steps == 0 and scene.model.widths == SPIRALS.model.widths
    scene = scene.at(list(islice(descend(scene), 100))[-1], ())
    assert patterns.validation_verdicts(scene).right >= 170


def test_validation_points_are_never_trained_on_and_survive_saving():
    scene = patterns.redrawn(SPIRALS, noise=0.2, draw=3)
    unseen = patterns.validation_points(scene).x
    assert scene.model == SPIRALS.model
    for draw in range(8):
        assert not set(map(tuple, unseen)) & set(map(tuple, patterns.redrawn(scene, draw=draw).raw_examples.x))
    assert np.array_equal(patterns.validation_points(scenefile.from_document(scenefile.to_document(scene))).x, unseen)


def test_points_of_another_shape_have_no_pattern():
    scene = reshape.add_class(SPIRALS)
    assert patterns.validation_points(scene) is None and len(patterns.data_losses(scene, scene.model)) == 1
    with pytest.raises(Refusal, match="choose a pattern"):
        patterns.redrawn(scene, noise=0.1)


def test_a_data_set_validates_on_its_own_split_until_a_pattern_replaces_it():
    scene = layers.with_hidden(open_scene("iris"), 4)
    assert np.array_equal(patterns.validation_points(scene).x, scene.data.x(scene.data.parts.validation))
    rings = patterns.with_pattern(scene, "rings").checked()
    assert (rings.data, rings.classes, rings.model.first.W.shape) == (None, ("inner", "outer"), (4, 2))


@pytest.mark.parametrize(("given", "kept"), [((1, 2, 9), None), ("balanced", "balanced")])
def test_class_weights_fit_a_new_pattern(given, kept):
    scene = patterns.with_pattern(edits.set_objective(SPIRALS, class_weights=given), "rings").checked()
    assert scene.objective.class_weights == kept
    assert patterns.data_losses(scene, scene.model)[0] == pytest.approx(scene.result.data_loss)


def test_a_residual_network_is_objected_to():
    assert units.objection(SPIRALS) is None
    assert "fully connected" in str(units.objection(layers.with_ready(SPIRALS, "residual")))
