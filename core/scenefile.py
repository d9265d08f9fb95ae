"""Scene files: JSON that an instructor can write by hand. docs/scene-file.md describes every key."""

import json
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from losslab.core import check
from losslab.core.arrays import Floats, Ints
from losslab.core.edits import set_view
from losslab.core.examples import Examples, feature_name, names_by_class
from losslab.core.files import write_atomically
from losslab.core.layerfile import layer_entry, with_layer
from losslab.core.layers import with_transform
from losslab.core.messages import Refusal, concerning
from losslab.core.objective import Objective
from losslab.core.optimizers import Optimizer
from losslab.core.reference import Search, entries_for, prepared_from
from losslab.core.reshape import partner
from losslab.core.scene import BIAS, FEW, MOST_CLASSES, PAGE_VIEWS, Record, Scene, View, Weight
from losslab.core.training import USUAL_OPTIMIZER, scene_on
from losslab.core.transforms import Transform

FORMAT = 1
SUFFIXES = (".losslab", ".json")
MOST_BYTES = 100_000_000
MOST_ROWS = 5_000  # of "scores", and of a data set's examples in hand

Document = dict[str, Any]

_OBJECTIVE_KEYS = {field.name.rstrip("_"): field.name for field in fields(Objective)}
_INLINE_KEYS = ("x", "y", "scores", "degree", "example_names", "feature_names")
_DATA_KEYS = ("data", "split", "preprocessing", "rows", "history")
_KEYS = (
    *("format", "title", "classes", *_INLINE_KEYS, *_DATA_KEYS, "features", "hidden", "W", "b"),
    *_OBJECTIVE_KEYS,
    *("optimizer", "seed", "steps", "view", *PAGE_VIEWS),
)
_HERE = Search()


def load(path: Path, search: Search = _HERE) -> Scene:
    with concerning(path):
        return from_document(read_json(path), replace(search, folder=path.parent))


def save(scene: Scene, path: Path) -> None:
    scene.refuse_to_replace_data(path)
    write_atomically(path, encoded(to_document(scene, path.absolute().parent)))


def read_json(path: Path) -> Any:
    with path.open("rb") as file:
        content = file.read(MOST_BYTES + 1)
    if len(content) > MOST_BYTES:
        raise Refusal("A scene file can be at most {most} MB.", most=MOST_BYTES // 10**6)
    if not content.strip():
        raise Refusal("The file is empty.")
    try:
        return json.loads(content, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise Refusal(
            "This is not valid JSON at line {line}, column {column}: {cause}.",
            line=error.lineno,
            column=error.colno,
            cause=error.msg,
        ) from error
    except UnicodeDecodeError as error:
        raise Refusal("Byte {byte} is not Unicode text. Save the file as UTF-8.", byte=error.start) from error
    except (RecursionError, ValueError) as error:
        raise Refusal("This is not a scene: its lists are too deep or its numbers too long.") from error


def _without_repeats(pairs: list[tuple[str, Any]]) -> Document:
    document: Document = {}
    for key, value in pairs:
        if key in document:
            raise Refusal("The key {key} is given twice.", key=check.quoted(key))
        document[key] = value
    return document


def from_document(document: Any, search: Search = _HERE) -> Scene:
    if isinstance(document, dict) and check.whole("format", document.get("format", FORMAT), 1) > FORMAT:
        raise Refusal(
            '"format" is {found}, but this LossLab reads up to {known}. A newer LossLab will open it.',
            found=document["format"],
            known=FORMAT,
        )
    check.keys("scene", document, _KEYS)
    for key in _INLINE_KEYS if "data" in document else _DATA_KEYS:
        if key in document and "data" in document:
            raise Refusal('Give either "data" or "{key}", not both.', key=key)
        if key in document:
            raise Refusal('"{key}" only goes with "data", which is missing.', key=key)
    objective = Objective(**{name: document[key] for key, name in _OBJECTIVE_KEYS.items() if key in document})
    optimizer = check.keys("optimizer", document.get("optimizer", {}), [each.name for each in fields(Optimizer)])
    seed = check.whole("seed", document.get("seed", 0))
    if "data" in document:
        scene = _on_data(document, objective, optimizer, seed, search)
    else:
        scene = _inline(document, objective, Optimizer(**optimizer), seed)
    for section in PAGE_VIEWS:
        known = [each.name for each in fields(getattr(scene, section))]
        scene = set_view(scene, section, **check.keys(section, document.get(section, {}), known))
    return replace(
        scene,
        b=check.vector("b", document["b"], len(scene.W)) if "b" in document else scene.b,
        view=_view(document.get("view", {}), len(scene.examples), scene.W.shape),
        title=check.text("title", document.get("title", scene.title)),
        steps=check.whole("steps", document.get("steps", 0)),
    ).checked()


def _inline(document: Document, objective: Objective, optimizer: Optimizer, seed: int) -> Scene:
    layered = "scores" not in document and ("hidden" in document or "features" in document)
    x, W = (check.matrix("x", _needed(document, "x")), None) if layered else _inputs_and_weights(document)
    classes = _classes(
        document,
        len(check.items("classes", document.get("W") or _needed(document, "classes"))) if W is None else len(W),
    )
    y = _labels(_needed(document, "y"), len(x), classes)
    names = _names(document, "example_names", names_by_class(y, classes))
    features = _names(document, "feature_names", tuple(map(feature_name, range(x.shape[1]))))
    first = np.zeros((len(classes), x.shape[1])) if W is None else W
    scene = Scene(classes, Examples(x, y, names, features), first, np.zeros(len(classes)), objective, optimizer, seed)
    if W is not None and document.keys() & {"hidden", "features"}:
        raise Refusal('"scores" cannot go with "hidden" or "features". Give "x".')
    if W is not None:
        return scene
    scene = with_transform(scene, Transform(document.get("features", "none"), document.get("degree", 2)))
    return _with_weights(document, with_layer(scene, document.get("hidden")))


def _with_weights(document: Document, scene: Scene) -> Scene:
    if "W" not in document:
        return scene
    return replace(scene, W=check.matrix("W", check.items("W", document["W"], len(scene.W)), scene.W.shape[1]))


def _on_data(document: Document, objective: Objective, optimizer: Document, seed: int, search: Search) -> Scene:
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
        rows = check.items("rows", document["rows"])[:MOST_ROWS]
        scene = scene.with_examples(
            data.examples(np.array([check.whole("rows", row, most=len(data.raw) - 1) for row in rows]))
        )
    history = check.items("history", document["history"]) if document.get("history") else []
    return replace(scene, history=tuple(map(_record, history)))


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


def _classes(document: Document, count: int) -> tuple[str, ...]:
    if not 2 <= count <= MOST_CLASSES:
        raise Refusal(
            'A scene needs from 2 to {most} classes, but "{key}" has {count}.',
            most=MOST_CLASSES,
            key="scores" if "scores" in document else "W",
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


def _view(value: Any, examples: int, shape: tuple[int, ...]) -> View:
    view = dict(check.keys("view", value, [field.name for field in fields(View)]))
    selected = check.items("examples", view.get("examples", [0]))
    view["examples"] = tuple(dict.fromkeys(check.whole("examples", i, most=examples - 1) for i in selected))[:FEW]
    first = view["weight"] = _weight("weight", view.get("weight", [0, 0]), shape)
    second = _weight("second_weight", view["second_weight"], shape) if "second_weight" in view else first
    view["second_weight"] = partner(first) if second == first else second
    if view.get("target") is not None:
        target = check.vector("target", view["target"], shape[0])
        if target.min() < 0 or target.max() > 1 or abs(target.sum() - 1) > 1e-6:
            raise Refusal('"target" must be shares that add up to 1, not {value}.', value=check.quoted(view["target"]))
        view["target"] = tuple(target.tolist())
    return View(**view)


def _weight(key: str, value: Any, shape: tuple[int, ...]) -> Weight:
    row, column = check.items(key, value, 2)
    row = check.whole(f"{key}[0]", row, most=shape[0] - 1)
    return Weight(row, BIAS if column == "bias" else check.whole(f"{key}[1]", column, most=shape[1] - 1))


def to_document(scene: Scene, folder: Path | None = None) -> Document:
    """`folder` is where the file will be, so that the path to a data set can start from there."""
    view = asdict(scene.view)
    for key in ("weight", "second_weight"):
        row, column = view[key]
        view[key] = [row, "bias" if column == BIAS else column]
    return {
        "format": FORMAT,
        "title": scene.title,
        "classes": scene.classes,
        **_examples_entries(scene, folder),
        **({"hidden": layer_entry(scene.hidden)} if scene.hidden else {}),
        "W": scene.W.tolist(),
        "b": scene.b.tolist(),
        **{key: getattr(scene.objective, name) for key, name in _OBJECTIVE_KEYS.items()},
        "optimizer": asdict(scene.optimizer),
        "seed": scene.seed,
        "steps": scene.steps,
        "view": view,
        **{section: asdict(getattr(scene, section)) for section in PAGE_VIEWS},
        **({"history": [list(record) for record in scene.history]} if scene.data else {}),
    }


def _examples_entries(scene: Scene, folder: Path | None) -> Document:
    examples = scene.own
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
        "x": examples.x.tolist(),
        "y": examples.y.tolist(),
    }


def encoded(document: Document) -> bytes:
    return layout(document).encode(errors="backslashreplace")  # a path need not be valid Unicode


def layout(document: Document) -> str:
    """Return JSON with a key to a line and a row of a matrix to a line. Every number is kept exactly."""

    def text(value: Any) -> str:
        if isinstance(value, list) and value and isinstance(value[0], list):
            return "[\n" + ",\n".join(f"    {text(row)}" for row in value) + "\n  ]"
        if isinstance(value, dict) and "W" in value:
            return layout(value).rstrip().replace("\n", "\n  ")
        return json.dumps(value, ensure_ascii=False, allow_nan=False)

    return "{\n" + ",\n".join(f'  "{key}": {text(value)}' for key, value in document.items()) + "\n}\n"
