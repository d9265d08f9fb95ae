"""The small examples of the Regularization page, and its settings."""

import numpy as np
import pytest
from scipy.stats import laplace, norm
from sklearn.linear_model import Ridge

from losslab.core.analysis.regularization.polynomial import fit
from losslab.core.analysis.regularization.prior import prior, sigma
from losslab.core.analysis.regularization.scaling import Ray
from losslab.core.base.messages import Refusal
from losslab.core.io import presets, scenefile
from losslab.core.scene import edits
from losslab.core.scene.objective import LOSSES, ObjectiveSettings
from losslab.core.scene.views.regularization import POINTS, RegularizationView


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("penalty", ["l2", "l1", "elastic"])
def test_the_ray_is_the_loss_of_the_scaled_scene(loss, penalty):
    scene = edits.set_objective(presets.preset("nine-points"), loss=loss, penalty=penalty)
    ray = Ray(scene)
    totals = ray.data_losses + ray.penalties(scene.objective, ray.factors)
    assert totals[::50] == pytest.approx([edits.scale_weights(scene, k).result.total for k in ray.factors[::50]])


@pytest.mark.parametrize(("degree", "strength"), [(9, 1e-6), (15, 0.01), (3, 0)])
def test_the_polynomial_is_ridge_regression(degree, strength):
    x, y = np.array(POINTS).T
    theirs = Ridge(len(x) * strength, solver="svd").fit(np.vander(x, degree + 1, increasing=True)[:, 1:], y)
    assert fit(x, y, degree, strength).coefficients == pytest.approx([theirs.intercept_, *theirs.coef_], abs=1e-7)


def test_degree_zero_and_points_above_one_another_give_the_mean():
    assert fit(np.array([0.0, 1]), np.array([1.0, 2]), 0, 0)(np.array([0.5])) == pytest.approx(1.5)
    assert fit(np.array([0.5, 0.5]), np.array([1.0, 2]), 9, 0)(np.array([0.5])) == pytest.approx(1.5)


def test_l2_is_a_gaussian_prior_and_l1_a_laplace_one():
    w, gaussian, sharp = np.linspace(-2, 2, 9), norm(scale=sigma(0.1, 9)), laplace(scale=1 / 0.9)
    assert prior(ObjectiveSettings(penalty="l2", lambda_=0.1), 9, w) == pytest.approx(gaussian.pdf(w) / gaussian.pdf(0))
    assert prior(ObjectiveSettings(penalty="l1", lambda_=0.1), 9, w) == pytest.approx(sharp.pdf(w) / sharp.pdf(0))


def test_the_settings_survive_a_file(tmp_path):
    scene = edits.set_view(presets.preset("three-1d"), "regularization", points=[[0, 1], [0.5, -1]], degree=2.0)
    scenefile.save(scene, tmp_path / "a.losslab")
    assert scenefile.load(tmp_path / "a.losslab").views.regularization == RegularizationView(
        points=((0, 1), (0.5, -1)), degree=2
    )


@pytest.mark.parametrize(
    "bad",
    [
        {"points": []},
        {"points": [[2, 0]]},
        {"points": [1]},
        {"rivals": [[1, 0, 0, 0]]},
        {"degree": 2.5},
        {"factor": -1},
    ],
)
def test_bad_settings_are_refused_by_name(bad):
    with pytest.raises(Refusal, match=next(iter(bad))):
        RegularizationView(**bad)
