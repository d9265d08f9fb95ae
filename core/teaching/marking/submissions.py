"""Finding each student's submission in what a course site exports: a folder, or the zip of one."""

import os
import re
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from losslab.core.base.check import legible
from losslab.core.base.messages import Refusal, concerning
from losslab.core.data.dataset import Progress, unwatched
from losslab.core.io.archivefile import DAMAGE
from losslab.core.teaching.checking.unpacking import is_archive
from losslab.core.teaching.marking.handin import SUFFIX

MOST_FILES, MOST_UNPACKED = 200_000, 5 * 10**9  # in the zip of a whole class
MARKABLE = (".py", ".ipynb", ".zip", SUFFIX)
GRADESCOPE_INDEX = "submission_metadata.yml"

_HIDDEN = re.compile(r"(\.|~\$).*|__MACOSX|__pycache__|Thumbs\.db|desktop\.ini", re.IGNORECASE | re.DOTALL)
_INDEX = re.compile(r"(index|readme|manifest)(\.(html?|md|txt|xml|json))?|.*\.(csv|xlsx|ya?ml)", re.IGNORECASE)
# What each site puts in front of the name of each of a student's files.
_MOODLE = re.compile(r"(?P<prefix>(?P<student>.+)_\d+)_assignsubmission_[a-z]+_?")
_BLACKBOARD = re.compile(r"(?P<prefix>.+?_(?P<student>[^_]+)_attempt_\d{4}(-\d\d){5})_?")
_CANVAS = re.compile(r"(?P<prefix>(?P<student>[^\d.]+?)(_LATE|_late)?_\d+)_\d{3,}_")


class Submission(NamedTuple):
    name: str  # of its entry in the folder, or what its several entries' names start with
    student: str  # if the course site says
    paths: tuple[Path, ...]
    damaged: bool = False  # in the zip of the whole class

    @contextmanager
    def opened(self) -> Iterator[Path]:
        """Yield the one file or folder that holds it."""
        if self.damaged:
            raise Refusal("it is damaged in the zip of the class, or needs a password.")
        if len(self.paths) == 1:
            yield self.paths[0]
            return
        with tempfile.TemporaryDirectory(prefix="losslab-student-", ignore_cleanup_errors=True) as folder:
            for path in self.paths:
                own_name = path.name[site.end() :] if (site := _site_name(path)) else ""
                copy = Path(folder, own_name or path.name)  # so that one file can import another
                (shutil.copytree if path.is_dir() else shutil.copyfile)(
                    path, copy.with_name(path.name) if copy.exists() else copy
                )
            yield Path(folder)


class Export(NamedTuple):
    submissions: list[Submission]
    ignored: list[str]  # the site's own files. Hidden ones are not worth a mention


@contextmanager
def opened_export(path: Path, progress: Progress = unwatched) -> Iterator[Export]:
    with tempfile.TemporaryDirectory(prefix="losslab-class-", ignore_cleanup_errors=True) as scratch:
        with concerning(path):
            zipped = is_archive(path)
            if not zipped and path.is_file():
                raise Refusal("this is one file. Give the folder, or the zip, that holds the whole class.")
            damaged = unzip(path, Path(scratch), MOST_UNPACKED, progress) if zipped else []
            export = _export(_unwrapped(Path(scratch) if zipped else path, zipped), damaged)
            if not export.submissions:
                raise Refusal("it holds no submissions.")
        yield export


def unzip(path: Path, folder: Path, most_bytes: int, progress: Progress = unwatched) -> list[Path]:
    """Unpack what can be marked, and leave the rest as empty files. Return the files that were damaged."""
    try:
        archive = zipfile.ZipFile(path)
    except DAMAGE:
        raise Refusal("this zip is damaged, or needs a password.") from None
    damaged = []
    with archive:
        members = archive.infolist()
        wanted = {each for each in members if each.filename.lower().endswith((*MARKABLE, GRADESCOPE_INDEX))}
        if len(members) > MOST_FILES or sum(each.file_size for each in wanted) > most_bytes:
            raise Refusal("this zip is too large to unpack here. Unpack it yourself.")
        for member in members:
            progress(0)
            name = member.filename.replace("\\", "/")  # as older PowerShell writes them
            file = folder.joinpath(*(re.sub('[:*?"<>|]', "_", part) for part in name.split("/") if part.strip(". ")))
            try:
                (file if name.endswith("/") else file.parent).mkdir(parents=True, exist_ok=True)
                file.touch()
                if member in wanted:
                    with archive.open(member) as packed, file.open("wb") as unpacked:
                        shutil.copyfileobj(packed, unpacked)
            except (*DAMAGE, OSError):
                damaged.append(file)
    return damaged


def _visible_in(folder: Path) -> list[Path]:
    return sorted((each for each in folder.iterdir() if not _HIDDEN.fullmatch(each.name)), key=_alphabetical)


def _alphabetical(path: Path) -> tuple[str, str]:
    return path.name.casefold(), path.name


def _site_name(path: Path) -> re.Match[str] | None:
    return next(filter(None, (pattern.match(path.name) for pattern in (_MOODLE, _BLACKBOARD, _CANVAS))), None)


def _unwrapped(folder: Path, zipped: bool) -> Path:
    """A zip often holds one folder with the class inside, as Gradescope's export does."""
    match _visible_in(folder):
        case [only] if only.is_dir() and (not _site_name(only) if zipped else (only / GRADESCOPE_INDEX).is_file()):
            return only
    return folder


def _export(folder: Path, damaged: list[Path]) -> Export:
    groups: dict[str, list[Path]] = {}
    students, ignored = _gradescope_names(folder), []
    sites = {path: _site_name(path) for path in _visible_in(folder)}
    varied = len({site["prefix"] for site in sites.values() if site}) > 1  # as week_3_1001_ann.py and the like are not
    for path, site in sites.items():
        if site and (varied or site.re is not _CANVAS):
            groups.setdefault(site["prefix"], []).append(path)
            students[site["prefix"]] = site["student"]
        elif _INDEX.fullmatch(path.name) and not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir can raise)
            ignored.append(legible(path.name))
        else:
            groups.setdefault(path.name, []).append(path)
    submissions = []
    for prefix, group in groups.items():
        paths = [each for each in group if each.name.lower().endswith(MARKABLE) or each.is_dir()] or group[:1]
        name = paths[0].name if len(paths) == 1 else prefix
        is_damaged = any(file.is_relative_to(path) for file in damaged for path in paths)
        submissions.append(Submission(legible(name), legible(students.get(prefix, "")), tuple(paths), is_damaged))
    return Export(submissions, ignored)


def _gradescope_names(folder: Path) -> dict[str, str]:
    """Its folders are only numbered."""
    with suppress(OSError):
        index = (folder / GRADESCOPE_INDEX).read_text("utf-8", errors="replace")
        return {
            name: ", ".join(each.strip("\"' ") for each in re.findall(r"^  - :name: (.+)", entry, re.MULTILINE))
            for name, entry in re.findall(r"^(submission_\d+):\n((?: .*\n|\n)*)", index, re.MULTILINE)
        }
    return {}
