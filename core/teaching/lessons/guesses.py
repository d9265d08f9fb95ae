"""A student's prediction: reading what was typed, and recognising the usual slips in it."""

import math
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from losslab.core.base import formula, numerals
from losslab.core.base.messages import Message, Refusal
from losslab.core.scene import edits
from losslab.core.scene.scene import Scene
from losslab.core.teaching.lessons.lesson import Verdict, verdict_on
from losslab.core.teaching.lessons.measures import Kind, Quantity
from losslab.core.teaching.worksheet.slips import SLIPS

_SIGNS = str.maketrans({"×": "*", "·": "*", "÷": "/", "–": "-", "。": "."})
_BARE_ARGUMENT = re.compile(r"\b(ln|log|exp|sqrt) *([0-9.]+)")  # as in ln 3
_ONE_LOSS, _MEANS = ("loss", "selected_loss"), ("data_loss", "total", "loss_at_zero")
_LOGS = ("softmax_loss", "cross_entropy", "entropy", "divergence")


def read_guess(typed: str, kind: Kind) -> float | None:
    """Read a number, or an expression such as ln(3). A share comes back in per cent, and an empty line as None."""
    if not (text := typed.strip().rstrip("%％")):
        return None
    try:
        value = numerals.parse(text.replace(",", "") if kind == "count" else text)
    except Refusal:
        if numerals.could_be_number(text) or not re.search(r"[-+*/^(（×·÷−²]|ln|log|exp|sqrt", text):
            raise
        plain = unicodedata.normalize("NFKC", text.replace("²", "^2")).translate(_SIGNS)
        value = float(formula.parse(_BARE_ARGUMENT.sub(r"\1(\2)", plain), ("e",))(math.e))
    if not math.isfinite(value):
        raise Refusal("“{text}” has no value.", text=text[:40])
    if text != typed.strip():
        return value if kind == "share" else value / 100
    return 100 * value if kind == "share" and "/" in text and value <= 1 else value


def slip_in(guess: float, answer: Quantity, scene: Scene, before: Scene) -> Message | None:
    """Return the usual slip that leads to a wrong guess, if one does."""
    value = answer.value(scene, before)
    if value is None or verdict_on(guess, value, answer.kind) is Verdict.RIGHT:
        return None
    slips = _slips(answer, value, before if answer.before else scene)
    return next((SLIPS[name] for name, it in slips if verdict_on(guess, it, answer.kind) is Verdict.RIGHT), None)


def _slips(answer: Quantity, value: float, scene: Scene) -> Iterator[tuple[str, float | None]]:
    name, objective = answer.name, scene.objective
    chosen = name in (*_ONE_LOSS, *_MEANS)

    def under(**settings: object) -> float | None:
        with suppress(Refusal):
            other = edits.set_objective(scene, **settings)
            return answer.value(other, other)
        return None

    if name in ("svm_loss", "term", "violations", "all_violations") or (chosen and objective.L.has_margin):
        yield "no_margin", under(margin=0)
        yield "own_class", under(include_correct=True)
        yield "margin_of_one", under(margin=1)
        yield "mean_of_hinges", under(mean_over_classes=True)
    penalty = scene.result.penalty if name == "total" else 0.0
    if name in _LOGS or (chosen and objective.softmax == objective.L):
        yield "log_10", (value - penalty) / math.log(10) + penalty
        yield "log_2", (value - penalty) / math.log(2) + penalty
        yield "no_minus", 2 * penalty - value
        if name in ("softmax_loss", *_ONE_LOSS):
            yield "no_log", math.exp(-value)
    if name in _MEANS:
        yield "sum_for_mean", (value - penalty) * len(scene.examples) + penalty
        yield "no_penalty", value - penalty
    if name in ("penalty", "scaled_penalty") and objective.penalized:
        yield "no_lambda", value / objective.lambda_
        yield "half_penalty", value / 2 if objective.R.square_share else None
    if name in ("gradient", "slope", "secant"):
        yield "wrong_sign", -value
        yield "sum_for_mean", None if objective.penalized else value * len(scene.examples)
    if name == "score":
        unbiased = scene.with_head(scene.W, np.zeros_like(scene.b))
        yield "no_bias", answer.value(unbiased, unbiased)
