"""A page: panels that are refreshed together, and only while they can be seen.

It shows them all where there is room. A lesson narrows it to a few, a small window takes the plots in turns,
and one panel can fill it.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import ClassVar, NamedTuple

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QLayout, QWidget

from losslab.gui.kit.controls import column
from losslab.gui.kit.entry import Entry
from losslab.gui.kit.theme import theme_of
from losslab.gui.panels.arrangement import GAP, Room, Split, beside, layout_of, leaves, pruned, stacked
from losslab.gui.panels.panel import Panel
from losslab.gui.panels.placeholders import Cover, Pager
from losslab.gui.panels.side import GROWS, Columns, SideCard, across_the_top, empty, height_of
from losslab.gui.state.store import Store

SIDE_WIDTH = 376
NO_LIMIT = 16_777_215  # Qt's largest size


class Scope(NamedTuple):
    """Which panels a page shows, by their keys."""

    only: tuple[str, ...] = ()  # none means all
    covered: frozenset[str] = frozenset()  # these would give an answer away
    alone: str = ""


class Page(QWidget):
    least_room: ClassVar[tuple[int, int]] = (1160, 600)  # unscaled pixels, for showing every panel at once

    def __init__(self, store: Store) -> None:
        super().__init__()
        self.store = store
        self.panels: list[Panel] = []
        self.shown: list[Panel] = []
        self.scope = Scope()
        self.side, self.pager = SideCard(self), Pager(self, self._follow)
        self.covers: dict[QWidget, Cover] = {}
        self._state: object = None
        self._placed: object = None
        self._layout = column()
        self._layout.setContentsMargins(GAP, GAP, GAP, GAP)
        self.setLayout(self._layout)
        self.setObjectName("page")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self._later = QTimer(self, singleShot=True, interval=25)
        self._later.timeout.connect(self._follow)
        store.changed.connect(self._follow)
        store.hovered.connect(self._relight)
        store.jumped.connect(self._drop_typing)

    def compose(
        self,
        sections: Sequence[Panel],
        foot: Panel | None,
        plan: Split,
        strip: Panel | None = None,
        apology: QWidget | None = None,
    ) -> None:
        """`plan` places the side card and the other cards. A `strip` in it stays low, wherever the others go."""
        self._sections, self._foot, self._plan = [*sections, *filter(None, [foot])], foot, plan
        self._strip, self._apology = strip, apology
        self.panels = [*self._sections, *(each for each in leaves(plan) if isinstance(each, Panel))]
        for each in filter(None, (*self.panels, apology)):
            each.setParent(self)
            each.hide()

    def suits(self, panel: Panel) -> bool:
        """Return whether a panel has anything to say about this scene."""
        return True

    def is_blocked(self) -> bool:
        """Return whether the page cannot show this scene, and shows its apology instead."""
        return False

    def require_panels(self) -> None:
        """Refuse if the scene gives the page's panels nothing to show."""

    def is_sparse(self) -> bool:
        """Return whether so few panels suit the scene that they are better laid out as a lesson's are."""
        return False

    def fitting_side_width(self) -> int:
        return theme_of(self).px(SIDE_WIDTH)

    def narrow(self, scope: Scope) -> None:
        if scope != self.scope:
            self.scope = scope
            self._follow()

    def refresh(self) -> None:
        scope = self.scope
        if self.is_blocked():
            wanted = []
        elif scope.alone:
            wanted = [panel for panel in self.panels if panel.key == scope.alone]
        else:
            keyed = {panel.key: panel for panel in self.panels if self.suits(panel)}
            wanted = [keyed[key] for key in scope.only or keyed if key in keyed]
        state = (scope, wanted, self.size(), theme_of(self), self.fitting_side_width(), self.pager.turn)
        if state != self._state:
            self._state = state
            for panel in (each for each in wanted if each not in self.shown):
                panel.follow()  # it is measured as it is placed, so it must not be behind the scene
            self._arrange(wanted)
        for panel in self.shown:
            panel.follow()

    def _arrange(self, wanted: list[Panel]) -> None:
        few, scale = bool(self.scope.only or self.scope.alone or self.is_sparse()), theme_of(self).scale
        sections = [each for each in wanted if each in self._sections and not (few and each.property(GROWS))]
        sections, strips = (
            ([], []) if self.scope.alone else (sections, [each for each in wanted if each is self._strip])
        )
        cards = [each for each in wanted if each not in (*sections, *strips)]
        for panel in wanted:
            panel.stand(framed=panel not in sections, chosen=few)
        faces: dict[QWidget, QWidget] = {panel: self._face(panel, panel not in sections) for panel in wanted}
        low, side = [faces[each] for each in strips], self.fitting_side_width()
        room = Room(
            self.width() - 2 * GAP, self.height() - 2 * GAP - sum(each.sizeHint().height() + GAP for each in low), scale
        )

        controls = [faces[each] for each in sections]
        columns = across_the_top(controls, room, side, bool(cards)) if few else None
        foot = faces[self._foot] if self._foot in sections and not columns else None
        self.side.setMinimumWidth(0 if columns else side)
        self.side.setMaximumWidth(NO_LIMIT if columns else side)
        tallest = max(room.height // 2, height_of(columns, squeezed=True)) if columns and cards else NO_LIMIT
        self.side.setMaximumHeight(int(tallest))
        room = room.less(0, min(tallest, height_of(columns))) if columns else room.less(side * bool(sections), 0)

        whole = not few and self.width() >= self.least_room[0] * scale and self.height() >= self.least_room[1] * scale
        cards = self.pager.take_turn(cards, len(cards) if whole else room.capacity(cards))
        if not wanted:
            plan = stacked(*filter(None, [self._apology]))
        elif whole:
            plan = pruned(self._plan, {self.side: self.side, **faces})
        else:
            plan = stacked(
                room.tiled([faces[each] for each in cards]), *[self.pager] * (self.pager.turns > 1), shares=(1, 0)
            )
            if sections:
                plan = (stacked if columns else beside)(self.side, plan, shares=(0, 1)) if cards else stacked(self.side)
            plan = stacked(plan, *low, shares=(1, 0))
        self.shown = [each for each in (*sections, *cards, *strips) if faces[each] is each]
        self._place(plan, columns or (tuple(each for each in controls if each is not foot),), foot)

    def _face(self, panel: Panel, framed: bool) -> QWidget:
        if panel.key not in self.scope.covered:
            return panel
        if panel not in self.covers:
            self.covers[panel] = Cover(self)
        return self.covers[panel].standing_for(panel, framed, low=panel is self._strip or not framed)

    def _place(self, plan: Split, columns: Columns, foot: QWidget | None) -> None:
        if (plan, columns, foot) == self._placed:
            return
        self._placed = plan, columns, foot
        inside = [*(each for some in columns for each in some), *filter(None, [foot])]
        order = [each for leaf in leaves(plan) for each in ([leaf, *inside] if leaf is self.side else [leaf])]
        for each in filter(None, (*self.panels, *self.covers.values(), self.side, self.pager, self._apology)):
            if each not in order:
                each.hide()
        empty(self._layout)
        self.side.hold(columns, foot)
        self._layout.addLayout(layout_of(plan))
        for each in order:
            each.show()
        stops = [stop for each in order if each is not self.side for stop in _tab_stops(each)]
        for stop, following in pairwise(stops):
            QWidget.setTabOrder(stop, following)

    def _follow(self) -> None:
        if self.store.proposing and self.store.dragging:  # the step can share the drag's next frame
            if not self._later.isActive():
                self._later.start()
        elif self.isVisible():
            self._later.stop()
            self.refresh()

    def _drop_typing(self) -> None:
        """What is half typed was meant for the scene that is going."""
        if isinstance(entry := self.focusWidget(), Entry) and entry.isModified():
            entry.discard()

    def _relight(self) -> None:
        for panel in self.shown:
            panel.relight()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()
        for panel in self.panels:
            panel.setAccessibleName(panel.called)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._follow()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:
            self._follow()


def _tab_stops(widget: QWidget) -> list[QWidget]:
    """Return what Tab can reach inside a widget, in the order of its layouts."""

    def walk(item: object) -> list[QWidget]:
        if isinstance(item, QWidget):
            return [item] if item.focusPolicy() & Qt.FocusPolicy.TabFocus else walk(item.layout())
        if isinstance(item, QLayout):
            parts = filter(None, map(item.itemAt, range(item.count())))
            return [stop for part in parts for stop in walk(part.widget() or part.layout())]
        return []

    return walk(widget)
