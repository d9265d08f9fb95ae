"""The scenes that everything is timed on. The large ones are drawn afresh each time, so nothing is tuned to them."""

from collections.abc import Callable
from functools import partial

import numpy as np

from losslab.core.data.dataset import Source
from losslab.core.data.generated import generate
from losslab.core.io import presets, scenefile
from losslab.core.io.opening import open_scene
from losslab.core.scene import edits, surface_edits
from losslab.core.scene.scene import Scene
from losslab.core.teaching.lessons.changes import changed

USUAL = {"examples": 1000, "classes": 10, "features": 20}
PENALTY = {"penalty": "l2", "lambda": 0.01}


def crowd(examples: int, classes: int, features: int) -> Scene:
    rng = np.random.default_rng()
    y = rng.permutation(examples) % classes
    x = rng.normal(size=(classes, features))[y] + 2 * rng.normal(size=(examples, features))
    W = rng.normal(size=(classes, features)) / features**0.5
    return scenefile.from_document({"x": x.tolist(), "y": y.tolist(), "W": W.tolist(), **PENALTY})


def points(pattern: str, **settings: object) -> Scene:
    made = generate(Source(name=pattern, count=1000, seed=int(np.random.default_rng().integers(1000))))
    document = {"x": made.x.tolist(), "y": made.y.tolist(), "classes": list(made.classes), "features": "none"}
    training = {"penalty": "l2", "lambda": 0.001, "optimizer": {"method": "adam", "step_size": 0.05}}
    return changed(scenefile.from_document(document | training | settings), {"descend": 100})


def six_optimizers(surface: str) -> Scene:
    methods = ("sgd", "momentum", "nesterov", "adagrad", "rmsprop", "adam")
    return surface_edits.set_steps(edits.set_view(surface_edits.built_in(surface), "paths", methods=methods), 500)


def sizes(cifar: str) -> dict[str, Callable[[], Scene]]:
    return {
        "small": lambda: changed(presets.preset("cat-car-frog"), PENALTY),
        "usual": partial(crowd, **USUAL),
        **{f"10x {part}": partial(crowd, **USUAL | {part: 10 * count}) for part, count in USUAL.items()},
        "CIFAR-10": lambda: changed(open_scene(cifar), {"descend": 200}),
    }


# Views that the scenes above leave out, and the pages that show them.
EXTRAS: dict[str, tuple[Callable[[], Scene], tuple[str, ...]]] = {
    "nine points, softmax": (
        lambda: changed(presets.preset("nine-points"), {"loss": "softmax", "view": {"overlay": True}}),
        ("workbench",),
    ),
    "usual, softmax": (
        lambda: changed(crowd(**USUAL), {"loss": "softmax"}),
        ("workbench", "regularization", "landscape"),
    ),
    "10x examples, softmax": (
        lambda: changed(crowd(**USUAL | {"examples": 10 * USUAL["examples"]}), {"loss": "softmax"}),
        ("workbench", "regularization", "landscape"),
    ),
    "contour map": (lambda: edits.set_view(crowd(**USUAL), contour=True), ("workbench",)),
    **{
        f"six optimizers of 500 steps, {surface}": (partial(six_optimizers, surface), ("optimizers",))
        for surface in ("ravine", "rosenbrock", "line", "formula")
    },
    "polar": (partial(points, "rings", features="polar"), ("classifier",)),
    "both losses": (partial(points, "blobs", classifier={"compare": True}), ("classifier",)),
    "network": (
        partial(points, "spirals", hidden=16, loss="softmax"),
        ("workbench", "classifier", "landscape", "gradients", "optimizers"),
    ),
}
