"""Cut the bundled Chinese font from Noto Sans CJK. Needs fontTools, and the folder of its .ttc files."""

import sys
from pathlib import Path

from fontTools import subset
from fontTools.pens.t2CharStringPen import T2CharStringPen
from fontTools.ttLib import TTCollection, TTFont

RESOURCES = Path(__file__).parent.parent / "resources"
FAMILY = "LossLab Hans"  # another name, so that it never hides a complete copy on the user's system
# Neither typeface has the small arrowheads of menus and folds, so each is drawn over a spare glyph.
ARROWHEADS = {"▾": ("▽", [(60, 450), (280, 170), (500, 450)]), "▸": ("▷", [(150, 110), (430, 330), (150, 550)])}
ARROWHEAD_WIDTH = 560


def everyday_characters() -> str:
    """Return GB 2312's punctuation and its 3,755 commonest characters."""
    rows = (0xA1, 0xA3, *range(0xB0, 0xD8))
    return "".join(bytes([row, cell]).decode("gb2312", "ignore") for row in rows for cell in range(0xA1, 0xFF))


def draw_arrowheads(font: TTFont) -> None:
    outlines = font["CFF "].cff.topDictIndex[0].CharStrings
    for letter, (spare, corners) in ARROWHEADS.items():
        glyph = font.getBestCmap()[ord(spare)]
        old = outlines[glyph]
        pen = T2CharStringPen(ARROWHEAD_WIDTH - old.private.nominalWidthX, None)
        pen.moveTo(corners[0])
        for corner in corners[1:]:
            pen.lineTo(corner)
        pen.closePath()
        outlines[glyph] = pen.getCharString(old.private, old.globalSubrs)
        font["hmtx"][glyph] = (ARROWHEAD_WIDTH, min(x for x, _ in corners))
        for table in font["cmap"].tables:
            if ord(spare) in table.cmap:
                table.cmap[ord(letter)] = table.cmap.pop(ord(spare))


def main(folder: str) -> None:
    texts = [file for part in ("translations", "lessons", "help") for file in (RESOURCES / part).glob("*")]
    letters = everyday_characters() + "▽▷" + "".join(file.read_text("utf-8") for file in texts)
    for weight in ("Regular", "Bold"):
        collection = TTCollection(Path(folder, f"NotoSansCJK-{weight}.ttc"))
        font = next(each for each in collection if each["name"].getDebugName(1) == "Noto Sans CJK SC")
        cutter = subset.Subsetter(subset.Options(layout_features=[], hinting=False, name_IDs=[0, 1, 2, 4, 6, 13, 14]))
        cutter.populate(text=letters)
        cutter.subset(font)
        draw_arrowheads(font)
        name = f"{FAMILY.replace(' ', '')}-{weight}"
        for record in font["name"].names:
            record.string = {1: FAMILY, 4: f"{FAMILY} {weight}", 6: name}.get(record.nameID, record.string)
        font["CFF "].cff.fontNames = [name]
        font.save(RESOURCES / "fonts" / f"{name}.otf")


if __name__ == "__main__":
    main(sys.argv[1])
