"""Keys of a scene file that do nothing without another: the other is filled in if it is plain, or else asked for.

Only a key that is left out is ever filled in. A saved scene has them all, so it keeps its numbers.
"""

from losslab.core.base import check
from losslab.core.base.formula import parse
from losslab.core.base.jsonfile import Document
from losslab.core.base.messages import Refusal, concerning
from losslab.core.scene.objective import FIRST_FORMULA, ObjectiveSettings
from losslab.core.scene.optimizer_settings import OptimizerSettings

_LOSS_OF = {"formula": "custom", "smoothing": "softmax"}
_PENALTY_OF = {"radius": "max_norm", "beta": "elastic", "lambda": "l2"}


def completed(document: Document) -> Document:
    implied: Document = {}
    if "penalty" not in document:
        implied["penalty"] = _penalty(document)
    if "loss" not in document:
        implied |= loss_of(document)
    if str(document.get("loss")).casefold() == "custom" and "formula" not in document:
        raise Refusal('The loss "custom" needs a "formula" in m, such as "{formula}".', formula=FIRST_FORMULA)
    if isinstance(formula := document.get("formula"), str):
        with concerning('"formula"'):
            parse(check.spelt("formula", formula))
    if "degree" in document:
        implied["features"] = "polynomial"
    return implied | document


def loss_of(document: Document) -> Document:
    """Return the loss that a formula or a smoothing chooses."""
    given = [key for key in _LOSS_OF if key in document and (key != "smoothing" or document[key] != 0)]
    if len(given) > 1:
        raise Refusal('"formula" and "smoothing" belong to different losses. Choose one with "loss".')
    return {"loss": _LOSS_OF[given[0]]} if given else {}


def _penalty(document: Document) -> str:
    given = [key for key in _PENALTY_OF if key in document and (key != "lambda" or document[key] != 0)]
    if "radius" in given and len(given) > 1:
        raise Refusal('"radius" and "{key}" belong to different penalties. Choose one with "penalty".', key=given[1])
    return _PENALTY_OF[given[0]] if given else "none"


def require_strength(document: Document, objective: ObjectiveSettings) -> None:
    if objective.uses_lambda and "lambda" not in document:
        raise Refusal(
            'The penalty {penalty} does nothing without "lambda", which is missing.',
            penalty=check.quoted(objective.penalty),
        )


def require_partners(optimizer: Document) -> None:
    """For a scene of its own examples. On a data set, the missing keys have defaults that make these work."""
    for key, partner in (("decay", "iterations"), ("replacement", "batch")):
        if optimizer.get(key) is True and partner not in optimizer:
            raise alone(key, partner)
    if "iterations" not in optimizer and OptimizerSettings(schedule=optimizer.get("schedule")).decays:
        raise alone("schedule", "iterations")
    if optimizer.get("automatic") is True and "step_size" not in optimizer:
        raise alone("automatic", "data")


def alone(key: str, partner: str) -> Refusal:
    return Refusal('"{key}" only goes with "{partner}", which is missing.', key=key, partner=partner)
