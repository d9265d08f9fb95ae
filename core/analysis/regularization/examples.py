"""The examples that the Regularization page's topics open on."""

from dataclasses import replace

import numpy as np
from numpy.random import RandomState  # its stream is frozen, so the examples are the same in any NumPy

from losslab.core.base.arrays import Floats, Ints
from losslab.core.base.messages import Message
from losslab.core.data.dataset import Source
from losslab.core.data.pipeline import Pipeline
from losslab.core.data.splits import Split
from losslab.core.io import presets, scenefile
from losslab.core.io.opening import fashion_scene, open_data
from losslab.core.scene import edits, layers, recipes
from losslab.core.scene.scene import Scene


def zero_loss() -> Scene:
    """The penalty is gentle, so that the flat valley and the bowl are about the same size."""
    return edits.set_objective(presets.preset("zero-loss"), penalty="l2", lambda_=0.01)


def similar_features() -> Scene:
    """The second feature is mostly a copy of the first."""
    random, y = RandomState(5), np.arange(40) % 2
    first = 0.8 * (2 * y - 1) + random.normal(0, 0.8, len(y))
    second = 0.7 * first + random.normal(0, 0.6, len(y))
    return _two_classes(Message("Two similar features"), np.column_stack([first, second]), y, 0.16)


def noisy_points() -> Scene:
    """The polynomial's points are settings of the page, which every scene has."""
    scene = edits.set_view(presets.preset(presets.DEFAULT), "regularization", fit_lambda=2.5e-8)
    return replace(scene, title=Message("Ten noisy points").template)


def noisy_rings() -> Scene:
    """Fifty hidden units can memorize fifty examples. The many others make the validation curve smooth."""
    scene = open_data(Source(name="rings", count=500, noise=0.35, seed=6))
    scene = layers.with_hidden(recipes.with_pipeline(scene, Pipeline(Split(test=0, validation=0.9, seed=6))), 50)
    return replace(edits.set_objective(scene, penalty="l2", lambda_=0.00025), title=Message("Noisy rings").template)


def little_evidence() -> Scene:
    """So few examples that the prior and the likelihood are about as wide as each other."""
    x = np.array([-1.1, -0.9, -0.8, -0.6, -0.5, -0.4, -0.3, -0.2, 0.3, 0.6])
    x, y = np.concatenate([x, -x]), np.repeat([0, 1], len(x))
    return _two_classes(Message("Twenty examples, one feature"), x[:, None], y, 0.04)


def garments() -> Scene:
    """The experiment takes its own few pictures from the whole set. This draw drops half of the units on show."""
    return edits.set_view(fashion_scene(), "regularization", noise_draw=1)


def _two_classes(title: Message, x: Floats, y: Ints, strength: float) -> Scene:
    """Class A's weights are zero, so B's alone decide."""
    document = {
        "title": title.template,
        "classes": ["A", "B"],
        "x": x.round(2).tolist(),
        "feature_names": ["x₁", "x₂"][: x.shape[1]],
        "y": y.tolist(),
        "W": np.zeros((2, x.shape[1])).tolist(),
        "loss": "softmax",
        "penalty": "l2",
        "lambda": strength,
        "view": {"weight": [1, 0]},
    }
    return scenefile.from_document(document)
