"""From a data set to the x that the model sees: split, then features and gaps, then preprocessing."""

import hashlib
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from losslab.core.base import check
from losslab.core.base.arrays import Floats, Ints
from losslab.core.base.messages import Message, Refusal
from losslab.core.base.numerals import brief
from losslab.core.data.dataset import Dataset, Progress, unwatched
from losslab.core.data.features import FEATURES, Brightness, Extractor, as_bytes, brightness_of
from losslab.core.data.splits import Parts, Split, divide, stratified
from losslab.core.fast.batches import Rows, Table
from losslab.core.fast.examples import Examples
from losslab.core.ml.features import Pictures

PREPROCESSING = {
    "standardize": Message("Standardize"),
    "rescale": Message("Centre and rescale"),
    "centre": Message("Centre"),
    "none": Message("None"),
}
CHUNK_NUMBERS = 200_000  # worked on at a time, to stay in the processor's cache
MOST_WATCHED = 1_000  # examples behind a live accuracy


@dataclass(frozen=True)
class Pipeline:
    split: Split = field(default_factory=Split)
    features: str = "pixels"
    preprocessing: str = "standardize"

    def __post_init__(self) -> None:
        check.choose(self, "features", FEATURES)
        check.choose(self, "preprocessing", PREPROCESSING)


def usual_preprocessing(dataset: Dataset, features: str) -> str:
    """Pixels share a unit, so one scale does for all; standardizing would blow up the noise in dark corners."""
    return "rescale" if dataset.has_pictures and features == "pixels" else "standardize"


@dataclass(frozen=True, eq=False)
class Prepared:
    """A data set at the end of its pipeline: x = (raw - mean) / spread, fitted on the training rows alone."""

    dataset: Dataset
    pipeline: Pipeline
    parts: Parts
    raw: NDArray[Any]  # (N, D)
    mean: Floats
    spread: Floats
    table: Table  # the same x, made quick to train on
    brightness: Brightness  # of the training pictures, unless a saved scene brought its own
    brightness_given: bool = False
    withheld: Parts | None = None  # the whole split, while the weights may have seen its validation and test rows

    def withholding(self) -> "Prepared":
        """Return the same data with no validation or test examples."""
        train = self.parts.train
        return replace(self, parts=Parts(train, train[:0], train[:0]), withheld=self.withheld or self.parts)

    def released(self) -> "Prepared":
        """Return the data with its whole split, for weights that start afresh."""
        return replace(self, parts=self.withheld, withheld=None) if self.withheld else self

    @cached_property
    def split_checksum(self) -> str:
        """Stands for the rows that weights on this data have been trained on."""
        if self.withheld:
            return "unknown"
        return hashlib.sha256(self.parts.train.astype("<i8").tobytes()).hexdigest()[:16]

    @cached_property
    def fill(self) -> Floats:
        """For a table: what stands in for a gap in each feature."""
        return fill_values(self.dataset.x[self.parts.train])

    def pictures(self, rows: Ints) -> Pictures:
        """Return pictures as bytes from 0 to 255, whatever range their file used."""
        return as_bytes(self.dataset.x[rows], *self.brightness)

    def x(self, rows: Ints) -> Floats:
        return np.asarray((self.raw[rows] - self.mean) / self.spread)

    def examples(self, rows: Ints) -> Examples:
        y = self.dataset.y[rows]
        names = tuple(f"{self.dataset.classes[label]} #{row + 1}" for label, row in zip(y, rows, strict=True))
        return Examples(self.x(rows), y, names, self.feature_names, rows)

    def batch(self, rows: Ints) -> Rows:
        return Rows(self.table, rows)

    @cached_property
    def feature_names(self) -> tuple[str, ...]:
        return FEATURES[self.pipeline.features].names(self.dataset)

    def sample(self, rows: Ints, count: int) -> Ints:
        """Return all the rows, or a fixed draw of them if there are more than `count`."""
        if len(rows) <= count:
            return rows
        rng = np.random.RandomState(self.pipeline.split.seed)
        drawn = stratified(rows, self.dataset.y, count, rng)
        return drawn if len(drawn) == count else np.sort(rng.permutation(rows)[:count])

    @cached_property
    def watched(self) -> Parts:
        """Few enough examples to score in every frame. The test split is not for watching."""
        train, validation, test = self.parts
        return Parts(self.sample(train, MOST_WATCHED), self.sample(validation, MOST_WATCHED), test[:0])

    @cached_property
    def curvature(self) -> tuple[float, float]:
        """The mean square of x along its strongest direction, and in all. They decide how long a step may be."""
        x = self.x(self.sample(self.parts.train, 300))
        x = np.column_stack([x, np.ones(len(x))]) / np.sqrt(len(x))  # the bias is a feature that is always 1
        gram = x @ x.T if len(x) < x.shape[1] else x.T @ x
        return float(np.linalg.eigvalsh(gram)[-1]), float(np.trace(gram))

    def described(self) -> Message:
        """Say what was done to the numbers, so that a student can redo it."""
        steps = {
            "standardize": Message("x = (value − training mean) ÷ training standard deviation, feature by feature"),
            "rescale": Message("x = (value − training mean) ÷ {spread}", spread=brief(float(self.spread[0]))),
            "centre": Message("x = value − training mean"),
            "none": Message("x = the values as they are"),
        }[self.pipeline.preprocessing]
        return Message("{steps}; a gap takes the training mean", steps=steps) if self.dataset.has_gaps else steps


def prepare(
    dataset: Dataset, pipeline: Pipeline, progress: Progress = unwatched, brightness: Brightness | None = None
) -> Prepared:
    """A saved scene brings the `brightness` that its features were extracted with."""
    parts = divide(dataset, pipeline.split)
    training = (dataset.x[parts.train[part]] for part in _chunks(dataset.x, len(parts.train)))
    fitted = brightness_of(training) if dataset.has_pictures else (0, 255)
    brightness = brightness or fitted
    raw = extract(dataset, pipeline.features, brightness, progress)
    if dataset.has_gaps:
        raw = np.where(np.isnan(raw), fill_values(raw[parts.train]), raw)
    mean, spread = _fit(raw, parts.train, pipeline.preprocessing)
    if not np.isfinite([mean, spread]).all() or not max(raw.max(), -float(raw.min())) / spread.min() < 1e300:
        raise Refusal("These numbers are too large to train on.")
    if dataset.has_pictures and pipeline.features == "pixels":
        table = Table(raw, dataset.y, mean.astype(np.float32), float(1 / spread[0]))
        if np.ptp(spread):
            table = Table(raw, dataset.y, (mean / spread).astype(np.float32), 1.0, (1 / spread).astype(np.float32))
    else:  # folding a mean of 1e9 into float32 weights would lose the data
        x = np.empty(raw.shape, np.float32)
        for part in _chunks(raw):
            x[part] = (raw[part] - mean) / spread
        if not np.abs(x).max() < 1e15:
            raise Refusal("These numbers are too large to train on without standardizing.")
        table = Table(x, dataset.y, np.zeros_like(x[0]))
    return Prepared(dataset, pipeline, parts, raw, mean, spread, table, brightness, brightness != fitted)


def fill_values(x: Floats) -> Floats:
    """Return each feature's mean over the rows that have it, or 0 if none has."""
    origin = np.nan_to_num(np.fmax.reduce(x))  # so that a constant feature stays exactly constant
    counts = np.maximum((~np.isnan(x)).sum(axis=0), 1)
    return np.asarray(origin + np.nansum(x / counts - origin / counts, axis=0))


def _chunks(array: NDArray[Any], count: int | None = None) -> list[slice]:
    size = max(1, CHUNK_NUMBERS // array[0].size)
    return [slice(start, start + size) for start in range(0, len(array) if count is None else count, size)]


def _fit(raw: NDArray[Any], train: Ints, preprocessing: str) -> tuple[Floats, Floats]:
    """Return what to subtract from each feature, and what to divide it by."""
    mean, spread = np.zeros(raw.shape[1]), np.ones(raw.shape[1])
    if preprocessing == "none":
        return mean, spread
    # Measured from the first example, so that a large offset costs no precision.
    origin, sums, squares = raw[train[0]], np.zeros_like(mean), np.zeros_like(mean)
    exact_type = np.float32 if raw.dtype == np.uint8 else np.float64  # bytes add up exactly, 256 at a time
    size = min(256, max(1, CHUNK_NUMBERS // raw.shape[1])) if raw.dtype == np.uint8 else _chunks(raw)[0].stop
    for start in range(0, len(train), size):
        offsets: Floats = raw[train[start : start + size]].astype(exact_type)
        offsets -= origin.astype(exact_type)
        sums += offsets.sum(axis=0)
        squares += np.einsum("ij,ij->j", offsets, offsets)
    mean, variance = origin + sums / len(train), np.maximum(squares / len(train) - (sums / len(train)) ** 2, 0)
    if preprocessing == "rescale":
        variance[:] = variance.mean()
    if preprocessing != "centre":
        spread = np.where(variance > 0, np.sqrt(variance), 1.0)  # a constant feature just becomes 0
    return mean, spread


_extracted: WeakKeyDictionary[Dataset, dict[tuple[Extractor, Brightness], Floats]] = WeakKeyDictionary()


def extract(dataset: Dataset, features: str, brightness: Brightness, progress: Progress = unwatched) -> NDArray[Any]:
    """Return the features (N, D) of every example. Each kind is extracted once for a data set."""
    kind = FEATURES[features]
    if objection := kind.objection(dataset):
        raise Refusal("{cause}", cause=objection)
    if not kind.parts:
        return dataset.x.reshape(len(dataset.x), -1)
    done = _extracted.setdefault(dataset, {})
    for index, extractor in enumerate(kind.parts):
        if (extractor, brightness) not in done:
            values = np.empty((len(dataset.x), len(extractor.names(dataset.x.shape[1:]))), np.float32)
            for part in _chunks(dataset.x):
                progress((index + part.start / len(values)) / len(kind.parts))
                values[part] = extractor.extract(as_bytes(dataset.x[part], *brightness))
            done[extractor, brightness] = values
    columns = [done[extractor, brightness] for extractor in kind.parts]
    return columns[0] if len(columns) == 1 else np.hstack(columns)
