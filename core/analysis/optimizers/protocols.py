"""The two searches on CIFAR-10 as the course's notes run them."""

from dataclasses import replace

import numpy as np

from losslab.core.data.dataset import Dataset, Progress, unwatched
from losslab.core.data.pipeline import Pipeline, prepare, usual_preprocessing
from losslab.core.data.splits import Split
from losslab.core.scene.objective import ObjectiveSettings
from losslab.core.scene.optimizer_settings import OptimizerSettings
from losslab.core.scene.recipes import scene_on
from losslab.core.scene.scene import Scene

PUBLISHED = {"random": 0.155, "local": 0.214}  # test accuracy, quoted from the notes

_PIPELINE = Pipeline(Split(validation=0), "pixels", "centre")
_OPTIMIZERS = {
    "random": OptimizerSettings("random", 1e-4, iterations=1000, spread=1e-4),
    "local": OptimizerSettings("local", 1e-4, iterations=1000, spread=1e-3),
}


def protocol(dataset: Dataset, method: str, seed: int = 0, progress: Progress = unwatched) -> Scene:
    """The SVM loss with no penalty, on all the training pixels less the mean image."""
    if dataset.x.dtype != np.uint8:  # the notes' sizes are meant for pixels from 0 to 255
        pipeline = replace(_PIPELINE, preprocessing=usual_preprocessing(dataset, "pixels"))
        return scene_on(
            prepare(dataset, pipeline, progress),
            ObjectiveSettings("svm"),
            OptimizerSettings(method, automatic=True),
            seed,
        )
    return scene_on(prepare(dataset, _PIPELINE, progress), ObjectiveSettings("svm"), _OPTIMIZERS[method], seed)


def is_like_cifar10(dataset: Dataset) -> bool:
    return dataset.x.shape[1:] == (32, 32, 3) and len(dataset.classes) == 10
