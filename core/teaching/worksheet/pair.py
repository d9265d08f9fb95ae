"""A sheet and its key on disk: both are written, or neither."""

from pathlib import Path

from losslab.core.base.files import check_outputs, staged
from losslab.core.base.messages import Refusal


def key_path(sheet: Path) -> Path:
    return sheet.with_name(f"{sheet.stem}-key{sheet.suffix}")


def check_destination(sheet: Path) -> None:
    """Refuse a hopeless place before the wait for typesetting."""
    if sheet.suffix.lower() != ".pdf":
        raise Refusal("{path}: the name of a worksheet must end in .pdf.", path=sheet)
    check_outputs(sheet, key_path(sheet))


def save_pair(path: Path, sheet: bytes, key: bytes) -> None:
    """Neither file changes until both are written: a key to another sheet would be worse than none."""
    check_destination(path)
    with staged(path, sheet), staged(key_path(path), key):
        pass
