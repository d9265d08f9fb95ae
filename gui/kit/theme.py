"""Colours and type. Everything that paints asks for its window's theme each time, so a change is instant."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass
from functools import cache, lru_cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QTextLayout
from PySide6.QtWidgets import QWidget

from losslab.core.base.mask import NO_MASK, Mask

FAMILIES = ["Inter", "LossLab Hans", "Noto Sans CJK SC", "Microsoft YaHei UI", "PingFang SC"]
CODE_FAMILIES = ["Menlo", "Consolas", "DejaVu Sans Mono", "Liberation Mono", "Noto Sans Mono", "monospace"]
_ZEROS = str.maketrans("123456789", "0" * 9)


@dataclass(frozen=True)
class Colors:
    page: QColor
    card: QColor
    border: QColor
    outline: QColor  # of what can be typed in or dragged
    grid: QColor
    text: QColor
    muted: QColor
    accent: QColor
    on_accent: QColor
    wash: QColor  # behind what is selected
    glow: QColor  # behind what is hovered
    alarm: QColor
    alarm_wash: QColor
    softmax: QColor
    good: QColor  # what is right, or lowest
    raises: QColor  # the two ends of the scale for signed weights
    lowers: QColor
    heights: tuple[QColor, ...]  # the scale for maps of the loss, from the bottom up
    classes: tuple[QColor, ...]

    def of(self, klass: int) -> QColor:
        return self.classes[klass % len(self.classes)]


def _colors(classes: str, heights: str, **named: str) -> Colors:
    scales = (tuple(map(QColor, codes.split())) for codes in (heights, classes))
    return Colors(**{name: QColor(code) for name, code in named.items()}, heights=next(scales), classes=next(scales))


# The first class colours have the hues of Okabe and Ito's colour-blind-safe set. Each is legible as text, and they
# differ in lightness where a colour blindness would merge their hues: tests/gui/kit/test_colors.py measures both.
THEMES = {
    "light": _colors(
        "#a75400 #215498 #007c51 #a41f61 #8551ca #7b4e31 #14749f #9e2400 #467926 #5b6577",
        "#fffbf0 #fdeec8 #dcebd0 #bde0de #b2d0e8 #bcc5ec",
        good="#007c51", raises="#2b4fb3", lowers="#c26a12",
        page="#f3f4f7", card="#ffffff", border="#dcdfe6", outline="#8c93a2", grid="#eceef2",
        text="#1a2130", muted="#5f6878",
        accent="#4a44d4", on_accent="#ffffff", wash="#efeffc", glow="#fff1bf",
        alarm="#c8333e", alarm_wash="#fdeceb", softmax="#8d2181",
    ),
    "dark": _colors(
        "#e8ac29 #6bb0de #4de9ba #e287a1 #f8c4ff #cda387 #79cdde #fc7f53 #d2da5d #a5aebf",
        "#55503a #3f4c3c #2b4647 #223c50 #1f2f50 #1d2040",
        good="#4de9ba", raises="#7fa8ff", lowers="#f0a04b",
        page="#12151c", card="#1c212b", border="#363d4c", outline="#687185", grid="#2a303c",
        text="#e8ebf2", muted="#9fa8b9",
        accent="#9a96ff", on_accent="#14132e", wash="#2a2c4a", glow="#40381c",
        alarm="#ff8780", alarm_wash="#43282c", softmax="#d08cc3",
    ),
}  # fmt: skip


def blend(color: QColor, under: QColor, share: float) -> QColor:
    """Return an opaque tint, which is quicker to paint than a see-through one and prints the same."""
    return _blend(color.rgb(), under.rgb(), share)


@lru_cache(maxsize=512)
def _blend(top: int, bottom: int, share: float) -> QColor:
    return QColor(*(round((top >> bit & 255) * share + (bottom >> bit & 255) * (1 - share)) for bit in (16, 8, 0)))


def faded(color: QColor, opacity: float) -> QColor:
    return QColor.fromRgba(round(255 * opacity) << 24 | color.rgb() & 0xFFFFFF)


class Type:
    """A font, and the measurements that placing text needs."""

    def __init__(self, pixels: int, bold: bool, code: bool = False) -> None:
        self.pixels, self.bold = pixels, bold
        self.font = QFont([*CODE_FAMILIES, *FAMILIES] if code else FAMILIES)
        self.font.setPixelSize(pixels)
        self.font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
        self.font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)  # the same widths in every export
        self.font.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)  # coloured fringes show on a projector
        self.prose_font = QFont(self.font)  # sentences look best with proportional figures and hyphens
        self.font.setFeature(QFont.Tag("tnum"), 1)  # digits of one width do not shiver as they change
        self.font.setFeature(QFont.Tag("calt"), 0)  # a name such as 3x3 stays as typed
        self._metrics = QFontMetricsF(self.font)
        self.height = self._metrics.height()
        self.drop = self._metrics.capHeight() / 2 + 0.5  # from a line's middle to its baseline
        self._advance = lru_cache(maxsize=1024)(lambda text: self._metrics.horizontalAdvance(text))
        self._lines = lru_cache(maxsize=64)(self._break_lines)
        self.elided = lru_cache(maxsize=512, typed=True)(self._elided)  # Unmasked text equals plain text
        self.width = lru_cache(maxsize=4096)(self._width)

    def _width(self, text: str) -> float:
        """Digits are all as wide as each other, so a number that changes need not be measured again."""
        return self._advance(text.translate(_ZEROS))

    def _elided(self, text: str, room: float) -> str:
        if self.width(text) <= room:
            return text
        column, equals, word = text.rpartition(" = ")
        spare = room - self.width(equals + word)
        if equals and spare >= self.width("…"):  # cut in the middle, "sex = female" would read "sex…male"
            return (self._metrics.elidedText(column, Qt.TextElideMode.ElideRight, spare) or "…") + equals + word
        return self._metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, room)

    def wrapped(self, text: str, room: float) -> list[str]:
        return [text] if self.width(text) <= room else self._lines(text, room).copy()

    def _break_lines(self, text: str, room: float) -> list[str]:
        layout, lines = QTextLayout(text, self.font), []
        units = text.encode("utf-16-le")  # Qt counts in UTF-16
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLineWidth(room)
            start = 2 * line.textStart()
            lines.append(units[start : start + 2 * line.textLength()].decode("utf-16-le").rstrip())
        layout.endLayout()
        return lines

    def fitted(self, text: str, room: float) -> "Type":
        """Return this type, or a smaller one in which the text fits: a number must never be cut."""
        width = self.width(text)
        return self if width <= room else type_of(max(7, int(self.pixels * room / width)), self.bold)


type_of = cache(Type)


def code_type(pixels: int) -> Type:
    return type_of(pixels, False, True)


class Theme:
    """A theme at a size."""

    mask = NO_MASK  # is applied to all that is written, so that a question's answer reads "?"

    def __init__(self, name: str, scale: float, projected: bool = False, figure: bool = False) -> None:
        self.name, self.scale, self.projected = name, scale, projected
        self.figure = figure  # whether this is for a figure, which shows no selection and asks for nothing
        self.stroke = scale * (1.5 if projected else 1)  # what the widths of lines are multiplied by
        self.colors = THEMES[name]
        self.px: Callable[[float], int] = lru_cache(maxsize=512)(lambda length: round(length * scale))
        self.small, self.small_bold = type_of(self.px(12), False), type_of(self.px(12), True)
        self.body, self.bold = type_of(self.px(13), False), type_of(self.px(13), True)
        self.large, self.large_bold = type_of(self.px(15), False), type_of(self.px(15), True)


theme_for = cache(Theme)
_own_themes: dict[QWidget, Theme] = {}


@contextmanager
def own_theme(widget: QWidget, theme: Theme) -> Iterator[None]:
    """For a while, give one widget and its children a theme that is not their window's."""
    _own_themes[widget] = theme
    try:
        yield
    finally:
        del _own_themes[widget]


def theme_of(widget: QWidget) -> Theme:
    window = widget.window()
    theme: Theme = getattr(window, "theme", None) or theme_for("light", 1.0)
    if _own_themes:
        theme = next((own for owner, own in _own_themes.items() if owner.isAncestorOf(widget)), theme)
    return masked(theme, mask_of(widget)) if vars(window).get("masked_area") else theme


def mask_within(area: QWidget, mask: Mask) -> None:
    """Mask one part of a window. As that changes its theme, nothing painted before is used again."""
    if mask is not (old := mask_of(area)) and mask != old:
        area.window().masked_area = (area, mask) if mask else None  # type: ignore[attr-defined]
        area.update()


def mask_of(widget: QWidget) -> Mask:
    area, mask = vars(widget.window()).get("masked_area") or (None, NO_MASK)  # a getattr that fails is slow
    return mask if area and area.isAncestorOf(widget) else NO_MASK


def masked(theme: Theme, mask: Mask) -> Theme:
    return theme if mask is NO_MASK else _with_mask(theme, mask)


@lru_cache(maxsize=32)
def _with_mask(theme: Theme, mask: Mask) -> Theme:
    theme = copy(theme)
    theme.mask = mask
    return theme


def grown_theme(widget: QWidget, width: int = 440) -> Theme:
    """Return the theme for a drawing. Its type and marks grow with its room, once it is over `width` wide."""
    theme = theme_of(widget)
    scale = int(min(widget.width() / width, widget.height() / 290, 1.375 * theme.scale) * 8) / 8
    return enlarged(theme, scale)


def enlarged(theme: Theme, scale: float) -> Theme:
    if scale <= theme.scale:
        return theme
    return masked(theme_for(theme.name, scale, theme.projected, theme.figure), theme.mask)


def scale_for(width: int, height: int, room: tuple[int, int] = (1400, 780)) -> float:
    """Grow the type in steps with the window, so that a full screen reads from the back of a room."""
    return max(1.0, int(min(width / room[0], height / room[1]) * 8) / 8)
