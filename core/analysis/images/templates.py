"""The rows of W beside the classes' means, and a convolution's filters beside their outputs."""

from typing import NamedTuple

import numpy as np

from losslab.core.base.arrays import Floats
from losslab.core.base.messages import Message
from losslab.core.base.numerals import brief
from losslab.core.data.pipeline import Prepared
from losslab.core.ml.convolution import Convolution
from losslab.core.ml.features import Pictures
from losslab.core.scene.scene import Scene


class Filters(NamedTuple):
    picture: Pictures  # the selected example
    x: Floats  # (height, width, channels): the same, as the model reads it
    weights: Floats  # (filters, size, size, channels)
    outputs: Floats  # (filters, rows, columns)


def first_filters(scene: Scene) -> Filters | None:
    if (layer := scene.model.find(Convolution)) is None:
        return None
    assert scene.data and scene.examples.rows is not None
    picture = scene.data.pictures(scene.examples.rows[[scene.view.example]])[0]
    x = scene.network_input.x[scene.view.example].reshape(picture.shape)
    outputs = np.moveaxis(layer.forward(x[None], None)[0][0], 2, 0)
    return Filters(picture, x, layer.W.reshape(len(layer.W), layer.size, layer.size, -1), outputs)


def class_means(data: Prepared) -> Floats:
    """Return each class's mean x (C, D) over the watched training examples. One that has none there gets the mean."""
    rows = data.watched.train
    raw, y = data.raw[rows], data.dataset.y[rows]
    means = np.tile(raw.mean(axis=0, dtype=float), (len(data.dataset.classes), 1))
    for klass in np.unique(y):
        means[klass] = raw[y == klass].mean(axis=0, dtype=float)
    return np.asarray((means - data.mean) / data.spread)


def count_alike(W: Floats, means: Floats) -> int:
    """Count the rows of W whose cosine similarity is positive and highest with their own class's centred mean."""
    centred = means - means.mean(axis=0)
    lengths = np.linalg.norm(centred, axis=1)
    similarity = W @ centred.T / np.where(lengths > 0, lengths, 1)  # a row's own length changes no order
    own = similarity.diagonal().copy()
    np.fill_diagonal(similarity, 0)
    return int((own > similarity.max(axis=1)).sum())


def templates_headline(scene: Scene, means: Floats) -> Message:
    assert scene.data
    step = f"{scene.run.steps:,}"
    if layer := scene.model.find(Convolution):
        return Message(
            "The first layer has {count} filters of {size} × {size} pixels, and each slides over the whole picture.",
            count=len(layer.W),
            size=layer.size,
        )
    if scene.model.widths[1:]:
        return Message(
            "The templates belong to the first layer's {count} units, and the later layers combine them.",
            count=len(scene.model.first.W),
        )
    if not scene.kind.has_templates:
        return Message(
            "In a network the templates belong to hidden units, which the classes share. This one has {count}.",
            count=scene.model.units,
        )
    if not scene.W.any():
        return Message("Every weight is 0, so the templates are blank.")
    if not scene.data.dataset.has_pictures and not scene.run.steps:
        largest = brief(float(np.abs(scene.W).max()), 3)
        return Message("No step has been taken yet, and the largest weight has the size {size}.", size=largest)
    if not scene.data.dataset.has_pictures:
        klass, feature = divmod(int(np.abs(scene.W).argmax()), scene.W.shape[1])
        return Message(
            "At step {step}, the strongest weight is {weight}: that of “{feature}” for {name}.",
            step=step,
            weight=brief(scene.W[klass, feature], 3),
            feature=scene.examples.features[feature],
            name=scene.classes[klass],
        )
    return Message(
        "Each row of W is a template: {count} of {total} look most like their own class's mean at step {step}.",
        step=step,
        count=count_alike(scene.W, means),
        total=len(scene.W),
    )
