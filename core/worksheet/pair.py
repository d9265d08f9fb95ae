"""A sheet and its key on disk: both are written, or neither."""

from pathlib import Path

from losslab.core.files import staged
from losslab.core.messages import Refusal, concerning


def key_path(sheet: Path) -> Path:
    return sheet.with_name(f"{sheet.stem}-key{sheet.suffix}")


def check_destination(sheet: Path) -> None:
    """Refuse a hopeless place before the wait for typesetting."""
    if sheet.suffix.lower() != ".pdf":
        raise Refusal("{path}: the name of a worksheet must end in .pdf.", path=sheet)
    with concerning(sheet):
        has_folder = sheet.parent.is_dir()
        taken = [path for path in (sheet, key_path(sheet)) if path.exists() and not path.is_file()]
    if not has_folder:
        raise Refusal("{path}: there is no such folder to save in.", path=sheet)
    if taken:
        raise Refusal("{path} is not a file that can be replaced. Choose another name.", path=taken[0])


def save_pair(path: Path, sheet: bytes, key: bytes) -> None:
    """Neither file changes until both are written: a key to another sheet would be worse than none."""
    check_destination(path)
    with staged(path, sheet), staged(key_path(path), key):
        pass
