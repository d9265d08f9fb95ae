"""Which reader a file or folder needs. A new format is one reader and one entry in FORMATS."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from losslab.core.base.messages import Refusal
from losslab.core.data.contents import Contents, listed
from losslab.core.data.dataset import FORMAT_1_SETTINGS, Progress, Source
from losslab.core.data.formats import archives, cifar, folders, idx, npz
from losslab.core.data.streams import Meter
from losslab.core.data.tables import delimited, workbook

FILES_PEEKED = 200
MATLAB = re.compile(rb"MATLAB \d\.\d MAT-file|# Created by Octave")
LIBSVM = re.compile(rb"(#.*\n)*[-+.,\d]+([ \t]+(qid|\d+):[-+.\deE]+)+[ \t]*([\r\n#]|\d*:?\Z)")


class Candidate:
    """A file or folder, and the clues to its format. Names can be wrong, so contents count for more."""

    def __init__(self, path: Path, progress: Progress) -> None:
        self.path, self.progress = path, progress
        self.is_folder = path.is_dir()
        self.start = b""  # the first bytes, after any gzip is undone
        if not self.is_folder:
            if not path.stat().st_size:
                raise Refusal("It is empty.")
            with Meter([path], progress).unzipped(path) as file:
                self.start = file.read(512)

    @cached_property
    def packed(self) -> str:
        """What an archive holds, going by its first telling file: "cifar", "pictures", "arrays" or "sheets"."""
        if not archives.is_archive(self.start):
            return ""
        names, has_pictures = [], False
        with archives.members(self.path, self.progress) as members:
            for member in islice(members, FILES_PEEKED):
                if member.path.parts[:1] == ("xl",) or member.path.name == "content.xml":
                    return "sheets"
                if member.path.suffix == ".npy":
                    return "arrays"
                if cifar.is_part(member.path):
                    return "cifar"
                has_pictures |= folders.is_picture(member.path.name)
                names.append(member.path.name)
        if not has_pictures:
            raise Refusal(
                "It holds neither CIFAR batches nor pictures. Unpack it, and open a file from it: {names}.",
                names=listed(names),
            )
        return "pictures"


@dataclass(frozen=True)
class Format:
    fits: Callable[[Candidate], object]
    read: Callable[[Path, Source, Progress], Contents]


def _is_cifar_file(it: Candidate) -> bool:
    if it.path.name in cifar.EXTRAS:
        return bool(cifar.parts_in(it.path.parent))
    return cifar.is_part(it.path) or it.path.suffix == ".bin" or it.start.startswith(cifar.PICKLE)


# The first that fits is used.
FORMATS = (
    Format(lambda it: it.is_folder and cifar.parts_in(cifar.unwrapped(it.path)), cifar.read_files),
    Format(lambda it: it.is_folder and idx.sets_in(it.path), idx.read),
    Format(lambda it: it.is_folder, folders.read_folder),
    Format(lambda it: it.packed == "cifar", cifar.read_archive),
    Format(lambda it: it.packed == "pictures", folders.read_archive),
    Format(lambda it: it.packed == "arrays", npz.read),
    Format(lambda it: it.packed == "sheets" or it.start.startswith(workbook.OLD_EXCEL), workbook.read),
    Format(_is_cifar_file, cifar.read_files),
    Format(lambda it: it.start.startswith(idx.MAGIC), idx.read),
    Format(lambda it: delimited.could_be_text(it.start) and not folders.is_picture(it.path.name), delimited.read),
)


def format_of(path: Path, source: Source, progress: Progress) -> Format:
    candidate = Candidate(path, progress)
    if MATLAB.match(candidate.start) or (path.suffix.lower() == ".mat" and b"\0" in candidate.start):
        raise Refusal(
            "It is a MATLAB file. Save it as CSV with writematrix([X y], 'data.csv') in MATLAB, "
            "or as .npz with scipy.io.loadmat and numpy.savez in Python."
        )
    if LIBSVM.match(candidate.start) and source.settings != FORMAT_1_SETTINGS:  # which read it as a table
        raise Refusal(
            "It is a LIBSVM file. In Python, read it with sklearn.datasets.load_svmlight_file, "
            "and save it with numpy.savez('data.npz', x=x.toarray(), y=y)."
        )
    if fitting := next((each for each in FORMATS if each.fits(candidate)), None):
        return fitting
    if folders.is_picture(path.name):
        raise Refusal("It is a single picture. Open the folder that holds a folder of pictures for each class.")
    if path.suffix.lower() in (".csv", ".tsv", ".txt"):
        raise Refusal("It holds NUL characters, so it is not plain text. Save it again as “CSV UTF-8”.")
    raise Refusal("It is not a table, a CIFAR batch, an IDX file or an .npz archive.")
