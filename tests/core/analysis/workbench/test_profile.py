from itertools import product

import numpy as np
import oracle
import pytest
from numpy.testing import assert_allclose

from losslab.core.analysis.workbench.bowl import Bowl
from losslab.core.analysis.workbench.formula import example_formula, total_formula
from losslab.core.analysis.workbench.jiggle import jiggle
from losslab.core.analysis.workbench.lossmap import loss_map
from losslab.core.analysis.workbench.profile import MOST_VERTICES, SAMPLES, Line, Profile, fitting_span, other_loss
from losslab.core.base.messages import Refusal
from losslab.core.fast.rounding import GuardedHinge
from losslab.core.ml.losses import Softmax
from losslab.core.scene.edits import select_example, set_objective, set_weight
from losslab.core.scene.scene import Weight


def profile_of(scene, weight):
    bowl = Bowl(scene, weight, scene.objective.L)
    return Profile(bowl, fitting_span(bowl))


def test_everything_drawn_lies_on_the_plain_definition(loss, penalty, rng):
    for scene, weight in oracle.random_cases(rng, 6, loss=loss, penalty=penalty):
        profile = profile_of(scene, weight)
        stack = profile.stack
        assert_allclose(stack.w[[0, -1]], profile.span)
        assert_allclose(stack.shares.sum(axis=0), stack.data_loss, atol=1e-11)
        for w, total in [*zip(stack.w[::9], stack.total[::9], strict=True), *points(stack.kinks)]:
            assert total == pytest.approx(float(oracle.total(scene, {weight: w})), abs=1e-11)
        for piece in profile.pieces:
            drawn = [*points(piece.line)[::20], *points(piece.kinks)]
            drawn.append((scene.value(weight), np.interp(scene.value(weight), piece.line.w, piece.line.loss)))
            for w, value in drawn:
                expected = oracle.losses(scene, {weight: w})[piece.example]
                assert value == pytest.approx(float(expected), abs=1e-11)


def points(line):
    return list(zip(line.w, line.loss, strict=True))


@pytest.mark.parametrize("name", ["svm", "one_vs_all", "structured"])
@pytest.mark.parametrize("R", ["none", "l1"])
def test_straight_lines_between_the_vertices_miss_no_kink(name, R, rng):
    for scene, weight in oracle.random_cases(rng, 6, loss=name, penalty=R):
        profile = profile_of(scene, weight)
        ws = np.linspace(*profile.span, 50)
        totals = oracle.floats([oracle.total(scene, {weight: w}) for w in ws])
        assert_allclose(np.interp(ws, profile.stack.w, profile.stack.total), totals, atol=1e-10)
        losses = oracle.floats([oracle.losses(scene, {weight: w}) for w in ws])
        for piece in profile.pieces:
            assert_allclose(np.interp(ws, piece.line.w, piece.line.loss), losses[:, piece.example], atol=1e-10)


@pytest.mark.parametrize("name", ["svm", "squared_hinge", "one_vs_all", "structured"])
def test_the_separate_hinges_make_up_the_piece(name, rng):
    for scene, weight in oracle.random_cases(rng, 12, loss=name):
        lines = list(profile_of(scene, weight).terms(0, 99, also=int(scene.examples.y[0] == 0)).values())
        combined = (np.max if name == "structured" else np.sum)([line.loss for line in lines], axis=0)
        expected = [oracle.losses(scene, {weight: w})[0] for w in lines[0].w]
        assert_allclose(combined, oracle.floats(expected), atol=1e-10)


def test_only_counted_hinges_are_drawn(lecture):
    profile = profile_of(lecture, Weight(0, 0))
    assert list(profile.terms(0, 99, also=0)) == [1, 2]
    assert list(profile.terms(0, 1)) == [1]
    assert list(profile.terms(1, 0, also=2)) == [2]
    assert profile_of(set_objective(lecture, loss="softmax"), Weight(0, 0)).terms(1, 99) == {}


def test_the_span_holds_the_weight_the_nearest_kink_and_the_lowest_point(lecture):
    for weight in oracle.weights(lecture):
        profile = profile_of(lecture, weight)
        bowl, (low, high) = profile.bowl, profile.span
        ends = [end for end in (bowl.lowest.start, bowl.lowest.end) if np.isfinite(end)]
        assert all(low < w < high for w in [bowl.now, bowl.now + min(bowl.kinks, key=abs, default=0), *ends])


def test_the_overlay_is_the_other_of_svm_and_softmax(lecture):
    assert other_loss(lecture) == Softmax()
    assert other_loss(set_objective(lecture, loss="softmax", margin=2)) == GuardedHinge(2)


def test_a_large_scene_draws_the_selected_few_and_the_mean_of_all(rng):
    scene = select_example(oracle.random_scene(rng, shape=(1000, 10, 2)), 777)
    profile = profile_of(scene, Weight(3, 1))
    assert [piece.example for piece in profile.pieces] == [0, 1, 2, 3, 777]
    assert len(profile.stack.w) <= MOST_VERTICES + SAMPLES + 1
    assert profile.stack.total[5] == pytest.approx(float(oracle.total(scene, {(3, 1): profile.stack.w[5]})))


def test_odd_scenes_can_all_be_drawn(loss, rng):
    sizes, drawn = [0, 1e-300, 1, 1e300], 0
    for x_size, W_size, shape in product(sizes, sizes, [(1, 2, 1), (3, 3, 2)]):
        x, W = x_size * rng.normal(size=shape[::2]), W_size * rng.normal(size=shape[1:])
        R = rng.choice(oracle.PENALTY_NAMES)
        try:
            scene = oracle.random_scene(rng, shape=shape, x=x, W=W, loss=loss, penalty=R)
        except Refusal:
            continue
        drawn += 1
        with np.errstate(all="ignore"):
            profile = profile_of(scene, Weight(0, 0))
            low, high = profile.span
            assert -np.inf < low < scene.W[0, 0] < high < np.inf
            lines = [piece.line for piece in profile.pieces] + list(profile.terms(0, 99).values())
            curves = [profile.stack.total, *(line.loss for line in lines), profile.bowl.subgradients]
            curves.append(loss_map(scene, scene.objective.L, (profile.span, profile.span), 5).loss)
            curves.append(jiggle(scene).softmax.shaken)
            lowest = profile.bowl.lowest
            assert example_formula(scene, 0)[-1].result and total_formula(scene)[-1].result
        if max(x_size, W_size) <= 1:
            assert not any(np.isnan(curve).any() for curve in curves)
            assert lowest is None or (lowest.start <= lowest.end and lowest.loss >= 0)
    assert drawn >= 18


@pytest.mark.parametrize("name", ["svm", "one_vs_all", "structured"])
def test_a_weight_set_to_a_marked_kink_is_on_it(name, penalty, rng):
    for scene, weight in oracle.random_cases(rng, 12, loss=name, penalty=penalty, margin=1):
        for w in profile_of(scene, weight).stack.kinks.w:
            left, right = Bowl(set_weight(scene, weight, w), weight, scene.objective.L).subgradients
            assert left < right


def test_a_kink_at_zero_is_marked_at_exactly_zero():
    scene = oracle.scene_of(x=[[3]], y=[0], W=[[0.1], [0]], margin=0)
    profile = profile_of(scene, Weight(0, 0))
    assert profile.stack.kinks.w.tolist() == profile.pieces[0].kinks.w.tolist() == [0]


@pytest.mark.parametrize("size", [1e-200, 1.0, 1e200])
def test_curves_share_a_shape_only_if_rounding_is_all_that_differs(size):
    w, loss = size * np.array([-0.7, 0.3]), size * np.array([0.0, 1.3])
    assert Line(w, loss).shape == Line(w, loss * (1 + 1e-14)).shape != Line(w, loss * 1.01).shape
