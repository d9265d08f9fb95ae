"""An optimizer's hyperparameters and its schedule, as live controls for any panel to hold."""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from losslab.core.base.messages import Message, Refusal
from losslab.core.base.numerals import brief, rounded
from losslab.core.scene import edits
from losslab.core.scene.optimizer_settings import (
    HYPERPARAMETERS,
    METHODS,
    SCHEDULES,
    Hyperparameter,
    OptimizerSettings,
    classifier_methods,
)
from losslab.core.scene.scene import Scene
from losslab.gui.kit.controls import MenuButton, add_action, button, caption, column, row, switch
from losslab.gui.kit.entry import NumberField
from losslab.gui.kit.slider import Scale, Setting
from losslab.gui.kit.theme import theme_of
from losslab.gui.kit.words import worded
from losslab.gui.state.store import Store

CAPTION_WIDTH = 118  # unscaled pixels, so that the sliders line up


@dataclass(frozen=True)
class Nines(Scale):
    """For a share near 1, where what matters is 1 - share: 0.9, 0.99 and 0.999 are evenly spaced."""

    def position(self, value: float) -> float:
        return -10 * math.log10(1 - min(max(value, self.low), self.high))

    def value(self, stop: int) -> float:
        return round(1 - rounded(10 ** (-stop / 10), 2), 10)

    def nudged(self, value: float, stops: int) -> float:
        return self.value(max(0, round(-10 * math.log10(1 - value)) + stops))

    def sweep(self, count: int, ends: tuple[float, float] | None = None) -> list[float]:
        start, end = ends or (self.low, self.high)
        if max(start, end) >= 1:
            raise Refusal("Both ends of this sweep must be below 1.")
        return [round(1 - gap, 10) for gap in super().sweep(count, (1 - start, 1 - end))]


@dataclass(frozen=True)
class FromZero(Scale):
    """Even in the logarithm, but its first stop is 0."""

    def value(self, stop: int) -> float:
        return super().value(stop) if stop > 0 else 0.0


def _scale(each: Hyperparameter) -> Scale:
    if each.is_share:
        return Nines(each.low, each.high) if each.high > 0.99 else Scale(each.low, each.high, 0.01)
    return (Scale if each.least else FromZero)(each.low, each.high)


def batch_title(size: int) -> str:
    titles = {0: Message("Full batch"), 1: Message("Single examples")}
    return worded(titles.get(size, Message("Batches of {size}", size=size)))


def add_methods(menu: QMenu, settings: OptimizerSettings, choose: Callable[[str], object]) -> None:
    """Fill a menu with the methods that can train a classifier."""
    for key, method in classifier_methods().items():
        add_action(menu, worded(method.title), partial(choose, key), key == settings.method)


class HyperparameterControls(QWidget):
    """A slider for each hyperparameter of the methods on show, and under them the schedule and the warm-up."""

    def __init__(self, store: Store, set_schedule: Callable[..., Scene] = edits.set_optimizer) -> None:
        """`set_schedule(scene, schedule=name)` and `set_schedule(scene, warmup=steps)` make those two edits."""
        super().__init__()
        self._store, self._set_schedule, self._chosen = store, set_schedule, ""
        self.sliders = {name: self._slider(name, each) for name, each in HYPERPARAMETERS.items()}
        self.schedule = MenuButton("", self._fill_schedules, "small", self.tr("Schedule"))
        self.schedule.setToolTip(self.tr("How the step size changes over the run. Each decay ends at a hundredth"))
        self.warmup = NumberField(self.tr("Warm-up"), self._set_warmup, width=50)
        self.warmup.setToolTip(self.tr("The number of steps over which the step size first rises"))
        tip = self.tr("Give every hyperparameter its method's default")
        self.defaults = button(self.tr("Defaults"), self._restore_defaults, "small", tip)
        self.last_row = QWidget()
        self.last_row.setLayout(row(self.schedule, caption(self.tr("Warm-up")), self.warmup, None, self.defaults))
        self.setLayout(column(*self.sliders.values(), self.last_row, spacing=3))

    def unfolder(self, refresh: Callable[[], None], style: str = "") -> QPushButton:
        """Return a switch for a panel that has no room to keep these on show."""
        tip = self.tr("Hyperparameters and schedule")
        return switch(self.tr("Hyperparameters") + " ▾", lambda _: refresh(), style, tip)

    def _slider(self, name: str, each: Hyperparameter) -> Setting:
        def change(value: float) -> None:
            self._store.edit(
                self.tr("the setting"), lambda scene: edits.set_optimizer(scene, **{name: value}), merge=name
            )

        made = Setting(f"{worded(each.title)} {each.symbol}".strip(), _scale(each), change)
        made.dragging.connect(self._store.set_dragging)
        return made

    def _fill_schedules(self, menu: QMenu) -> None:
        for key, each in SCHEDULES.items():
            choose = partial(self._store.attempt, self.tr("the setting"), partial(self._set_schedule, schedule=key))
            add_action(menu, worded(each.title), choose, key == self._chosen)

    def _set_warmup(self, steps: float) -> None:
        self._store.edit(self.tr("the setting"), partial(self._set_schedule, warmup=steps))

    def _restore_defaults(self) -> None:
        unset = dict.fromkeys(HYPERPARAMETERS)
        self._store.attempt(self.tr("the setting"), lambda scene: edits.set_optimizer(scene, **unset))

    def show_settings(self, settings: OptimizerSettings, methods: Collection[str] = ()) -> None:
        """Show the controls of the settings' own method, or of several `methods` that share the settings."""
        methods = [key for key in methods or [settings.method] if METHODS[key].uses_gradient]
        used = {key: replace(settings, method=key).hyperparameters for key in methods}
        for name, slider in self.sliders.items():
            values = {worded(METHODS[key].title): each[name] for key, each in used.items() if name in each}
            slider.setVisible(bool(values))
            if values:
                self._show_values(slider, HYPERPARAMETERS[name], values)
        self._chosen = settings.schedule_name
        self.schedule.show_choice(worded(SCHEDULES[self._chosen].title))
        self.warmup.show_number(str(settings.warmup))
        self.defaults.setEnabled(bool(settings.given_hyperparameters))
        self.last_row.setVisible(bool(methods))

    def _show_values(self, slider: Setting, each: Hyperparameter, values: dict[str, float]) -> None:
        """Until a hyperparameter is set, each method has its own default, and these may differ."""
        most, differ = max(values.values()), len(set(values.values())) > 1
        slider.show_value(most)
        slider.slider.reading = self.tr("varies") if differ else brief(most, 10 if each.is_share else 4)
        slider.field.show_number(slider.slider.reading)
        each_own = [f"{title}: {brief(value)}" for title, value in values.items() if differ]
        slider.setToolTip("\n".join([worded(each.meaning), *each_own]))
        slider.caption.setMinimumWidth(theme_of(self).px(CAPTION_WIDTH))
