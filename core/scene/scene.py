"""The scene: the whole document. It is frozen, so an edit makes a new one and threads can share it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from losslab.core.base import check
from losslab.core.base.arrays import Flags, Floats, Ints, largest
from losslab.core.base.messages import Message, Refusal
from losslab.core.data import limits
from losslab.core.data.dataset import Dataset, Source
from losslab.core.data.pipeline import Prepared
from losslab.core.fast.examples import Examples, feature_name
from losslab.core.fast.network import Network
from losslab.core.ml.losses import Softmax
from losslab.core.ml.objective import Evaluation
from losslab.core.ml.optimizers import State
from losslab.core.scene.kinds import ModelKind, kind_of
from losslab.core.scene.objective import ObjectiveSettings
from losslab.core.scene.optimizer_settings import OptimizerSettings
from losslab.core.scene.ready import require_memory
from losslab.core.scene.surface import Surface
from losslab.core.scene.transforms import Transform
from losslab.core.scene.views.classifier import ClassifierView
from losslab.core.scene.views.compare import CompareView
from losslab.core.scene.views.gradients import GradientsView
from losslab.core.scene.views.landscape import LandscapeView
from losslab.core.scene.views.paths import PathsView
from losslab.core.scene.views.race import RaceView
from losslab.core.scene.views.regularization import RegularizationView

BIAS = -1  # the column that stands for a class's bias
FEW = 5  # how many examples are drawn one by one
MOST_ON_DATA = 1e15
MOST_CLASSES = limits.MOST_CLASSES
# The fields that hold a page's own settings.
PAGE_VIEWS = ("compare", "classifier", "regularization", "landscape", "gradients", "paths", "race")
NO_EXAMPLES = Message("The scene is a surface of two parameters, with no examples or weights.")


class Weight(NamedTuple):
    """The place of one parameter: W[row, column], or b[row] if the column is BIAS."""

    row: int
    column: int


@dataclass(frozen=True)
class View:
    """What is selected, and the settings that change the picture but not the loss."""

    examples: tuple[int, ...] = (0,)  # the selected example first, then those selected before it
    weight: Weight = Weight(0, 0)  # noqa: RUF009
    second_weight: Weight = Weight(1, 0)  # noqa: RUF009
    contour: bool = False
    overlay: bool = False
    chord: bool = False
    temperature: float = 1.0
    show_target: bool = False
    target: tuple[float, ...] | None = None  # None means the loss's own target
    jiggle: float = 0.5
    shakes: int = 0  # how often Shake was pressed: each press draws new noise

    def __post_init__(self) -> None:
        for name in ("contour", "overlay", "chord", "show_target"):
            check.flag(name, getattr(self, name))
        check.number("temperature", self.temperature, least=0.001, most=1000)
        check.number("jiggle", self.jiggle, least=0, most=1_000_000)
        object.__setattr__(self, "shakes", check.whole("shakes", self.shakes))

    @property
    def example(self) -> int:
        return self.examples[0]


class Record(NamedTuple):
    """A point on the learning curves."""

    step: int
    data_loss: float | None  # None once another loss has been chosen
    penalty: float
    training_accuracy: float
    validation_accuracy: float | None


@dataclass(frozen=True, eq=False)
class Step:
    """Where a descent stands after `count` steps."""

    count: int
    model: Network
    states: Sequence[State] = ()  # the optimizer's, for each parameter
    history: tuple[Record, ...] = ()
    loss: float = 0.0  # on the batch that the next step will use


@dataclass(frozen=True, eq=False)
class Run:
    """How far training has come."""

    steps: int = 0
    states: Sequence[State] = ()
    trail: tuple[Step, ...] = ()  # the steps shown since the descent began
    history: tuple[Record, ...] = ()
    path: Floats | None = None  # on a surface: the start and every step


@dataclass(frozen=True)
class Views:
    """What the pages show of the scene. Nothing here changes a score or a loss."""

    shared: View = field(default_factory=View)
    compare: CompareView = field(default_factory=CompareView)
    classifier: ClassifierView = field(default_factory=ClassifierView)
    regularization: RegularizationView = field(default_factory=RegularizationView)
    landscape: LandscapeView = field(default_factory=LandscapeView)
    gradients: GradientsView = field(default_factory=GradientsView)
    paths: PathsView = field(default_factory=PathsView)
    race: RaceView = field(default_factory=RaceView)


@dataclass(frozen=True, eq=False)
class Scene:
    classes: tuple[str, ...]
    examples: Examples  # as they reach the last layer
    model: Network
    objective: ObjectiveSettings = field(default_factory=ObjectiveSettings)
    optimizer: OptimizerSettings = field(default_factory=OptimizerSettings)
    seed: int = 0
    title: str = ""
    run: Run = field(default_factory=Run)
    views: Views = field(default_factory=Views)
    data: Prepared | None = None  # the data set to train on, of which `examples` are then a sample
    inputs: Examples | None = None  # the examples before the transform and the hidden layers, if there are any
    transform: Transform = field(default_factory=Transform)
    surface: Surface | None = None  # a loss of two parameters, which takes the place of examples

    def __post_init__(self) -> None:
        for examples in filter(None, (self.examples, self.inputs)):
            examples.x.flags.writeable = examples.y.flags.writeable = False
        for array in self.model.parameters:
            array.flags.writeable = False
        object.__setattr__(self, "objective", self.objective.fitted(len(self.classes), self._training_labels))

    def _training_labels(self) -> Ints:
        return self.data.dataset.y[self.data.parts.train] if self.data else self.examples.y

    def __repr__(self) -> str:
        if surface := self.surface:
            return f"<Scene: surface {surface.name} from {surface.start}, {self.optimizer.method}>"
        shape = f"x {self.raw_examples.x.shape}, W {self.W.shape}"
        title = f" {self.title!r}" * bool(self.title)
        return f"<Scene{title}: {shape}, {self.objective.loss} loss {self.result.total:.4g}, step {self.run.steps}>"

    @property
    def W(self) -> Floats:
        """The last layer's weights, (C, D)."""
        return self.model.W

    @property
    def b(self) -> Floats:
        return self.model.b

    @property
    def path(self) -> Floats | None:
        """The start and every step, (steps + 1, 2), once a surface has been trained on."""
        return self.run.path

    @property
    def kind(self) -> ModelKind:
        return kind_of(self.model)

    @property
    def view(self) -> View:
        return self.views.shared

    @cached_property
    def result(self) -> Evaluation:
        """The chosen loss, and its gradient by the last layer."""
        last = self.objective.evaluate(self.model.head, self.examples, self.examples.y)
        beneath = self.objective.cost(*self.model.weights[:-1])
        return replace(last, penalty=last.penalty + beneath) if beneath else last

    def with_settings(self, **changes: Any) -> "Scene":
        """Change what no score or loss depends on, such as the view, and keep what has been worked out."""
        scene = replace(self, **changes)
        vars(scene).update({name: value for name, value in vars(self).items() if name not in vars(scene)})
        return scene

    def with_views(self, **views: Any) -> "Scene":
        return self.with_settings(views=replace(self.views, **views))

    def with_run(self, **changes: Any) -> "Scene":
        return self.with_settings(run=replace(self.run, **changes))

    @property
    def raw_examples(self) -> Examples:
        """The examples as the user gave them."""
        return self.examples if self.inputs is None else self.inputs

    @cached_property
    def network_input(self) -> Examples:
        """The examples as they reach the first layer."""
        return self.examples if self.inputs is None else self.transform.applied_to(self.inputs)

    @property
    def in_training(self) -> Flags:
        """Which of the examples a statistic may be taken from: one picked from another split is only for looking at."""
        if self.data is None or self.examples.rows is None:
            return np.ones(len(self.examples), bool)
        training = np.isin(self.examples.rows, self.data.parts.train)
        return training if training.any() else ~training  # a hand-written file may list only others

    def with_examples(self, raw: Examples) -> "Scene":
        examples = self.transform.applied_to(raw)
        if not self.model.is_linear:
            names = tuple(feature_name(unit, "h") for unit in range(self.W.shape[1]))
            examples = replace(examples, x=self.model.body.scores(examples), features=names)
        return replace(self, examples=examples, inputs=None if examples is raw else raw)

    def with_model(self, model: Network) -> "Scene":
        scene = replace(self, model=model.astype(float))
        return scene if scene.model.body == self.model.body else scene.with_examples(self.raw_examples)

    def with_head(self, W: Floats, b: Floats) -> "Scene":
        """Set the last layer."""
        return replace(self, model=self.model.with_head(W, b))

    @property
    def model_kind(self) -> tuple[object, ...]:
        """What the model is, apart from its numbers."""
        return self.transform, self.model.widths, *map(type, self.model.layers)

    def scores_at(self, points: Floats) -> Floats:
        """Return the scores of any points (N, D), given like the scene's own examples."""
        return self.model.scores(self.transform(points))

    @cached_property
    def svm_losses(self) -> Floats:
        if self.objective.loss == "svm":
            return self.result.losses
        return self.objective.svm(self.result.scores, self.examples.y)

    @cached_property
    def softmax_losses(self) -> Floats:
        if self.objective.loss == "softmax":
            return self.result.losses
        return Softmax()(self.result.scores, self.examples.y)

    @property
    def step(self) -> Step:
        return Step(self.run.steps, self.model, self.run.states, self.run.history)

    def at(self, step: Step, trail: tuple[Step, ...]) -> "Scene":
        return replace(self, run=Run(step.count, step.states, trail, step.history)).with_model(step.model)

    def as_dataset(self) -> Dataset:
        if self.data:
            return self.data.dataset
        return Dataset(
            self.title, Source(), "", self.raw_examples.x, self.raw_examples.y, self.classes, self.raw_examples.features
        )

    def require_examples(self) -> None:
        if self.surface:
            raise Refusal(NO_EXAMPLES.template)

    def require_direct_features(self) -> None:
        if self.inputs is not None:
            raise Refusal("These features come from a transform or a hidden layer, so they cannot be changed here.")

    def require_own_examples(self) -> None:
        if self.data:
            raise Refusal("These examples belong to a data set. To change them, first copy them into the scene.")

    @property
    def few(self) -> list[int]:
        """The examples to draw one by one: those selected last, made up with the first ones."""
        wanted = dict.fromkeys([*self.view.examples, *range(min(FEW, len(self.examples)))])
        return sorted(list(wanted)[:FEW])

    def value(self, weight: Weight) -> float:
        return float(self.b[weight.row] if weight.column == BIAS else self.W[weight])

    def gradient(self, weight: Weight) -> float:
        return float(self.result.db[weight.row] if weight.column == BIAS else self.result.dW[weight])

    def rates(self, weight: Weight) -> Floats:
        """Return how fast each example's score for the weight's class moves with that weight."""
        return np.ones(len(self.examples)) if weight.column == BIAS else self.examples.x[:, weight.column]

    def name(self, weight: Weight) -> str:
        if weight.column == BIAS:
            return f"b[{self.classes[weight.row]}]"
        return f"W[{self.classes[weight.row]}, {self.examples.features[weight.column]}]"

    def described(self, weight: Weight) -> Message:
        name = self.name(weight)
        return Message("bias {name}", name=name) if weight.column == BIAS else Message("weight {name}", name=name)

    def trainable(self) -> "Scene":
        """Return the scene itself, unless it is on a data set and its numbers would overflow float32 there."""
        objective = self.objective
        settings = objective.margin, objective.lambda_, objective.R.square_share
        if self.data and max(*settings, *map(largest, self.model.parameters)) > MOST_ON_DATA:
            raise Refusal("A data set is trained in float32, so its weights, margin, λ and β can be at most 1e15.")
        return self

    def checked(self) -> "Scene":
        """Return the scene itself, unless its numbers are too large to calculate with, or it cannot be trained."""
        if not self.surface:
            self.optimizer.require_classifier_method()
        if self.data and self.kind.limits_memory and self.optimizer.uses_gradient:
            require_memory(self.model, min(self.optimizer.batch or len(self.data.raw), len(self.data.parts.train)))
        with np.errstate(all="ignore"):
            result = self.result
            size = largest(result.scores)
            numbers: list[Any] = [size, result.total, result.dW]
            if max(size, self.objective.margin) > 1e290:  # only then can another loss overflow
                numbers += [self.svm_losses.sum(), self.softmax_losses.sum()]
        if not all(np.isfinite(number).all() for number in numbers):
            self.objective.require_defined(result.scores, self.examples.y, self.examples.names)
            raise Refusal("These numbers are too large: the scores or the loss would overflow.")
        return self
