"""The theme, applied to Qt's own widgets."""

from collections.abc import Iterable
from functools import cache

from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QWidget

from losslab.gui.kit.spoken import serve_screen_readers
from losslab.gui.kit.theme import Theme

SCROLL_BAR = 8  # pixels at any size of type, as the margins are in which it stands


def dress(window: QWidget, theme: Theme, parts: Iterable[QWidget] | None = None) -> None:
    """Give a window this theme. Restyling is slow, so it can be limited to the `parts` that are in use."""
    serve_screen_readers()
    window.theme = theme  # type: ignore[attr-defined]
    colors, palette, role = theme.colors, QPalette(theme.colors.card, theme.colors.page), QPalette.ColorRole
    for roles, color in (
        ((role.WindowText, role.Text, role.ButtonText, role.ToolTipText), colors.text),
        ((role.Base, role.ToolTipBase), colors.card),
        ((role.Highlight, role.Link), colors.accent),
        ((role.HighlightedText,), colors.on_accent),
    ):
        for each in roles:
            palette.setColor(each, color)
    window.setPalette(palette)
    for part in [window] if parts is None else parts:
        wear(part, theme)


def wear(part: QWidget, theme: Theme) -> None:
    if part.styleSheet() != _style_sheet(theme):
        part.setStyleSheet(_style_sheet(theme))


@cache
def _style_sheet(theme: Theme) -> str:
    px, colors = theme.px, theme.colors
    page, card, border, wash = (each.name() for each in (colors.page, colors.card, colors.border, colors.wash))
    text, muted, accent, alarm = (each.name() for each in (colors.text, colors.muted, colors.accent, colors.alarm))
    on_accent, outline = colors.on_accent.name(), colors.outline.name()
    return f"""
    QWidget {{ font-size: {px(13)}px; color: {text}; }}
    QMainWindow, QDialog, #page {{ background: {page}; }}
    #header {{ background: {card}; border-bottom: 1px solid {border}; }}
    #card {{ background: {card}; border: 1px solid {border}; border-radius: {px(10)}px; }}
    #inside, QScrollArea {{ background: {card}; border: none; }}
    Article {{ border: 2px solid {card}; }}
    #ruled {{ border-top: 1px solid {colors.grid.name()}; }}
    #brand {{ font-size: {px(15)}px; font-weight: 600; }}
    #title {{ font-weight: 600; }}
    #caption {{ color: {muted}; }}

    QPushButton, QLineEdit, QComboBox {{
        background: {card}; border: 1px solid {border}; border-radius: {px(6)}px; outline: none;
        min-height: {px(24)}px; max-height: {px(24)}px; padding: 0 {px(10)}px;
    }}
    QLineEdit, QComboBox {{ border-color: {outline}; placeholder-text-color: {muted}; }}
    QLineEdit {{ padding: 0 {px(4)}px; selection-background-color: {accent}; selection-color: {on_accent}; }}
    QPushButton[inviting="true"] {{ border-color: {accent}; background: {wash}; color: {accent}; }}
    QPushButton:hover {{ background: {wash}; }}
    QPushButton:checked, QPushButton#primary {{ background: {accent}; border-color: {accent}; color: {on_accent}; }}
    QPushButton:disabled, QLineEdit:disabled, QPushButton#primary:disabled {{
        color: {muted}; background: {page}; border-color: {page};
    }}
    QPushButton::menu-indicator {{ image: none; width: 0; }}
    QPushButton#small, QPushButton#quiet, QLineEdit#small {{
        font-size: {px(12)}px; min-height: {px(20)}px; max-height: {px(20)}px; padding: 0 {px(7)}px;
    }}
    QPushButton#quiet {{ border-color: transparent; color: {muted}; padding: 0 {px(4)}px; }}
    QPushButton#pill {{ font-size: {px(14)}px; }}
    QPushButton#fold {{ border-color: transparent; background: {card}; color: {text}; font-weight: 600; padding: 0; }}
    QPushButton#tab {{
        border: none; border-bottom: 2px solid transparent; border-radius: 0; background: transparent;
        color: {muted}; min-height: {px(37)}px; max-height: {px(37)}px; padding: 0 {px(9)}px;
    }}
    QPushButton#tab:checked {{ color: {accent}; border-color: {accent}; }}
    QPushButton#tab:hover {{ background: {wash}; }}

    /* Focus is a thick ring. A filled button, being that colour already, paints a pale one inside. */
    QPushButton:focus {{ border: 2px solid {accent}; padding: 0 {px(10) - 1}px; }}
    QPushButton#small:focus {{ padding: 0 {px(7) - 1}px; }}
    QPushButton#quiet:focus {{ border-color: {accent}; padding: 0 {px(4) - 1}px; }}
    QPushButton#tab:focus {{ border: 2px solid {accent}; border-radius: {px(6)}px; padding: 0 {px(9) - 2}px; }}
    QPushButton#fold:focus, QComboBox:focus, QAbstractItemView:focus, QPlainTextEdit:focus, Article:focus {{
        border: 2px solid {accent};
    }}
    QLineEdit:focus, QLineEdit#small:focus {{ border: 2px solid {accent}; padding: 0 {px(4) - 1}px; }}
    QLineEdit#cell {{ min-height: 0; max-height: 999px; border: 2px solid {accent}; padding: 0; }}
    QLineEdit[refused="true"], QLineEdit#cell[refused="true"], QLineEdit#small[refused="true"] {{
        border-color: {alarm};
    }}

    #complaint {{ background: {alarm}; color: {card}; border-radius: {px(6)}px; padding: {px(5)}px {px(8)}px; }}
    #notice {{ background: {card}; border: 2px solid {accent}; border-radius: {px(10)}px; }}
    #notice[alarm="true"] {{ border-color: {alarm}; }}
    #findings[alarm="true"] {{ color: {alarm}; }}
    QProgressBar {{ background: {border}; border: none; border-radius: {px(3)}px; max-height: {px(6)}px; }}
    QProgressBar::chunk {{ background: {accent}; border-radius: {px(3)}px; }}
    QAbstractItemView, QPlainTextEdit {{
        background: {card}; border: 1px solid {border}; gridline-color: {page};
        selection-background-color: {wash}; selection-color: {text};
    }}
    QListWidget::item {{ padding: {px(4)}px; }}
    QListWidget::item:selected {{ background: {accent}; color: {on_accent}; }}
    #contents {{ font-size: {px(14)}px; }}
    QToolTip {{ background: {card}; color: {text}; border: 1px solid {border}; padding: {px(4)}px; }}

    QMenuBar {{ background: transparent; }}
    QMenuBar::item {{ padding: {px(4)}px {px(6)}px; border-radius: {px(5)}px; }}
    QMenuBar::item:selected, QMenu::item:selected {{ background: {accent}; color: {on_accent}; }}
    QMenu {{ background: {card}; border: 1px solid {border}; padding: {px(4)}px; }}
    QMenu::item {{ padding: {px(5)}px {px(16)}px {px(5)}px {px(10)}px; }}
    QMenu::item:disabled {{ color: {muted}; }}
    QMenu::separator {{ height: 1px; background: {border}; margin: {px(4)}px; }}

    QScrollBar {{ background: {card}; border: none; }}
    QScrollBar:vertical {{ width: {SCROLL_BAR}px; }}
    QScrollBar:horizontal {{ height: {px(8)}px; }}
    QScrollBar::handle {{ background: {outline}; border-radius: {px(3)}px; margin: 1px; }}
    QScrollBar::handle:vertical {{ min-height: {px(24)}px; }}
    QScrollBar::handle:horizontal {{ min-width: {px(24)}px; }}
    QScrollBar::handle:hover {{ background: {muted}; }}
    QScrollBar::handle:focus {{ background: {accent}; }}
    QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
    QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
    """
