"""The sentence at the top of each topic."""

from collections.abc import Sequence

import numpy as np

from losslab.core.analysis.regularization.path import Path
from losslab.core.analysis.regularization.polynomial import STRENGTHS, Study
from losslab.core.base.arrays import Floats
from losslab.core.base.messages import Message
from losslab.core.base.numerals import brief, fixed, fixed_pair, percent
from losslab.core.scene.objective import PENALTIES, ObjectiveSettings
from losslab.core.scene.scene import Scene

FAIR_SHARE = 0.15  # the smaller weight's effect on the scores, beside the larger's
MUCH_WORSE = 1.25  # times the least error on new points
CLEARLY_LOWER = 0.03  # of accuracy


def strength_text(objective: ObjectiveSettings, value: float) -> Message:
    name = "λ" if objective.uses_lambda else Message("radius")
    return Message("{name} = {value}", name=name, value=brief(value))


def doubling(scene: Scene, losses: Sequence[float], costs: Sequence[float]) -> Message:
    """`losses` and `costs` are the data loss and the penalty, at W and at its multiple."""
    factor, (first, second) = scene.views.regularization.factor, losses
    if first == second == 0 and scene.objective.L.never_zero:
        text = Message("At W and at {name}, the data loss is too small for a computer to tell from zero.")
    elif first == second == 0 and costs[0] != costs[1]:
        text = Message(
            "W and {name} both have zero data loss. Only the penalty tells them apart: {one} against {other}."
        )
    elif first == second == 0:
        text = Message("W and {name} both have zero data loss, so the data cannot choose between them.")
    elif np.abs(scene.result.scores).max() < 0.01 and np.isclose(first, second, rtol=0.05, atol=0):
        text = Message("Every score is nearly zero, so scaling does little. Train W first.")
    elif np.isclose(first, second, rtol=1e-12, atol=0):
        text = Message("W and {name} have the same data loss, {first}.")
    else:
        text = Message("The data loss is {first} at W and {second} at {name}.")
    shown, paid = fixed_pair(first, second), fixed_pair(*costs)
    return text.given(name=brief(factor) + "W", first=shown[0], second=shown[1], one=paid[0], other=paid[1])


def sparsity(rivals: Sequence[ObjectiveSettings], optima: Sequence[Floats], sizes: Floats | None) -> Message:
    """`sizes` are those of the two features, or None if both weights are of one feature."""
    first, second = (_choice(rival, optimum, sizes) for rival, optimum in zip(rivals, optima, strict=True))
    text = Message("At λ = {value}, {first}. {second}.")
    if not rivals[0].uses_lambda:
        text = Message("With a radius of {radius}, {first}. At λ = {value}, {second}.", radius=brief(rivals[0].radius))
    return text.given(value=brief(rivals[1].lambda_), first=first, second=second)


def _choice(objective: ObjectiveSettings, optimum: Floats, sizes: Floats | None) -> Message:
    effects = np.abs(optimum) * (0 if sizes is None else sizes)
    if objective.uses_lambda and not objective.lambda_:
        text = Message("{penalty} has no effect")
    elif not np.isfinite(optimum).all():
        text = Message("{penalty} finds no best weights")
    elif not optimum.any():
        text = Message("{penalty} sets both weights to exactly 0")
    elif not optimum.all():
        text = Message("{penalty} sets one weight to exactly 0")
    elif effects.min() > FAIR_SHARE * effects.max():
        text = Message("{penalty} shares the weight between both features")
    else:
        text = Message("{penalty} keeps both weights")
    return text.given(penalty=PENALTIES[objective.penalty].title)


def overfitting(study: Study) -> Message:
    (own, new), curve = study.errors, study.error_curves[1]
    if new <= MUCH_WORSE * curve.min():
        text = Message("The error is {own} on its own points and {new} on new ones. No λ does much better.")
    elif study.strength < STRENGTHS[curve.argmin()]:
        text = Message("The curve overfits: its error is {own} on its own points, but {new} on new ones.")
    else:
        text = Message("The curve underfits: its error is {own} on its own points, and {new} on new ones.")
    return text.given(own=fixed(own), new=fixed(new))


def choosing(path: Path, objective: ObjectiveSettings, at: int) -> Message:
    if not (path.finished and path.converged.any()):
        return Message("No strength converged.") if path.finished else Message("Solving…")
    here = strength_text(objective, path.strengths[at])
    if not path.converged[at]:
        return Message("At {strength} the solver did not converge.", strength=here)
    if path.validation is None:
        text = Message("At {here}, training accuracy is {training}. This scene has no validation split.")
        return text.given(here=here, training=percent(path.training[at]))
    peak = path.peak(objective)
    if at == peak:
        text = Message("Validation accuracy is at its best, {best}, at {here}. Training accuracy is {training}.")
    elif path.validation[at] == path.validation[peak]:
        text = Message("At {here}, validation accuracy is {share}. A simpler model does as well, at {there}.")
    elif (fault := misfit(path, objective, at)) is not None:
        text = Message("At {here} the model {fault}: validation accuracy is {share}. It peaks at {best}, at {there}.")
        text = text.given(fault=fault)
    else:
        text = Message("At {here}, validation accuracy is {share}. It peaks at {best}, at {there}.")
    return text.given(
        here=here,
        there=strength_text(objective, path.strengths[peak]),
        share=percent(path.validation[at]),
        best=percent(path.validation[peak]),
        training=percent(path.training[at]),
    )


def misfit(path: Path, objective: ObjectiveSettings, at: int) -> Message | None:
    """Say why a model validates clearly worse than the best one, if its training accuracy bears that out."""
    peak = path.peak(objective)
    if path.validation is None or not path.validation[at] < path.validation[peak] - CLEARLY_LOWER:
        return None
    if (at < peak) == objective.uses_lambda:
        return Message("overfits") if path.training[at] >= path.training[peak] else None
    return Message("underfits") if path.training[at] < path.training[peak] else None


def belief(alone: float | None, best: float | None) -> Message:
    """`alone` is the weight that the data would choose, and `best` the one with the least total loss."""
    if best is None:
        return Message("No single weight is best under this prior.")
    if alone is None:
        text = Message("The data alone cannot settle on one weight. With the prior, the best is {best}.")
    elif np.isclose(alone, best, rtol=1e-3, atol=0):
        text = Message("The data alone would choose {alone}, and the prior leaves it there.")
    else:
        text = Message("The data alone would choose a weight of {alone}. The penalty pulls it towards zero, to {best}.")
    return text.given(alone=brief(alone or 0, 3), best=brief(best, 3))
