"""The textbook by itself: no scene, and nothing but NumPy arrays."""

from itertools import repeat

import numpy as np
import pytest

from losslab.core.ml.descent import gradient_descent
from losslab.core.ml.hinges import Hinge
from losslab.core.ml.layers import BatchNorm, Dropout, Linear, ReLU, he_initialized
from losslab.core.ml.losses import Softmax, softmax_loss, svm_loss
from losslab.core.ml.model import Model
from losslab.core.ml.objective import Objective
from losslab.core.ml.optimizers import SGD, Adam, Momentum
from losslab.core.ml.penalties import L2


def two_hidden_layers(rng):
    norm = BatchNorm(rng.normal(size=4), rng.normal(size=4), np.zeros(4), np.ones(4))
    first, last = he_initialized(5, 3, 4, rng), he_initialized(3, 4, 4, rng)
    return Model([first, ReLU(), Dropout(0.2), Linear(rng.normal(size=(4, 5))), norm, ReLU(), last])


@pytest.mark.parametrize("loss", [Hinge(), Softmax()])
@pytest.mark.parametrize("seed", range(3))
def test_a_network_of_two_hidden_layers_passes_the_gradient_check(loss, seed):
    rng, objective = np.random.default_rng(seed), Objective(loss, L2(), lambda_=0.01)
    model, x, y = two_hidden_layers(rng), rng.normal(size=(12, 3)) * [0.01, 1, 30], np.arange(12) % 3

    def step():
        return objective.evaluate(model, x, y, np.random.default_rng(0))

    for array, gradient in zip(model.parameters, step().gradients, strict=True):
        for place in np.ndindex(array.shape):
            value, totals = array[place], []
            for array[place] in (value + 1e-6, value - 1e-6, value):
                totals.append(step().total)
            assert gradient[place] == pytest.approx((totals[0] - totals[1]) / 2e-6, rel=1e-5, abs=1e-7)


def test_that_network_learns_xor():
    rng, objective = np.random.default_rng(0), Objective(Softmax())
    model, x = two_hidden_layers(rng), rng.normal(size=(200, 3))
    y = (x[:, 0] * x[:, 1] > 0).astype(int)

    def loss_and_gradients(parameters):
        here = objective.evaluate(model.with_parameters(parameters), x, y)
        return here.total, here.gradients

    *_, end = gradient_descent(loss_and_gradients, model.parameters, Adam(), repeat(0.05, 300))
    assert np.mean(model.with_parameters(end.parameters).scores(x).argmax(axis=1) == y) > 0.9


def test_the_courses_examples_work_as_whole_numbers():
    scores, y = np.array([[13, -7, 11]]), np.array([0])
    for losses, dscores in (svm_loss(scores, y, margin=10), Hinge(margin=10).with_gradient(scores, y)):
        assert (losses.tolist(), dscores.tolist()) == ([8], [[-1, 0, 1]])
    assert Hinge(margin=10, combine="squares")(scores, y) == 64
    assert softmax_loss(np.array([[123, 456, 789]]), y)[0] == 666


def test_batch_norm_keeps_a_tenth_of_each_batchs_mean_and_of_its_variance_over_n():
    layer = BatchNorm(np.ones(1), np.zeros(1), np.array([10.0]), np.array([20.0]))
    out, cache = layer.forward(np.array([[1.0], [5.0]]), np.random.default_rng(0))
    assert out.ravel() == pytest.approx([-1, 1], abs=1e-5)
    after = layer.after(cache)
    assert (after.running_mean[0], after.running_variance[0]) == pytest.approx((9 + 0.3, 18 + 0.4))


@pytest.mark.parametrize(
    ("optimizer", "path"),
    [
        (SGD(), [0.8, 0.64, 0.512]),
        (Momentum(momentum=0.5), [0.8, 0.54, 0.302]),
        (Adam(beta1=0.5, beta2=0, eps=0), [0.9, 0.9 - 0.1 * (1.4 / 0.75) / 1.8]),
    ],
)
def test_each_optimizer_takes_the_steps_worked_out_by_hand_on_a_parabola(optimizer, path):
    iterates = gradient_descent(lambda w: (w[0] ** 2, [2 * w[0]]), [np.array(1.0)], optimizer, [0.1] * len(path))
    assert [float(each.parameters[0]) for each in iterates] == pytest.approx(path)
