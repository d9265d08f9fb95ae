"""The usual losses as curves of the margin m = s_y - s_j, and the push that each gives an example."""

from dataclasses import dataclass

import numpy as np

from losslab.core.base.arrays import Floats
from losslab.core.base.formula import Formula, parse
from losslab.core.base.messages import Message
from losslab.core.ml.losses import one_hot, right_scores
from losslab.core.ml.shapes import shape_of
from losslab.core.scene import edits
from losslab.core.scene.scene import Scene
from losslab.core.scene.views.compare import FIRST_CURVES, TYPED

SUGGESTION = "sigmoid(-2*m)"


@dataclass(frozen=True)
class Curve:
    key: str
    name: Message
    printed: str = ""  # its formula, as in a book
    formula: Formula | None = None  # only the 0-1 loss has none
    hinge: str = ""  # the scene's loss that it is at a margin of 1, if there is one

    def __call__(self, m: Floats) -> Floats:
        return self.formula(m) if self.formula else np.asarray(m <= 0, float)

    def push(self, m: Floats) -> Floats:
        """Return minus the slope: how hard descent tries to raise the margin. It is NaN where the loss is undefined."""
        pushes = 0.0 - self.formula.derivative("m")(m) if self.formula else np.zeros_like(m)
        return np.where(np.isnan(self(m)), np.nan, pushes)

    @property
    def has_boundary(self) -> bool:
        """Whether there is a line to look for: that needs a slope, a value for every margin, and a floor."""
        return self.formula is not None and (shape := shape_of(self.formula)).defined and shape.never_negative

    @property
    def caveat(self) -> Message | None:
        if self.formula is None:
            return Message("0-1 has no slope to train with, so it gets no boundary.")
        if not shape_of(self.formula).defined:
            return Message("Your formula is undefined for some margins, so it gets no boundary.")
        if not self.has_boundary:
            return Message("Your formula goes below zero and may have no lowest total, so it gets no boundary.")
        if not shape_of(self.formula).convex:
            return Message("Your formula is not convex, so its boundary may not be the best.")
        return None

    @property
    def settings(self) -> dict[str, object]:
        """What makes it a scene's loss."""
        assert self.formula
        if self.hinge:
            return {"loss": self.hinge, "margin": 1.0, "include_correct": False, "mean_over_classes": False}
        return {"loss": "custom", "formula": self.formula.text}


USUAL = (
    Curve("zero_one", Message("0-1")),
    Curve("hinge", Message("Hinge"), "max(0, 1 − m)", parse("max(0, 1 - m)"), "svm"),
    Curve("squared_hinge", Message("Squared hinge"), "max(0, 1 − m)²", parse("max(0, 1 - m)^2"), "squared_hinge"),
    Curve("logistic", Message("Logistic"), "ln(1 + exp(−m))", parse("log(1 + exp(-m))")),
    Curve("exponential", Message("Exponential"), "exp(−m)", parse("exp(-m)")),
    Curve("squared", Message("Least squares"), "(1 − m)²", parse("(1 - m)^2")),
)
_TYPED_NAME = Message("Your formula")


def typed_formula(scene: Scene) -> str:
    own = scene.objective.formula
    is_usual = any(curve.formula == parse(own) for curve in USUAL)
    return scene.views.compare.formula or (SUGGESTION if is_usual else own)


def every_curve(scene: Scene) -> tuple[Curve, ...]:
    text = typed_formula(scene)
    return *USUAL, Curve(TYPED, _TYPED_NAME, text.strip(), parse(text))


def shown_curves(scene: Scene) -> tuple[Curve, ...]:
    keys = scene.views.compare.curves
    if keys is None:
        keys = FIRST_CURVES + ((own.key,) if (own := own_curve(scene)) else ())
    return tuple(curve for curve in every_curve(scene) if curve.key in keys)


def own_curve(scene: Scene) -> Curve | None:
    """Return the curve that is the scene's loss, if one is."""
    own = vars(scene.objective).items()
    return next((curve for curve in every_curve(scene) if curve.formula and curve.settings.items() <= own), None)


def show_curve(scene: Scene, key: str, shown: bool = True) -> Scene:
    others = [each.key for each in shown_curves(scene) if each.key != key]
    return edits.set_view(scene, "compare", curves=others + [key] * shown)


def type_formula(scene: Scene, text: str) -> Scene:
    return show_curve(edits.set_view(scene, "compare", formula=text), TYPED)


def train_with(scene: Scene, curve: Curve) -> Scene:
    scene = edits.set_view(scene, "compare", formula=typed_formula(scene))  # it may be the one that is replaced
    return show_curve(edits.set_objective(scene, **curve.settings), curve.key)


def least_margins(scene: Scene) -> Floats:
    """Return each example's margin over its best wrong class, under the scene's own weights."""
    scores, y = scene.result.scores, scene.examples.y
    with np.errstate(over="ignore"):
        margins = np.where(one_hot(y, scores.shape[1]), np.inf, right_scores(scores, y) - scores)
    return np.asarray(margins.min(axis=1).clip(-1e300, 1e300))
