"""The Gradients page's headlines, against differences taken in exact arithmetic."""

from collections import Counter
from dataclasses import replace
from itertools import product

import numpy as np
import oracle
import pytest

from losslab.core.analysis.gradients.audit import audit
from losslab.core.analysis.gradients.differences import HS, error_curves, secant, secant_slopes
from losslab.core.analysis.gradients.examples import pattern_of, secret_bug
from losslab.core.analysis.gradients.headlines import check_headline, error_headline, secant_headline
from losslab.core.analysis.workbench.bowl import Bowl
from losslab.core.scene import edits
from losslab.core.scene.views.gradients import BUGS


def scenes(seed):
    rng = np.random.default_rng(seed)
    for index, (loss, penalty) in enumerate(product(oracle.LOSS_NAMES, oracle.PENALTY_NAMES)):
        scene = oracle.random_scene(rng, ("whole", "tenths", "normal")[index % 3], loss=loss, penalty=penalty)
        if index % 4 == 2:
            sizes = 10.0 ** rng.integers(-3, 4, scene.W.shape[1])
            scene = scene.with_examples(replace(scene.raw_examples, x=scene.raw_examples.x * sizes))
        scene = edits.set_view(scene, weight=oracle.weights(scene)[rng.integers(scene.model.size)])
        yield edits.set_view(scene, "gradients", centred=bool(rng.integers(2)))


def exact_secant(scene, h):
    weight = scene.view.weight
    sides = (-1, 1) if scene.views.gradients.centred else (1,)
    return np.mean([oracle.slope(scene, weight, scene.value(weight), side, oracle.exact(h)) for side in sides])


def number(text):
    return float(text.replace("−", "-"))


def test_the_secant_closes_on_the_slope_that_is_named():
    for scene in scenes(1):
        scene, weight = edits.set_view(scene, "gradients", h=2.0), scene.view.weight
        said = secant_headline(scene, Bowl(scene, weight, scene.objective.L))
        left, right = (oracle.slope(scene, weight, scene.value(weight), side) for side in (-1, 1))
        assert number(said.values["secant"]) == pytest.approx(exact_secant(scene, 2), rel=0.006, abs=1e-9)
        assert secant_slopes(scene, np.array([2.0]))[0] == pytest.approx(exact_secant(scene, 2), abs=1e-9)
        assert ("kink" in said.template) == (right - left > 1e-9)
        if "tangent" in said.template:
            assert number(said.values["tangent"]) == pytest.approx(right, rel=0.006, abs=1e-9)


@pytest.mark.parametrize("seed", [2, 3])
def test_the_cause_that_is_blamed_makes_most_of_the_error(seed):
    blamed = Counter()
    for scene in scenes(seed):
        weight, slope = scene.view.weight, scene.gradient(scene.view.weight)
        curve = error_curves(scene, weight)[scene.views.gradients.centred]
        for h in (1e-13, 1e-10, 1e-7, 1e-4, 0.1, 5):
            stepped = edits.set_view(scene, "gradients", h=h)
            said, measured, exact = (
                error_headline(stepped, curve),
                secant(stepped, weight).slope,
                exact_secant(scene, h),
            )
            for cause in ("rounding", "truncation", "kink"):
                if cause in said.template:
                    blamed[cause] += 1
                    assert (abs(measured - exact) > abs(exact - slope)) == (cause == "rounding")
                    best = float(HS[curve.turn])
                    assert (h < best) == ("too small" in said.template)
                    typed = error_headline(edits.set_view(scene, "gradients", h=best), curve)
                    assert number(typed.values["error"]) < number(said.values["error"])
    assert len(blamed) == 3


def test_a_right_gradient_is_never_said_to_be_off_the_diagonal():
    for scene in scenes(4):
        assert "off the diagonal" not in str(check_headline(audit(scene), scene.views.gradients))


@pytest.mark.parametrize("bug", list(BUGS)[1:])
def test_each_bug_moves_as_many_dots_as_is_said(bug):
    scene, (right, wrong) = edits.set_view(secret_bug(), "gradients", bug=bug), pattern_of(bug)
    said = check_headline(audit(scene), scene.views.gradients)
    assert said.values["failed"] == np.count_nonzero(~np.isclose(right, wrong)) > 0
    assert str(BUGS[bug]) not in str(said)
    if factor := {"penalty_factor": 0.5, "missing_mean": len(scene.examples), "flipped_sign": -1}.get(bug):
        assert wrong == pytest.approx(factor * right)
