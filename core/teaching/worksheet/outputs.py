"""A sheet and its keys on disk: all are written, or none."""

from pathlib import Path

from losslab.core.base.files import Row, check_outputs, staged, table_text
from losslab.core.base.messages import Refusal


def key_paths(sheet: Path) -> tuple[Path, Path]:
    """Return where the worked key goes, and the table of its answers."""
    return sheet.with_name(f"{sheet.stem}-key{sheet.suffix}"), sheet.with_name(f"{sheet.stem}-key.csv")


def check_destination(sheet: Path) -> None:
    """Refuse a hopeless place before the wait for typesetting."""
    if sheet.suffix.lower() != ".pdf":
        raise Refusal("{path}: the name of a worksheet must end in .pdf.", path=sheet)
    check_outputs(sheet, *key_paths(sheet))


def save_sheet(path: Path, sheet: bytes, key: bytes, answers: list[Row]) -> None:
    """No file changes until all are written: a key to another sheet would be worse than none."""
    check_destination(path)
    worked, table = key_paths(path)
    with staged(path, sheet), staged(worked, key), staged(table, table_text(answers).encode("utf-8-sig")):
        pass
