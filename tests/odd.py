"""Scenes at the edges of what makes sense."""

from functools import partial

import numpy as np

from losslab.core.io import scenefile

USUAL = {"x": [[1, 2], [-1, 0.5], [0.3, -2], [2, 1]], "y": [0, 1, 2, 0], "W": [[1, 0.5], [-1, 2], [0.2, -1]]}
MARKUP = ["<b>bold</b>", "=1+1", "$x$ & {total} %s"]


def scaled(key, factor):
    return {key: (factor * np.array(USUAL[key])).tolist()}


def hundred_classes():
    rng = np.random.default_rng(0)
    return {
        "x": rng.normal(size=(150, 2)).tolist(),
        "y": [i % 100 for i in range(150)],
        "W": rng.normal(size=(100, 2)).tolist(),
    }


def scene_with(changes, **more):
    return scenefile.from_document(USUAL | changes | more)


ODD = {
    name: partial(scene_with, changes)
    for name, changes in {
        "one example": {"x": [[1, 2]], "y": [1]},
        "one feature": {"x": [[1], [2], [3], [4]], "W": [[1], [0], [-1]]},
        "two classes": {"y": [0, 1, 1, 0], "W": [[1, 0.5], [-1, 2]]},
        "a class with no examples": {"y": [0, 1, 1, 0]},
        "a constant feature": {"x": [[1, 7], [-1, 7], [0.3, 7], [2, 7]]},
        "duplicate points": {"x": [[1, 2]] * 4},
        "all zeros": scaled("x", 0) | scaled("W", 0),
        "tiny examples": scaled("x", 1e-300),
        "tiny weights": scaled("W", 1e-300),
        "huge examples": scaled("x", 1e300),
        "huge weights": scaled("W", 1e300),
        "huge examples, tiny weights": scaled("x", 1e300) | scaled("W", 1e-300),
        "a hundred classes": hundred_classes(),
        "long names": {
            "title": "a title that goes on " * 20,
            "classes": [letter * 200 for letter in "WM字"],
            "example_names": [f"an example with a very long name, number {i} of four" for i in range(4)],
            "feature_names": ["the length of the petal in centimetres, as measured", "长" * 80],
        },
        "markup": {
            "title": "<i>[*]&a",
            "classes": MARKUP,
            "example_names": [*MARKUP, "-2"],
            "feature_names": ["@x", "<img>"],
        },
    }.items()
}
