import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from losslab.core.analysis.workbench.probabilities import cross_entropy, softmax_steps


def test_ordinary_scores_skip_the_temperature_and_the_shift():
    steps = softmax_steps(np.array([3.2, 5.1, -1.7]))
    assert (steps.tempered, steps.shifted) == (None, None)


@pytest.mark.parametrize("temperature", [0.5, 4])
def test_temperature_divides_the_scores(temperature):
    exps = [math.exp(score / temperature) for score in (1, -2, 0)]
    steps = softmax_steps(np.array([1.0, -2, 0]), temperature)
    assert_allclose(steps.exps, exps)
    assert_allclose(steps.p, [each / sum(exps) for each in exps])


@pytest.mark.parametrize("temperature", [0.001, 1, 1000])
@pytest.mark.parametrize("scores", [[699, 699, 0], [-800, -801, -900], [1e8, 0, 1], [1e308, -1e308, 0]])
def test_the_steps_shown_never_overflow_and_lead_to_the_probabilities(scores, temperature):
    steps = softmax_steps(np.array(scores, float), temperature)
    assert np.isfinite(steps.log_p).all()
    assert_allclose(steps.exps / steps.exps.sum(), steps.p, rtol=1e-10, atol=1e-300)


def test_cross_entropy_is_entropy_plus_divergence(rng):
    for _ in range(20):
        P, Q = np.append(rng.dirichlet(np.ones(3)), 0), rng.dirichlet(np.ones(4))
        found, pairs = cross_entropy(P, np.log(Q)), list(zip(P[:3], Q[:3], strict=True))
        assert found.total == pytest.approx(sum(-p * math.log(q) for p, q in pairs))
        assert found.entropy == pytest.approx(sum(-p * math.log(p) for p, _ in pairs))
        assert found.divergence == pytest.approx(sum(p * math.log(p / q) for p, q in pairs))


def test_a_one_hot_target_gives_the_softmax_loss():
    found = cross_entropy(np.array([1.0, 0, 0]), softmax_steps(np.array([10.0, -100, -100])).log_p)
    assert_allclose([found.total, found.divergence], 3.37782376044906e-48, rtol=1e-12)
    assert str(found.entropy) == "0.0"
