"""The Gradients page's check, for any function."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from losslab.api.arguments import floats, is_tensor, plain, value_errors
from losslab.core.analysis.gradients.checker import Check, Grade, H, check_gradient, some_places
from losslab.core.base import check
from losslab.core.base.arrays import Floats


@dataclass(frozen=True, repr=False)
class GradientCheck:
    passed: bool
    reason: str

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"{'Passed' if self.passed else 'Failed'}. {self.reason}"


def gradient_check(f: Callable[[Any], tuple[Any, Any]], w: Any, h: float = H, most: int = 1000) -> GradientCheck:
    """Compare the gradient in `loss, gradient = f(w)` with centred differences, at up to `most` entries of w.

    f is given float64 copies of w: tensors if w is one, and otherwise arrays.
    """
    if not callable(f):
        raise ValueError(f"f must be a function that returns (loss, gradient), not {f!r:.60}.")
    with value_errors():
        start, h, most = floats("w", w), check.positive("h", plain(h)), check.whole("most", plain(most), least=1)

    def call(values: Floats) -> tuple[float, Any]:
        values = values.reshape(start.shape).copy()
        result = f(w.detach().double().new_tensor(values).requires_grad_(w.requires_grad) if is_tensor(w) else values)
        if not isinstance(result, tuple | list) or len(result) != 2:
            raise ValueError(f"f must return (loss, gradient), not {result!r:.60}.")
        if (value := floats("The loss", result[0])).size != 1:
            raise ValueError(f"The loss must be one number, but it has the shape {value.shape}.")
        return float(value.item()), result[1]

    def loss(parameters: Sequence[Floats]) -> float:
        return call(parameters[0])[0]

    here, gradient = call(start)
    if (claimed := floats("gradient", gradient)).shape != start.shape:
        raise ValueError(f"The gradient has the shape {claimed.shape}, but w has {start.shape}.")
    if not np.isclose(loss([start]), here, rtol=1e-12, atol=0):
        return GradientCheck(False, "f gave two losses for the same w. Fix its random seed, or its minibatch.")
    parameters = [np.atleast_1d(start)]
    places = some_places(parameters, most, np.random.default_rng(0))
    return _verdict(check_gradient(loss, parameters, [np.atleast_1d(claimed)], places, h=h), start.size)


def _verdict(result: Check, size: int) -> GradientCheck:
    if result.blind:
        return GradientCheck(False, "The loss is so large beside its slopes that rounding would hide a wrong gradient.")
    entries, worst = result.entries, result.worst
    checked = f"{len(entries):,} entries checked" + f" (of {size:,})" * (len(entries) < size)
    if wrong := result.count(Grade.SUSPECT, Grade.WRONG):
        return GradientCheck(
            False,
            f"The gradient disagrees with centred differences at {wrong:,} of the {checked}. "
            f"The worst is at w{list(worst.place.at)}: f gives {worst.claimed:.6g}, and the difference "
            f"{worst.numerical:.6g}, a relative error of {worst.error:.1e}.",
        )
    errors = [entry.error for entry in entries if entry.grade <= Grade.ACCEPTABLE]
    reason = f"The gradient agrees with centred differences at {len(errors):,} of the {checked}"
    reason += f", with a relative error of at most {max(errors):.1e} beyond rounding." if errors else "."
    if len(errors) < len(entries):
        reason += " At the rest a kink or a sharp bend lies within h, and the gradient fits the slopes on either side."
    return GradientCheck(True, reason)
