"""Marking batch normalization. The assignment's momentum is the share of the running averages that is kept."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from losslab.core.base.arrays import Floats
from losslab.core.base.messages import Message
from losslab.core.ml.layers import BatchNorm, Normalized
from losslab.core.teaching.checking.comparing import as_array, close, expect, parts, round_numbers
from losslab.core.teaching.checking.layers import Inputs, Passes, agrees, forward
from losslab.core.teaching.checking.marks import Finding, Verdict
from losslab.core.teaching.checking.solution import Solution

TINY, PLAIN, LARGE = 1e-12, 1e-5, 0.3  # for eps: hidden while all else is checked, the default, and plain to see
AVERAGE = "{0} = momentum * {0} + (1 - momentum) * {1}"
GRADIENTS = {
    "dx": "dx = gamma / sqrt(var + eps) * (dout - mean(dout) - x_hat * mean(dout * x_hat))",
    "dgamma": "dgamma = (dout * x_hat).sum(axis=0)",
    "dbeta": "dbeta = dout.sum(axis=0)",
}
MISTAKES = {
    "variance-unbiased": Message("Your variance divides by N − 1, but the assignment's divides by N."),
    "divides-by-variance": Message("It divides by the variance, not by its square root."),
    "no-scale-and-shift": Message("It leaves out the scale gamma and the shift beta."),
    "test-uses-batch": Message("In test mode it uses the batch's statistics, not the running ones."),
    "momentum-swapped": Message("Momentum is the share of the old average that is kept, not of the new value."),
    "not-updated": Message("It does not store the new running averages in bn_param."),
    "running-deviation": Message("Your running_var averages the standard deviation, not the variance."),
    "constant-statistics": Message("Your dx treats the mean and the variance as constants, but both depend on x."),
    "eps-in-gradient": Message("It is right only when eps is negligible: use var + eps, as the forward pass does."),
    "eps-ignored": Message("It does not divide by sqrt(var + eps) with the eps in bn_param."),
    "no-eps": Message("A feature with no variance gives 0 / 0 or infinity: divide by sqrt(var + eps)."),
}


def _named(key: str) -> Finding:
    return Finding(key, MISTAKES[key])


def _batches(rng: Generator) -> Iterator[Inputs]:
    yield {"x": np.array([[1.0, -2], [3, 0], [8, 2]]), "gamma": np.array([2.0, -3]), "beta": np.array([1.0, 4])}
    for count, features in ((12, 7), (5, 9)):
        x = rng.standard_normal((count, features)) * rng.uniform(0.5, 4, features) + rng.uniform(-3, 3, features)
        yield {"x": x, "gamma": rng.standard_normal(features), "beta": rng.standard_normal(features)}


def _ours(batch: Inputs, settings: Inputs, rng: Generator) -> tuple[BatchNorm, Floats, Normalized]:
    mean, variance = (settings.get(key, 0 * batch["beta"]) for key in ("running_mean", "running_var"))
    replaced = 1 - settings.get("momentum", 0.9)
    layer = BatchNorm(batch["gamma"], batch["beta"], mean, variance, replaced, settings.get("eps", PLAIN))
    return layer, *layer.forward(batch["x"], rng if settings["mode"] == "train" else None)


def _theirs(solution: Solution, batch: Inputs, settings: Inputs) -> tuple[Floats, Inputs]:
    after = {key: value.copy() if isinstance(value, np.ndarray) else value for key, value in settings.items()}
    out = forward(solution, "batchnorm_forward", batch | {"bn_param": after})[0]
    return as_array("out", out, batch["x"].shape), after


def batchnorm_forward(solution: Solution, name: str, rng: Generator) -> Iterator[Message]:
    for batch in _batches(rng):
        size = len(batch["beta"])
        old = {"running_mean": round_numbers(rng, size), "running_var": np.abs(round_numbers(rng, size))}
        for settings in ({"mode": "train"}, {"mode": "train", "momentum": 0.7, **old}, {"mode": "test", **old}):
            _compare(solution, batch, settings | {"eps": TINY}, rng)
    yield Message("Both modes and the running averages agree with ours.")
    yield from _try_eps(solution, batch, rng)


def _compare(solution: Solution, batch: Inputs, settings: Inputs, rng: Generator) -> None:
    layer, ours, cache = _ours(batch, settings, rng)
    out, after = _theirs(solution, batch, settings)
    count, beta, training = len(out), batch["beta"], settings["mode"] == "train"
    slips = [
        ((ours - beta) * np.sqrt(1 - 1 / count) + beta, _named("variance-unbiased")),
        ((ours - beta) / np.sqrt(cache.variance) + beta, _named("divides-by-variance")),
        (cache.x_hat, _named("no-scale-and-shift")),
        (layer.forward(batch["x"], rng)[0], _named("test-uses-batch")),
    ]
    shown = batch | {key: value for key, value in settings.items() if key != "mode"}
    mean, var = ("mean", "var") if training else ("running_mean", "running_var")
    expect("out", out, ours, shown, f"out = gamma * (x - {mean}) / sqrt({var} + eps) + beta", slips)
    new, share = layer.after(cache), layer.momentum
    for key, old, value, average, formula in (
        ("running_mean", layer.running_mean, cache.mean, new.running_mean, "x.mean(axis=0)"),
        ("running_var", layer.running_variance, cache.variance, new.running_variance, "x.var(axis=0)"),
    ):
        slips = [(old, _named("not-updated")), (share * old + (1 - share) * value, _named("momentum-swapped"))]
        if key == "running_var":
            slips += [(average + share * (np.sqrt(value) - value), _named("running-deviation"))]
            slips += [(average + share * value / (count - 1), _named("variance-unbiased"))]
        working = AVERAGE.format(key, formula) if training else f"{key} = {key}"
        stored: Any = after.get(key, old)
        stored = stored[0] if getattr(stored, "shape", ()) == (1, *old.shape) else stored  # keepdims does no harm here
        expect(key, stored, average, shown | {key: old, "momentum": 1 - share}, working, slips)


def _try_eps(solution: Solution, batch: Inputs, rng: Generator) -> Iterator[Message]:
    """Where eps goes hardly matters, so any usual place passes, but it must guard against 0 / 0 in both modes."""
    x, gamma, beta = batch.values()
    after = _theirs(solution, batch | {"x": np.ones_like(x)}, {"mode": "train"})[1]
    for settings in ({"mode": "train"}, after | {"mode": "test"}):
        if not np.isfinite(_theirs(solution, batch | {"x": np.ones_like(x)}, settings)[0]).all():
            raise Verdict("unstable", _named("no-eps"))
    out = _theirs(solution, batch, {"mode": "train", "eps": LARGE})[0]
    if close(out, gamma * (x - x.mean(axis=0)) / (x.std(axis=0) + LARGE) + beta):
        yield Message("You add eps after the square root. The paper adds it before, which differs very little.")
    elif not close(out, _ours(batch, {"mode": "train", "eps": LARGE}, rng)[1]):
        raise Verdict("wrong", _named("eps-ignored"))


def batchnorm_backward(solution: Solution, name: str, rng: Generator) -> Iterator[Message]:
    batches = list(_batches(rng))
    for batch, eps in [*((batch, TINY) for batch in batches), (batches[-1], LARGE)]:
        settings = {"mode": "train", "eps": eps}
        layer, out, cache = _ours(batch, settings, rng)
        dout = round_numbers(rng, *out.shape) if batch is batches[0] else rng.standard_normal(out.shape)
        dx, (dbeta, dgamma) = layer.backward(dout, cache)
        slips = [(layer.backward(dout, cache._replace(from_batch=False))[0], _named("constant-statistics"))]
        with Passes(solution, name, batch | {"bn_param": settings}, dout) as passes:
            passes.forward_right = agrees(passes.out, out)
            if eps == LARGE and not passes.forward_right:
                break  # its forward pass has eps elsewhere, so ours is not the gradient to expect
            for key, theirs, ours in zip(
                GRADIENTS, parts(passes.back(), list(GRADIENTS)), (dx, dgamma, dbeta), strict=True
            ):
                if eps == LARGE and not agrees(theirs, ours):
                    raise Verdict("wrong", _named("eps-in-gradient"))
                expect(key, theirs, ours, batch | {"dout": dout, "eps": eps}, GRADIENTS[key], slips)
    yield Message("Its gradients agree with ours.")
