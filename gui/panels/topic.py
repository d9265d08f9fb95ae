"""A topic: one idea, with its own example, one large picture, one headline and a few controls."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from PySide6.QtWidgets import QWidget

from losslab.core.base.messages import Message
from losslab.core.scene.scene import NO_EXAMPLES, Scene
from losslab.gui.kit.controls import button, column, row, switch
from losslab.gui.kit.slider import Setting
from losslab.gui.panels.arrangement import Split, leaves
from losslab.gui.panels.panel import Panel
from losslab.gui.state.topic_scenes import Request


class Player(Protocol):
    """What the Run menu works."""

    def toggle(self) -> None: ...
    def step(self) -> None: ...
    def back(self) -> None: ...
    def reset(self) -> None: ...


@dataclass(frozen=True, eq=False)
class Topic:
    key: str  # its name on the command line
    title: str
    example: Callable[[], Scene]
    plan: Split  # places its pictures and the page's side card
    lead: Panel | None = None  # the picture that carries the headline
    controls: Sequence[Panel] = ()  # in the side card
    more: Sequence[Panel] = ()  # further controls, and pictures that can fill the window
    folded: Sequence[str] = ()  # parts of its controls that also wait under More, such as "margin"
    foot: Panel | None = None  # controls that stay in reach at the bottom of the side card
    summary: str = ""  # if it has no headline, this stands beside the row of topics
    columns: int = 1  # more than one makes the side card a wide strip
    objection: Callable[[Scene], Message | None] = lambda scene: None  # why it cannot show a scene
    slow: bool = False  # whether its example must be made on the worker. It should then be cached, to be prefetched
    begin: Callable[[], None] = lambda: None  # called when its example is first shown, to set it playing
    finish: Callable[[], None] = lambda: None  # called instead for a still picture, to bring it to its end
    least_room: tuple[int, int] = (0, 0)  # unscaled pixels; in less, its pictures are shown in turns
    shows_surfaces: bool = False  # whether it can show a scene that has no examples
    player: Player | None = None  # takes the Run menu, in place of training the scene
    clock: Setting | None = None  # the slider that goes through its own run, which a film then sweeps

    def __post_init__(self) -> None:
        if not self.shows_surfaces:
            own = self.objection
            object.__setattr__(self, "objection", lambda scene: NO_EXAMPLES if scene.surface else own(scene))

    @property
    def panels(self) -> list[Panel]:
        return [each for each in (*self.controls, *self.more, self.foot, *leaves(self.plan)) if isinstance(each, Panel)]

    def request(self, page_key: str) -> Request:
        return Request(f"{page_key}/{self.key}", self.example, self.objection, self.slow, self.begin)


class More(QWidget):
    """The switch that unfolds a topic's further controls, and a button for each of its further pictures."""

    def __init__(self, page: QWidget, pictures: Sequence[Panel], flipped: Callable[[], None]) -> None:
        super().__init__(page)
        self._flipped = flipped
        self.switch = switch(self.tr("More") + " ▾", self._flip, "")
        self.buttons = {panel: button("", partial(panel.store.spotlit.emit, panel.key)) for panel in pictures}
        self.setLayout(column(row(self.switch, None), *self.buttons.values()))
        self.offer(())
        self.hide()

    @property
    def unfolded(self) -> bool:
        return self.switch.isChecked()

    def offer(self, suiting: Sequence[Panel]) -> None:
        for panel, each in self.buttons.items():
            each.setText(panel.called + " ›")
            each.setVisible(self.unfolded and panel in suiting)

    def _flip(self, _: bool) -> None:
        self._flipped()
