"""One step taken apart: its rule with the numbers in it, and the pieces that add up to it.

The pieces are read from the state that the rule itself left, so they cannot drift from it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from losslab.core.analysis.surfaces.functions import Function
from losslab.core.analysis.surfaces.paths import Path, states_at
from losslab.core.base.arrays import Floats
from losslab.core.base.messages import Message
from losslab.core.base.numerals import brief


class Part(NamedTuple):
    name: Message
    values: Floats  # for each of the two weights
    # A piece is an arrow, and the pieces add up to the step. Downhill shows only the direction opposite its values.
    drawn: Literal["", "piece", "downhill"] = ""
    label: Message | None = None  # of its arrow


class Explained(NamedTuple):
    rule: list[str]
    parts: list[Part]
    remark: Message


@dataclass(frozen=True, eq=False)
class Taken:
    """One step of a path."""

    rule: Any
    function: Function
    size: float  # as the schedule had it
    w: Floats  # before it
    gradient: Part  # as the rule was given it
    step: Floats
    before: Floats  # the rule's state, with a column for each weight
    after: Floats
    last_size: float

    @property
    def push(self) -> Part:
        return Part(
            Message("push = −{size} × g", size=_number(self.size)),
            -self.size * self.gradient.values,
            "piece",
            Message("push"),
        )

    @property
    def downhill(self) -> Part:
        return self.gradient._replace(drawn="downhill", label=Message("along −g"))

    def update(self, direction: str) -> str:
        return f"w ← w − {_number(self.size)} {direction}"

    def over_root(self, above: str, below: str) -> str:
        return f"{above} / (√{below} + {_number(self.rule.eps)})"


def _number(number: float) -> str:
    return brief(number, 4)


_CARRY, _STEP = Message("carry"), Message("this step")
_OWN_SCALE = Message("Each weight's step is divided by its own root.")


def _plain(taken: Taken) -> Explained:
    return Explained([taken.update("g")], [taken.gradient], Message("The step is the gradient, reversed and scaled."))


def _carried(taken: Taken, carry: Part, direction: str, *more: Part) -> Explained:
    agreement = float(carry.values @ taken.push.values)
    remark = Message("The carry and the push add up." if agreement >= 0 else "The carry and the push partly cancel.")
    return Explained(
        [f"v ← {_number(taken.rule.momentum)} v + g", taken.update(direction)],
        [taken.gradient, *more, carry, taken.push],
        remark if carry.values.any() else Message("There is nothing to carry, so this is a plain step."),
    )


def _momentum(taken: Taken) -> Explained:
    last_step = -taken.last_size * taken.before[0] if len(taken.before) else np.zeros(2)
    kept = taken.rule.momentum * taken.size / taken.last_size
    return _carried(
        taken, Part(Message("carry = {kept} × last step", kept=_number(kept)), kept * last_step, "piece", _CARRY), "v"
    )


def _nesterov(taken: Taken) -> Explained:
    momentum, velocity = taken.rule.momentum, taken.after[0]
    name = Message("carry = −{size} × {kept} × v", size=_number(taken.size), kept=_number(momentum))
    carry = Part(name, -taken.size * momentum * velocity, "piece", _CARRY)
    return _carried(taken, carry, f"({_number(momentum)} v + g)", Part(Message("new velocity v"), velocity))


def _adagrad(taken: Taken) -> Explained:
    root = Part(Message("root of the sum √s"), taken.after[0] ** 0.5)
    return Explained(["s ← s + g²", taken.update(taken.over_root("g", "s"))], [taken.downhill, root], _OWN_SCALE)


def _running_mean(name: str, kept: float, of: str) -> str:
    return f"{name} ← {brief(kept, 6)} {name} + {_number(1 - kept)} {of}"


def _rmsprop(taken: Taken) -> Explained:
    rule = [_running_mean("v", taken.rule.alpha, "g²"), taken.update(taken.over_root("g", "v"))]
    return Explained(rule, [taken.downhill, Part(Message("root mean square √v"), taken.after[0] ** 0.5)], _OWN_SCALE)


def _adam(taken: Taken) -> Explained:
    (m, v, t), beta1, beta2 = taken.after, taken.rule.beta1, taken.rule.beta2
    m_share, v_share = 1 - beta1 ** t[0], 1 - beta2 ** t[0]
    rule = [_running_mean("m", beta1, "g"), _running_mean("v", beta2, "g²"), taken.update(taken.over_root("M", "V"))]
    mean = Part(Message("mean M = m / {share}", share=brief(m_share, 3)), m / m_share, "downhill", Message("along −M"))
    root = Part(Message("root √V = √(v / {share})", share=brief(v_share, 3)), (v / v_share) ** 0.5)
    return Explained(rule, [taken.downhill, mean, root], _OWN_SCALE)


def _adamw(taken: Taken) -> Explained:
    (rule, parts, remark), shrinking = _adam(taken), taken.size * taken.rule.weight_decay
    decay = Part(Message("decay = −{share} × w", share=_number(shrinking)), -shrinking * taken.w)
    return Explained([*rule[:-1], f"{rule[-1]} − {_number(shrinking)} w"], [*parts, decay], remark)


def _newton(taken: Taken) -> Explained:
    hessian = np.array(taken.function.hessian(*taken.w.tolist()))
    low, high = np.linalg.eigvalsh(np.nan_to_num(hessian))
    if min(abs(low), abs(high)) <= 1e-14 * max(abs(low), abs(high)):
        remark = Message("H has no inverse here, so flat directions get no step.")
    elif low > 0:
        remark = Message("It aims at the bottom of the bowl that fits here.")
    elif high > 0:
        remark = Message("It aims at the middle of the saddle that fits here.")
    else:
        remark = Message("It aims at the top of the hill that fits here.")
    rows = Part(Message("Hessian H, first row"), hessian[0]), Part(Message("Hessian H, second row"), hessian[1])
    return Explained([taken.update("H⁻¹ g")], [taken.downhill, *rows], remark)


def _unexplained(taken: Taken) -> Explained:
    return Explained([], [taken.downhill], Message("The gradient, and the step that came of it."))


class Explanation(NamedTuple):
    explain: Callable[[Taken], Explained]
    decoupled: bool = False  # whether weight decay stays out of the gradient


EXPLANATIONS = {
    "sgd": Explanation(_plain),
    "momentum": Explanation(_momentum),
    "nesterov": Explanation(_nesterov),
    "adagrad": Explanation(_adagrad),
    "rmsprop": Explanation(_rmsprop),
    "adam": Explanation(_adam),
    "adamw": Explanation(_adamw, decoupled=True),
    "newton": Explanation(_newton),
}


@np.errstate(all="ignore")
def taken_apart(function: Function, path: Path, index: int) -> Explained:
    """Explain the step that leaves point `index`. The last of the parts is the step itself."""
    settings, w = path.settings, path.points[index]
    explain, decoupled = EXPLANATIONS.get(settings.method, Explanation(_unexplained))
    name, gradient = Message("gradient g"), function.gradient(*w.tolist()) + path.noise[index]
    if path.noise[index].any():
        name = Message("noisy gradient g")
    if (decay := settings.rule.weight_decay) and not decoupled:
        name, gradient = (
            Message("{gradient}, with {decay} w", gradient=name, decay=_number(decay)),
            gradient + decay * w,
        )
    size, last_size = (settings.step_size * settings.step_share(count) for count in (index, max(index - 1, 0)))
    before, after = (np.array(states_at(function, path, at), float).T for at in (index, index + 1))
    step = path.points[index + 1] - w
    taken = Taken(settings.rule, function, size, w, Part(name, gradient), step, before, after, last_size or 1.0)
    rule, parts, remark = explain(taken)
    return Explained(rule, [*parts, Part(_STEP, step, label=_STEP)], remark)
