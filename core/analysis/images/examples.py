"""The examples that the Images page's topics open on, and why a topic may be unable to show another scene."""

from collections import deque
from functools import cache

from losslab.core.base.messages import Message
from losslab.core.data.dataset import Source
from losslab.core.data.reading import read
from losslab.core.io.opening import fashion_scene
from losslab.core.ml.convolution import Convolution
from losslab.core.scene import edits, layers, recipes
from losslab.core.scene.ready import NEEDS_PIXELS
from losslab.core.scene.scene import Scene
from losslab.core.training import fit, metrics

SHORT_RUN = 300  # steps, where nobody watches them


@cache
def templates_example() -> Scene:
    """The weights start as visible noise, and a strong penalty leaves the templates smooth."""
    scene = edits.set_objective(fashion_scene(), lambda_=0.5)
    return layers.started(edits.set_optimizer(scene, step_size=0.0006, spread=0.005))


@cache
def training_example() -> Scene:
    """The step size is small enough for the whole fall of the loss to be seen."""
    return edits.set_optimizer(fashion_scene(), step_size=0.0003, iterations=500)


def trained(scene: Scene) -> Scene:
    """Return the scene at the end of its planned run, with its learning curves."""
    return scene.at(deque(fit.watch(scene), maxlen=1).pop(), ())


@cache
def mistake_example() -> Scene:
    """A trained model, with an ankle boot selected that it takes for a sneaker."""
    start = edits.set_optimizer(edits.set_objective(fashion_scene(), lambda_=0.3), iterations=SHORT_RUN)
    scene = metrics.with_end_records(start, fit.fit(start).scene)
    marks = metrics.metrics_of(scene, "validation", watched=True)
    boot, sneaker = map(scene.classes.index, ("ankle boot", "sneaker"))
    return recipes.with_example(scene, int(marks.rows[((marks.y == boot) & (marks.guesses == sneaker)).argmax()]))


@cache
def stripes_example() -> Scene:
    """Fashion-MNIST is grey and centred, so its pixels do as well as HOG. Stripes that shift need features."""
    scene = recipes.first_scene(read(Source(name="stripes", count=2000)))
    return edits.set_optimizer(scene, iterations=SHORT_RUN)


@cache
def tuning_example() -> Scene:
    """The grid around these settings has step sizes and λs that are plainly too large, and steps too small."""
    return edits.set_optimizer(edits.set_objective(fashion_scene(), lambda_=0.1), step_size=0.01, iterations=SHORT_RUN)


def without_data(scene: Scene) -> Message | None:
    return None if scene.data else Message("It needs a data set, and your scene has none.")


def without_pictures(scene: Scene) -> Message | None:
    if scene.data and not scene.data.dataset.has_pictures:
        return Message("HOG and hue need pictures, and your scene is a table.")
    if scene.model.find(Convolution):
        return NEEDS_PIXELS
    return without_data(scene)


def without_sweep(scene: Scene) -> Message | None:
    if scene.data and not len(scene.data.parts.validation):
        return Message("There are no validation examples to choose by.")
    if scene.data and not scene.optimizer.uses_gradient:
        return Message("A sweep is for the methods that follow the gradient.")
    return without_data(scene)
