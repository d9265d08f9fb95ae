"""The slope of the plain definition of the loss, along a direction among some weights."""

from decimal import Decimal

import oracle
from oracle import exact

STEP = Decimal("1e-20")


def measured_slope(scene, weights):
    here = oracle.total(scene)

    def along(direction):
        pairs = zip(weights, direction, strict=True)
        moved = {weight: exact(scene.value(weight)) + STEP * exact(rate) for weight, rate in pairs}
        return float((oracle.total(scene, moved) - here) / STEP)

    return along
