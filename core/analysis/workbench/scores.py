"""One example's scores: which of them matter most, and how one is worked out."""

import numpy as np

from losslab.core.base.arrays import Floats
from losslab.core.base.numerals import brief
from losslab.core.scene.scene import Scene


def ranked_classes(scene: Scene) -> list[int]:
    """Return the selected example's right class, and then its rivals from the highest score down."""
    example = scene.view.example
    right = int(scene.examples.y[example])
    return [right, *(j for j in np.argsort(-scene.result.scores[example], kind="stable").tolist() if j != right)]


def worked_score(scene: Scene, klass: int, most_terms: int) -> str:
    """Write the dot product of a class's weights with the selected example's features, plus its bias."""

    def factor(value: float) -> str:
        return f"({brief(value)})" if value < 0 else brief(value)

    example = scene.view.example
    weights, x = scene.W[klass], scene.examples.x[example]
    terms = [f"{factor(w)} × {factor(each)}" for w, each in zip(weights[:most_terms], x[:most_terms], strict=True)]
    terms += ["…"] * (len(x) > most_terms) + [factor(scene.b[klass])]
    return f"{' + '.join(terms)} = {brief(scene.result.scores[example, klass])}"


def on_pictures(scene: Scene) -> bool:
    """Return whether the examples are pictures, and each class's weights can be drawn as one."""
    return bool(scene.data and scene.data.dataset.has_pictures and scene.kind.has_templates)


def readable_scores(scene: Scene) -> Floats:
    """Return the selected example's scores, to be written."""
    return np.array([readable(scene, score) for score in scene.result.scores[scene.view.example].tolist()])


def readable(scene: Scene, score: float) -> float:
    """On a data set the first scores are noise about zero, which is not worth writing as 3.5e−6."""
    return 0.0 if scene.data and abs(score) < 0.005 else score
