"""Growing and pruning a network, and setting one of its numbers."""

from itertools import islice

import numpy as np
import pytest

from losslab.core.base.messages import Refusal
from losslab.core.io import scenefile
from losslab.core.scene import layers
from losslab.core.scene.network_edits import (
    Parameter,
    add_layer,
    add_unit,
    remove_layer,
    remove_unit,
    set_parameter,
    value_of,
)
from losslab.core.scene.scene import BIAS
from losslab.core.training.descent import advance, descend


def trained(seed, widths=(5, 4), batch_norm=False):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(40, 3)) * 10.0 ** rng.integers(-2, 3, 3)
    document = {"x": x.tolist(), "y": (np.arange(40) % 3).tolist(), "classes": list("abc"), "hidden": list(widths)}
    optimizer = {"method": "adam", "step_size": 0.001, "spread": 0.5}
    scene = scenefile.from_document(document | {"seed": seed, "loss": "softmax", "optimizer": optimizer})
    scene = layers.set_hidden(scene, batch_norm=batch_norm, dropout=0.25 * batch_norm)
    return advance(scene, list(islice(descend(scene), 3))[-1])


@pytest.mark.parametrize("batch_norm", [False, True])
@pytest.mark.parametrize("seed", range(6))
def test_growing_changes_no_score_and_training_goes_on(seed, batch_norm):
    scene = trained(seed, batch_norm=batch_norm)
    for grown, widths in ((add_unit(scene, 0), (6, 4)), (add_unit(scene, 1), (5, 5)), (add_layer(scene), (5, 4, 4))):
        assert grown.model.widths == widths and layers.switches_of(grown.model) == layers.switches_of(scene.model)
        assert grown.result.scores == pytest.approx(scene.result.scores, abs=1e-9)
        assert next(descend(grown)).count == 4
        reopened = scenefile.from_document(scenefile.to_document(grown))
        assert reopened.result.scores == pytest.approx(grown.result.scores)


@pytest.mark.parametrize("seed", range(6))
def test_a_new_unit_is_alive_and_comes_to_be_used(seed):
    grown = add_unit(trained(seed), 1)
    assert grown.examples.x[:, -1].any() and not grown.W[:, -1].any()
    assert next(descend(grown)).model.W[:, -1].all()


@pytest.mark.parametrize("layer", [0, 1])
def test_removing_a_unit_is_cutting_its_links(layer):
    scene = cut = trained(1)
    for row in range(len(scene.model.weights[layer + 1])):
        cut = set_parameter(cut, Parameter(layer + 1, row, 2), 0.0)
    assert remove_unit(scene, layer, 2).result.scores == pytest.approx(cut.result.scores)


def test_removing_a_layer_is_a_least_squares_fit():
    from sklearn.linear_model import LinearRegression

    scene = trained(2, (3, 6))
    shallow = remove_layer(scene)
    assert np.array_equal(shallow.model.first.W, scene.model.first.W)
    fitted = LinearRegression().fit(shallow.examples.x, scene.result.scores).predict(shallow.examples.x)
    assert shallow.result.scores == pytest.approx(fitted)
    assert remove_layer(shallow).model.widths == () and add_layer(remove_layer(shallow)).model.widths == (6,)


@pytest.mark.parametrize("batch_norm", [False, True])
def test_setting_a_number_changes_that_one_alone(batch_norm):
    scene = trained(0, batch_norm=batch_norm)
    for parameter in (Parameter(layer, 1, column) for layer in range(3) for column in (2, BIAS)):
        model = set_parameter(scene, parameter, 7.5).model
        assert value_of(model, parameter) == 7.5 and (model.flat() != scene.model.flat()).sum() == 1
    raised = set_parameter(scene, Parameter(1, 0, BIAS), 1e3)
    assert raised.examples.x[:, 0].min() > 900


def test_the_limits_are_named():
    with pytest.raises(Refusal, match="at least one unit"):
        remove_unit(trained(0, (1,)), 0, 0)
    with pytest.raises(Refusal, match="at most 3 hidden layers"):
        add_layer(trained(0, (2, 2, 2)))
