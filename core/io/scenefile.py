"""Scene files: JSON that an instructor can write by hand. docs/scene-file.md describes every key."""

import os
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from losslab.core.base import check
from losslab.core.base.arrays import Floats, Ints
from losslab.core.base.files import write_atomically
from losslab.core.base.inputs import protect
from losslab.core.base.jsonfile import Document
from losslab.core.base.messages import Refusal, concerning
from losslab.core.fast.examples import Examples, feature_name, names_by_class
from losslab.core.fast.network import linear
from losslab.core.io import implied
from losslab.core.io.archivefile import encoded, listed, read_document
from losslab.core.io.layerfile import layer_entries, with_layer
from losslab.core.io.reference import Search, entries_for, prepared_from
from losslab.core.io.surfacefile import surface_entry, surface_from
from losslab.core.io.viewfile import view_entry, view_from
from losslab.core.scene.edits import set_view
from losslab.core.scene.heldout import guarded
from losslab.core.scene.layers import with_transform
from losslab.core.scene.objective import ObjectiveSettings
from losslab.core.scene.optimizer_settings import OptimizerSettings
from losslab.core.scene.recipes import USUAL_OPTIMIZER, scene_on
from losslab.core.scene.scene import MOST_CLASSES, PAGE_VIEWS, Record, Scene
from losslab.core.scene.transforms import Transform

FORMAT = 2
SUFFIXES = (".losslab", ".json")
MOST_ROWS = 5_000  # of "scores", and of a data set's examples in hand
MOST_ONE_HOT = 100  # more one-hot examples than this are saved as "scores", since x grows with the square
LONGEST_NAME = 200  # letters of a class's name that each of its examples repeats

OBJECTIVE_KEYS = {field.name.rstrip("_"): field.name for field in fields(ObjectiveSettings) if field.init}
_INLINE_KEYS = ("x", "y", "scores", "degree", "example_names", "feature_names")
_DATA_KEYS = ("data", "split", "preprocessing", "rows", "history")
_KEYS = (
    *("format", "title", "classes", *_INLINE_KEYS, *_DATA_KEYS, "features", "hidden", "W", "b"),
    *OBJECTIVE_KEYS,
    *("surface", "optimizer", "seed", "steps", "view", *PAGE_VIEWS),
)
_HERE = Search()


def load(path: Path, search: Search = _HERE) -> Scene:
    with concerning(path):
        document = read_document(path)
        protect(path, "scene")
        folders = [_real_folder(path), path.parent]
        if isinstance(document, dict) and document.get("format", 1) == 1:  # its paths start where it was named
            folders.reverse()
        return from_document(document, replace(search, folder=folders[0], other_folder=folders[1]))


def save(scene: Scene, path: Path) -> None:
    write_atomically(path, encoded(with_arrays(scene, _real_folder(path))), "scene")
    protect(path, "scene")


def require_suffix(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise Refusal("{path}: the name of a scene must end in .losslab or .json.", path=path)


def _real_folder(path: Path) -> Path:
    """A path that starts here leads to the same data through whichever link the scene is opened."""
    return Path(os.path.realpath(path)).parent


def from_document(document: Any, search: Search = _HERE) -> Scene:
    check.version(document, FORMAT)
    check.keys("scene", document, _KEYS)
    if "surface" in document:
        scene = _with_views(document, surface_from(document, _optimizer_entry(document)))
        title = check.text("title", document.get("title", scene.title))
        return replace(scene, title=title, seed=check.whole("seed", document.get("seed", 0)))
    for key in _INLINE_KEYS if "data" in document else _DATA_KEYS:
        if key in document and "data" in document:
            raise Refusal('Give either "data" or "{key}", not both.', key=key)
        if key in document:
            raise implied.alone(key, "data")
    document = implied.completed(document)
    objective = ObjectiveSettings(**{name: document[key] for key, name in OBJECTIVE_KEYS.items() if key in document})
    implied.require_strength(document, objective)
    optimizer = _optimizer_entry(document)
    seed = check.whole("seed", document.get("seed", 0))
    if "data" in document:
        scene = _on_data(document, objective, optimizer, seed, search)
    else:
        implied.require_partners(optimizer)
        scene = _inline(document, objective, OptimizerSettings(**optimizer), seed)
    scene = _with_views(document, scene)
    if "b" in document:
        scene = scene.with_head(scene.W, check.vector("b", document["b"], len(scene.W)))
    scene = scene.with_views(shared=view_from(document.get("view", {}), len(scene.examples), scene.W.shape))
    scene = replace(scene, title=check.text("title", document.get("title", scene.title)))
    scene = scene.with_run(steps=check.whole("steps", document.get("steps", 0)))
    return guarded(scene, document).checked()


def _optimizer_entry(document: Document) -> Document:
    return check.keys("optimizer", document.get("optimizer", {}), [each.name for each in fields(OptimizerSettings)])


def _with_views(document: Document, scene: Scene) -> Scene:
    for section in PAGE_VIEWS:
        known = [each.name for each in fields(getattr(scene.views, section))]
        scene = set_view(scene, section, **check.keys(section, document.get(section, {}), known))
    return scene


def _inline(document: Document, objective: ObjectiveSettings, optimizer: OptimizerSettings, seed: int) -> Scene:
    layered = "scores" not in document and ("hidden" in document or "features" in document)
    x, W = (check.matrix("x", _needed(document, "x")), None) if layered else _inputs_and_weights(document)
    key = _key_of_classes(document)
    classes = _classes(document, len(check.items(key, _needed(document, key)) if W is None else W))
    check.room_for(max(x.shape), len(classes))
    y = _labels(_needed(document, "y"), len(x), classes)
    if "example_names" in document:
        names = check.names("example_names", document["example_names"], len(x))
    else:
        names = names_by_class(y, [name[:LONGEST_NAME] for name in classes])
    features = _names(document, "feature_names", tuple(map(feature_name, range(x.shape[1]))))
    first = np.zeros((len(classes), x.shape[1])) if W is None else W
    scene = Scene(classes, Examples(x, y, names, features), linear(first), objective, optimizer, seed)
    if W is not None and document.keys() & {"hidden", "features"}:
        raise Refusal('"scores" cannot go with "hidden" or "features". Give "x".')
    if W is not None:
        return scene
    transform = Transform(document.get("features", "none"), document.get("degree", 2))
    if "degree" in document and transform.kind == "none":
        raise implied.alone("degree", "polynomial")
    scene = with_transform(scene, transform)
    return _with_weights(document, with_layer(scene, document.get("hidden")))


def _with_weights(document: Document, scene: Scene) -> Scene:
    if "W" not in document:
        return scene
    return scene.with_head(check.matrix("W", check.items("W", document["W"], len(scene.W)), scene.W.shape[1]), scene.b)


def _on_data(document: Document, objective: ObjectiveSettings, optimizer: Document, seed: int, search: Search) -> Scene:
    """What the file leaves out is fitted to the data."""
    asked = replace(USUAL_OPTIMIZER, **optimizer)
    data = prepared_from(document, search)
    scene = with_layer(scene_on(data, objective, replace(asked, automatic=True), seed), document.get("hidden"))
    given: Document = {"automatic": not optimizer.keys() & {"step_size", "iterations"}} | optimizer
    scene = replace(scene, objective=objective, optimizer=replace(scene.optimizer, **given))
    if search.accept_changes and not _still_fits(document, scene):
        raise Refusal("The data's classes or features have changed, so the saved weights do not fit it.")
    scene = _with_weights(document, scene)
    if "classes" in document and not search.accept_changes:
        scene = replace(scene, classes=_classes(document, len(scene.W)))
    if "rows" in document and not search.accept_changes:
        rows = check.items("rows", document["rows"])
        check.number("len(rows)", len(rows), most=MOST_ROWS)
        check.room_for(len(rows), max(data.raw.shape[1], *scene.W.shape))
        scene = scene.with_examples(
            data.examples(np.array([check.whole("rows", row, most=len(data.raw) - 1) for row in rows]))
        )
    history = check.items("history", document["history"]) if document.get("history") else []
    return scene.with_run(history=tuple(map(_record, history)))


def _still_fits(document: Document, scene: Scene) -> bool:
    same_classes = document.get("classes", list(scene.classes)) == list(scene.classes)
    return bool(same_classes and ("W" not in document or check.matrix("W", document["W"]).shape == scene.W.shape))


def _record(value: Any) -> Record:
    step, data_loss, penalty, training, validation = check.items("history", value, len(Record._fields))
    return Record(
        check.whole("history", step),
        None if data_loss is None else check.number("history", data_loss),
        check.number("history", penalty),
        check.number("history", training, 0, 1),
        None if validation is None else check.number("history", validation, 0, 1),
    )


def _needed(document: Document, key: str) -> Any:
    if key not in document:
        raise Refusal('"{key}" is missing. A scene needs "x", "y" and "W", or "scores" and "y".', key=key)
    return document[key]


def _inputs_and_weights(document: Document) -> tuple[Floats, Floats]:
    if "scores" not in document:
        x = check.matrix("x", _needed(document, "x"))
        return x, check.matrix("W", _needed(document, "W"), x.shape[1])
    for key in ("x", "W"):
        if key in document:
            raise Refusal('Give either "scores" or "{key}", not both: scores follow from x and W.', key=key)
    scores = check.matrix("scores", document["scores"])
    if len(scores) > MOST_ROWS:
        raise Refusal('"scores" can have at most 5,000 rows, not {found}. Use "x" and "W".', found=len(scores))
    return np.eye(len(scores)), scores.T.copy()


def _key_of_classes(document: Document) -> str:
    """Return the key that says how many classes there are."""
    return next((key for key in ("scores", "W") if key in document), "classes")


def _classes(document: Document, count: int) -> tuple[str, ...]:
    if not 2 <= count <= MOST_CLASSES:
        raise Refusal(
            'A scene needs from 2 to {most} classes, but "{key}" has {count}.',
            most=MOST_CLASSES,
            key=_key_of_classes(document),
            count=count,
        )
    classes = _names(document, "classes", tuple(f"class {index}" for index in range(count)))
    if twice := [name for name in classes if classes.count(name) > 1]:
        raise Refusal('"classes" has {name} twice.', name=check.quoted(twice[0]))
    return classes


def _names(document: Document, key: str, default: tuple[str, ...]) -> tuple[str, ...]:
    return check.names(key, document[key], len(default)) if key in document else default


def _labels(value: Any, count: int, classes: tuple[str, ...]) -> Ints:
    """Read labels given as class numbers or as class names."""
    return np.array(
        [
            classes.index(check.choice(f"y[{i}]", label, classes))
            if isinstance(label, str)
            else check.whole(f"y[{i}]", label, most=len(classes) - 1)
            for i, label in enumerate(check.items("y", value, count))
        ]
    )


def to_document(scene: Scene, folder: Path | None = None) -> Document:
    """`folder` is where the file will be, so that the path to a data set can start from there."""
    return listed(with_arrays(scene, folder))


def with_arrays(scene: Scene, folder: Path | None = None) -> Document:
    """Return the scene's document with its matrices still as arrays."""
    if scene.surface:
        entries = {"surface": surface_entry(scene.surface), "optimizer": asdict(scene.optimizer), "seed": scene.seed}
        return {"format": FORMAT, "title": scene.title, **entries, "paths": asdict(scene.views.paths)}
    as_scores = _is_large_and_one_hot(scene)
    return {
        "format": FORMAT,
        "title": scene.title,
        "classes": scene.classes,
        **_examples_entries(scene, folder, with_x=not as_scores),
        **layer_entries(scene.model),
        **({"scores": scene.W.T} if as_scores else {"W": scene.W}),
        "b": scene.b.tolist(),
        **{key: getattr(scene.objective, name) for key, name in OBJECTIVE_KEYS.items()},
        "optimizer": asdict(scene.optimizer),
        "seed": scene.seed,
        "steps": scene.run.steps,
        "view": view_entry(scene.view),
        **{section: asdict(getattr(scene.views, section)) for section in PAGE_VIEWS},
        **({"history": [list(record) for record in scene.run.history]} if scene.data else {}),
    }


def _is_large_and_one_hot(scene: Scene) -> bool:
    x = scene.raw_examples.x
    if scene.data or scene.inputs is not None or not MOST_ONE_HOT < len(x) == x.shape[1] <= MOST_ROWS:
        return False
    return bool(np.count_nonzero(x) == len(x) and (x.diagonal() == 1).all())


def _examples_entries(scene: Scene, folder: Path | None, with_x: bool) -> Document:
    examples = scene.raw_examples
    if scene.data and examples.rows is not None:
        return {**entries_for(scene.data, folder), "rows": examples.rows.tolist()}
    return {
        "example_names": examples.names,
        "feature_names": examples.features,
        **(
            {}
            if scene.transform.kind == "none"
            else {"features": scene.transform.kind, "degree": scene.transform.degree}
        ),
        **({"x": examples.x} if with_x else {}),
        "y": examples.y.tolist(),
    }
