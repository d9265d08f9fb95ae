"""What the Workbench says of one example, against the plain definitions."""

import math
import re

import numpy as np
import oracle
import pytest

from losslab.core.analysis.workbench.examples import first_example
from losslab.core.analysis.workbench.hinges import hinge_headline, hinges_of
from losslab.core.analysis.workbench.probabilities import softmax_headline, softmax_steps
from losslab.core.analysis.workbench.scores import ranked_classes, worked_score
from losslab.core.scene import edits


def numbers(said):
    return [float(each) for each in re.findall(r"-?\d+\.?\d*(?:e-?\d+)?", str(said).replace("−", "-"))]


def random_scenes():
    """Half-integers make ties and kinks common."""
    rng = np.random.default_rng(0)
    for index in range(120):
        classes, scale = int(rng.integers(2, 6)), 10.0 ** rng.choice([0, 0, 0, -3, 1])
        scores, right = (rng.integers(-4, 5, classes) / 2 * scale).tolist(), int(rng.integers(classes))
        scene = oracle.scene_of(scores=[scores], y=[right], classes=list("vwxyz"[:classes]))
        what_ifs = {"include_correct": index % 7 == 0, "mean_over_classes": index % 4 == 0}
        loss = oracle.LOSS_NAMES[index % len(oracle.LOSS_NAMES)]
        yield edits.set_objective(scene, loss=loss, margin=float(rng.integers(3)), **what_ifs), scores, right


def test_the_hinge_headline_is_true():
    for scene, scores, right in random_scenes():
        objective, said = scene.objective, str(hinge_headline(scene, hinges_of(scene)))
        counted = [j for j in range(len(scores)) if j != right or objective.include_correct]
        past = {j: far for j in counted if (far := scores[j] - scores[right] + objective.margin) > 0}
        loss = sum(past.values()) / (len(counted) if objective.mean_over_classes else 1)
        assert numbers(said)[-1] == pytest.approx(loss, rel=1e-3)
        assert said.startswith("No wrong score") == (not past)
        if past and not objective.mean_over_classes:
            assert said.startswith(f"{len(past)} scores" if len(past) > 1 else f"The {scene.classes[min(past)]} score")


@pytest.mark.parametrize("temperature", [1, 2])
def test_the_softmax_headline_is_true(temperature):
    for scene, scores, right in random_scenes():
        said = str(softmax_headline(scene, softmax_steps(np.array(scores), temperature)))
        odds = sum(math.exp((each - scores[right]) / temperature) for j, each in enumerate(scores) if j != right)
        *_, share, loss = numbers(said)
        assert share == pytest.approx((odds if "(1 −" in said else 1) / (1 + odds), rel=0.05)
        assert loss == pytest.approx(math.log1p(odds), rel=0.05, abs=0.0005 * (odds > 0.0009))
        assert ("softmax loss is" in said) == (temperature == 1)


def test_a_score_is_worked_out_term_by_term(lecture):
    cat = edits.select_example(lecture, 0)
    assert worked_score(cat, 1, 3) == "2.6 × 2 + 2.3 × 1 + (−2.4) × 1 + 0 = 5.1"
    assert worked_score(cat, 2, 1) == "1.4 × 2 + … + 0 = −1.7"
    assert ranked_classes(edits.select_example(lecture, 2)) == [2, 1, 0]


def test_the_first_example_has_a_wall_on_each_side():
    scene = first_example()
    left, bottom, right = (edits.set_weight(scene, scene.view.weight, bias).result.total for bias in (0, 5, 10))
    assert (left, bottom, right) == pytest.approx((15.8 / 3, 10 / 3, 17.1 / 3))
