"""Which reader a file or folder needs. A new format is one reader and one entry in FORMATS."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from losslab.core.data import cifar, npz
from losslab.core.data.contents import Contents
from losslab.core.data.dataset import Progress, Source
from losslab.core.messages import Refusal


@dataclass(frozen=True)
class Format:
    fits: Callable[[Path], bool]
    read: Callable[[Path, Source, Progress], Contents]


FORMATS = (
    Format(lambda path: path.suffix == ".npz", npz.read),
    Format(lambda path: path.name.endswith(".tar.gz"), cifar.read_archive),
    Format(lambda path: bool(cifar.parts_in(path)) if path.is_dir() else cifar.is_part(path), cifar.read_files),
)


def format_of(path: Path, progress: Progress) -> Format:
    path.stat()
    for each in FORMATS:
        if each.fits(path):
            return each
    raise Refusal("It is not a kind of data that LossLab reads.")
