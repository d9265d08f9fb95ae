"""The topics that a lesson can name, and their examples. A test holds this to the real window."""

from importlib import import_module

from losslab.core.scene.scene import Scene
from losslab.core.scene.surface_edits import built_in

# For each topic, the function in core/analysis/<page>/examples.py that makes its example.
TOPICS = {
    "workbench": {
        "all-four": "first_example",
        "scores-to-loss": "hinge_example",
        "pieces-and-bowl": "first_example",
        "softmax": "softmax_example",
        "jiggle": "first_example",
        "compare-losses": "outlier_example",
    },
    "classifier": {
        "boundaries": "nine_points",
        "svm-beside-softmax": "safe_point",
        "new-features": "rings",
        "a-network": "spirals",
    },
    "regularization": {
        "w-and-2w": "zero_loss",
        "spread-or-sparse": "similar_features",
        "overfitting": "noisy_points",
        "choosing-lambda": "noisy_rings",
        "as-a-prior": "little_evidence",
        "noise": "garments",
    },
    "landscape": {
        "along-a-line": "line_example",
        "over-a-plane": "plane_example",
        "svm-and-softmax": "facets_example",
        "a-network": "network_example",
    },
    "gradients": {
        "secant": "curved_loss",
        "how-small-an-h": "tiny_step",
        "chain-rule": "one_cat",
        "find-the-bug": "secret_bug",
        "check-your-code": "workbench/all-four",
    },
    "optimizers": {
        "guessing": "guessing_example",
        "step-size": "step_size_example",
        "minibatches": "minibatch_example",
        "momentum-and-adam": "ravine",
        "race": "race_example",
    },
    "images": {
        "templates": "templates_example",
        "one-picture": "mistake_example",
        "training": "training_example",
        "features": "stripes_example",
        "tuning": "tuning_example",
    },
}
SURFACE_EXAMPLE = "optimizers/momentum-and-adam"  # which is a built-in surface instead
ON_DATA = ("images/", "regularization/noise")  # how the names of examples that need a data set begin
EXAMPLES = tuple(f"{page}/{topic}" for page, topics in TOPICS.items() for topic in topics)


def example(name: str) -> Scene:
    """Make the example that is named as "page/topic"."""
    page, topic = name.split("/")
    if (maker := TOPICS[page][topic]) in EXAMPLES:
        return example(maker)
    if name == SURFACE_EXAMPLE:
        return built_in(maker)
    scene: Scene = getattr(import_module(f"losslab.core.analysis.{page}.examples"), maker)()
    return scene
