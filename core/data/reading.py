"""From a source to a data set: the one way in for the window and the command line."""

from dataclasses import replace
from pathlib import Path

from losslab import resources
from losslab.core.base.messages import Message, Refusal, concerning
from losslab.core.data import bundled, generated
from losslab.core.data.contents import as_dataset
from losslab.core.data.dataset import Dataset, Progress, Source, Unclear, unwatched
from losslab.core.data.watching import stage, watched_by

GENERATED = tuple(generated.PATTERNS)
# Data sets that an instructor put into this build. Each is alone in a folder that has its name.
INCLUDED = {path.parent.name: path for path in sorted((resources.FOLDER / "included").glob("*/*"))}
NAMED: dict[str, Message] = {
    **{name: Message("{name}", name=name) for name in INCLUDED},
    **{name: bundle.title for name, bundle in bundled.BUNDLES.items()},
    **{name: pattern.title for name, pattern in generated.PATTERNS.items()},
}
READING_SHARE = 0.95  # the checksum takes the rest


def read(source: Source, progress: Progress = unwatched) -> Dataset:
    """Read a data set, or raise a Refusal that names the file and the cause. `progress` may raise, to cancel."""
    with watched_by(progress) as tell:
        tell(0)
        try:
            with concerning(source.path or source.name):
                dataset = _read_path(source.path, source, tell) if source.path else _read_named(source, tell)
        except Refusal as refusal:
            if isinstance(cause := refusal.__cause__, Unclear):
                raise Unclear.of(refusal, cause.preview) from cause
            raise
        tell(1)
    return dataset


def _read_named(source: Source, progress: Progress) -> Dataset:
    if source.name not in NAMED:
        raise Refusal("No data set has this name. Choose from: {names}.", names=", ".join(NAMED))
    if source.name in INCLUDED:
        dataset = _read_path(
            INCLUDED[source.name], Source(settings=source.settings, pictures=source.pictures), progress
        )
        source = replace(source, settings=dataset.source.settings, pictures=dataset.source.pictures)
        return replace(dataset, source=source, title=source.name)
    reading = stage(progress, 0, READING_SHARE)
    contents = generated.generate(source) if source.name in GENERATED else bundled.read(source, reading)
    return as_dataset(contents, source, str(NAMED[source.name]), stage(progress, READING_SHARE, 1))


def _read_path(path: Path, source: Source, progress: Progress) -> Dataset:
    from losslab.core.data.formats.registry import format_of

    path = path.resolve()
    try:
        reader = format_of(path, source, stage(progress, 0, 0))
        contents = reader.read(path, source, stage(progress, 0, READING_SHARE))
    except MemoryError as error:
        raise Refusal("There is not enough free memory to open it.") from error
    if source.label is not None and contents.preview is None:
        raise Refusal("It is not a table, so there is no column “{label}” to choose.", label=source.label)
    return as_dataset(contents, replace(source, path=path), path.name, stage(progress, READING_SHARE, 1))
