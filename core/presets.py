"""The scenes that ship with the app."""

from losslab import resources
from losslab.core import scenefile
from losslab.core.messages import Message
from losslab.core.scene import Scene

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


def preset(name: str) -> Scene:
    return scenefile.load(resources.FOLDER / "presets" / f"{name}.losslab")
