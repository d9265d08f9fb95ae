"""Sliders that go back in time, and play forwards again."""

import time
from collections.abc import Sequence

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from losslab.core.analysis.surfaces.paths import drawn_steps
from losslab.core.base import check
from losslab.core.base.files import Row
from losslab.core.scene import edits
from losslab.core.scene.views.race import MOST_GUESSES
from losslab.gui.kit.controls import button, row
from losslab.gui.kit.slider import Scale, Setting
from losslab.gui.kit.words import natively
from losslab.gui.panels.panel import Controls, Playable
from losslab.gui.state.store import Store

PLAY_SECONDS = 4.0  # from the beginning to the end
FRAME_MS = 16


class Playback(Controls):
    """A count from 0 to `end` that the view keeps. The timer runs only while it plays."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        name, label = self.names()
        self.title.setText(name)
        self.title.hide()
        self.hint.hide()
        self.moment = self.wired(Setting(label, Scale(0, 1, 1), self._set_by_hand))
        self.play_button = button("", self.toggle, "primary")
        self.lay_out()
        self._timer = QTimer(self, interval=FRAME_MS)
        self._timer.timeout.connect(self._tick)
        self._began = 0.0  # when the count would have been 0
        store.jumped.connect(self.pause)

    def lay_out(self) -> None:
        self.body.addLayout(row(self.play_button, self.moment, spacing=10))

    def is_watched(self) -> bool:
        return self.isVisible()

    def play_text(self) -> str:
        return self.tr("▶ Play")

    def names(self) -> tuple[str, str]:
        """Return the panel's name, and the slider's."""
        raise NotImplementedError

    def position(self) -> tuple[int, int]:
        """Return the count, and its end."""
        raise NotImplementedError

    def go_to(self, count: float) -> None:
        raise NotImplementedError

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    def play(self) -> None:
        """Go on from here, or from the beginning if this is the end."""
        count, end = self.position()
        self._began = time.monotonic() - PLAY_SECONDS * (count % end) / end
        self._timer.start()
        self.go_to(count % end)
        self.refresh()

    def pause(self) -> None:
        if self.playing:
            self._timer.stop()
            self.refresh()

    def toggle(self) -> None:
        (self.pause if self.playing else self.play)()

    def playable(self) -> Playable:
        return Playable(self.play_button.click, lambda: self._set_by_hand(self.position()[1]), self.playing)

    def _tick(self) -> None:
        share = min(1.0, (time.monotonic() - self._began) / PLAY_SECONDS)
        if not self.is_watched():
            self.pause()
            return
        if share == 1:
            self.pause()
        self.go_to(int(share * self.position()[1]))

    def _set_by_hand(self, count: float) -> None:
        self.pause()
        self.go_to(count)

    def subject(self) -> object:
        return self.position()

    def refresh(self) -> None:
        count, end = self.position()
        self.moment.rescale(Scale(0, end, 1))
        self.moment.show_value(count)
        self.play_button.setText(self.tr("Pause") if self.playing else self.play_text())
        self.play_button.setMinimumWidth(max(self.play_button.minimumWidth(), self.play_button.sizeHint().width()))


class Scrubber(Playback):
    key = "moment"

    def names(self) -> tuple[str, str]:
        return (self.tr("Go back in time"), self.tr("At step"))

    def position(self) -> tuple[int, int]:
        view = self.scene.views.race
        return round(view.moment * view.steps), view.steps

    def go_to(self, count: float) -> None:
        steps = self.scene.views.race.steps
        moment = check.number("step", count, 0, steps) / steps
        self.store.select(lambda scene: edits.set_view(scene, "race", moment=moment))

    def numbers(self) -> list[Row]:
        return [["moment", self.scene.views.race.moment]]


class GuessCount(Playback):
    key = "guess-count"

    def names(self) -> tuple[str, str]:
        return (self.tr("Guesses so far"), self.tr("Guesses"))

    def position(self) -> tuple[int, int]:
        return self.scene.views.race.guesses, MOST_GUESSES

    def go_to(self, count: float) -> None:
        self.store.select(lambda scene: edits.set_view(scene, "race", guesses=count))

    def numbers(self) -> list[Row]:
        return [["guesses", self.scene.views.race.guesses]]


class PathPlayer(Playback):
    """Run, Step, Back and Reset, over paths that are already worked out."""

    key = "surface-run"

    def __init__(self, store: Store, pictures: Sequence[QWidget]) -> None:
        super().__init__(store)
        self._pictures = pictures

    def lay_out(self) -> None:
        self.play_button.setToolTip(natively(self.tr("Play the paths (Ctrl+R)")))
        self.step_button = button(self.tr("Step"), self.step, tip=self.tr("Take one step (Ctrl+.)"))
        self.back_button = button(self.tr("Back"), self.back, tip=self.tr("Go back one step (Ctrl+,)"))
        self.reset_button = button(self.tr("Reset"), self.reset, tip=self.tr("Go back to where the descent began"))
        buttons = row(self.play_button, self.step_button, self.back_button, self.reset_button)
        for index in range(buttons.count()):
            buttons.setStretch(index, 1)
        self.body.addWidget(self.moment)
        self.body.addLayout(buttons)

    def is_watched(self) -> bool:
        return any(each.isVisible() for each in (self, *self._pictures))

    def play_text(self) -> str:
        return self.tr("▶ Run")

    def names(self) -> tuple[str, str]:
        return (self.tr("Play the paths"), self.tr("Steps taken"))

    def position(self) -> tuple[int, int]:
        steps = drawn_steps(self.scene)
        return min(self.scene.views.paths.step, steps), steps

    def go_to(self, count: float) -> None:
        step = check.whole("step", count, 0, self.position()[1])
        self.store.select(lambda scene: edits.set_view(scene, "paths", step=step, whole=False))

    def play(self) -> None:
        if self.scene.views.paths.whole:  # there is nothing left to reveal
            self.go_to(0)
        super().play()

    def _tick(self) -> None:
        if not self.store.held:  # a drag that reshapes the paths shows them whole, and needs the frames
            super()._tick()

    def step(self) -> None:
        count, end = self.position()
        self._set_by_hand(min(count + 1, end))

    def back(self) -> None:
        self._set_by_hand(max(self.position()[0] - 1, 0))

    def reset(self) -> None:
        self._set_by_hand(0)

    def numbers(self) -> list[Row]:
        return [["step", self.position()[0]]]
