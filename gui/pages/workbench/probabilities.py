"""Softmax probabilities: bars for the examples, and the steps for the selected one."""

from functools import partial

import numpy as np
from PySide6.QtCore import QObject, QRectF

from losslab.core.analysis.underflow import FAINT, softmax_text
from losslab.core.analysis.workbench.probabilities import cross_entropy, softmax_steps
from losslab.core.base.arrays import Floats
from losslab.core.base.files import Row
from losslab.core.base.numerals import brief, fixed
from losslab.core.scene import edits
from losslab.gui.kit.canvas import Note
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.controls import button
from losslab.gui.kit.grid import Grid
from losslab.gui.kit.painter import CENTRE
from losslab.gui.kit.plot import Plot
from losslab.gui.kit.sheet import Cell, Heading, Sheet
from losslab.gui.kit.slider import Scale, Setting
from losslab.gui.kit.theme import Colors, blend, faded, theme_of
from losslab.gui.panels.panel import Panel
from losslab.gui.state.store import Link, Store

NARROWEST_BAR, LABELLED_BAR = 13, 25
FEW_CLASSES = 4  # up to this many, bars are kept wide enough for a number each


class StepsSheet(QObject, Sheet):
    row_heights = (17, 20)
    column_width = 50
    show_columns = False

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._store = store
        self.follow()

    def follow(self) -> None:
        scene = self._store.scene
        self.steps = steps = softmax_steps(scene.result.scores[scene.view.example], scene.view.temperature)
        rows = (
            (self.tr("scores"), steps.scores, 2),
            ("÷ T", steps.tempered, 2),
            (self.tr("− largest"), steps.shifted, 2),
            (self.tr("exp"), steps.exps, 2),
            (self.tr("normalize"), steps.p, 3),
            (self.tr("target P"), edits.target_of(scene) if scene.view.show_target else None, 3),
        )
        self._rows = [(name, values, decimals) for name, values, decimals in rows if values is not None]
        self.show_columns = len(scene.classes) > 3

    def shape(self) -> tuple[int, int]:
        return len(self._rows), len(self.steps.scores)

    def row_heading(self, row: int) -> Heading:
        return Heading(self._rows[row][0])

    def column_heading(self, column: int) -> Heading:
        return Heading(self._store.scene.classes[column], column)

    def value(self, row: int, column: int) -> float:
        return float(self._rows[row][1][column])

    def cell(self, row: int, column: int, colors: Colors) -> Cell:
        scene = self._store.scene
        cell = Cell(fixed(self.value(row, column), self._rows[row][2]))
        cell.bold = bool(column == scene.examples.y[scene.view.example])
        if row == 0 and not self.show_columns:  # or the columns would seem to belong to the examples above them
            cell.klass = column
        if self.editable(row, column):
            cell.color, cell.fill = colors.accent, colors.wash
        elif self._store.lights(scene.view.example, column):
            cell.fill = colors.glow
        return cell

    def link(self, row: int, column: int) -> Link:
        return Link(self._store.scene.view.example, column if column >= 0 else None)

    def editable(self, row: int, column: int) -> bool:
        return self._store.scene.view.show_target and row == len(self._rows) - 1

    def step(self, row: int, column: int) -> float:
        return 0.02

    def set_value(self, row: int, column: int, value: float, nudge: bool = False) -> None:
        change = partial(edits.set_target, klass=column, share=min(max(value, 0.0), 1.0) if nudge else value)
        self._store.edit(self.tr("the target"), change, ("target", column) if nudge else None)


class ProbabilitiesPanel(Panel):
    key = "probabilities"

    def __init__(self, store: Store) -> None:
        super().__init__(store, "")
        self.title.setText(self.tr("Softmax probabilities"))
        self.one_hot = button(self.tr("One-hot"), self._clear_target, "small", self.tr("Put the target on the label"))
        self.tools.addWidget(self.one_hot)
        tip = self.tr("Compare with a target distribution: cross-entropy = entropy + KL")
        self.target = self.view_switch("show_target", self.tr("Target"), tip)
        self.plot = self.wired(Plot(self._draw, self.tr("The probability of each class")))
        self.plot.x_ticks, self.plot.headroom, self.plot.footroom = False, 17, 32
        self.plot.navigation.walk(self._name_of)
        self.sheet = StepsSheet(store)
        self.grid = self.wired(Grid(self.sheet, self.tr("From scores to probabilities"), least_rows=6))
        self._revealed = -1
        self.result = Note()
        change = self.setter(self.tr("the temperature"), edits.set_view, "temperature")
        self.temperature = self.wired(Setting(self.tr("Temperature T"), Scale(0.1, 10), change))
        self.body.addWidget(self.plot, 1)
        self.body.addWidget(self.grid)
        self.body.addWidget(self.result)
        self.body.addWidget(self.temperature)

    def _clear_target(self) -> None:
        self.store.attempt(self.tr("the target"), partial(edits.set_view, target=None))

    def subject(self) -> object:
        scene, view = self.scene, self.scene.view
        settings = (view.examples, view.temperature, view.show_target, view.target)
        return scene.result.scores[scene.few].tolist(), scene.examples, scene.classes, settings

    def refresh(self) -> None:
        view = self.scene.view
        self.sheet.follow()
        self.grid.refresh()
        if view.example != self._revealed:
            self._revealed = view.example
            self.grid.reveal(None, int(self.scene.examples.y[view.example]))
        self.temperature.show_value(view.temperature)
        self.one_hot.setVisible(view.show_target and view.target is not None)
        if view.show_target:
            self.hint.say(self.tr("Bars are the prediction Q, lines the target P. Edit P below."))
        elif self.sheet.steps.shifted is not None:
            self.hint.say(self.tr("exp cannot hold these scores, so the largest is taken off first."))
        elif view.temperature != 1:
            self.hint.say(self.tr("The temperature changes this view only, not the loss."))
        else:
            self.hint.say(self.tr("Solid bars are the right class."))
        self.result.say(self._result(), theme_of(self).colors.softmax, strong=True)
        self.plot.redraw((0, 1), (0, 1))

    def _result(self) -> str:
        scene, steps = self.scene, self.sheet.steps
        if scene.view.show_target:
            parts = cross_entropy(edits.target_of(scene), steps.log_p)
            total, entropy, kl = (fixed(each, 3) for each in (parts.total, parts.entropy, parts.divergence))
            return self.tr("cross-entropy {total} = entropy {entropy} + KL {kl}").format(
                total=total, entropy=entropy, kl=kl
            )
        label = scene.examples.y[[scene.view.example]]
        log_p = float(steps.log_p[label[0]])
        if -log_p < FAINT:
            loss = softmax_text(-log_p, steps.log_p[None], label)
            return f"−ln (1 − {loss}) = {loss}"
        return f"−ln {_probability(log_p)} = {fixed(-log_p, 3)}"

    def _probabilities(self, examples: list[int]) -> Floats:
        scene = self.scene
        return np.array([softmax_steps(scene.result.scores[i], scene.view.temperature).p for i in examples])

    def _name_of(self, link: Link) -> str:
        scene, klass = self.scene, link.klass or 0
        share = fixed(self._probabilities([link.example])[0, klass], 3)
        text = self.tr("{example} as {name}: {share}")
        if klass == scene.examples.y[link.example]:
            text = self.tr("{example} as {name}, the right class: {share}")
        return text.format(example=scene.examples.names[link.example], name=scene.classes[klass], share=share)

    def _draw(self, chart: Chart) -> None:
        scene, px, area = self.scene, chart.theme.px, chart.area
        bar = LABELLED_BAR if len(scene.classes) <= FEW_CLASSES else NARROWEST_BAR
        fitting = max(1, int(area.width() / (px(bar) * (len(scene.classes) + 1))))
        wanted = dict.fromkeys([*scene.view.examples, *scene.few])
        examples = sorted(list(wanted)[:fitting])
        width = area.width() / len(examples)
        chart.clip(False)
        for place, (example, p) in enumerate(zip(examples, self._probabilities(examples), strict=True)):
            self._draw_group(chart, QRectF(area.left() + place * width, 0, width, chart.bounds.height()), example, p)

    def _draw_group(self, chart: Chart, box: QRectF, example: int, p: Floats) -> None:
        scene, theme, colors, floor = self.scene, chart.theme, chart.colors, chart.area.bottom()
        selected, label = example == scene.view.example, int(scene.examples.y[example])
        if selected or self.store.lights(example):
            wash = faded(colors.accent, 0.09) if selected else faded(colors.glow, 0.6)
            chart.box(box.adjusted(2, 0, -2, 0), wash)
        chart.link(box.contains, Link(example))
        pitch = min(box.width() / (len(p) + 0.6), theme.px(96))
        left = box.center().x() - pitch * len(p) / 2
        target = edits.target_of(scene) if selected and scene.view.show_target else None
        for klass, share in enumerate(p.tolist()):
            x, top, lit = left + pitch * (klass + 0.5), chart.py(share), self.store.lights(example, klass)
            column = QRectF(x - pitch / 2, 0, pitch, floor + theme.px(14))
            if lit:
                chart.box(column, colors.glow, radius=4)
            bar = QRectF(x - 0.43 * pitch, top, 0.86 * pitch, floor - top)
            chart.qt.fillRect(bar, colors.of(klass))
            if klass != label and min(bar.width(), bar.height()) > 2:  # pale alone would be too faint to see
                chart.qt.fillRect(bar.adjusted(1, 1, -1, -1), blend(colors.of(klass), colors.card, 0.25))
            chart.spot(column, Link(example, klass))
            if pitch >= theme.px(8):
                chart.marker(x, floor + theme.px(8), klass, 3.6)
            if target is not None:
                level = chart.py(float(target[klass]))
                chart.line(x - pitch / 2, level, x + pitch / 2, level, colors.accent, 2.5)
        self._write_shares(chart, left, pitch, p, label)
        type_ = theme.small_bold if selected else theme.small
        name = type_.elided(scene.examples.names[example], box.width() - 8)
        chart.text(box.center().x(), floor + theme.px(22), name, type_, colors.text, CENTRE)

    def _write_shares(self, chart: Chart, left: float, pitch: float, p: Floats, label: int) -> None:
        """Write each probability over its bar, or where the bars are narrow only the right class's."""
        theme = chart.theme
        for klass, share in enumerate(p.tolist()):
            type_, text = theme.small_bold if klass == label else theme.small, fixed(share)
            if pitch >= theme.px(24) and type_.width(text) * 0.7 <= pitch:
                type_ = type_.fitted(text, pitch - 2)
            elif klass == label:
                own, share = share, float(p[max(0, klass - 1) : klass + 2].max())  # clear of the neighbouring bars
                x = left + pitch * (klass + 0.5)
                chart.line(x, chart.py(own), x, chart.py(share) - 1, chart.colors.muted)
            else:
                continue
            chart.text(
                left + pitch * (klass + 0.5), chart.py(share) - theme.px(8), text, type_, chart.colors.text, CENTRE
            )

    def numbers(self) -> list[Row]:
        scene = self.scene
        table = self._probabilities(list(range(len(scene.examples)))).tolist()
        rows: list[Row] = [[name, *p] for name, p in zip(scene.examples.names, table, strict=True)]
        steps = self.sheet.table()[1:]
        return [
            ["", *scene.classes],
            *rows,
            [],
            [scene.examples.names[scene.view.example], *scene.classes],
            *steps,
        ]


def _probability(log_p: float) -> str:
    """Write p so that its logarithm can be checked, even where p itself would round to 0 or 1."""
    if -5e-4 < log_p < 0:
        return f"(1 − {fixed(-float(np.expm1(log_p)), 3)})"
    return f"exp({fixed(log_p, 3)})" if log_p < -700 else brief(float(np.exp(log_p)), 3)
