import numpy as np
import pytest

from losslab.core.fast.examples import Examples
from losslab.core.fast.network import Network
from losslab.core.fast.rounding import GuardedHinge, GuardedOneVsAll, GuardedOptimizer
from losslab.core.fast.stacks import InPlace, OneEach
from losslab.core.ml.hinges import Hinge, OneVsAll
from losslab.core.ml.layers import ReLU, he_initialized
from losslab.core.ml.losses import Softmax, svm_loss
from losslab.core.ml.model import Model
from losslab.core.ml.objective import Objective
from losslab.core.ml.optimizers import SGD, Adam, Momentum

Y = np.arange(20) % 4


@pytest.mark.parametrize("size", [1e-3, 1, 1e5])
@pytest.mark.parametrize("settings", [{}, {"combine": "squares"}, {"combine": "largest"}, {"include_correct": True}])
def test_a_guarded_hinge_is_the_plain_one_away_from_its_kinks(size, settings):
    scores = size * np.random.default_rng(0).normal(size=(20, 4))
    for guarded, plain in ((GuardedHinge, Hinge), (GuardedOneVsAll, OneVsAll)):
        ours, theirs = (kind(**settings).with_gradient(scores, Y) for kind in (guarded, plain))
        assert all(map(np.array_equal, ours, theirs))
    assert all(map(np.array_equal, Hinge()._term_by_term(scores, Y), svm_loss(scores, Y)))


def test_a_term_that_is_only_rounding_is_on_the_kink():
    scores = np.array([[0.3, 0.1]])
    assert Hinge(margin=0.2).with_gradient(scores, Y[:1])[1].any()
    assert not GuardedHinge(margin=0.2).with_gradient(scores, Y[:1])[1].any()


@pytest.mark.parametrize("optimizer", [SGD(), Momentum(), Adam()])
def test_every_form_of_an_optimizer_takes_the_same_steps(optimizer):
    gradients, ends = np.random.default_rng(0).normal(size=(5, 2, 3)), []
    for form in (optimizer, GuardedOptimizer(optimizer), InPlace(optimizer), OneEach([optimizer] * 2)):
        w, state = np.ones((2, 3)), ()
        for dw in gradients:
            w, state = form.step(w, dw.copy(), state, 0.1)
        ends.append(w)
    assert all(np.array_equal(end, ends[0]) for end in ends)


def test_a_network_on_a_batch_is_the_model_on_its_array():
    rng, objective = np.random.default_rng(0), Objective(Softmax())
    x, layers = (
        rng.normal(size=(20, 3)) * [1e-3, 1, 1e3],
        [he_initialized(5, 3, 1e6, rng), ReLU(), he_initialized(4, 5, 6, rng)],
    )
    network = Network.of(*layers)
    ours, theirs = objective.evaluate(network, Examples(x, Y, (), ()), Y), objective.evaluate(Model(layers), x, Y)
    assert ours.total == pytest.approx(theirs.total)
    assert network.flat(ours.gradients) == pytest.approx(network.flat(theirs.gradients))
    assert all(map(np.array_equal, network.from_flat(network.flat()).parameters, network.parameters))
