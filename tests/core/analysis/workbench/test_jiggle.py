import numpy as np
import oracle
import pytest
from numpy.testing import assert_allclose

from losslab.core.analysis.workbench.jiggle import SHAKES, Footing, along_right_score, jiggle, jiggle_headline
from losslab.core.scene.edits import set_objective, set_view


def scene_of(scores, size, **keys):
    return oracle.scene_of(scores=[scores], y=[0], view={"jiggle": size}, **keys)


@pytest.mark.parametrize(
    ("scores", "size", "footing", "slack", "moves"),
    [
        ([10, -2, 3], 0.5, Footing.SAFE, 6, False),
        ([10, -2, 3], 3, Footing.SAFE, 6, False),
        ([1.7, 0.1, 0], 0.3, Footing.SAFE, 0.6, False),
        ([1.2, 0, 0], 0.1, Footing.SAFE, 0.2, False),
        ([10, -100, -100], 5, Footing.SAFE, 109, False),
        ([10, -2, 3], 4, Footing.NARROW, 6, True),
        ([10, 9, 9], 0.5, Footing.ON_KINK, 0, True),
        ([4.1, 3.1, 0], 0.5, Footing.ON_KINK, 0, True),
        ([3.2, 5.1, -1.7], 0.5, Footing.VIOLATED, -2.9, True),
    ],
)
@pytest.mark.parametrize("include_correct", [False, True])
def test_the_verdict_tells_the_truth(scores, size, footing, slack, moves, include_correct):
    result = jiggle(scene_of(scores, size, include_correct=include_correct))
    assert result.footing is footing
    assert (result.slack, result.sure_size) == pytest.approx((slack, max(0, slack / 2)))
    assert (result.svm.moved > 0) == moves
    assert result.softmax.moved == SHAKES


def test_both_losses_take_the_same_shakes_and_the_lead_moves_by_up_to_twice_the_size():
    result = jiggle(scene_of([1.2, 0], 0.5))
    leads = result.scores[:, 0] - result.scores[:, 1]
    assert_allclose(result.svm.shaken, np.maximum(0, 1 - leads), atol=1e-12)
    assert_allclose(result.softmax.shaken, np.log(1 + np.exp(-leads)))
    assert result.svm.moved == (leads < 1).sum()
    assert 0.9 < np.abs(leads - 1.2).max() <= 1


def test_shakes_follow_the_seed_and_the_count_of_presses():
    scene = scene_of([1, 0, 0], 0.5)
    first = jiggle(scene).scores
    for other in (set_view(scene, shakes=1), scene_of([1, 0, 0], 0.5, seed=1)):
        assert not np.array_equal(jiggle(other).scores, first)
    assert np.array_equal(jiggle(scene).scores, first)


def test_a_shake_of_no_size_moves_nothing():
    result = jiggle(scene_of([10, 9, 9], 0))
    assert (result.svm.moved, result.softmax.moved) == (0, 0)


def test_the_curves_follow_the_right_score(lecture):
    assert_allclose(along_right_score(lecture, lecture.objective.svm, 3).w, [-3, -2.6, -1.9, 3])
    for name in ("svm", "softmax"):
        objective = set_objective(lecture, loss=name).objective
        curve = along_right_score(lecture, objective.L, 3)
        expected = [oracle.example_loss(objective, [1.3, 4.9 + t, 2], 1) for t in curve.w]
        assert_allclose(curve.loss, oracle.floats(expected), atol=1e-12)


def test_a_softmax_loss_that_underflows_is_traced_by_its_ratios():
    result = jiggle(scene_of([800, 0], 0.5))
    assert_allclose(result.softmax_ratios, np.exp(800 - result.scores[:, 0] + result.scores[:, 1]))


def test_the_headline_is_true_of_the_worst_shake():
    rng, seen = np.random.default_rng(0), set()
    for _ in range(150):
        scores, size, margin = rng.integers(-4, 5, 3) / 2 + [2, 0, 0], rng.integers(4) / 4, rng.integers(3) / 2
        said = jiggle_headline(jiggle(scene_of(scores.tolist(), float(size), margin=float(margin)))).template
        past = max(scores[1:]) - (scores[0] - margin)
        claims = {
            "no size": size == 0,
            "No wrong score can cross": past + 2 * size <= 0,
            "A wrong score can cross": past < 0 < past + 2 * size,
            "is on the line": past == 0,
            "is past the line": past > 0,
        }
        (claim,) = [each for each in claims if each in said]
        assert claims[claim]
        seen.add(claim)
    assert seen == set(claims)
