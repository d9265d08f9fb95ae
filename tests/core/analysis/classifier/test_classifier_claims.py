"""The headlines, tethers and shortcuts of the Classifier's topics, against the plain definitions."""

from dataclasses import replace
from itertools import islice

import numpy as np
import oracle
import pytest
from sklearn.linear_model import LogisticRegression

from losslab.core.analysis.classifier import examples, headlines
from losslab.core.analysis.classifier.history import LossHistory
from losslab.core.analysis.classifier.plane import plane_of, verdicts_of
from losslab.core.analysis.classifier.regions import linear_regions
from losslab.core.analysis.classifier.rivals import (
    best_ignoring,
    best_model,
    outcome_of,
    rival_objective,
    still_best,
    verdicts_at,
)
from losslab.core.analysis.classifier.tethers import tethers_of
from losslab.core.scene import edits
from losslab.core.training.descent import advance, descend


@pytest.mark.parametrize("loss", oracle.LOSS_NAMES)
def test_the_boundaries_headline_is_true(loss):
    rng = np.random.default_rng(0)
    for index in range(60):
        scene = oracle.random_scene(rng, ("whole", "tenths", "normal")[index % 3], loss=loss)
        said, losses = headlines.of_boundaries(scene, verdicts_of(scene)), oracle.losses(scene)
        right = sum(row.index(max(row)) == y for row, y in zip(oracle.scores(scene), scene.examples.y, strict=True))
        assert str(said).startswith(f"{right} of {len(losses)} right")
        short = sum(each > 0 for each in losses)
        if "margin" in said.template:
            assert ("No point", "one point", f"{short} points")[min(short, 2)] in str(said)
        else:
            assert float(said.values["loss"]) == pytest.approx(float(sum(losses)) / len(losses), abs=0.006)
            assert "every point" not in said.template or short == len(losses)


@pytest.mark.parametrize("loss", ["svm", "one_vs_all"])
def test_a_tether_ends_at_the_nearest_place_where_its_hinge_is_zero(loss):
    rng = np.random.default_rng(1)
    for _ in range(30):
        sizes = 10.0 ** rng.integers(-3, 4, 2)
        x, W = rng.normal(size=(5, 2)) * sizes, rng.normal(size=(3, 2)) / sizes
        scene = oracle.random_scene(rng, shape=(5, 3, 2), x=x, W=W, loss=loss, margin=1, include_correct=False)
        tethers, expected = tethers_of(scene, plane_of(scene), verdicts_of(scene)), []
        for point, label in zip(x, scene.examples.y, strict=True):
            for klass in range(3):
                sign = -1 if klass == label else 1
                w, b = W[klass] - W[label], scene.b[klass] - scene.b[label]
                if loss == "one_vs_all":
                    w, b = sign * W[klass], sign * scene.b[klass]
                if w.any() and w @ point + b + 1 > 0:
                    expected.append(point + np.linalg.lstsq(w[None], [-(w @ point + b + 1)])[0])
        assert tethers.ends == pytest.approx(np.reshape(expected, (-1, 2)), rel=1e-6)


def test_a_slice_has_no_tethers():
    scene = oracle.random_scene(np.random.default_rng(0), shape=(5, 3, 3), margin=2)
    assert verdicts_of(scene).costly.any()
    assert not len(tethers_of(scene, plane_of(scene), verdicts_of(scene)).ends)


def test_what_the_svm_is_said_to_ignore_can_move_without_changing_its_optimum():
    rng, y, claims = np.random.default_rng(2), np.arange(9) % 3, []
    for index in range(24):
        x = 2 * rng.normal(size=(3, 2))[y] + rng.normal(size=(9, 2))
        scene = edits.select_example(oracle.scene_of(x=x, y=y, W=np.zeros((3, 2))), index % 9)
        objective, old = rival_objective(scene.objective, "svm"), scene.examples
        best, moved = best_model(objective, old, 3), x.copy()
        model = replace(scene.with_head(best.W, best.b), objective=objective)
        outcome = outcome_of(model, best, None, verdicts_at(best, objective, old))
        if "ignores" in str(headlines.of_rivals(outcome, outcome)):
            assert pytest.approx(best.W, abs=1e-4) == best_ignoring(index % 9, objective, old, 3).W
        moved[index % 9] += rng.normal(size=2)
        claims.append(still_best(best, objective, old, new := replace(old, x=moved)))
        if claims[-1]:
            assert outcome.safe and pytest.approx(best.W, abs=1e-4) == best_model(objective, new, 3).W
    assert 3 < sum(claims) < 21


def test_ignoring_a_point_is_giving_it_no_weight():
    scene = examples.safe_point()
    points, objective = scene.examples, rival_objective(scene.objective, "softmax")
    theirs = LogisticRegression(C=1 / (objective.lambda_ * 7), tol=1e-12)  # with two classes, W's rows are ∓w/2
    theirs.fit(points.x, points.y, sample_weight=np.arange(7) > 0)
    assert np.diff(best_ignoring(0, objective, points, 2).W, axis=0) == pytest.approx(theirs.coef_, abs=1e-5)
    assert best_ignoring(0, objective, points.take(np.array([0, 4, 5])), 2) is None


def test_a_long_trail_is_sampled_and_each_loss_is_that_steps():
    scene = examples.nine_points()
    totals = [float(oracle.total(scene))]
    for step in islice(descend(scene), 100):
        scene = advance(scene, step)
        totals.append(float(oracle.total(scene)))
    steps, losses = LossHistory().follow(scene).T
    assert (steps[0], steps[-1]) == (0, 100) and 20 < len(steps) < 35
    assert losses == pytest.approx(np.take(totals, steps.astype(int)))


def test_a_table_opens_on_features_with_many_values():
    rng = np.random.default_rng(0)
    x = np.column_stack([rng.integers(most, size=300) for most in (3, 2, 80, 6, 500, 900)])
    assert plane_of(oracle.scene_of(x=x, y=np.arange(300) % 2, W=np.zeros((2, 6)))).axes == (2, 4)


def test_a_name_stays_only_while_it_is_in_its_region_and_in_view():
    W, box, loss = np.array([[1.0, 0], [-1, 0]]), ((-1, 1), (-1, 1)), examples.nine_points().objective.L
    homes = linear_regions(W, np.zeros(2), box, loss).homes(np.zeros((0, 2)))
    assert homes[0][0] > 0 > homes[1][0]
    assert linear_regions(W, np.array([0.2, 0]), box, loss).holds(homes)
    assert not linear_regions(-W, np.zeros(2), box, loss).holds(homes)
    assert not linear_regions(W, np.zeros(2), ((-1, 1), (2, 4)), loss).holds(homes)


def test_no_class_is_said_to_win_where_all_the_scores_are_equal():
    regions = linear_regions(np.zeros((3, 2)), np.ones(3), ((-1, 1), (-1, 1)), examples.nine_points().objective.L)
    assert regions.homes(np.zeros((0, 2))) == {}
