"""Marking the update rules of optim.py, each (w, dw, config) -> next_w, config."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator

from losslab.core.base.arrays import Floats
from losslab.core.base.messages import Message
from losslab.core.base.numerals import brief
from losslab.core.ml.optimizers import SGD, Adam, Momentum, Nesterov, RMSProp
from losslab.core.teaching.checking.comparing import (
    Slips,
    as_array,
    close,
    expect,
    factor_between,
    parts,
    round_numbers,
)
from losslab.core.teaching.checking.marks import Finding, Verdict, unfinished, wrong
from losslab.core.teaching.checking.solution import Solution

Config = dict[str, Any]
Step = Callable[[Floats, Config], tuple[Floats, Config]]  # from dw and the config: the change of w, and the new state
TINY, LARGE = 1e-16, 0.3  # for epsilon: hidden while all else is checked, and plain to see
MISTAKES = {
    "uphill": Message("It steps up the gradient: the sign is flipped."),
    "old-state": Message("It steps with the old {name}: update that first."),
    "nesterov": Message("This is Nesterov's rule. Plain momentum steps by the new velocity alone."),
    "velocity-convention": Message("The assignment's velocity holds the learning rate and the minus sign."),
    "no-bias-correction": Message("It leaves out the bias correction of m and v."),
    "no-power": Message("The bias correction lacks the power t: divide by 1 − beta ** t."),
    "late-t": Message("The bias correction uses the old t: add 1 to t first."),
    "stores-corrected": Message("It stores the bias-corrected {name}. Keep the uncorrected one in config."),
    "state-not-stored": Message("It does not store the new {name} in config, so the next step starts from the old."),
    "no-epsilon": Message("A gradient of 0 gives 0 / 0: add config['epsilon'] to the denominator."),
    "epsilon-ignored": Message("It does not add config['epsilon'] to the denominator."),
    "default": Message("The default of {name} is {theirs}, but the assignment's is {ours}."),
}


def _named(key: str, **values: object) -> Finding:
    return Finding(key, MISTAKES[key].given(**values))


def _sgd(dw: Floats, config: Config) -> tuple[Floats, Config]:
    return SGD().step(0, dw, (), config["learning_rate"])[0], {}


def _momentum(dw: Floats, config: Config, rule: type[Momentum] = Momentum) -> tuple[Floats, Config]:
    rate = config["learning_rate"]  # the assignment's velocity is ours times minus this
    change, (velocity,) = rule(config["momentum"]).step(0, dw, (config.get("velocity", 0) / -rate,), rate)
    return change, {"velocity": -rate * velocity}


def _rmsprop(dw: Floats, config: Config) -> tuple[Floats, Config]:
    rule = RMSProp(config["decay_rate"], config["epsilon"])
    change, (cache,) = rule.step(0, dw, (config.get("cache", 0),), config["learning_rate"])
    return change, {"cache": cache}


def _adam(dw: Floats, config: Config) -> tuple[Floats, Config]:
    rule, keys = Adam(config["beta1"], config["beta2"], config["epsilon"]), ("m", "v", "t")
    change, state = rule.step(0, dw, tuple(config.get(key, 0) for key in keys), config["learning_rate"])
    return change, dict(zip(keys, state, strict=True))


@dataclass(frozen=True)
class Rule:
    step: Step
    defaults: Config
    working: str
    trial: Config  # unlike the defaults, so that a number written into the code shows


RULES = {
    "sgd": Rule(_sgd, {"learning_rate": 1e-2}, "next_w = w - learning_rate * dw", {}),
    "sgd_momentum": Rule(
        _momentum,
        {"learning_rate": 1e-2, "momentum": 0.9},
        "velocity = momentum * velocity - learning_rate * dw; next_w = w + velocity",
        {"momentum": 0.8},
    ),
    "rmsprop": Rule(
        _rmsprop,
        {"learning_rate": 1e-2, "decay_rate": 0.99, "epsilon": 1e-8},
        "cache = decay_rate * cache + (1 - decay_rate) * dw**2; "
        "next_w = w - learning_rate * dw / (sqrt(cache) + epsilon)",
        {"decay_rate": 0.8, "epsilon": TINY},
    ),
    "adam": Rule(
        _adam,
        {"learning_rate": 1e-3, "beta1": 0.9, "beta2": 0.999, "epsilon": 1e-8},
        "t += 1; m = beta1 * m + (1 - beta1) * dw; v = beta2 * v + (1 - beta2) * dw**2; "
        "next_w = w - learning_rate * (m / (1 - beta1**t)) / (sqrt(v / (1 - beta2**t)) + epsilon)",
        {"beta1": 0.6, "beta2": 0.8, "epsilon": TINY},
    ),
}


def update_rule(solution: Solution, name: str, rng: Generator) -> Iterator[Message]:
    rule = RULES[name]
    settings = {"learning_rate": 0.5} | rule.trial
    w, dw = round_numbers(rng, 3), round_numbers(rng, 3)
    state = {key: 2 if key == "t" else np.abs(round_numbers(rng, 3)) for key in rule.step(dw, settings)[1]}
    _compare(solution, name, w, dw, settings | state, settings | state)  # in the middle of a run, as the notebook does
    # The 2017 handout starts Adam's t at 1, and its notebook still expects t to be raised before it is used.
    start = {"t": 1} if "t" in state and _theirs(solution, name, w, dw, settings)[1].get("t") == 2 else {}
    for shape in ((4, 5), (2, 3, 2, 2)):
        theirs, ours = settings, settings | start
        for _ in range(3):
            theirs, ours = _compare(
                solution, name, rng.standard_normal(shape), rng.standard_normal(shape), theirs, ours
            )
    yield Message("Its steps agree with ours.")
    if start:
        yield Message("Its t starts at 1, as in the 2017 handout, so its first step uses t = 2. The paper starts at 0.")
    yield from _try_defaults(solution, name, w, dw, start)
    if "epsilon" in settings:
        yield from _try_epsilon(solution, name, w, dw, settings | start | {"epsilon": LARGE})


def _theirs(solution: Solution, name: str, w: Floats, dw: Floats, config: Config | None) -> tuple[Floats, Config]:
    """A rule may update w in place, as the assignment says."""
    returned = solution.call(name, {"w": w, "dw": dw, "config": deepcopy(config)}, writable=("w", "dw"))
    next_w, after = parts(returned, ("next_w", "config"))
    next_w = as_array("next_w", next_w, w.shape)
    if not isinstance(after, dict):
        raise wrong("returns", Message("It must return {names}.", names="next_w, config"))
    return next_w, after


def _compare(
    solution: Solution, name: str, w: Floats, dw: Floats, theirs: Config, ours: Config
) -> tuple[Config, Config]:
    """Take a step with each one's own config, and return both anew."""
    rule = RULES[name]
    (next_w, after), (change, state) = _theirs(solution, name, w, dw, theirs), rule.step(dw, ours)
    if np.array_equal(next_w, w):
        raise unfinished(Message("Not implemented yet: w does not move."))
    inputs = {"w": w, "dw": dw, **ours}
    slips = [(w + slip, finding) for slip, finding in _slips(name, dw, ours, change, state)]
    expect("next_w", next_w, w + change, inputs, rule.working, slips)
    for key, value in state.items():
        old = np.asarray(ours.get(key, 0 * value))
        slips = [(old, _named("state-not-stored", name=key))]
        if beta := {"m": "beta1", "v": "beta2"}.get(key):
            slips += [(value / (1 - ours[beta] ** state["t"]), _named("stores-corrected", name=key))]
        expect(key, after.get(key, old), np.asarray(value), inputs, rule.working, slips)
    return after, ours | state


def _slips(name: str, dw: Floats, config: Config, change: Floats, state: Config) -> Slips:
    rate = config["learning_rate"]
    yield -change, _named("uphill")
    if "velocity" in config:
        yield config["velocity"], _named("old-state", name="velocity")
        yield _momentum(dw, config, Nesterov)[0], _named("nesterov")
        yield -rate * (config["momentum"] * config["velocity"] + dw), _named("velocity-convention")
    if "cache" in config:
        yield -rate * dw / np.sqrt(config["cache"]), _named("old-state", name="cache")
    if "t" in config:
        yield -rate * state["m"] / np.sqrt(state["v"]), _named("no-bias-correction")
        yield _adam(dw, config | {"t": 0})[0], _named("no-power")
        yield _adam(dw, config | {"t": config["t"] - 1})[0], _named("late-t")


def _try_defaults(solution: Solution, name: str, w: Floats, dw: Floats, start: Config) -> Iterator[Message]:
    rule = RULES[name]
    next_w, after = _theirs(solution, name, w, dw, None)
    settings = rule.defaults | start
    if "learning_rate" not in after and (factor := factor_between(next_w - w, rule.step(dw, settings)[0])):
        after["learning_rate"] = round(factor * settings["learning_rate"], 7)  # a default that it does not store
    for key, ours in rule.defaults.items():
        if (theirs := float(as_array(key, after.get(key, ours), ()))) != ours:
            changed = _named("default", name=key, theirs=brief(theirs), ours=brief(ours))
            if key not in ("learning_rate", "epsilon"):  # the notebook sets the first, and the second hardly matters
                raise Verdict("wrong", changed)
            settings[key] = theirs
            yield changed.message
    if not close(next_w - w, change := rule.step(dw, settings)[0], 1e-2):  # loosely, wherever epsilon goes
        expect("next_w", next_w, w + change, {"w": w, "dw": dw, **settings}, rule.working)


def _try_epsilon(solution: Solution, name: str, w: Floats, dw: Floats, config: Config) -> Iterator[Message]:
    """The course's notes, its slides and Adam's paper put epsilon in different places, and each of them passes."""
    if not np.isfinite(_theirs(solution, name, w, 0 * dw, config)[0]).all():
        raise Verdict("unstable", _named("no-epsilon"))
    change = _theirs(solution, name, w, dw, config)[0] - w
    ours, state = RULES[name].step(dw, config)
    if close(change, ours):
        return
    square, corrected = state["v" if "v" in state else "cache"], 1 - config.get("beta2", 0) ** state.get("t", 1)
    top = RULES[name].step(dw, config | {"epsilon": 0})[0] * np.sqrt(square / corrected)
    places = [np.sqrt(square / corrected + LARGE), (np.sqrt(square) + LARGE) / np.sqrt(corrected)]
    places += [np.sqrt((square + LARGE) / corrected)]
    if not any(close(change, top / bottom) for bottom in places):
        raise Verdict("wrong", _named("epsilon-ignored"))
    yield Message("Its epsilon is in another usual place than ours, which changes the steps very little.")
