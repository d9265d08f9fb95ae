"""How a scene file refers to a data set: by name, or by relative path and checksum."""

import os
import unicodedata
from contextlib import suppress
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from losslab.core.base import check
from losslab.core.base.messages import Refusal
from losslab.core.data.dataset import FORMAT_1_SETTINGS, Dataset, Progress, Source, TableSettings, unwatched
from losslab.core.data.features import FEATURES, Brightness, brightness_of
from losslab.core.data.pipeline import Pipeline, Prepared, prepare, usual_preprocessing
from losslab.core.data.reading import GENERATED, NAMED, read
from losslab.core.data.splits import Split
from losslab.core.io import implied

_SETTINGS = {key: (value, getattr(FORMAT_1_SETTINGS, key)) for key, value in asdict(TableSettings()).items()}
_KEYS = (
    "path",
    "name",
    "label",
    "columns",
    "count",
    "noise",
    "seed",
    "checksum",
    "trained_on",
    "brightness",
    "pictures",
    *_SETTINGS,
)


class DataLost(Refusal):
    """The data set is not where the scene says, or is no longer the same. The scene itself is sound."""

    changed = False


@dataclass(frozen=True)
class Search:
    """How to look for a scene's data."""

    folder: Path = Path()  # what a relative path starts from
    progress: Progress = unwatched
    moved_to: Path | None = None
    accept_changes: bool = False
    other_folder: Path | None = None  # where else a path may start, if the scene was reached through a link


_in_memory: WeakValueDictionary[tuple[str, Source], Dataset] = WeakValueDictionary()


def read_shared(source: Source, progress: Progress = unwatched) -> Dataset:
    """Read a data set. If the same is already in memory, as in the undo history, share that copy."""
    dataset = read(source, progress)
    return _in_memory.setdefault((dataset.checksum, dataset.source), dataset)


def prepared_from(document: dict[str, Any], search: Search) -> Prepared:
    entry = document["data"]
    if isinstance(entry, str):
        entry = {"name" if entry in NAMED else "path": entry}
    split = Split(**check.keys("split", document.get("split", {}), [field.name for field in fields(Split)]))
    pipeline = Pipeline(split, document.get("features", "pixels"), document.get("preprocessing", "none"))
    check.keys("data", entry, _KEYS)
    # With no "format", only a scene that depends on the data's rows and columns is taken for an old one.
    is_old = document.get("format", 1 if document.keys() & {"W", "rows"} or "checksum" in entry else 2) == 1
    dataset = _find(entry, is_old, search)
    if "preprocessing" not in document:
        pipeline = replace(pipeline, preprocessing=usual_preprocessing(dataset, pipeline.features))
    return prepare(dataset, pipeline, search.progress, _brightness(document, entry, dataset, pipeline))


def _brightness(
    document: dict[str, Any], entry: dict[str, Any], dataset: Dataset, pipeline: Pipeline
) -> Brightness | None:
    """Return the range that a saved scene's features were extracted with, if that may not be the training pictures'."""
    if entry.get("checksum", "") not in ("", dataset.checksum) or not FEATURES[pipeline.features].parts:
        return None
    if "brightness" in entry:
        darkest, brightest = check.items("brightness", entry["brightness"], 2)
        darkest = check.number("brightness", darkest, -1e38, 0)
        return darkest, check.number("brightness", brightest, darkest, 1e38)
    if "rows" in document and "trained_on" not in entry:  # saved when the range came from the top of the file
        return brightness_of([dataset.x[:1000]])
    return None


def _find(entry: dict[str, Any], is_old: bool, search: Search) -> Dataset:
    given = {key: check.choice(key, entry[key], choices) for key, choices in _SETTINGS.items() if key in entry}
    settings = replace(FORMAT_1_SETTINGS if is_old else TableSettings(), **given)
    pictures = check.choice("pictures", entry.get("pictures", "plain" if is_old else "inferred"), ("inferred", "plain"))
    source = replace(_source(entry, search), settings=settings, pictures=pictures)
    checksum = check.text("checksum", entry.get("checksum", ""))
    if source.path and not os.path.exists(source.path):  # noqa: PTH110 (Path.exists raises on odd names)
        raise DataLost("Its data set is no longer at {path}.", path=source.path)
    dataset = read_shared(source, search.progress)
    if checksum and checksum != dataset.checksum and not search.accept_changes:
        error = DataLost("{path} is not the data that the scene was saved with.", path=source.path or source.name)
        error.changed = True
        raise error
    return dataset


def _source(entry: dict[str, Any], search: Search) -> Source:
    if ("name" in entry) == ("path" in entry):
        raise Refusal('"data" needs either "name" or "path": {value}.', value=check.quoted(entry))
    if "name" in entry and "checksum" in entry and check.text("name", entry["name"]) not in NAMED:
        if search.moved_to:  # it was saved by a build with a data set of its own
            return Source(search.moved_to)
        raise DataLost(
            "Its data set, {name}, does not come with this copy of LossLab.", name=check.quoted(entry["name"])
        )
    name = check.choice("name", entry["name"], NAMED) if "name" in entry else ""
    for key in ("label", "columns"):
        if name and key in entry:
            raise implied.alone(key, "path")
    for key in ("count", "noise", "seed"):
        if name not in GENERATED and key in entry:
            raise Refusal('"data.{key}" only goes with a generated set: {names}.', key=key, names=", ".join(GENERATED))
    if name:
        usual = Source()
        return Source(
            name=name,
            count=check.whole("count", entry.get("count", usual.count), 10, 1_000_000),
            noise=check.number("noise", entry.get("noise", usual.noise), least=0, most=100),
            seed=check.whole("seed", entry.get("seed", usual.seed), most=2**32 - 1),
        )
    path = search.moved_to or _located(check.spelt("path", entry["path"]), search, "checksum" in entry)
    label = check.text("label", entry["label"]) if "label" in entry else None
    columns = (
        tuple(check.text("columns", name) for name in check.items("columns", entry["columns"]))
        if "columns" in entry
        else None
    )
    return Source(path, label=label, columns=columns)


def _located(name: str, search: Search, has_checksum: bool) -> Path:
    """Return the first reading of a path that exists. Copying between systems can change how an accent is stored."""
    places = [
        Path(tidy(folder.absolute() / spelling))
        for folder in filter(None, (search.folder, search.other_folder))
        for spelling in (name, unicodedata.normalize("NFC", name), unicodedata.normalize("NFD", name))
        for tidy in (os.path.normpath, os.fspath)  # after a link, ".." may mean either of two folders
    ]
    if has_checksum:  # it will tell whether a file of that name beside the scene is the one
        places.append(search.folder.absolute() / Path(name).name)
    return next(filter(os.path.exists, places), places[0])


def entries_for(data: Prepared, folder: Path | None) -> dict[str, Any]:
    """Return the keys that lead back to this data from a file in `folder`, or with no folder from anywhere."""
    source = data.dataset.source
    entry: dict[str, Any] = {"name": source.name}
    if source.path:
        entry = {"path": relative(source.path, folder), "label": source.label, "columns": source.columns}
    elif source.name in GENERATED:
        entry |= {"count": source.count, "noise": source.noise, "seed": source.seed}
    if data.dataset.preview:
        entry |= asdict(source.settings)
    if source.pictures != Source.pictures:
        entry["pictures"] = source.pictures
    if source.name not in GENERATED:  # the last digit of a sine may differ from machine to machine
        entry["checksum"] = data.dataset.checksum
    entry["trained_on"] = data.split_checksum
    entry["brightness"] = data.brightness if data.brightness_given else None
    return {"data": {key: value for key, value in entry.items() if value is not None}, **asdict(data.pipeline)}


def relative(path: Path, folder: Path | None) -> str:
    with suppress(ValueError):  # on another Windows drive
        if folder:
            return Path(os.path.relpath(path, folder)).as_posix()
    return path.as_posix()
