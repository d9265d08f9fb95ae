"""How a scene is optimized: the method by name, and its settings. A new method is an entry in the table here."""

from dataclasses import dataclass

from losslab.core.base import check
from losslab.core.base.messages import Message
from losslab.core.ml.optimizers import SGD, Adam, Momentum, Optimizer


@dataclass(frozen=True)
class Method:
    title: Message
    optimizer: Optimizer | None = None  # a search has none, as it uses no gradient
    step_factor: float = 1.0  # its automatic step size, times the curvature
    is_local: bool = False  # whether a search tries changes to the best weights, not new ones

    @property
    def uses_gradient(self) -> bool:
        return self.optimizer is not None


METHODS = {
    "sgd": Method(Message("Plain descent"), SGD(), step_factor=20),
    "momentum": Method(Message("Momentum"), Momentum(), step_factor=4),
    "adam": Method(Message("Adam"), Adam()),
    "random": Method(Message("Random search")),
    "local": Method(Message("Random local search"), is_local=True),
}


@dataclass(frozen=True)
class OptimizerSettings:
    """How to descend."""

    method: str = "sgd"
    step_size: float = 0.1
    batch: int = 0  # examples in a step; 0 means all
    iterations: int = 0  # steps in a run; 0 means no end
    decay: bool = False  # whether the step shrinks towards the end of the run
    replacement: bool = False  # draw each batch afresh, rather than shuffling once an epoch
    spread: float = 0.0  # the weight scale at the start; 0 means too tiny to matter
    automatic: bool = False  # whether the step size and the iterations follow the data

    def __post_init__(self) -> None:
        check.choose(self, "method", METHODS)
        check.positive("step_size", self.step_size)
        check.number("spread", self.spread, least=0, most=1_000_000)
        for name in ("batch", "iterations"):
            object.__setattr__(self, name, check.whole(name, getattr(self, name)))
        for name in ("decay", "replacement", "automatic"):
            check.flag(name, getattr(self, name))

    @property
    def entry(self) -> Method:
        return METHODS[self.method]

    @property
    def uses_gradient(self) -> bool:
        return self.entry.uses_gradient

    @property
    def rule(self) -> Optimizer:
        """The update rule, for a method that follows the gradient."""
        return self.entry.optimizer or SGD()

    def schedule(self, count: int) -> float:
        """Linear decay: the share of the step size to use after `count` steps. Short late steps average out noise."""
        return max(1 - count / self.iterations, 0.01) if self.decay and self.iterations else 1.0
