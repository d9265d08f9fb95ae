import json

import numpy as np
import oracle
from numpy.testing import assert_allclose

from losslab.core.analysis.report import report_numbers, report_text
from losslab.core.base.numerals import aligned
from losslab.core.scene.edits import set_objective


def test_the_numbers_are_json_and_equal_the_plain_definition(loss, rng):
    scene = oracle.random_scene(rng, loss=loss, penalty="elastic")
    scores, losses = oracle.floats(oracle.scores(scene)), oracle.floats(oracle.losses(scene))
    slopes = [oracle.slope(scene, weight, scene.value(weight), 1) for weight in oracle.weights(scene)]
    slopes = np.reshape(slopes, (len(scene.classes), -1))
    expected = {
        "scores": scores,
        "probabilities": np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True),
        "losses": losses,
        "data_loss": losses.mean(),
        "penalty": float(oracle.penalty(scene)),
        "total": float(oracle.total(scene)),
        "dW": slopes[:, :-1],
        "db": slopes[:, -1],
    }
    numbers = json.loads(json.dumps(report_numbers(scene), allow_nan=False))
    assert numbers.keys() == expected.keys()
    for key, value in expected.items():
        assert_allclose(numbers[key], value, atol=1e-12, err_msg=key)


def test_the_text_works_through_the_lecture(lecture):
    lines = [" ".join(line.split()) for line in report_text(lecture).splitlines()]
    assert "frog [frog] 2.2000 2.5000 −3.1000" in lines
    assert "L[cat] = max(0, 5.1 − 3.2 + 1) + max(0, −1.7 − 3.2 + 1) = 2.90" in lines
    assert "Total L = (2.90 + 0.00 + 12.90) / 3 = 5.27" in lines


def test_the_text_names_only_the_settings_in_use(lecture):
    scene = set_objective(lecture, margin=0, include_correct=True, penalty="elastic", lambda_=0.5)
    assert "Loss: SVM, margin 0, include_correct. Penalty: Elastic net, lambda 0.5, beta 1." in report_text(scene)


def test_a_large_scene_says_what_was_left_out(rng):
    text = report_text(oracle.random_scene(rng, shape=(100, 15, 2)))
    assert all(words in text for words in ("70 more examples", "70 more rows", "3 more columns"))


def test_wide_letters_take_two_columns():
    assert aligned([["猫", "1"], ["frog", "22"]]) == ["  猫     1", "  frog  22"]


def test_the_report_says_when_its_gradient_is_a_subgradient_or_only_the_last_layers():
    kinked, plain = (oracle.scene_of(scores=[[score, 0]], y=[0]) for score in (1, 0.5))
    network = oracle.scene_of(x=[[1, 2]], y=[0], W=[[1, 0], [0, 1]], hidden=2)
    assert "subgradients" in report_text(kinked) and "last layer" in report_text(network)
    assert "subgradients" not in report_text(plain) and "last layer" not in report_text(plain)


def test_many_losses_that_underflow_still_add_up():
    scene = oracle.scene_of(x=[[1]] * 20, y=[0] * 20, W=[[800], [0]], loss="softmax")
    assert f"{sum(oracle.losses(scene)):.1e} / 20 = {oracle.total(scene):.1e}".replace("-", "−") in report_text(scene)
