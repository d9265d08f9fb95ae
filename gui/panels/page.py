"""A page: panels that are refreshed together, and only while they can be seen.

It shows one topic at a time. A lesson narrows it to a few panels of any topics, and one panel can fill it.
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QLayout, QWidget

from losslab.core.scene.scene import Scene
from losslab.gui.kit.controls import column
from losslab.gui.kit.entry import Entry
from losslab.gui.kit.exceptions import reported
from losslab.gui.kit.theme import mask_within, theme_of
from losslab.gui.panels import axes
from losslab.gui.panels.arrangement import GAP, Room, Split, beside, layout_of, leaves, pruned, stacked
from losslab.gui.panels.panel import Panel
from losslab.gui.panels.placeholders import Cover, Pager, Waiting
from losslab.gui.panels.side import GROWS, Columns, SideCard, across_the_top, empty, height_of, packings_in
from losslab.gui.panels.topic import More, Topic
from losslab.gui.state.store import Store

SIDE_WIDTH = 376
NO_LIMIT = 16_777_215  # Qt's largest size


class Scope(NamedTuple):
    """Which panels a page shows, by their keys."""

    only: tuple[str, ...] = ()  # none means the topic's
    covered: frozenset[str] = frozenset()  # these would give an answer away
    alone: str = ""
    waiting: bool = False  # for the topic's example to be made
    without: frozenset[str] = frozenset()  # panels, and parts of panels, that are left out


class Page(QWidget):
    def __init__(self, store: Store) -> None:
        super().__init__()
        self.store = store
        self.panels: list[Panel] = []
        self.shown: list[Panel] = []
        self.scope = Scope()
        self.side, self.pager = SideCard(self), Pager(self, self._follow)
        self.covers: dict[QWidget, Cover] = {}
        self._more: dict[Topic, More] = {}
        self._waiting = Waiting(self)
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
        store.foreseen.connect(self._foresee)

    def compose(
        self,
        sections: Sequence[Panel],
        pictures: Sequence[Panel],
        topics: Sequence[Topic],
        foot: Panel | None = None,
        strip: Panel | None = None,
        apology: QWidget | None = None,
    ) -> None:
        """Name every panel, and the topics that show them. The rest is for lessons, which arrange panels themselves:
        `sections` and the `foot` go in the side card, and a `strip` stays low.
        """
        self._sections, self._foot = [*sections, *filter(None, [foot])], foot
        self._strip, self._apology = strip, apology
        self.panels = [*self._sections, *pictures, *filter(None, [strip])]
        self.topics = {topic.key: topic for topic in topics}
        self.topic = topics[0]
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

    def first_topic_for(self, scene: Scene) -> Topic | None:
        """Return the topic in which to show a scene, if any can, whichever is on show now."""
        return next((topic for topic in self.topics.values() if not topic.objection(scene)), None)

    def topic_for(self, scene: Scene) -> Topic | None:
        """Return the topic in which to show a scene that has just been opened."""
        return self.first_topic_for(scene) if self.topic.objection(scene) else self.topic

    @property
    def more(self) -> More:
        if self.topic not in self._more:
            pictures = [panel for panel in self.topic.more if panel not in self._sections]
            self._more[self.topic] = More(self, pictures, self._unfold)
        return self._more[self.topic]

    def _unfold(self) -> None:
        self._follow()
        QTimer.singleShot(0, self, self._scroll_to_more)  # once the side card has been laid out

    def _scroll_to_more(self) -> None:
        unfolded = [panel for panel in self.topic.more if panel in self.shown and panel in self._sections]
        for each in (*unfolded, self.more) if unfolded else ():
            self.side.scroller.ensureWidgetVisible(each, 0, 0)

    def fitting_side_width(self) -> int:
        return theme_of(self).px(SIDE_WIDTH)

    def narrow(self, scope: Scope, topic: Topic | None = None) -> None:
        if (scope, topic or self.topic) != (self.scope, self.topic):
            self.scope, self.topic = scope, topic or self.topic
            self.pager.turn = 0
            self._follow()

    def _wanted(self) -> list[Panel]:
        scope, topic = self.scope, self.topic
        if scope.waiting or self.is_blocked():
            return []
        if scope.alone:
            return [panel for panel in self.panels if panel.key == scope.alone]
        more = [panel for panel in topic.more if panel in self._sections and self.more.unfolded]
        controls = () if "controls" in scope.without else (*topic.controls, *more, topic.foot)
        named = [panel for key in scope.only for panel in self.panels if panel.key == key]
        panels = [
            each for each in (named if scope.only else (*controls, *leaves(topic.plan))) if isinstance(each, Panel)
        ]
        return [panel for panel in panels if panel.key not in scope.without and self.suits(panel)]

    def refresh(self) -> None:
        mask_within(self, self.store.mask)
        wanted, topic = self._wanted(), self.topic
        offered = [panel for panel in topic.more if self.suits(panel)] if self.more.unfolded else None
        state = (
            self.scope,
            topic,
            wanted,
            offered,
            self.size(),
            theme_of(self),
            self.fitting_side_width(),
            self.pager.turn,
        )
        if state != self._state:
            self._state = state
            for panel in wanted:
                whole = not (self.scope.only or self.scope.alone)
                panel.lead(whole and panel is topic.lead)
                panel.put_away((*(topic.folded if whole and offered is None else ()), *sorted(self.scope.without)))
                if panel not in self.shown:
                    panel.follow()  # it is measured as it is placed, so it must not be behind the scene
            self.more.offer(offered or ())
            self._arrange(wanted)
        for panel in self.shown:
            panel.follow()

    def _arrange(self, wanted: list[Panel]) -> None:
        if not wanted:
            self.shown = []
            self._place(stacked(self._waiting if self.scope.waiting else self._apology or self.side), (), None)
        elif self.scope.only or self.scope.alone:
            self._arrange_few(wanted)
        else:
            self._arrange_topic(wanted)

    def _arrange_topic(self, wanted: list[Panel]) -> None:
        topic, scale = self.topic, theme_of(self).scale
        cards = [each for each in wanted if each in leaves(topic.plan)]
        for panel in wanted:
            panel.stand(framed=panel in cards)
        faces: dict[QWidget, QWidget] = {panel: self._face(panel, panel in cards) for panel in wanted}
        controls = [faces[each] for each in wanted if each in topic.controls]
        controls += [self.more] * bool(topic.more or topic.folded) + [
            faces[each] for each in wanted if each in topic.more
        ]
        foot = faces[topic.foot] if topic.foot and topic.foot in wanted else None
        strip, side = topic.columns > 1, self.fitting_side_width()
        has_side = "controls" not in self.scope.without and self.side in leaves(topic.plan)
        under = has_side and self.width() < 2 * side < 2 * self.height()  # beside them, it would crush the pictures
        strip, count = strip or under, 2 if under else topic.columns
        sections = [*controls, *filter(None, [foot])] if strip else controls
        columns = packings_in(self.width() - 2 * GAP, sections, count)[-1]
        tallest = int((0.35 if under else 0.45) * self.height()) if strip else NO_LIMIT
        self._size_side(None if strip else side, tallest)
        sides: dict[QWidget, QWidget] = {self.side: self.side} if has_side else {}
        plan, left_out = pruned(topic.plan, sides | faces), set[Panel]()
        width = self.width() + side * (not sides)  # the least room allows for the side card
        small = width < topic.least_room[0] * scale or self.height() < topic.least_room[1] * scale
        if small or under:
            low = [each for each in cards if each is self._strip]
            taken = (0, tallest) if under else (side * bool(sides), 0)
            room = self._room(faces[each] for each in low).less(*taken)
            pictures = [each for each in cards if each not in low]
            turn = self.pager.take_turn(pictures, room.capacity(pictures))
            plan = self._in_turns(room, [faces[each] for each in turn])
            if sides:
                plan = stacked(plan, self.side, shares=(1, 0)) if under else beside(self.side, plan, shares=(0, 1))
            plan, left_out = stacked(plan, *(faces[each] for each in low), shares=(1, 0)), set(pictures) - set(turn)
        else:
            self.pager.take_turn([], 1)
        self.shown = [each for each in wanted if faces[each] is each and each not in left_out]
        self._place(plan, columns, None if strip else foot)

    def _arrange_few(self, wanted: list[Panel]) -> None:
        """Lay out panels that were asked for by name: the controls across the top if they fit, and the rest tiled."""
        alone = bool(self.scope.alone)
        sections = [each for each in wanted if each in self._sections and not (alone or each.property(GROWS))]
        strips = [each for each in wanted if each is self._strip and not alone]
        if len(sections) + len(strips) == len(wanted):  # with no picture, the tables take the room, or else the strip
            tables = [each for each in sections if each.tables]
            sections, strips = [each for each in sections if each not in tables], strips if tables else []
        cards = [each for each in wanted if each not in (*sections, *strips)]
        for panel in wanted:
            panel.stand(framed=panel not in sections, chosen=True)
        faces: dict[QWidget, QWidget] = {panel: self._face(panel, panel not in sections) for panel in wanted}
        low, side = [faces[each] for each in strips], self.fitting_side_width()
        room, controls = self._room(low), [faces[each] for each in sections]
        columns = across_the_top(controls, room, side, bool(cards))
        foot = faces[self._foot] if self._foot in sections and not columns else None
        tallest = max(room.height // 2, height_of(columns, squeezed=True)) if columns and cards else NO_LIMIT
        self._size_side(None if columns else side, int(tallest))
        room = room.less(0, min(tallest, height_of(columns))) if columns else room.less(side * bool(sections), 0)
        cards = self.pager.take_turn(cards, room.capacity(cards))
        plan = self._in_turns(room, [faces[each] for each in cards])
        if sections:
            plan = (stacked if columns else beside)(self.side, plan, shares=(0, 1)) if cards else stacked(self.side)
        self.shown = [each for each in (*sections, *cards, *strips) if faces[each] is each]
        columns = columns or (tuple(each for each in controls if each is not foot),)
        self._place(stacked(plan, *low, shares=(1, 0)), columns, foot)

    def _room(self, strips: Iterable[QWidget]) -> Room:
        taken = sum(each.sizeHint().height() + GAP for each in strips)
        return Room(self.width() - 2 * GAP, self.height() - 2 * GAP - taken, theme_of(self).scale)

    def _in_turns(self, room: Room, cards: list[QWidget]) -> Split:
        return stacked(room.tiled(cards), *[self.pager] * (self.pager.turns > 1), shares=(1, 0))

    def _size_side(self, width: int | None, tallest: int) -> None:
        self.side.setMinimumWidth(width or 0)
        self.side.setMaximumWidth(width or NO_LIMIT)
        self.side.setMaximumHeight(tallest)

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
        others = (*self.covers.values(), *self._more.values(), self.side, self.pager, self._waiting, self._apology)
        for each in filter(None, (*self.panels, *others)):
            if each not in order:
                each.hide()
            if each is not self.side:
                each.setMinimumSize(0, 0)  # as a card, it may have waived the height that its contents need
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
            with reported():
                self.refresh()

    def _foresee(self, scenes: Sequence[Scene]) -> None:
        """Fit the axes to all of these scenes at once. Nothing is painted meanwhile."""
        if self.isVisible():
            with axes.widening(self):
                for scene in scenes:
                    with self.store.pretending(scene):
                        self.refresh()
                self.refresh()

    def _drop_typing(self) -> None:
        """What is half typed was meant for the scene that is going."""
        if isinstance(entry := self.focusWidget(), Entry) and entry.isModified():
            entry.discard()

    def _relight(self) -> None:
        for panel in self.shown if self.isVisible() else ():  # a hidden page may be behind the scene
            panel.relight()

    def showEvent(self, event: QShowEvent) -> None:
        with reported():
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
