"""What is being minimized: the chosen loss and penalty. A new one of either is an entry in a table here."""

from collections.abc import Callable, Sequence
from dataclasses import InitVar, dataclass, field, replace
from functools import cached_property
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from losslab.core.base import check
from losslab.core.base.arrays import Floats, Ints
from losslab.core.base.formula import parse
from losslab.core.base.messages import Message, Refusal
from losslab.core.base.numerals import brief
from losslab.core.fast.rounding import GuardedHinge, GuardedOneVsAll
from losslab.core.ml.hinges import Hinge
from losslab.core.ml.losses import Logistic, Loss, SmoothedSoftmax, Softmax, SquaredError, one_hot, sigmoid, softmax
from losslab.core.ml.margins import MarginLoss, margins
from losslab.core.ml.objective import Objective
from losslab.core.ml.penalties import L1, L2, ElasticNet, MaxNorm, Penalty

Made = TypeVar("Made")
AnyLoss = TypeVar("AnyLoss", bound=Loss)


class Reading(NamedTuple):
    """What a loss makes of a score, and its symbol."""

    symbol: str = "s"
    of: Callable[[Floats, Ints], Floats] = lambda scores, y: scores
    probability: Message | None = None  # its name, if it is one


@dataclass(frozen=True)
class Choice(Generic[Made]):
    """An entry in a table: its name on screen, how to make it, and the settings that it uses."""

    title: Message
    make: Callable[..., Made]
    settings: tuple[str, ...] = ()
    fixed: dict[str, object] = field(default_factory=dict)
    # Only a loss has the rest, and it can do without them.
    gradient_rule: Message = field(default_factory=lambda: Message("s is the “{name}” score."))
    reading: Reading = Reading()  # noqa: RUF009
    at_zero: str = ""  # the formula of the loss when every score is zero
    gradient_scale: Callable[[int], float] | None = None  # beside softmax's, by the number of classes
    work: int = 1  # how slow it is to map over a plane, beside the SVM loss

    def made_from(self, source: object) -> Made:
        return self.make(**self.fixed, **{name: getattr(source, name) for name in self.settings})


BALANCED = "balanced"
FIRST_FORMULA = "log(1 + exp(-m))"
WEIGHT_RANGE = 1e-9, 1e9
_HINGE_SETTINGS = ("margin", "include_correct", "mean_over_classes")

LOSSES: dict[str, Choice[Loss]] = {
    "svm": Choice(
        Message("SVM"),
        GuardedHinge,
        _HINGE_SETTINGS,
        gradient_rule=Message("s is the “{name}” score: +1 if it violates; if right, −1 per violation."),
        gradient_scale=lambda classes: classes / 2,
    ),
    "softmax": Choice(
        Message("Softmax"),
        lambda smoothing: SmoothedSoftmax(smoothing) if smoothing else Softmax(),
        ("smoothing",),
        gradient_rule=Message("s is the “{name}” score, and ∂Lᵢ/∂s is its p minus one-hot."),
        reading=Reading("p", lambda scores, y: softmax(scores), Message("softmax")),
        at_zero="ln\u00a0C",
        gradient_scale=lambda classes: 1,
    ),
    "squared_hinge": Choice(
        Message("Squared hinge"),
        GuardedHinge,
        _HINGE_SETTINGS,
        {"combine": "squares"},
        gradient_rule=Message("s is the “{name}” score: 2 × its violation; if right, −2 × all of them."),
        gradient_scale=lambda classes: classes / 2,
    ),
    "one_vs_all": Choice(
        Message("One-vs-all"),
        GuardedOneVsAll,
        ("margin", "mean_over_classes"),
        gradient_rule=Message("s is the “{name}” score: +1 if it violates, or −1 if it does and is right."),
        gradient_scale=lambda classes: 1,
    ),
    "structured": Choice(
        Message("Structured"),
        GuardedHinge,
        ("margin", "include_correct"),
        {"combine": "largest"},
        gradient_rule=Message(
            "s is the “{name}” score: +1 if it violates most (first of a tie); if right, −1 if another does."
        ),
        gradient_scale=lambda classes: 2,
        work=8,
    ),
    "logistic": Choice(
        Message("Logistic"),
        Logistic,
        gradient_rule=Message("s is the “{name}” score, and ∂Lᵢ/∂s is its sigmoid σ minus one-hot."),
        reading=Reading("σ", lambda scores, y: sigmoid(scores), Message("sigmoid")),
        at_zero="C\u00a0ln\u00a02",
        work=4,
    ),
    "squared_error": Choice(
        Message("Squared error"),
        SquaredError,
        gradient_rule=Message("s is the “{name}” score, and ∂Lᵢ/∂s is 2 × (s minus one-hot)."),
    ),
    "custom": Choice(
        Message("Custom"),
        lambda formula: MarginLoss(parse(formula)),
        ("formula",),
        gradient_rule=Message("s is the “{name}” score: −f′(m) of its margin; if right, the sum of every f′(m)."),
        reading=Reading("m", lambda scores, y: np.where(one_hot(y, scores.shape[1]), np.nan, margins(scores, y))),
        work=8,
    ),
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
    formula: str = FIRST_FORMULA
    smoothing: float = 0.0
    class_weights: tuple[float, ...] | str | None = None  # one for each class, or BALANCED
    class_sizes: InitVar[tuple[int, ...]] = ()  # in the training examples; the scene fills it in for BALANCED
    weights: tuple[float, ...] = field(init=False, repr=False)  # the class weights as numbers, if there are any

    def __post_init__(self, class_sizes: tuple[int, ...]) -> None:
        check.choose(self, "loss", LOSSES)
        check.number("margin", self.margin, least=0)
        check.flag("include_correct", self.include_correct)
        check.flag("mean_over_classes", self.mean_over_classes)
        check.choose(self, "penalty", PENALTIES)
        object.__setattr__(self, "lambda_", check.number("lambda", self.lambda_, least=0))
        check.number("beta", self.beta, least=0)
        check.positive("radius", self.radius)
        parse(check.spelt("formula", self.formula))
        check.number("smoothing", self.smoothing, least=0, most=1)
        object.__setattr__(self, "class_weights", given := _checked_weights(self.class_weights))
        object.__setattr__(self, "class_sizes", class_sizes)
        object.__setattr__(self, "weights", balanced(class_sizes) if isinstance(given, str) else given or ())
        object.__setattr__(self, "L", self.weighing(LOSSES[self.loss].made_from(self)))
        object.__setattr__(self, "R", PENALTIES[self.penalty].made_from(self))

    def weighing(self, loss: AnyLoss) -> AnyLoss:
        """Return a loss with these settings' class weights."""
        return replace(loss, class_weights=self.weights) if self.weights else loss

    def fitted(self, classes: int, training_labels: Callable[[], Ints]) -> "ObjectiveSettings":
        """Make sure that there is a weight for each of a scene's classes, and bring balanced ones up to date."""
        if self.class_weights == BALANCED:
            sizes = tuple(np.bincount(training_labels(), minlength=classes).tolist())
            return self if balanced(sizes) == self.weights else replace(self, class_sizes=sizes)
        if self.weights:
            check.items("class_weights", self.weights, classes)
        return self

    def require_defined(self, scores: Floats, y: Ints, names: Sequence[str]) -> None:
        """Refuse scores at which a typed formula has no value or no slope."""
        if not (isinstance(self.L, MarginLoss) and np.isfinite(scores).all()):
            return
        m, wrong = margins(scores, y), ~one_hot(y, scores.shape[1])
        for values, text in (
            (self.L.f(m), Message("The formula has no finite value at m = {m}, a margin of “{name}”.")),
            (self.L.df(m), Message("The formula has no finite slope at m = {m}, a margin of “{name}”.")),
        ):
            for example, klass in np.argwhere(wrong & ~np.isfinite(values))[:1].tolist():
                raise Refusal(text.template, m=brief(m[example, klass], 3), name=names[example])

    @property
    def flaw(self) -> Message | None:
        """Why the loss makes no bowl, if it does not."""
        if not self.L.defined:
            return Message("This formula is undefined at some margins.")
        if not self.L.convex:
            return Message("This formula is not convex.")
        return None if self.L.never_negative else Message("This formula goes below zero, and may fall for ever.")

    @property
    def entry(self) -> Choice[Loss]:
        return LOSSES[self.loss]

    @cached_property
    def svm(self) -> Hinge:
        """The SVM loss under these settings, whichever loss is chosen."""
        return self.weighing(GuardedHinge(self.margin, "sum", self.include_correct, self.mean_over_classes))

    @cached_property
    def softmax(self) -> Loss:
        """The softmax loss to set beside the SVM's. It is smoothed only while it is the chosen one."""
        return self.L if self.loss == "softmax" else self.weighing(Softmax())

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
        return self.R.square_share * self.lambda_


def balanced(sizes: tuple[int, ...]) -> tuple[float, ...]:
    """Return N / (C n_c), as scikit-learn does, so that every class weighs the same in all. An empty one gets 1."""
    present = sum(map(bool, sizes))
    return tuple(sum(sizes) / (present * size) if size else 1.0 for size in sizes)


def _checked_weights(given: object) -> tuple[float, ...] | str | None:
    if given is None:
        return None
    if isinstance(given, str):
        return check.choice("class_weights", given, [BALANCED])
    entries = enumerate(check.vector("class_weights", given).tolist())
    return tuple(check.number(f"class_weights[{i}]", weight, *WEIGHT_RANGE) for i, weight in entries)
