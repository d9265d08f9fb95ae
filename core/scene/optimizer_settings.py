"""How a scene is optimized: the method by name, and its settings. A new method is an entry in the table here."""

from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple

from losslab.core.base import check
from losslab.core.base.messages import Message, Refusal
from losslab.core.ml import schedules
from losslab.core.ml.optimizers import SGD, AdaGrad, Adam, AdamW, Momentum, Nesterov, Newton, Optimizer, RMSProp


@dataclass(frozen=True)
class Hyperparameter:
    title: Message
    symbol: str  # if it has a usual one
    meaning: Message
    low: float  # the ends of its slider
    high: float
    is_share: bool = False  # whether it is the share of a memory that is kept: from 0 up to, but not, 1
    least: float = 0.0  # that can be typed

    def checked(self, key: str, value: object) -> float:
        number = check.number(key, value, self.least, 1e15)
        if self.is_share and number >= 1:
            raise Refusal('"{key}" must be below 1, not {value}.', key=key, value=value)
        return number


HYPERPARAMETERS = {
    "momentum": Hyperparameter(
        Message("Momentum"), "ρ", Message("The share of the velocity that each step keeps"), 0, 0.99, is_share=True
    ),
    "alpha": Hyperparameter(
        Message("Square memory"),
        "α",
        Message("The share of the squared gradient's running mean that each step keeps"),
        0,
        0.999,
        is_share=True,
    ),
    "beta1": Hyperparameter(
        Message("Mean memory"),
        "β₁",
        Message("The share of the gradient's running mean that each step keeps"),
        0,
        0.99,
        is_share=True,
    ),
    "beta2": Hyperparameter(
        Message("Square memory"),
        "β₂",
        Message("The share of the squared gradient's running mean that each step keeps"),
        0,
        0.9999,
        is_share=True,
    ),
    "eps": Hyperparameter(
        Message("Epsilon"),
        "ε",
        Message("Added to the root that divides the step, so that it is never zero"),
        1e-10,
        1,
        least=1e-30,  # float32 must not round it to zero
    ),
    "weight_decay": Hyperparameter(
        Message("Weight decay"),
        "",
        Message("Pulls every weight and bias towards zero. It is not counted in the loss"),
        1e-5,
        10,
    ),
}


class ScheduleChoice(NamedTuple):
    title: Message
    shape: schedules.Schedule


SCHEDULES = {
    "constant": ScheduleChoice(Message("Constant"), schedules.constant),
    "linear": ScheduleChoice(Message("Linear decay"), schedules.linear),
    "step": ScheduleChoice(Message("Step decay"), schedules.step),
    "cosine": ScheduleChoice(Message("Cosine decay"), schedules.cosine),
}


@dataclass(frozen=True)
class Method:
    title: Message
    optimizer: Optimizer | None = None  # with its defaults; a search has none, as it uses no gradient
    step_factor: float = 1.0  # its automatic step size times the curvature, or times its root if scale-invariant
    is_local: bool = False  # whether a search tries changes to the best weights, not new ones

    @property
    def uses_gradient(self) -> bool:
        return self.optimizer is not None

    @property
    def uses_hessian(self) -> bool:
        """Such a method runs only on a surface."""
        return self.optimizer is not None and self.optimizer.uses_hessian

    @property
    def hyperparameters(self) -> tuple[str, ...]:
        """The keys of `HYPERPARAMETERS` that its rule has."""
        if self.optimizer is None or self.uses_hessian:
            return ()
        return tuple(key for key in HYPERPARAMETERS if key in {each.name for each in fields(self.optimizer)})


METHODS = {
    "sgd": Method(Message("Plain descent"), SGD(), step_factor=20),
    "momentum": Method(Message("Momentum"), Momentum(), step_factor=4),
    "nesterov": Method(Message("Nesterov"), Nesterov(), step_factor=4),
    "adagrad": Method(Message("AdaGrad"), AdaGrad(), step_factor=5),
    "rmsprop": Method(Message("RMSProp"), RMSProp(), step_factor=0.5),
    "adam": Method(Message("Adam"), Adam()),
    "adamw": Method(Message("AdamW"), AdamW()),
    "newton": Method(Message("Newton's method"), Newton()),
    "random": Method(Message("Random search")),
    "local": Method(Message("Random local search"), is_local=True),
}


def classifier_methods() -> dict[str, Method]:
    """Return the methods that can train a classifier."""
    return {key: method for key, method in METHODS.items() if not method.uses_hessian}


@dataclass(frozen=True)
class OptimizerSettings:
    """How to descend. A hyperparameter of None is the method's default, and one that it does not use is kept."""

    method: str = "sgd"
    step_size: float = 0.1
    batch: int = 0  # examples in a step; 0 means all
    iterations: int = 0  # steps in a run; 0 means no end
    decay: bool = False  # whether the schedule is linear, if none is named
    replacement: bool = False  # draw each batch afresh, rather than shuffling once an epoch
    spread: float = 0.0  # the weight scale at the start; 0 means too tiny to matter
    automatic: bool = False  # whether the step size and the iterations follow the data
    momentum: float | None = None
    alpha: float | None = None
    beta1: float | None = None
    beta2: float | None = None
    eps: float | None = None
    weight_decay: float | None = None
    schedule: str | None = None
    warmup: int = 0  # steps over which the step size first rises

    def __post_init__(self) -> None:
        check.choose(self, "method", METHODS)
        check.positive("step_size", self.step_size)
        check.number("spread", self.spread, least=0, most=1_000_000)
        for name in ("batch", "iterations", "warmup"):
            object.__setattr__(self, name, check.whole(name, getattr(self, name)))
        for name in ("decay", "replacement", "automatic"):
            check.flag(name, getattr(self, name))
        for name, value in self.given_hyperparameters.items():
            object.__setattr__(self, name, HYPERPARAMETERS[name].checked(name, value))
        if self.schedule is not None:
            check.choose(self, "schedule", SCHEDULES)

    @property
    def entry(self) -> Method:
        return METHODS[self.method]

    @property
    def uses_gradient(self) -> bool:
        return self.entry.uses_gradient

    @property
    def given_hyperparameters(self) -> dict[str, Any]:
        return {name: value for name in HYPERPARAMETERS if (value := getattr(self, name)) is not None}

    @property
    def rule(self) -> Optimizer:
        """The update rule with its hyperparameters, for a method that follows the gradient."""
        given = {
            name: value for name, value in self.given_hyperparameters.items() if name in self.entry.hyperparameters
        }
        return replace(self.entry.optimizer or SGD(), **given)

    @property
    def hyperparameters(self) -> dict[str, float]:
        """The values that the method runs with."""
        rule = self.rule
        return {name: getattr(rule, name) for name in self.entry.hyperparameters}

    @property
    def schedule_name(self) -> str:
        return self.schedule or ("linear" if self.decay else "constant")

    @property
    def decays(self) -> bool:
        return SCHEDULES[self.schedule_name].shape(1) < 1

    def step_share(self, count: int) -> float:
        """Return the share of the step size that the schedule allows after `count` steps."""
        return schedules.share(SCHEDULES[self.schedule_name].shape, count, self.iterations, self.warmup)

    def require_classifier_method(self) -> None:
        if self.entry.uses_hessian:
            raise Refusal(
                '{method} needs the Hessian, so it runs only on a "surface" of two parameters. Choose from {choices}.',
                method=self.entry.title,
                choices=", ".join(classifier_methods()),
            )
