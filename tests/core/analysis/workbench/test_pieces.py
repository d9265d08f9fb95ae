"""What is said of the pieces, and when their curves may be kept."""

import numpy as np
import oracle
import pytest

from losslab.core.analysis.workbench.bowl import Bowl
from losslab.core.analysis.workbench.headline import pieces_headline
from losslab.core.analysis.workbench.profile import Profile, differ_only_in, fitting_span
from losslab.core.base.numerals import parse
from losslab.core.scene.edits import set_objective, set_weight
from losslab.core.scene.scene import BIAS, Weight


def test_the_headline_is_true_wherever_the_ball_has_moved(loss, penalty, rng):
    for start, weight in oracle.random_cases(rng, 4, loss=loss, penalty=penalty):
        bowl = Bowl(start, weight, start.objective.L)
        ws = np.linspace(*fitting_span(bowl), 9)
        scene = set_weight(start, weight, float(rng.choice(ws)))
        headline, total = pieces_headline(scene, bowl), float(oracle.total(scene))
        height, others = headline.values["height"], oracle.floats([oracle.total(scene, {weight: w}) for w in ws])
        assert parse(height.values["loss"]) == pytest.approx(total, abs=0.0051, rel=0.05 * (total > 1e6))
        if "penalty" not in headline.template:
            assert total == pytest.approx(float(oracle.mean(scene, oracle.losses(scene))))
        if "least" in height.values:
            least = parse(height.values["least"])
            reached = float(oracle.total(scene, {weight: float(np.clip(0, bowl.lowest.start, bowl.lowest.end))}))
            assert least == pytest.approx(reached, abs=0.0051) and least <= others.min() + 0.0051
        elif "lowest" in height.template:
            assert total <= others.min() + 1e-9
        elif "no bottom" in height.template:
            assert (np.diff(others) <= 1e-12).all() or (np.diff(others) >= -1e-12).all()


def test_a_kept_curve_gives_the_slopes_of_a_moved_ball(loss, penalty, rng):
    for start, weight in oracle.random_cases(rng, 3, loss=loss, penalty=penalty):
        bowl = Bowl(start, weight, start.objective.L)
        profile = Profile(bowl, fitting_span(bowl))
        for w in (rng.uniform(*profile.span), *profile.stack.kinks.w[:2]):
            scene = set_weight(start, weight, float(w))
            moved = Bowl(scene, weight, scene.objective.L)
            assert profile.subgradients(moved) == pytest.approx(moved.subgradients, abs=1e-9)


def test_the_slopes_of_the_pieces_average_to_the_bowls(loss, rng):
    for scene, weight in oracle.random_cases(rng, 6, loss=loss, penalty="none"):
        bowl = Bowl(scene, weight, scene.objective.L)
        expected = [float(oracle.slope(scene, weight, bowl.now, side)) for side in (-1, 1)]
        slopes = np.transpose(Profile(bowl, (0, 1)).piece_slopes)
        assert bowl.loss.mean(slopes, scene.examples.y) == pytest.approx(expected, abs=1e-8)


def test_only_a_move_of_its_own_weight_leaves_a_curve_as_it_was(lecture):
    bias, other = Weight(2, BIAS), Weight(0, 1)
    moved = set_weight(lecture, bias, 3)
    assert differ_only_in([bias], lecture, moved)
    assert not differ_only_in([other], lecture, moved)
    assert not differ_only_in([bias], lecture, set_weight(moved, other, 7))
    assert differ_only_in([bias, other], lecture, set_weight(moved, other, 7))
    assert not differ_only_in([bias], lecture, set_objective(moved, margin=2))
