"""The gradient check: claimed slopes against measured ones, with bugs to plant and find."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF

from losslab.core.analysis.gradients.audit import Audit, audit, name_of, place_of, weight_of
from losslab.core.analysis.gradients.checker import Check, Entry, Grade, Place
from losslab.core.analysis.gradients.headlines import check_headline
from losslab.core.analysis.remarks import why_no_penalty
from losslab.core.base.files import Row
from losslab.core.base.numerals import brief
from losslab.core.scene import edits
from losslab.core.scene.views.gradients import BUGS
from losslab.gui.kit.canvas import Note
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.controls import MenuButton, button, column, row
from losslab.gui.kit.painter import CENTRE
from losslab.gui.kit.plot import Plot
from losslab.gui.kit.ranges import SteadyRange
from losslab.gui.kit.spots import spot_at
from losslab.gui.kit.theme import faded, theme_of
from losslab.gui.kit.words import worded
from losslab.gui.pages.gradients.guessing import Guessing
from losslab.gui.panels.export import SCREEN_ONLY
from losslab.gui.panels.panel import Panel
from losslab.gui.state.latest import Latest, loss_inputs
from losslab.gui.state.store import Store
from losslab.gui.state.worker import Worker

QUICK_WEIGHTS, QUICK_SCORES = 16, 100  # up to these sizes, the check fits in a frame
DATA, PENALTY = range(2)


class CheckPanel(Panel):
    key = "check"

    def __init__(self, store: Store, worker: Worker, guessing: Guessing) -> None:
        super().__init__(store, "")
        self.title.setText(self.tr("Gradient check"))
        self.kink = button(self.tr("To a kink"), guessing.move_to_kink, "small")
        self.bugs = MenuButton("", guessing.fill_menu, "small")
        for tool in (self.kink, self.bugs):
            tool.setProperty(SCREEN_ONLY, True)
            self.tools.addWidget(tool)
        self._names = (self.tr("Data loss"), self.tr("Penalty"))
        self.plots = [Plot(partial(self._draw, part), name) for part, name in enumerate(self._names)]
        self.verdicts = [Note(), Note()]
        self._ranges = [SteadyRange(), SteadyRange()]
        halves = self._halves = row(spacing=22)
        for part, (plot, verdict) in enumerate(zip(self.plots, self.verdicts, strict=True)):
            plot.navigation.walk(partial(self._name_of, part))
            plot.picked.connect(self._select)
            plot.setToolTip(self.tr("Relative error: up to 1e−7 is good, 1e−4 acceptable, 1e−2 suspect, more wrong"))
            halves.addLayout(column(plot, verdict, spacing=0), 1)
        self.body.addSpacing(4)
        self.body.addLayout(halves, 1)
        self._drawn: object = None
        self._guessing = guessing
        guessing.guessed.connect(self._show)
        self.audit = Latest[Audit]("gradient-check", store, worker, self._show)

    def _select(self, place: Place) -> None:
        if weight := weight_of(self.scene, place):
            self.store.select(partial(edits.select_weight, weight=weight))

    def refresh(self) -> None:
        scene = self.scene
        small = scene.model.size <= QUICK_WEIGHTS and scene.result.scores.size <= QUICK_SCORES
        subject = loss_inputs(scene), scene.views.gradients.bug, scene.view.weight, scene.seed
        self.audit.follow(subject, partial(audit, scene), cheap=small and scene.kind.cheap)
        self.kink.setToolTip(worded(scene.kind.says.kink))
        self._show()

    def _check(self, part: int) -> Check | None:
        result = self.audit.result
        return (result.data, result.penalty)[part] if result else None

    @property
    def _hunting(self) -> bool:
        """Whether the topic is asking for a secret bug. Kinks and the selected weight are no part of that."""
        return self.leading and self.scene.views.gradients.secret

    def _show(self) -> None:
        self._show_bug()
        self._show_verdicts()
        scene, result = self.scene, self.audit.result
        unused = self.leading and not scene.objective.penalized
        self._halves.setStretch(PENALTY, int(not unused))
        for half in (self.plots[PENALTY], self.verdicts[PENALTY]):
            half.setHidden(unused)
        waiting = self.tr("Measured when the weights come to rest…")
        self.headline.say(worded(check_headline(result, scene.views.gradients)) if result else waiting)
        penalty = scene.objective.penalty, scene.objective.penalized
        if (
            drawn := (self.audit.result, scene.view.weight, self._hunting, penalty, self.store.dragging)
        ) == self._drawn:
            return
        self._drawn = drawn
        for part, plot in enumerate(self.plots):
            if (check := self._check(part)) and not self.store.dragging:
                slopes = np.array([(each.numerical, each.claimed) for each in check.entries])
                reach = 1.15 * float(np.abs(slopes[np.isfinite(slopes)]).max(initial=0)) or 1.0
                span = self._ranges[part].fit((-reach, reach), self.store.document)
                plot.redraw(span, span)
            plot.x_ticks = plot.y_ticks = part == DATA or self.scene.objective.penalized
            plot.x_title = self.tr("numerical slope, measured") * plot.x_ticks
            plot.y_title = (
                self.tr("{part}: analytic slope, from the code").format(part=self._names[part]) * plot.y_ticks
            )
            plot.redraw()

    def _show_bug(self) -> None:
        view, data, penalty = self.scene.views.gradients, self._check(DATA), self._check(PENALTY)
        guess = self._guessing.last_guess
        self.kink.setHidden(self._hunting)
        self.bugs.setHidden(self.leading)  # the topic lists the bugs beside it
        self.bugs.show_choice(self.tr("Which bug?") if view.secret else self.tr("Plant a bug"))
        if view.secret and guess:
            text = self.tr("Not that one. Which part fails, and do its dots lie on a line?")
        elif self._hunting:
            text = self.tr("Each dot is one weight's slope. See which half fails and how, then press your guess.")
        elif view.secret:
            text = self.tr("A secret bug is planted. Read the dots, then name it.")
        elif guess:
            text = self.tr("Found it. {bug}.")
        elif view.bug == "none" and (note := self.scene.kind.says.gradient_check):
            text = worded(note)
        elif view.bug == "none" and any(check.count(Grade.CURVED, Grade.KINK) for check in (data, penalty) if check):
            text = self.tr("Centred, h = 1e−5. At a hollow dot, the difference is at fault.")
        elif view.bug == "none":
            text = self.tr("Centred, h = 1e−5. A right gradient lies on the diagonal.")
        elif data and all(check.worst.grade < Grade.SUSPECT for check in (data, penalty) if check):
            text = self.tr("Planted: {bug}. It does not show at these weights.")
        else:
            text = self.tr("Planted: {bug}.")
        self.hint.say(
            text.format(bug=worded(BUGS[view.bug])), strong=bool(guess) if self.leading else view.bug != "none"
        )

    def _show_verdicts(self) -> None:
        colors = theme_of(self).colors
        for part, note in enumerate(self.verdicts):
            if check := self._check(part):
                failed = check.worst.grade >= Grade.SUSPECT and not check.blind
                note.say(self._verdict(check, part), colors.alarm if failed else colors.text, strong=True)
                note.enlarge(self.leading)
            else:
                note.say("")

    def _verdict(self, check: Check, part: int) -> str:
        if check.blind:
            return self.tr("Cannot tell: rounding swamps so small an h.")
        worst = check.worst
        text = {
            Grade.GOOD: self.tr("Good at {checked} weights: relative error at most {error}."),
            Grade.ACCEPTABLE: self.tr("Acceptable at {checked} weights: relative error up to {error}."),
            Grade.CURVED: self.tr("No bug: a sharp bend within h of {count} weights."),
            Grade.KINK: self.tr("A kink, not a bug: crossed at {count} of {checked} weights."),
            Grade.SUSPECT: self.tr("Suspect at {count} of {checked} weights: relative error up to {error}."),
            Grade.WRONG: self.tr("Wrong at {count} of {checked} weights: relative error up to {error}."),
        }[worst.grade]
        if worst.grade in (Grade.CURVED, Grade.KINK) and self.scene.views.gradients.bug != "none":
            text = self.tr("A kink or bend could hide a bug at {count} of {checked} weights.")
        checked = str(len(check.entries))
        penalized = sum(W.size for W in self.scene.model.weights)
        if len(check.entries) < (self.scene.model.size, penalized)[part]:
            checked = self.tr("{count} sampled").format(count=checked)
        if worst.grade == Grade.GOOD and not worst.error:
            text = self.tr("Good at {checked} weights: only rounding differs.")
        return text.format(count=check.count(worst.grade), checked=checked, error=brief(worst.error, 2))

    def _draw(self, part: int, chart: Chart) -> None:
        colors, check, middle = chart.colors, self._check(part), chart.area.center()
        if check is None:
            absent = part == PENALTY and not self.scene.objective.penalized
            text = (
                worded(why_no_penalty(self.scene.objective))
                if absent
                else self.tr("Measured when the weights come to rest…")
            )
            for index, line in enumerate(chart.theme.small.wrapped(text, 0.8 * chart.area.width())):
                chart.text(
                    middle.x(), middle.y() + chart.theme.px(16) * index, line, chart.theme.small, colors.muted, CENTRE
                )
            return
        ends = np.array(chart.x_span)
        chart.curve(ends, ends, colors.good, 1.4, dashed=True)
        shown = [each for each in check.entries if chart.shows(each.numerical, each.claimed)]
        for entry in sorted(shown, key=lambda each: each.grade):
            self._draw_entry(chart, entry)
        worst = check.worst
        if worst.grade >= Grade.SUSPECT and not check.blind and shown:
            far = max(shown, key=lambda each: abs(each.claimed - each.numerical))
            text = self.tr("{analytic}, not {numerical}")
            text = text.format(analytic=brief(far.claimed, 3), numerical=brief(far.numerical, 3))
            chart.label(far.numerical, far.claimed, text, colors.alarm, optional=not self.leading)
        chart.label(0.5 * ends[1], 0.5 * ends[1], self.tr("equal slopes"), colors.good, optional=not self.leading)
        chart.locate(partial(_nearest, chart, [each for each in shown if weight_of(self.scene, each.place)]))
        chart.more_spots = lambda: (
            spot_at(chart.px(each.numerical), chart.py(each.claimed), chart.theme.px(11), each.place) for each in shown
        )

    def _name_of(self, part: int, place: Place) -> str:
        check = self._check(part)
        assert check
        entry = next(each for each in check.entries if each.place == place)
        return self.tr("{weight}: analytic {analytic}, numerical {numerical}, {grade}").format(
            weight=name_of(self.scene, place),
            analytic=brief(entry.claimed),
            numerical=brief(entry.numerical),
            grade=self._grade(entry),
        )

    def _grade(self, entry: Entry) -> str:
        passed = (self.tr("good"), self.tr("acceptable"), self.tr("bend"), self.tr("kink"))
        return (*passed, self.tr("suspect"), self.tr("wrong"))[entry.grade]

    def _draw_entry(self, chart: Chart, entry: Entry) -> None:
        """A dot that fails is joined to the diagonal. One that a kink or a bend explains is hollow."""
        colors, x, y = chart.colors, entry.numerical, entry.claimed
        if entry.grade >= Grade.SUSPECT:
            chart.path(np.full(2, x), np.array([x, y]), colors.alarm)
            chart.keep_clear_along(QPointF(chart.px(x), chart.py(y)), QPointF(chart.px(x), chart.py(x)))
            chart.dot(x, y, 5, colors.alarm, colors.card)
        elif entry.grade >= Grade.CURVED:
            chart.dot(x, y, 4, colors.card, colors.text)
        else:
            chart.dot(x, y, 5, colors.good, colors.card)
        if entry.place == place_of(self.scene, self.scene.view.weight) and not (chart.theme.figure or self._hunting):
            chart.dot(x, y, 8, faded(colors.card, 0), colors.accent)

    def numbers(self) -> list[Row]:
        result = self.audit.result or audit(self.scene)
        rows: list[Row] = [["", "", self.tr("analytic"), self.tr("numerical"), self.tr("relative error"), ""]]
        for name, check in zip(self._names, (result.data, result.penalty), strict=True):
            for each in check.entries if check else ():
                weight, grade = name_of(self.scene, each.place), self._grade(each)
                rows.append([name, weight, each.claimed, each.numerical, each.error, grade])
        return rows


def _nearest(chart: Chart, entries: list[Entry], point: QPointF) -> Place | None:
    """Return the weight whose dot is under the mouse."""
    distances = {
        each.place: np.hypot(chart.px(each.numerical) - point.x(), chart.py(each.claimed) - point.y())
        for each in entries
    }
    return min(
        (place for place in distances if distances[place] < chart.theme.px(8)), key=distances.__getitem__, default=None
    )
