"""The stops of sliders."""

import pytest

from losslab.core.base.messages import Refusal
from losslab.gui.kit.slider import FineScale, Scale
from losslab.gui.panels.hyperparameters import Nines


@pytest.mark.parametrize("scale", [Scale(0, 3, 0.05), Scale(1e-6, 100), FineScale(1e-4, 10), Nines(0, 0.9999)])
def test_every_stop_has_a_value_of_its_own_so_the_keys_never_stick(scale):
    stops = list(range(scale.stops + 1))
    assert [round(scale.position(scale.value(stop))) for stop in stops] == stops


def test_a_share_near_one_is_swept_by_its_nines():
    assert Nines(0, 0.9999).sweep(5) == [0, 0.9, 0.99, 0.999, 0.9999]
    with pytest.raises(Refusal, match="below 1"):
        Nines(0, 0.9999).sweep(3, (0.9, 1))
