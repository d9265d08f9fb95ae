"""The scenes that ship with the app."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from losslab import resources
from losslab.core.base.messages import Message
from losslab.core.data.reading import INCLUDED
from losslab.core.io import scenefile
from losslab.core.scene.scene import Scene

DEFAULT = "cat-car-frog"

PRESETS = {
    "cat-car-frog": Message("Cat, car, frog"),
    "three-1d": Message("Three 1-D examples"),
    "jiggle-triples": Message("Three jiggle triples"),
    "svm-vs-softmax": Message("SVM against softmax"),
    "overflow": Message("Overflow: 123, 456, 789"),
    "zero-loss": Message("A zero-loss W"),
    "nine-points": Message("Stanford's nine points"),
    "far-point": Message("A far, safe point"),
    "polar-rings": Message("Rings, polar"),
    "polynomial-xor": Message("XOR, polynomial"),
    "network-spirals": Message("Spirals, two layers"),
}
FOR_THE_CLASSIFIER = ("far-point", "polar-rings", "polynomial-xor", "network-spirals")


# The names of classes and examples in the presets and the bundled data, so that they are translated.
NAMES = {
    name.template: name
    for name in (
        *(Message("cat"), Message("car"), Message("frog"), Message("dog"), Message("ship")),
        *(Message("a cat"), Message("a car"), Message("a frog")),
        *(Message("class"), Message("safe"), Message("close"), Message("far")),
        *(Message("inner"), Message("outer"), Message("same"), Message("different")),
        *(Message("T-shirt/top"), Message("trouser"), Message("pullover"), Message("dress"), Message("coat")),
        *(Message("sandal"), Message("shirt"), Message("sneaker"), Message("bag"), Message("ankle boot")),
        *(Message("warm level"), Message("warm upright"), Message("cool level"), Message("cool upright")),
        *(Message("setosa"), Message("versicolor"), Message("virginica")),
    )
}


def path_of(name: str) -> Path:
    return resources.FOLDER / "presets" / f"{name}.losslab"


def preset(name: str) -> Scene:
    return scenefile.load(path_of(name))


def translated(scene: Scene, word: Callable[[Message], str]) -> Scene:
    """Put the names in one of the app's own scenes into the user's language."""

    def name_for(name: str) -> str:
        stem = name.rstrip("0123456789# ")
        return word(NAMES[stem]) + name[len(stem) :] if stem in NAMES else name

    classes = tuple(map(name_for, scene.classes))
    source = scene.as_dataset().source
    if classes == scene.classes or source.path or source.name in INCLUDED:  # others' names stay as they were given
        return scene
    data = scene.data and replace(scene.data, dataset=replace(scene.data.dataset, classes=classes))
    own = replace(scene.raw_examples, names=tuple(map(name_for, scene.raw_examples.names)))
    return replace(scene, classes=classes, data=data).with_examples(own)
