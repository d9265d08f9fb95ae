"""Differences, the built-up gradient and the check, against plain loops in exact decimals."""

import numpy as np
import oracle
import pytest

from losslab.core.analysis.gradients import cost
from losslab.core.analysis.gradients.audit import audit, beside_kink, weight_of
from losslab.core.analysis.gradients.bugs import plant, plant_secret
from losslab.core.analysis.gradients.buildup import build_up, penalty_slope
from losslab.core.analysis.gradients.checker import Grade, Place, check_gradient, some_places
from losslab.core.analysis.gradients.differences import HS, error_curves, losses_after, position_of, weight_at
from losslab.core.base.messages import Refusal
from losslab.core.io import scenefile
from losslab.core.io.presets import preset
from losslab.core.scene import edits
from losslab.core.scene.scene import Weight
from losslab.core.scene.views.gradients import BUGS


def test_losses_after_a_step_equal_the_definition(rng, loss, penalty):
    steps = np.array([-1.5, 0, 1e-3, 2])
    for scene, weight in oracle.random_cases(rng, 6, loss=loss, penalty=penalty):
        expected = oracle.floats([oracle.total(scene, {weight: scene.value(weight) + step}) for step in steps])
        assert losses_after(scene, weight, steps) == pytest.approx(expected, abs=1e-12)
        single = losses_after(scene, weight, steps.astype(np.float32))
        assert single.dtype == np.float32
        assert single == pytest.approx(expected, rel=1e-4, abs=1e-4)


def test_the_parts_add_up_to_the_true_slope(rng, loss, penalty):
    scene = oracle.random_scene(rng, loss=loss, penalty=penalty)
    for position, weight in enumerate(oracle.weights(scene)):
        assert (weight_at(scene, position), position_of(scene, weight)) == (weight, position)
        parts = build_up(scene, weight)
        assert parts.data + penalty_slope(scene, weight) == pytest.approx(
            oracle.slope(scene, weight, scene.value(weight), 1)
        )


def test_errors_fall_as_h_and_as_its_square_until_rounding_wins(lecture):
    forward, centred, _, single = error_curves(edits.set_objective(lecture, loss="softmax"), Weight(0, 0))
    middle = (HS > 5e-4) & (HS < 2e-2)
    orders = [np.polyfit(np.log(HS[middle]), np.log(each.errors[middle]), 1)[0] for each in (forward, centred)]
    assert orders == pytest.approx([1, 2], abs=0.02)
    assert centred.errors[0] > 1e5 * centred.errors.min()
    assert single.errors.min() > 100 * centred.errors.min()


def test_a_right_gradient_is_never_blamed_even_among_ties(rng, loss, penalty):
    for scene, _ in oracle.random_cases(rng, 15, loss=loss, penalty=penalty):
        result = audit(scene)
        for check in filter(None, (result.data, result.penalty)):
            assert check.worst.grade < Grade.SUSPECT
            assert not check.blind


def test_the_lecture_passes_although_a_true_zero_differences_to_rounding(lecture):
    entries = audit(lecture).data.entries
    assert any(entry.claimed == 0 != entry.numerical for entry in entries)
    assert {entry.grade for entry in entries} == {Grade.GOOD}


@pytest.mark.parametrize("bug", list(BUGS)[1:])
def test_a_planted_bug_fails_its_own_part_only(lecture, loss, bug):
    result = audit(plant(edits.set_objective(lecture, loss=loss, penalty="l2", lambda_=1e4), bug))
    failed = [check.worst.grade == Grade.WRONG for check in (result.data, result.penalty)]
    assert failed == [bug != "penalty_factor", bug == "penalty_factor"]


def test_a_crossed_kink_is_excused_but_a_bug_beside_it_is_not(lecture):
    scene = beside_kink(lecture)
    for bug, grade in (("none", Grade.KINK), ("flipped_sign", Grade.WRONG)):
        entries = audit(plant(scene, bug)).data.entries
        (entry,) = (each for each in entries if weight_of(scene, each.place) == scene.view.weight)
        assert entry.error > 1e-2
        assert entry.grade == grade
    assert audit(preset("jiggle-triples")).data.worst.grade == Grade.KINK
    with pytest.raises(Refusal, match="no kink"):
        beside_kink(edits.set_objective(lecture, loss="softmax"))


@pytest.mark.parametrize(
    ("error", "grade"), [(5e-8, Grade.GOOD), (5e-5, Grade.ACCEPTABLE), (5e-3, Grade.SUSPECT), (2e-2, Grade.WRONG)]
)
def test_the_grades(error, grade):
    w = np.ones(1)
    check = check_gradient(lambda only: float(only[0][0] ** 2), [w], [2 * w * (1 + error)], [Place(0, (0,))])
    assert check.worst.grade == grade


def test_a_sharp_bend_is_not_a_kink_and_huge_weights_are_not_a_pass(lecture):
    steep = check_gradient(lambda w: float(np.exp(5e3 * w[0][0])), [np.zeros(1)], [np.full(1, 5e3)], [Place(0, (0,))])
    assert steep.worst.grade == Grade.CURVED
    assert audit(edits.scale_weights(lecture, 1e13)).data.blind


def test_a_two_layer_network_can_be_checked(rng):
    x, first, second = rng.normal(size=(6, 3)), rng.normal(size=(3, 5)), rng.normal(size=5)

    def loss(layers):
        return float(((np.maximum(x @ layers[0], 0) @ layers[1]) ** 2).sum())

    hidden = np.maximum(x @ first, 0)
    by_output = 2 * hidden @ second
    by_hidden, places = np.outer(by_output, second), some_places([first, second], 10, rng)
    for gate, wrong in ((hidden > 0, set()), (1, {0})):
        check = check_gradient(loss, [first, second], [x.T @ (by_hidden * gate), hidden.T @ by_output], places)
        assert {entry.place.array for entry in check.entries if entry.grade > Grade.ACCEPTABLE} == wrong


def test_a_secret_bug_is_one_that_shows():
    lone = oracle.scene_of(x=[[1]], y=[0], W=[[0], [0]])  # a missing 1/1 and a penalty at zero make no difference
    planted = {plant_secret(lone, np.random.default_rng(seed)).views.gradients.bug for seed in range(20)}
    assert planted == {"flipped_sign", "right_class"}


def test_the_cost_says_when_it_is_extrapolated(lecture):
    whole, part = cost.measure(lecture, budget=60), cost.measure(lecture, budget=0)
    assert (whole.evaluations, whole.timed, whole.extrapolated) == (13, 13, False)
    assert (part.evaluations, part.timed, part.extrapolated) == (13, 1, True)


@pytest.mark.parametrize("bad", [{"h": 0}, {"bug": "typo"}, {"centred": 1}, {"file": "solution.py"}])
def test_bad_settings_are_refused(bad):
    with pytest.raises(Refusal, match=next(iter(bad))):
        scenefile.from_document({"scores": [[1, 2]], "y": [0], "gradients": bad})
