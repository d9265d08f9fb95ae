"""A typed loss: its numbers, what is said of its shape, and what happens where it is undefined."""

import numpy as np
import oracle
import pytest
from formulas import random_formula
from numpy.testing import assert_allclose

from losslab.core.analysis.regularization.geometry import Plane, is_solvable
from losslab.core.analysis.report import report_text
from losslab.core.analysis.workbench.bowl import Bowl
from losslab.core.analysis.workbench.headline import pieces_headline
from losslab.core.analysis.workbench.profile import Profile, fitting_span
from losslab.core.base.formula import parse
from losslab.core.base.messages import Refusal
from losslab.core.io.scenefile import from_document, to_document
from losslab.core.ml.margins import MarginLoss
from losslab.core.scene import edits
from losslab.core.training.fit import fit
from losslab.core.training.metrics import first_loss_verdict, record

BOWLS = [*oracle.FORMULAS, "exp(-40*m)", "exp(m^2)", "sqrt(1 + m^2) - m", "-log(sigmoid(m))", "sqrt(m^2)", "3"]
FLAWS = {
    "undefined": ["log(m)", "1/m", "1/(3*m + 1)^2", "sqrt(m + 50)", "log(-1)", "1/0"],
    "not convex": ["sin(m)", "sigmoid(-m)", "min(100, max(0, 1 - m))", "abs(m)^0.5", "m^2 + 0.01*cos(20*m) + 1"],
    "below zero": ["-m", "m^2 - 1", "max(-5, -m)"],
}


@pytest.mark.parametrize("text", BOWLS)
def test_formulas_that_make_a_bowl(text):
    assert MarginLoss(parse(text)).is_bowl


@pytest.mark.parametrize(("flaw", "text"), [(flaw, text) for flaw, texts in FLAWS.items() for text in texts])
def test_no_bowl_is_claimed_for_the_others(flaw, text, lecture):
    scene = edits.set_objective(lecture, loss="custom", formula=text)
    assert flaw in str(scene.objective.flaw) and not is_solvable(scene)
    if np.isfinite(scene.result.total):
        bowl = Bowl(scene, scene.view.weight, scene.objective.L)
        assert bowl.lowest is None and flaw in str(pieces_headline(scene, bowl)) and flaw in report_text(scene)


def test_random_formulas_equal_plain_loops_and_their_facts_hold(rng):
    tried = 0
    for _ in range(150):
        f = parse(random_formula(rng, depth=3))
        loss, scores, y = MarginLoss(f), rng.normal(size=(4, 3)) * rng.choice([0.1, 3]), rng.integers(3, size=4)
        with np.errstate(all="ignore"):
            losses, dscores = loss.with_gradient(scores, y)
            plain = [sum(float(f(s[k] - s[j])) for j in range(3) if j != k) for s, k in zip(scores, y, strict=True)]
            move = rng.normal(size=scores.shape)
            slopes = (loss(scores + 1e-6 * move, y) - loss(scores - 1e-6 * move, y)) / 2e-6
        assert not (loss.defined and np.isnan(losses).any()), f.text
        if not (np.abs([losses, slopes]) < 1e4).all():
            continue
        tried += 1
        assert_allclose(losses, plain, atol=1e-12, err_msg=f.text)
        assert_allclose((dscores * move).sum(axis=1), slopes, rtol=1e-3, atol=1e-5, err_msg=f.text)
        assert not loss.never_negative or (losses >= -1e-11).all(), f.text
        assert not loss.convex or (loss(scores + move, y) >= losses + (dscores * move).sum(axis=1) - 1e-8).all(), f.text
    assert tried > 80


def test_the_bowl_of_a_random_formula_is_the_loss_along_the_weight(rng):
    for _ in range(80):
        try:
            scene = oracle.random_scene(rng, varied=True, loss="custom", formula=random_formula(rng, depth=2))
        except Refusal as refusal:
            assert "The formula has no finite" in str(refusal)
            continue
        with np.errstate(all="ignore"):
            bowl = Bowl(scene, scene.view.weight, scene.objective.L)
            stack = Profile(bowl, fitting_span(bowl)).stack
            totals = np.array([edits.set_weight(scene, bowl.weight, w).result.total for w in stack.w[::9]])
        usual = (np.abs(totals) < 1e6) & np.isfinite(stack.total[::9])
        assert_allclose(stack.total[::9][usual], totals[usual], rtol=1e-5, atol=1e-6, err_msg=scene.objective.formula)
        assert not bowl.lowest or bowl.lowest.loss <= totals.min() + 1e-9, scene.objective.formula


def test_a_typed_hinge_has_the_svms_kinks_and_flat_bottom(rng):
    for scene, weight in oracle.random_cases(rng, 30, margin=1, include_correct=False, mean_over_classes=False):
        typed = edits.set_objective(scene, loss="custom", formula="max(0, 1 - m)")
        ours, svm = (Bowl(each, weight, each.objective.L) for each in (typed, scene))
        assert_allclose(np.unique(ours.kinks.round(9)), np.unique(svm.kinks.round(9)), atol=1e-8)
        assert ours.subgradients == pytest.approx(svm.subgradients)
        assert list(vars(ours.lowest).values()) == pytest.approx(list(vars(svm.lowest).values()))


def test_a_search_far_afield_is_not_lost_where_the_formula_overflows(lecture):
    scene = edits.set_objective(lecture, loss="custom", formula="exp(-3*m)", penalty="l1", lambda_=1e-5)
    plane = Plane(scene, scene.objective)
    with np.errstate(all="ignore"):
        best = plane.optima(np.array([1e-5]))
    around = best + 0.01 * np.array([[0, 0], [1, 0], [-1, 0], [0, 1], [0, -1]])
    assert (plane.data_loss(around)[0] + 1e-5 * np.abs(around).sum(axis=1)).argmin() == 0


def test_a_scene_where_it_is_undefined_is_refused_with_the_place(lecture):
    with pytest.raises(Refusal, match=r"no finite value at m = −1\.9, a margin of “cat”"):
        edits.set_objective(lecture, loss="custom", formula="log(m)").checked()
    with pytest.raises(Refusal, match="no finite slope at m = 0"):
        oracle.scene_of(scores=[[1, 1]], y=[0], formula="sqrt(m)")
    assert edits.choose_loss(edits.set_objective(lecture, formula="log(m)"), "custom").checked().objective.L.is_bowl


def test_training_stops_before_it_becomes_undefined():
    scene = oracle.scene_of(scores=[[3, 0]], y=[0], formula="log(m)", optimizer={"step_size": 0.1, "iterations": 99})
    outcome = fit(scene)
    assert "where the formula is undefined" in str(outcome.diverged) and outcome.scene.checked().run.steps
    assert "undefined" in str(first_loss_verdict(scene, record(scene, scene.step)))


def test_a_file_need_not_name_the_loss_that_its_keys_imply():
    typed, smoothed = (oracle.scene_of(scores=[[1, 0]], y=[0], **key) for key in ({"formula": "m^2"}, {"smoothing": 1}))
    assert (typed.objective.loss, smoothed.objective.loss) == ("custom", "softmax")
    assert from_document(to_document(typed)).objective == typed.objective
    for keys, cause in (
        ({"loss": "custom"}, 'needs a "formula"'),
        ({"formula": "m", "smoothing": 0.1}, "different losses"),
        ({"formula": "m + x"}, '"formula": At position 5'),
        ({"smoothing": 2}, "at most 1"),
    ):
        with pytest.raises(Refusal, match=cause):
            from_document({"scores": [[1, 0]], "y": [0], **keys})
