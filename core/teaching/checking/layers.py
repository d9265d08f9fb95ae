"""Marking the affine, ReLU and dropout layers of layers.py.

A cache is the student's own affair, so a backward pass is always given the cache of the student's forward pass.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from typing import Any, Self

import numpy as np
from numpy.random import Generator

from losslab.core.base.arrays import Floats
from losslab.core.base.messages import Message
from losslab.core.base.numerals import brief
from losslab.core.ml.layers import Linear, ReLU
from losslab.core.teaching.checking.comparing import as_array, close, expect, parts, round_numbers
from losslab.core.teaching.checking.marks import Finding, Verdict, wrong
from losslab.core.teaching.checking.solution import Solution, require_unchanged

Inputs = dict[str, Any]
CHANCES = (0.25, 0.6)  # for dropout. 0.5 would hide what p means


def forward(solution: Solution, name: str, inputs: Inputs) -> tuple[Any, Any]:
    out, cache = parts(solution.call(name, inputs), ("out", "cache"))
    return out, cache


class Passes:
    """The student's forward pass, and then their backward pass, which is never blamed for a fault of the first."""

    def __init__(self, solution: Solution, name: str, inputs: Inputs, dout: Floats, spare_cache: Any = None) -> None:
        """`spare_cache` is what the assignment's own lines would keep, in case the forward pass does not run."""
        self._solution, self._name, self._dout = solution, name, dout
        self._partner = name.partition("_")[0] + "_forward"
        self._inputs = deepcopy(inputs)
        self.out, self._cache, self.forward_right = None, deepcopy(spare_cache), False
        with suppress(BaseException):
            out, self._cache = solution.names[self._partner](*self._inputs.values())
            self.out = None if out is None else np.array(out, float)

    def back(self) -> Any:
        """It may write into dout and the cache, but not into the parameters that the cache holds."""
        before: Inputs = {key: self._inputs[key].copy() for key in ("w", "b", "gamma", "beta") if key in self._inputs}
        returned = self._solution.call(self._name, {"dout": self._dout, "cache": self._cache}, ("dout", "cache"))
        require_unchanged(before, self._inputs)
        return returned

    def undecided(self) -> Verdict:
        text = Message("It cannot be judged until {forward} is right.", forward=self._partner)
        return Verdict("not checked", Finding("needs-forward", text))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if isinstance(error, Verdict) and error.status == "wrong" and not self.forward_right:
            raise self.undecided()


def agrees(value: Any, ours: Floats) -> bool:
    with suppress(Verdict):
        return close(as_array("out", value, ours.shape), ours)
    return False


def _affine_inputs(rng: Generator) -> Iterator[Inputs]:
    yield {"x": round_numbers(rng, 2, 3), "w": round_numbers(rng, 3, 2), "b": round_numbers(rng, 2)}
    for shape in ((7, 4, 5, 3), (9, 6), (5, 2, 4)):
        x = rng.standard_normal(shape)
        yield {"x": x, "w": rng.standard_normal((x[0].size, 11)), "b": rng.standard_normal(11)}


def _affine(inputs: Inputs) -> tuple[Linear, Floats, Floats]:
    layer = Linear(inputs["w"].T, inputs["b"])
    return layer, *layer.forward(inputs["x"].reshape(len(inputs["x"]), -1), None)


def affine_forward(solution: Solution, name: str, rng: Generator) -> Iterator[Message]:
    for inputs in _affine_inputs(rng):
        ours = _affine(inputs)[1]
        slips = [(ours - inputs["b"], Finding("no-bias", Message("Your output leaves out the bias b.")))]
        expect("out", forward(solution, name, inputs)[0], ours, inputs, "out = x.reshape(N, D) @ w + b", slips)
    yield Message("Its output agrees with ours.")


def affine_backward(solution: Solution, name: str, rng: Generator) -> Iterator[Message]:
    averaged = Finding("mean-again", Message("Sum over the examples, without a 1/N: dout already holds it."))
    formulas = {"dx": "(dout @ w.T).reshape(x.shape)", "dw": "x.reshape(N, D).T @ dout", "db": "dout.sum(axis=0)"}
    for inputs in _affine_inputs(rng):
        layer, out, rows = _affine(inputs)
        dout = round_numbers(rng, *out.shape) if out.size < 9 else rng.standard_normal(out.shape)
        dx, (dW, db) = layer.backward(dout, rows)
        with Passes(solution, name, inputs, dout, tuple(inputs.values())) as passes:
            passes.forward_right = agrees(passes.out, out)
            gradients = dx.reshape(inputs["x"].shape), dW.T, db
            for key, theirs, ours in zip(formulas, parts(passes.back(), list(formulas)), gradients, strict=True):
                slips = [(ours / len(dout), averaged)]
                expect(key, theirs, ours, inputs | {"dout": dout}, f"{key} = {formulas[key]}", slips)
    yield Message("Its gradients agree with ours.")


def _relu_inputs(rng: Generator) -> Iterator[tuple[Floats, Floats]]:
    """Yield x and dout. No x is 0, where two gradients would be right."""
    yield np.array([[-2.0, 0.5, 3], [4, -1, 2]]), np.array([[1.0, -2, 3], [2, 4, -1]])
    for shape in ((9, 14), (3, 4, 5, 2)):
        yield rng.standard_normal(shape) * 10.0 ** rng.integers(-2, 2, shape), rng.standard_normal(shape)


def relu_forward(solution: Solution, name: str, rng: Generator) -> Iterator[Message]:
    for x, _ in _relu_inputs(rng):
        expect("out", forward(solution, name, {"x": x})[0], ReLU().forward(x, None)[0], {"x": x}, "out = max(0, x)")
    yield Message("Its output agrees with ours.")


def relu_backward(solution: Solution, name: str, rng: Generator) -> Iterator[Message]:
    gated = Finding("gates-by-dout", Message("It tests the sign of dout, but the gate is open where x > 0."))
    scaled = Finding("relu-times-x", Message("It multiplies dout by max(0, x), but the slope is 1 where x > 0."))
    alone = Finding("no-chain-rule", Message("It returns the local slope alone: multiply it by dout."))
    for x, dout in _relu_inputs(rng):
        out = ReLU().forward(x, None)[0]
        slips = [(np.maximum(dout, 0), gated), (dout * out, scaled), (np.sign(out), alone)]
        with Passes(solution, name, {"x": x}, dout, x.copy()) as passes:
            passes.forward_right = agrees(passes.out, out)
            ours = ReLU().backward(dout, x)[0]
            expect("dx", passes.back(), ours, {"x": x, "dout": dout}, "dx = dout * (x > 0)", slips)
    yield Message("Its gradients agree with ours.")


def dropout_forward(solution: Solution, name: str, rng: Generator) -> Iterator[Message]:
    def mask(x: Floats, **settings: object) -> Floats:
        return as_array("out", forward(solution, name, {"x": x, "dropout_param": settings})[0], x.shape) / x

    x = rng.standard_normal((200, 250))
    masks = {p: mask(x, p=p, mode="train") for p in CHANCES}
    if not close(mask(x, p=CHANCES[0], mode="test"), 1.0):
        text = Message("In test mode it must return x unchanged: inverted dropout scales in training instead.")
        raise wrong("dropout-at-test", text)
    keeps = {_p_keeps(masks[p], p) for p in CHANCES}
    stated = re.search(r"\b(keep|drop) each neuron", solution.docstring(name))
    meaning = Message("keeping") if True in keeps else Message("dropping")
    if len(keeps) > 1 or (stated and keeps != {stated[1] == "keep"}):
        text = Message("It takes p as the chance of {meaning} a unit, but its docstring says the opposite.")
        raise wrong("dropout-meaning", text.given(meaning=meaning))
    small = rng.standard_normal((4, 5, 3, 6))  # the input may have any shape
    if np.array_equal(mask(small, p=0.5, mode="train"), mask(small, p=0.5, mode="train")):
        raise wrong("same-mask", Message("It drops the same units in every call: draw a new mask each time."))
    if not np.array_equal(mask(small, p=0.5, mode="train", seed=1), mask(small, p=0.5, mode="train", seed=1)):
        raise wrong(
            "ignores-seed", Message("The same seed must give the same mask, or the gradient check cannot work.")
        )
    yield Message("It is inverted dropout, with p as the chance of {meaning} a unit.", meaning=meaning)


def _p_keeps(mask: Floats, p: float) -> bool:
    """Return whether p is the chance of keeping a unit, as since 2018, or of dropping it, as before."""
    kept = mask != 0
    if 0 < (share := float(kept.mean())) < 1 and any((each == each[0]).all() for each in (kept, kept.T)):
        raise wrong("shared-mask", Message("Whole rows or columns share one draw: the mask must have the shape of x."))
    chance = min((p, 1 - p), key=lambda each: abs(each - share))
    if abs(share - chance) > 6 * np.sqrt(p * (1 - p) / mask.size):  # by luck, once in 500 million times
        text = Message("With p = {p} it keeps {share}% of the units. Compare p with np.random.rand, which is uniform.")
        raise wrong("dropout-share", text.given(p=p, share=brief(100 * share, 2)))
    if not close(mask[kept], 1 / chance):
        text = Message("It keeps {share}% of the units, so it must multiply those by {ours}, not by {theirs}.")
        values = {"share": brief(100 * chance), "ours": brief(1 / chance), "theirs": brief(mask[kept].mean())}
        raise wrong("dropout-scale", text.given(**values))
    return chance == p


def dropout_backward(solution: Solution, name: str, rng: Generator) -> Iterator[Message]:
    """It is right if it is the derivative of the student's own forward pass, whichever units that dropped."""
    unscaled = Finding("dropout-gradient-scale", Message("The kept units need the same scale as in the forward pass."))
    forward_right = False
    with suppress(Verdict):
        forward_right = bool(list(dropout_forward(solution, "dropout_forward", rng)))
    for p, mode in ((CHANCES[0], "train"), (CHANCES[1], "train"), (CHANCES[0], "test")):
        x, dout = rng.standard_normal((2, 20, 30))
        settings = {"p": p, "mode": mode}
        with Passes(solution, name, {"x": x, "dropout_param": settings}, dout, (settings, None)) as passes:
            passes.forward_right = forward_right
            dx = as_array("dx", passes.back(), x.shape)
            if passes.out is None or passes.out.shape != x.shape:
                raise passes.undecided()
            mask = passes.out / x
            expect("dx", dx, dout * mask, {"x": x}, "dx = dout * mask", [(dout * (mask != 0), unscaled)])
    yield Message("It is the gradient of your forward pass, in both modes.")
