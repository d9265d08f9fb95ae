"""Page Down and Page Up. Each run, turn of the pictures and answer is a stop, going forward and going back."""

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject, QTimer

from losslab.gui.panels.panel import Playable
from losslab.gui.panels.topic import Topic
from losslab.gui.shell.host import Host
from losslab.gui.state.store import History, Moment

if TYPE_CHECKING:
    from losslab.core.teaching.lessons.lesson import Lesson
    from losslab.gui.teaching.lessons.tutor import Visit

    Stop = tuple[Lesson, int, bool]  # a step, before or after its answer


class Played(NamedTuple):
    turn: int  # of the topic's pictures
    before: Moment


class Clicker(QObject):
    def __init__(self, window: Host) -> None:
        super().__init__(window)
        self._window, self._session, self._store = window, window.session, window.store
        self._played: dict[Topic, Played] = {}
        self._left: dict[Stop, tuple[Visit, History]] = {}  # each as Page Down left it
        self._direction = 0  # of the press whose stop has yet to appear
        self._landing = QTimer(self, singleShot=True, interval=0)
        self._landing.timeout.connect(self._land)
        self._session.scenes.changed.connect(self.moved)

    def moved(self) -> None:
        self._landing.start()

    def forget_steps(self) -> None:
        self._left.clear()

    def click(self, direction: int) -> None:
        window, reading = self._window, self._session.opener.reading
        if self._landing.isActive():
            self._land()
        if reading.busy:  # an impatient press would skip a stop that nobody has seen
            if direction < 0 and window.visit:
                self._direction = 0
                reading.cancel()
        elif window.visit:
            self._through_lesson(window.visit, direction)
        elif window.stage.alone:
            self._through_plots(direction)
        elif direction < 0:
            self._back_through_topic()
        elif not self._session.scenes.loading:
            self._on_through_topic()

    def _turn_pictures(self, direction: int) -> bool:
        pager = self._window.page.pager
        if more := pager.isVisible() and 0 <= pager.turn + direction < pager.turns:
            self._window.pointer.clear()
            pager.go(direction)
        return more

    def _land(self) -> None:
        """Begin a stop at its first pictures, or at its last when going back."""
        self._landing.stop()
        if self._direction and not (self._session.scenes.loading or self._session.opener.reading.busy):
            pager, backward, self._direction = self._window.page.pager, self._direction < 0, 0
            pager.go(-pager.turn - backward)

    def _through_lesson(self, visit: "Visit", direction: int) -> None:
        tutor, playing = self._window.dock.tutor, self._session.animation.playing
        if playing and direction > 0:
            self._session.animation.finish()
            return
        if not playing and self._turn_pictures(direction):
            return
        self._direction = direction
        if direction > 0:
            self._left[visit.lesson, visit.index, visit.revealed] = replace(visit), self._store.history
        if direction < 0 and (stop := self._stop_before(visit)):
            tutor.take_up(*self._left.pop(stop))
        else:
            tutor.click(direction)
        if not (self._landing.isActive() or self._session.opener.reading.busy):  # the lesson has no more stops
            self._direction = 0

    def _stop_before(self, visit: "Visit") -> "Stop | None":
        """Return the stop from which Page Down came here, if it did. Before a play, the step is just restored."""
        stops: list[Stop] = []
        if visit.revealed or visit.moving:
            stops = [(visit.lesson, visit.index, False)]
        elif not (visit.unplayed or self._session.animation.playing):
            earlier = self._window.dock.tutor.neighbour(-1)
            stops = [(*earlier, True), (*earlier, False)] if earlier else []
        return next((stop for stop in stops if stop in self._left), None)

    def _through_plots(self, direction: int) -> None:
        page, stage = self._window.page, self._window.stage
        keys = [each.key for each in page.panels if each.key == stage.alone or (page.suits(each) and each.is_plot)]
        stage.spotlight(keys[(keys.index(stage.alone) + direction) % len(keys)])

    def _playable(self) -> Playable | None:
        """A picture's own comes before that of the controls."""
        panels = sorted(self._window.page.shown, key=lambda each: not each.is_plot)
        return next(filter(None, (each.playable() for each in panels)), None)

    def _on_through_topic(self) -> None:
        page, playable = self._window.page, self._playable()
        if playable and playable.playing:
            playable.finish()
        elif playable and page.topic not in self._played:
            self._played[page.topic] = Played(page.pager.turn, self._store.now)
            playable.start()
        elif not self._turn_pictures(1):
            self._window.turn_topic(1)
            self._played.pop(self._window.page.topic, None)

    def _back_through_topic(self) -> None:
        page, store = self._window.page, self._store
        played = self._played.get(page.topic)
        if played and played.before.document is store.document and played.turn >= page.pager.turn:
            del self._played[page.topic]
            if (playable := self._playable()) and playable.playing:
                playable.finish()
            if store.now.revision is played.before.revision:  # it moved the view alone
                store.select(lambda _: played.before.scene)
            else:
                store.attempt(self.tr("going back"), lambda _: played.before.scene)
        elif not self._turn_pictures(-1):
            self._direction = -1
            self._window.turn_topic(-1)
