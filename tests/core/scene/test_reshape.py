from contextlib import suppress

import numpy as np
import oracle
import pytest
from numpy.testing import assert_allclose

from losslab.core.base.messages import Refusal
from losslab.core.io.scenefile import from_document, to_document
from losslab.core.scene import edits, reshape
from losslab.core.scene.scene import BIAS, MOST_CLASSES, Weight
from losslab.core.training.descent import advance, back, descend


def test_a_new_example_copies_the_selected_one(lecture):
    scene = reshape.add_example(lecture)
    assert (scene.examples.x[3].tolist(), scene.examples.y[3], scene.view.example) == ([1, 1, 0], 1, 3)
    assert scene.examples.names == ("cat", "car", "frog", "example 4")


def test_one_hot_examples_stay_one_hot():
    scene = reshape.add_example(oracle.scene_of(scores=[[1, 2], [3, 4]], y=[0, 1]))
    assert np.array_equal(scene.examples.x, np.eye(3))
    assert scene.result.scores.tolist() == [[1, 2], [3, 4], [0, 0]]


def test_a_new_class_or_feature_moves_no_score(lecture):
    scene = reshape.add_class(reshape.add_feature(lecture))
    assert (scene.classes[3], scene.examples.features[3]) == ("class 3", "x₃")
    assert_allclose(scene.result.scores, np.column_stack([lecture.result.scores, np.zeros(3)]))


def test_removing_a_class_removes_its_examples_and_renumbers_the_rest(lecture):
    scene = reshape.remove_class(edits.select_weight(lecture, Weight(2, BIAS)), 0)
    assert scene.classes == scene.examples.names == ("car", "frog")
    assert (scene.examples.y.tolist(), scene.view.example) == ([0, 1], 0)
    assert scene.name(scene.view.weight) == "b[frog]"
    assert_allclose(scene.result.scores, [[4.9, 2], [2.5, -3.1]])


def test_removing_a_feature_keeps_the_same_weight_selected(lecture):
    scene = reshape.remove_feature(edits.select_weight(lecture, Weight(1, 2)), 0)
    assert scene.name(scene.view.weight) == "W[car, x₂]"
    assert_allclose(scene.result.scores[1], [0.3, 2.3, 0.6])


def test_renaming(lecture):
    scene = reshape.rename_class(lecture, 0, " 猫 ")
    scene = reshape.rename_feature(reshape.rename_example(scene, 1, "<b>"), 2, "red")
    assert (scene.classes, scene.examples.names) == (("猫", "car", "frog"), ("猫", "<b>", "frog"))
    assert scene.examples.features == ("x₀", "x₁", "red")


@pytest.mark.parametrize(
    ("classes", "edit", "arguments", "words"),
    [
        (2, reshape.remove_example, [0], "one example"),
        (2, reshape.remove_feature, [0], "one feature"),
        (2, reshape.remove_class, [1], "two classes"),
        (3, reshape.remove_class, [0], "Relabel"),
        (2, reshape.rename_class, [0, "class 1"], "already"),
        (2, reshape.rename_example, [0, " "], "empty"),
        (MOST_CLASSES, reshape.add_class, [], "at most"),
    ],
)
def test_refusals(classes, edit, arguments, words):
    with pytest.raises(Refusal, match=words):
        edit(oracle.scene_of(scores=[[0] * classes], y=[0]), *arguments)


def test_any_sequence_of_edits_leaves_a_scene_that_saves_and_descends(lecture, rng):
    scene = edits.set_optimizer(lecture, method="adam")
    moves = [
        reshape.add_example,
        reshape.add_class,
        reshape.add_feature,
        lambda s: reshape.remove_example(s, int(rng.integers(len(s.examples)))),
        lambda s: reshape.remove_class(s, int(rng.integers(len(s.classes)))),
        lambda s: reshape.remove_feature(s, int(rng.integers(s.W.shape[1]))),
        lambda s: edits.set_label(s, s.view.example, int(rng.integers(len(s.classes)))),
        lambda s: edits.select_weight(s, oracle.weights(s)[rng.integers(s.W.size + s.b.size)]),
        lambda s: edits.set_target(s, 0, 0.5),
        lambda s: advance(s, next(descend(s))),
        back,
    ]
    for move in rng.choice(moves, 600):
        with suppress(Refusal):
            scene = move(scene)
        assert to_document(from_document(to_document(scene))) == to_document(scene)
        assert len(set(scene.examples.names)) == len(scene.examples)
