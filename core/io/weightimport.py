"""Weights from a NumPy file: an archive as `weightfile` writes it, or one bare matrix."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from losslab.core.base import check
from losslab.core.base.arrays import Floats
from losslab.core.base.inputs import protect
from losslab.core.base.messages import Message, Refusal, concerning
from losslab.core.io.archivefile import DAMAGE, check_size
from losslab.core.io.implied import alone
from losslab.core.io.layerfile import with_layer
from losslab.core.io.weightfile import HIDDEN_NAMES, READY_NAMES, preprocessing_of
from losslab.core.scene.heldout import WITHHELD
from losslab.core.scene.kinds import CONV, READY
from losslab.core.scene.layers import switches_of
from losslab.core.scene.scene import Run, Scene

Arrays = dict[str, Any]
_KEYS = ("W", "b", "hidden_W", "hidden_b", "mean", "spread", "fill", "classes", "features", "trained_on")
_READY_KEYS = ("model", *(switch for kind in READY.values() for switch in kind.switches))


def import_weights(scene: Scene, path: Path) -> tuple[Scene, Message]:
    """Return the scene with the file's model in place of its own, and how the file's layout was understood."""
    with concerning(path):
        arrays = _read(path)
        layers = _hidden_layers(arrays, features := scene.network_input.x.shape[1])
        W, b, layout = _last_layer(arrays, len(scene.classes), len(layers[-1][0]) if layers else features)
        rows = _order(arrays, "classes", scene.classes)
        layers.append((W[rows], b[rows]))
        ready = {key: arrays[key].tolist() for key in _READY_KEYS if key in arrays}
        if ready.get("model") == CONV.name:
            _require_same_preprocessing(scene, arrays)
        else:
            layers[0] = _on_own_features(scene, arrays, *layers[0])

        entry = ready or {"dropout": switches_of(scene.model).get("dropout", 0.0)}
        hidden = [{"W": W, "b": b} for W, b in layers[:-1]]
        scene = with_layer(scene, entry | {"layers": hidden} if hidden or ready else 0)
        scene = replace(scene.with_head(*layers[-1]), run=Run()).checked()
    protect(path, "weights")
    if scene.data and "trained_on" in arrays:
        data = scene.data.released()
        if str(arrays["trained_on"]) != data.split_checksum:  # they may have seen this scene's test examples
            return replace(scene, data=data.withholding()), WITHHELD
        scene = replace(scene, data=data)
    return scene, layout


def _read(path: Path) -> Arrays:
    with path.open("rb") as file:
        try:
            loaded = np.load(file, allow_pickle=False)
            if isinstance(loaded, np.ndarray):
                return {"W": loaded}
            check_size(loaded.zip)
            arrays = {key: np.asarray(loaded[key]) for key in loaded}
        except DAMAGE as error:
            raise Refusal("This is not a .npy or .npz file of numbers, or it is damaged.") from error
    if list(arrays) == ["arr_0"]:
        return {"W": arrays["arr_0"]}
    known = [
        *_KEYS,
        *_READY_KEYS * ("model" in arrays),
        *(f"{name}_{part}" for name in _names(arrays) for part in "Wb"),
    ]
    if "W" not in arrays or arrays.keys() - set(known):
        raise Refusal(
            "It holds {found}. Weights are an array called W, and perhaps {others}.",
            found=check.quoted(list(arrays)),
            others=", ".join(_KEYS[1:]),
        )
    return arrays


def _numbers(arrays: Arrays, key: str, shape: tuple[int | None, ...], usual: float = 0.0) -> Floats:
    """In `shape`, None stands for any length."""
    array = arrays[key] if key in arrays else np.full([size or 1 for size in shape], usual)
    if array.dtype.kind not in "biuf" or not np.isfinite(array).all():
        raise Refusal("{key} must hold only finite numbers.", key=key)
    if array.ndim != len(shape) or any(size not in (None, own) for size, own in zip(shape, array.shape, strict=True)):
        needed = " × ".join(str(size or "n") for size in shape)
        raise Refusal(
            "{key} has the shape {found}, but this scene needs {needed}.", key=key, found=array.shape, needed=needed
        )
    return np.asarray(array, float)


def _names(arrays: Arrays) -> tuple[str, ...]:
    return READY_NAMES if "model" in arrays else HIDDEN_NAMES


def _hidden_layers(arrays: Arrays, inputs: int) -> list[tuple[Floats, Floats]]:
    layers, names = [], _names(arrays)
    slides = str(arrays.get("model")) == CONV.name  # a filter's width is not the number of inputs
    for depth, name in enumerate(names):
        if f"{name}_W" in arrays:
            W = _numbers(arrays, f"{name}_W", (None, None if slides else inputs))
            layers.append((W, _numbers(arrays, f"{name}_b", (inputs := len(W),))))
        elif later := [key for key in arrays if key.partition("_")[0] in names[depth:]]:
            raise alone(later[0], f"{name}_W")
    return layers


def _require_same_preprocessing(scene: Scene, arrays: Arrays) -> None:
    """A filter is shared by all pixels, so a mean for each pixel cannot be folded into it."""
    for key, own in zip(("mean", "spread"), preprocessing_of(scene), strict=True):
        if key in arrays and not np.allclose(_numbers(arrays, key, own.shape), own):
            raise Refusal("These filters were trained with another mean or spread. Use the same data and split.")


def _last_layer(arrays: Arrays, classes: int, inputs: int) -> tuple[Floats, Floats, Message]:
    """The assignment has a column for each class, and the bias as one more row. A square matrix is taken by rows."""
    W, b = _numbers(arrays, "W", (None, None)), _numbers(arrays, "b", (classes,))
    layouts = {
        (inputs, classes): Message("Imported the weights, with a column for each class."),
        (classes, inputs): Message("Imported the weights, with a row for each class."),
    }
    if "b" not in arrays:
        layouts[inputs + 1, classes] = Message("Imported the weights, with a column for each class and the bias last.")
        layouts[classes, inputs + 1] = Message("Imported the weights, with a row for each class and the bias last.")
    if W.shape not in layouts:
        needed = f"{classes} × {inputs}"
        raise Refusal(
            "{key} has the shape {found}, but this scene needs {needed}.", key="W", found=W.shape, needed=needed
        )
    layout, W = layouts[W.shape], W if len(W) == classes and W.shape[1] >= inputs else W.T
    return W[:, :inputs], W[:, inputs] if W.shape[1] > inputs else b, layout


def _order(arrays: Arrays, key: str, names: tuple[str, ...]) -> list[int]:
    """Return where each of the scene's names is in the file, if it has the very same ones."""
    places = {str(name): place for place, name in enumerate(np.ravel(arrays.get(key, ())))}
    same = places.keys() == set(names) and np.size(arrays[key]) == len(names) == len(places)
    return [places[name] for name in names] if same else list(range(len(names)))


def _on_own_features(scene: Scene, arrays: Arrays, W: Floats, b: Floats) -> tuple[Floats, Floats]:
    """Fold any difference in preprocessing into the first layer, so that each raw example keeps its scores."""
    names = scene.network_input.features
    columns = _order(arrays, "features", names)
    W = W[:, columns]
    if not arrays.keys() & {"mean", "spread"} or names[0].endswith("′"):  # primed features are already preprocessed
        return W, b
    mean, spread = _numbers(arrays, "mean", (len(names),)), _numbers(arrays, "spread", (len(names),), 1.0)
    if spread.min() <= 0:
        raise Refusal('"{key}" must be above 0, not {value}.', key="spread", value=spread.min())
    own_mean, own_spread = preprocessing_of(scene)
    return W * (own_spread / spread[columns]), b + W @ ((own_mean - mean[columns]) / spread[columns])
