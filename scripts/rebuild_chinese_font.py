"""Cut the bundled Chinese font from Noto Sans CJK. Needs fontTools, and the path of NotoSansCJK-Regular.ttc."""

import sys
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTCollection

RESOURCES = Path(__file__).parent.parent / "resources"
FAMILY = "LossLab Hans"  # another name, so that it never hides a complete copy on the user's system


def everyday_characters() -> str:
    """Return GB 2312's punctuation and its 3,755 commonest characters."""
    rows = (0xA1, 0xA3, *range(0xB0, 0xD8))
    return "".join(bytes([row, cell]).decode("gb2312", "ignore") for row in rows for cell in range(0xA1, 0xFF))


def main(collection: str) -> None:
    font = next(each for each in TTCollection(collection) if each["name"].getDebugName(1) == "Noto Sans CJK SC")
    cutter = subset.Subsetter(subset.Options(layout_features=[], hinting=False, name_IDs=[0, 1, 2, 4, 6, 13, 14]))
    cutter.populate(text=everyday_characters() + (RESOURCES / "translations" / "zh.json").read_text("utf-8"))
    cutter.subset(font)
    for record in font["name"].names:
        if record.nameID in (1, 4, 6):
            record.string = FAMILY.replace(" ", "") if record.nameID == 6 else FAMILY
    font["CFF "].cff.fontNames = [FAMILY.replace(" ", "")]
    font.save(RESOURCES / "fonts" / "LossLabHans.otf")


if __name__ == "__main__":
    main(sys.argv[1])
