"""Choosing a measure from a menu, by the names of the scene's own examples and classes."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QMenu

from losslab.core.base.messages import Message
from losslab.core.scene.scene import Scene
from losslab.core.teaching.lessons.measures import MEASURES, quantity
from losslab.gui.kit.controls import add_action, filled_when_shown
from losslab.gui.kit.words import literal, worded

MOST_NAMES = 20  # in one menu
# Measures that take indices: a title, and whether each index counts examples (i), classes (c) or features (f).
_INDEXED = {
    "score": (Message("Score"), "ic"),
    "probability": (Message("Probability"), "ic"),
    "loss": (Message("Loss"), "i"),
    "svm_loss": (Message("SVM loss"), "i"),
    "softmax_loss": (Message("Softmax loss"), "i"),
    "violations": (Message("Violated margins"), "i"),
    "feature": (Message("Feature"), "if"),
    "weight": (Message("Weight"), "cf"),
    "bias": (Message("Bias"), "c"),
    "gradient": (Message("Gradient"), "cf"),
}


def _axes(name: str, scene: Scene | None) -> list[Sequence[str]]:
    if name not in _INDEXED or not scene:
        return [[str(index) for index in range(MOST_NAMES // 2)]] * MEASURES[name].indices
    names = {"i": scene.examples.names, "c": scene.classes, "f": scene.examples.features}
    return [names[axis] for axis in _INDEXED[name][1]]


def _title(name: str) -> str:
    title = _INDEXED[name][0] if name in _INDEXED else MEASURES[name].title
    return worded(title) if title else name


def measure_title(text: str, scene: Scene | None) -> str:
    named = quantity("", text, whole=True)
    axes = zip(_axes(named.name, scene), named.indices, strict=False)
    places = ", ".join(names[index] if index < len(names) else str(index) for names, index in axes)
    title = _title(named.name) + f": {places}" * bool(places)
    return worded(Message("{measure}, before", measure=title)) if named.before else title


def add_submenu(menu: QMenu, title: str, fill: Callable[[QMenu], None]) -> None:
    menu.addMenu(filled_when_shown(QMenu(literal(title), menu), fill))


def fill_measures(scene: Scene | None, choose: Callable[[str], object], menu: QMenu, whole: bool = False) -> None:
    """If `whole`, all the numbers of a row or a table can be chosen at once."""

    def add(menu: QMenu, title: str, name: str, indices: tuple[int, ...] = ()) -> None:
        written = name + str(list(indices)) * bool(indices)

        def fill(submenu: QMenu) -> None:
            if whole:
                add_action(submenu, worded(Message("All of them")), partial(choose, written))
            for index, each in enumerate(_axes(name, scene)[len(indices)][:MOST_NAMES]):
                add(submenu, each, name, (*indices, index))

        if len(indices) < MEASURES[name].indices:
            add_submenu(menu, title, fill)
        else:
            add_action(menu, title, partial(choose, written))

    def add_all(names: Sequence[str], menu: QMenu) -> None:
        for name in names:
            add(menu, _title(name), name)

    add_all([name for name, measure in MEASURES.items() if measure.title and name not in _INDEXED], menu)
    menu.addSeparator()
    add_submenu(menu, worded(Message("Of one example or weight")), partial(add_all, list(_INDEXED)))
    others = sorted(name for name, measure in MEASURES.items() if not measure.title and name not in _INDEXED)
    for first in range(0, len(others), MOST_NAMES):
        some = others[first : first + MOST_NAMES]
        add_submenu(menu, f"{some[0]} … {some[-1]}", partial(add_all, some))


def fill_for_measure(text: str, scene: Scene | None, choose: Callable[[str], object], menu: QMenu) -> None:
    """Offer another measure in place of `text`, or the same one as it was before or with other decimals."""
    named = quantity("", text)

    def fill_decimals(submenu: QMenu) -> None:
        for count in range(7):
            written = re.sub(r":\d$", "", text.strip()) + f":{count}"
            add_action(submenu, str(count), partial(choose, written), count == named.decimals)

    fill_measures(scene, choose, menu)
    menu.addSeparator()
    flipped = text.strip().removeprefix("before ") if named.before else "before " + text.strip()
    add_action(menu, worded(Message("As it was before the change")), partial(choose, flipped), named.before)
    add_submenu(menu, worded(Message("Decimals")), fill_decimals)
