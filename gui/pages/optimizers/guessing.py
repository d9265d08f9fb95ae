"""Guesses landing on a map of the loss: random search beside local search."""

from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal

from losslab.core.analysis.optimizers.guessing import Searches, guessed_weights, guessing_headline, map_spans, searches
from losslab.core.analysis.optimizers.racers import RACERS
from losslab.core.analysis.optimizers.tracks import caveats
from losslab.core.analysis.workbench.lossmap import loss_map
from losslab.core.base.arrays import Floats
from losslab.core.base.files import Row
from losslab.core.base.numerals import brief
from losslab.core.scene import edits
from losslab.core.scene.views.race import MOST_GUESSES
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.controls import button, row
from losslab.gui.kit.heat import Relief
from losslab.gui.kit.painter import RIGHT
from losslab.gui.kit.plot import Plot
from losslab.gui.kit.ranges import Span, SteadyRange, snapped
from losslab.gui.kit.scatter import paint_dots
from losslab.gui.kit.slider import Scale, Setting
from losslab.gui.kit.theme import faded
from losslab.gui.kit.words import worded
from losslab.gui.pages.optimizers.marks import color_of, still_map
from losslab.gui.panels.panel import Controls, Panel
from losslab.gui.panels.side import GROWS
from losslab.gui.state.latest import Latest, loss_inputs
from losslab.gui.state.session import Session
from losslab.gui.state.store import Store

FRAME_NUMBERS = 100  # scores, or weights, that can be searched within a frame
MAP_SCORES = 2_000_000


class GuessController(QObject):
    """Keeps both searches and their map up to date with the scene."""

    found = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._store = session.store
        self.spans: tuple[Span, Span] = ((-1.0, 1.0), (-1.0, 1.0))
        self.searches = Latest[Searches]("guesses", session.store, session.worker, self.found.emit)
        self.map = Latest[Relief]("guess-map", session.store, session.worker, self.found.emit)

    def refresh(self) -> None:
        store, scene = self._store, self._store.scene
        spans = self.spans = self.spans if store.dragging and self.map.result else map_spans(scene)
        small = max(scene.W.size, scene.result.scores.size) <= FRAME_NUMBERS
        moving = store.dragging or store.running
        subject = loss_inputs(scene), guessed_weights(scene), spans, scene.seed, scene.views.race.reach
        self.searches.follow(subject, lambda _: searches(scene, spans), cheap=small, wait=False, finish=moving)
        others = np.column_stack([scene.W, scene.b])
        for weight in guessed_weights(scene):
            others[weight] = 0
        points = int(np.clip((MAP_SCORES / scene.result.scores.size) ** 0.5, 21, 91))
        self.map.follow(
            (scene.examples, scene.objective, guessed_weights(scene), spans, others.tobytes()),
            lambda check_cancelled: Relief(loss_map(scene, scene.objective.L, spans, points, check_cancelled)),
            cheap=small and not store.running,
            wait=store.running and store.dragging,
            finish=store.running,
        )

    def rest(self) -> None:
        self.searches.rest()
        self.map.rest()


class GuessesPanel(Panel):
    key = "guesses"

    def __init__(self, store: Store, controller: GuessController) -> None:
        super().__init__(store, "")
        self._controller = controller
        self.title.setText(self.tr("Guessing"))
        self._titles = {
            "random": self.tr("Random search: guess anywhere"),
            "local": self.tr("Local search: guess near the best"),
        }
        self.plots = {key: Plot(partial(self._draw, key), title) for key, title in self._titles.items()}
        for plot in self.plots.values():
            plot.headroom, plot.grid = 14, False
            plot.dragging.connect(store.set_dragging)
            plot.dragged.connect(self._move_start)
            plot.nudged.connect(self._nudge)
        self.body.addLayout(row(*self.plots.values(), spacing=14), 1)

    def _move_start(self, *point: float) -> None:
        axes = zip(guessed_weights(self.scene), point, self._controller.spans, strict=True)
        values = {weight: snapped(value, span, 200) for weight, value, span in axes}
        self.store.slide(self.tr("the start"), partial(edits.set_weights, values=values), "start")

    def _nudge(self, *steps: int) -> None:
        axes = zip(guessed_weights(self.scene), steps, self._controller.spans, strict=True)
        self._move_start(*(self.scene.value(weight) + step * (high - low) / 50 for weight, step, (low, high) in axes))

    def refresh(self) -> None:
        scene, found, relief = self.scene, self._controller.searches.result, self._controller.map.result
        self.headline.say(worded(guessing_headline(found, scene.views.race.guesses)) if found else self.title.text())
        hint = self.tr(
            "Each dot is a guess. A solid one beat all before it. The lighter the map, the lower the loss. Press Play."
        )
        self.hint.say(" ".join([hint, *map(worded, caveats(scene, len(scene.examples)))]))
        for plot in self.plots.values():
            plot.x_title, plot.y_title = (worded(scene.described(weight)) for weight in guessed_weights(scene))
            plot.still = still_map(relief) if relief else None
            plot.redraw(*self._controller.spans)

    def _draw(self, key: str, chart: Chart) -> None:
        relief, found, colors = self._controller.map.result, self._controller.searches.result, chart.colors
        if not (relief and found):
            chart.placeholder(self.tr("Guessing…"))
            return
        guesses, count, color = found[key], self.scene.views.race.guesses, color_of(key, colors)
        kept = guesses.kept(count)
        trail = guesses.points[kept]
        paint_dots(chart, guesses.points[1 : count + 1], 3, faded(color, 0.5))
        if key == "local":  # each of its guesses starts from the one kept before
            chart.path(trail[:, 0], trail[:, 1], color, 2, jagged=True)
        paint_dots(chart, trail, 3.5, color)
        for x, y in trail.tolist():
            chart.keep_clear(x, y, 4)
        chart.clip(False)
        (x, y), start = trail[-1].tolist(), trail[0].tolist()
        chart.dot(x, y, 7.5, color, colors.card)
        chart.label(x, y, self.tr("best so far: {loss}").format(loss=brief(guesses.losses[kept[-1]], 3)), color)
        chart.dot(start[0], start[1], 8, colors.text, colors.card)
        chart.label(start[0], start[1], self.tr("start"), colors.text)
        chart.handle(*start)
        title, area = self._titles[key], chart.area
        type_ = chart.theme.large_bold if area.width() > chart.theme.px(380) else chart.theme.bold
        room = area.width() - chart.theme.small.width(self.plots[key].y_title) + area.left() - chart.theme.px(8)
        title = title if type_.width(title) <= room else worded(RACERS[key].title)
        chart.text(area.right(), area.top() - chart.theme.px(14), title, type_, color, RIGHT)

    def numbers(self) -> list[Row]:
        scene = self.scene
        rows: list[Row] = [["", self.tr("guesses made"), *map(scene.name, guessed_weights(scene)), self.tr("loss")]]
        for key, guesses in (self._controller.searches.result or {}).items():
            table = np.column_stack([guesses.points, guesses.losses])[: scene.views.race.guesses + 1]
            rows += [[worded(RACERS[key].title), index, *each] for index, each in enumerate(table.tolist())]
        return rows


class BestGuessPanel(Panel):
    key = "best-guess"

    def __init__(self, store: Store, controller: GuessController) -> None:
        super().__init__(store, "", framed=False)
        self._controller, self._height = controller, SteadyRange()
        self.title.setText(self.tr("The best so far"))
        self.hint.say(self.tr("Each step down is a guess that beat the best."))
        self.setProperty(GROWS, True)
        self._best: dict[str, Floats] = {}
        self.plot = Plot(self._draw, self.title.text())
        self.plot.x_title, self.plot.y_title = self.tr("guesses made"), self.tr("loss")
        self.body.addWidget(self.plot, 1)

    def refresh(self) -> None:
        self._best = {key: each.best_so_far for key, each in (self._controller.searches.result or {}).items()}
        top = max((float(each[0]) for each in self._best.values()), default=1)
        least = min((float(each[-1]) for each in self._best.values()), default=0)
        needed = max(min(0.0, 1.2 * least), least - 0.2 * (top - least)), top + 0.05 * (top - least)
        self.plot.redraw((0, MOST_GUESSES), self._height.fit(needed, self.store.document, self.store.dragging))

    def _draw(self, chart: Chart) -> None:
        count = self.scene.views.race.guesses
        for key, best in self._best.items():
            color, corners = color_of(key, chart.colors), np.flatnonzero(np.diff(best[: count + 1])) + 1
            across = np.concatenate([[0], corners.repeat(2), [count]])
            chart.curve(across, best[np.append(0, corners)].repeat(2), color, jagged=True)
            chart.dot(count, best[count], 4.5, color)
            named = count // (8 if key == "local" else 2)  # apart, as the two curves end close together
            chart.label(named, best[named], worded(RACERS[key].title), color)

    def numbers(self) -> list[Row]:
        rows = zip(range(self.scene.views.race.guesses + 1), *map(np.ndarray.tolist, self._best.values()), strict=False)
        return [[self.tr("guesses made"), *(worded(RACERS[key].title) for key in self._best)], *rows]


class GuessControls(Controls):
    key = "guess-settings"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.title.setText(self.tr("Searches"))
        self.hint.say(self.tr("Reach is local search's hop, as a share of the map."))
        change = self.setter(self.tr("the setting"), partial(edits.set_view, section="race"), "reach")
        self.reach = self.wired(Setting(self.tr("Reach"), Scale(0.01, 1), change))
        self.again = button(self.tr("New guesses"), self._guess_again, "small")
        self.tools.addWidget(self.again)
        self.body.addWidget(self.reach)

    def _guess_again(self) -> None:
        self.store.attempt(self.tr("the seed"), lambda scene: edits.set_seed(scene, scene.seed + 1))

    def subject(self) -> object:
        return self.scene.views.race.reach

    def refresh(self) -> None:
        self.reach.show_value(self.scene.views.race.reach)

    def numbers(self) -> list[Row]:
        return [["reach", self.scene.views.race.reach], ["seed", self.scene.seed]]
