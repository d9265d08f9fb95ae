"""What a run, a comparison of features and a sweep have shown, each in a sentence."""

from collections.abc import Mapping, Sequence

import numpy as np

from losslab.core.base.messages import Message
from losslab.core.base.numerals import brief, fixed, percent
from losslab.core.data.features import FEATURES
from losslab.core.scene.scene import Record
from losslab.core.training.sweep import Sweep


def training_headline(history: Sequence[Record]) -> Message:
    first, last = history[0], history[-1]
    if last.validation_accuracy is None:
        accuracy = Message("training accuracy is {share}", share=percent(last.training_accuracy))
    else:
        accuracy = Message("validation accuracy is {share}", share=percent(last.validation_accuracy))
    if last.data_loss is None:
        return Message("At step {step}, {accuracy}.", step=f"{last.step:,}", accuracy=accuracy)
    now = fixed(last.data_loss + last.penalty)
    if first.data_loss is None or first.step or (before := fixed(first.data_loss + first.penalty)) == now:
        sentence = Message("At step {step} the loss is {now}, and {accuracy}.")
    elif last.data_loss + last.penalty < first.data_loss + first.penalty:
        sentence = Message("By step {step} the loss has fallen from {before} to {now}, and {accuracy}.", before=before)
    else:
        sentence = Message("By step {step} the loss has risen from {before} to {now}, and {accuracy}.", before=before)
    return sentence.given(step=f"{last.step:,}", now=now, accuracy=accuracy)


def features_headline(accuracies: Mapping[str, float]) -> Message:
    """`accuracies` are by the key of each kind of features that has been tried."""
    others = [key for key in accuracies if key != "pixels"]
    if not others or "pixels" not in accuracies:
        return Message("Features turn each picture into other numbers before the classifier sees it.")
    best = max(others, key=accuracies.__getitem__)
    if accuracies[best] > accuracies["pixels"]:
        sentence = Message("The same classifier gets {pixels} right on pixels, and {best} on {features}.")
    else:
        sentence = Message("Features gain nothing here: pixels get {pixels} right, and {features} gets {best}.")
    return sentence.given(
        pixels=percent(accuracies["pixels"]), best=percent(accuracies[best]), features=FEATURES[best].title
    )


def finished_cells(result: Sweep | None) -> dict[tuple[int, ...], float]:
    """Return the accuracy of each cell that has been trained and has not diverged."""
    if result is None:
        return {}
    return {cell: float(result.accuracy[cell]) for cell in result.ends if not np.isnan(result.accuracy[cell])}


def sweep_headline(result: Sweep | None) -> Message:
    if result is None:
        return Message("Step size and λ are chosen by trying pairs, and comparing them on validation examples.")
    if not (cells := finished_cells(result)):
        return Message("Every run so far has diverged. Try a smaller step size.")
    row, column = best = max(cells, key=cells.__getitem__)
    return Message(
        "Of {count} pairs tried, none beats step size {size} with λ = {strength}: {accuracy} on validation.",
        count=len(result.ends),
        size=brief(result.step_sizes[column]),
        strength=brief(result.lambdas[row]),
        accuracy=percent(cells[best]),
    )
