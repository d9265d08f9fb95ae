"""What is being minimized: the chosen loss and penalty. A new one of either is an entry in a table here."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Generic, TypeVar

from losslab.core.base import check
from losslab.core.base.messages import Message
from losslab.core.fast.rounding import GuardedHinge, GuardedOneVsAll
from losslab.core.ml.hinges import Hinge
from losslab.core.ml.losses import Loss, Softmax
from losslab.core.ml.objective import Objective
from losslab.core.ml.penalties import L1, L2, ElasticNet, MaxNorm, Penalty

Made = TypeVar("Made")


@dataclass(frozen=True)
class Choice(Generic[Made]):
    """An entry in a table: its name on screen, how to make it, and the settings that it uses."""

    title: Message
    make: Callable[..., Made]
    settings: tuple[str, ...] = ()
    fixed: dict[str, object] = field(default_factory=dict)

    def made_from(self, source: object) -> Made:
        return self.make(**self.fixed, **{name: getattr(source, name) for name in self.settings})


_HINGE_SETTINGS = ("margin", "include_correct", "mean_over_classes")

LOSSES: dict[str, Choice[Loss]] = {
    "svm": Choice(Message("SVM"), GuardedHinge, _HINGE_SETTINGS),
    "softmax": Choice(Message("Softmax"), Softmax),
    "squared_hinge": Choice(Message("Squared hinge"), GuardedHinge, _HINGE_SETTINGS, {"combine": "squares"}),
    "one_vs_all": Choice(Message("One-vs-all"), GuardedOneVsAll, ("margin", "mean_over_classes")),
    "structured": Choice(Message("Structured"), GuardedHinge, ("margin", "include_correct"), {"combine": "largest"}),
}

PENALTIES: dict[str, Choice[Penalty]] = {
    "none": Choice(Message("None"), Penalty),
    "l2": Choice(Message("L2"), L2),
    "l1": Choice(Message("L1"), L1),
    "elastic": Choice(Message("Elastic net"), ElasticNet, ("beta",)),
    "max_norm": Choice(Message("Max norm"), MaxNorm, ("radius",)),
}


@dataclass(frozen=True)
class ObjectiveSettings(Objective):
    """An objective chosen by name. Settings that the present choices do not use are kept."""

    L: Loss = field(init=False, compare=False, repr=False)
    R: Penalty = field(init=False, compare=False, repr=False)
    loss: str = "svm"
    margin: float = 1.0
    include_correct: bool = False
    mean_over_classes: bool = False
    penalty: str = "none"
    beta: float = 1.0
    radius: float = 3.0

    def __post_init__(self) -> None:
        check.choose(self, "loss", LOSSES)
        check.number("margin", self.margin, least=0)
        check.flag("include_correct", self.include_correct)
        check.flag("mean_over_classes", self.mean_over_classes)
        check.choose(self, "penalty", PENALTIES)
        object.__setattr__(self, "lambda_", check.number("lambda", self.lambda_, least=0))
        check.number("beta", self.beta, least=0)
        check.positive("radius", self.radius)
        object.__setattr__(self, "L", LOSSES[self.loss].made_from(self))
        object.__setattr__(self, "R", PENALTIES[self.penalty].made_from(self))

    @cached_property
    def svm(self) -> Hinge:
        """The SVM loss under these settings, whichever loss is chosen."""
        return GuardedHinge(self.margin, "sum", self.include_correct, self.mean_over_classes)

    @property
    def hinge(self) -> Hinge:
        """The hinges that decide which scores violate the margin."""
        return self.L if isinstance(self.L, Hinge) else self.svm

    @property
    def uses_lambda(self) -> bool:
        return self.R.has_cost

    @property
    def square_strength(self) -> float:
        """The factor in front of sum(W^2) in the total."""
        return {"l2": 1.0, "elastic": self.beta}.get(self.penalty, 0.0) * self.lambda_
