"""Finding the Python files and notebooks of a submission, which may be a folder or a zip."""

import os
import zipfile
import zlib
from pathlib import Path

from losslab.core.base.messages import Refusal
from losslab.core.teaching.checking.source import MOST_BYTES

MOST_FILES = 2000
MOST_UNPACKED = 200_000_000  # bytes
NOT_THEIRS = ("__MACOSX", "__pycache__", "site-packages", "node_modules")


def is_archive(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and not path.is_dir()


def code_files(path: Path, scratch: Path) -> dict[str, Path]:
    """Return the code in a folder or a zip, by its name there. Zips are unpacked into `scratch`."""
    files = _listed(_unpacked(path, scratch / "outer") if is_archive(path) else path)
    code = {name: file for name, file in files.items() if not is_archive(file)}
    if not any(file.suffix.lower() == ".py" for file in code.values()):  # a course site wraps the student's own zip
        for index, (name, archive) in enumerate([each for each in files.items() if is_archive(each[1])][:10]):
            inside = _listed(_unpacked(archive, scratch / str(index)))
            code |= {f"{name}/{inner}": file for inner, file in inside.items() if not is_archive(file)}
    return code


def _is_theirs(name: str) -> bool:
    return not name.startswith(".") and name not in NOT_THEIRS


def _is_wanted(name: str) -> bool:
    return name.lower().endswith((*MOST_BYTES, ".zip"))


def _listed(root: Path) -> dict[str, Path]:
    files: list[Path] = []
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if _is_theirs(name) and not Path(folder, name, "pyvenv.cfg").exists()]
        files += (Path(folder, name) for name in names if _is_theirs(name) and _is_wanted(name))
        if len(files) > MOST_FILES:
            raise Refusal("it holds over {count} Python files. Choose the assignment's own folder.", count=MOST_FILES)
    return {file.relative_to(root).as_posix(): file for file in sorted(files)}


def _unpacked(path: Path, folder: Path) -> Path:
    try:
        with zipfile.ZipFile(path) as archive:
            members = [each for each in archive.infolist() if _is_wanted(each.filename)]
            if len(members) > MOST_FILES or sum(each.file_size for each in members) > MOST_UNPACKED:
                raise Refusal("this zip holds too much code to be one assignment.")
            for member in members:
                member.filename = member.filename.replace("\\", "/")  # as older PowerShell writes them
                archive.extract(member, folder)  # which keeps every name inside the folder
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
        raise Refusal("this zip is damaged, or needs a password.") from None
    return folder
