"""The SVM loss of one example: each hinge is the distance by which a score is past a line."""

from PySide6.QtCore import QPointF, QRectF

from losslab.core.analysis.workbench.hinges import Hinges, hinge_headline, hinges_of
from losslab.core.analysis.workbench.scores import readable_scores
from losslab.core.base.files import Row
from losslab.core.base.numerals import brief, short
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.painter import CENTRE
from losslab.gui.kit.theme import blend, grown_theme
from losslab.gui.kit.words import worded
from losslab.gui.pages.workbench.score_plot import ScorePlot, write_beside
from losslab.gui.panels.panel import Panel
from losslab.gui.panels.scores import ScoresSheet

LEAST_ROW, ROOMY_ROW = 16, 62  # unscaled pixels; a roomy row has words above and below its mark
WIDE_COST = 888.8  # room is kept for the words of such a cost


class HingePanel(Panel):
    key = "hinge"
    hinges: Hinges

    def __init__(self, sheet: ScoresSheet) -> None:
        super().__init__(sheet.store, "")
        self.title.setText(self.tr("From scores to a loss"))
        self.plot = self.wired(ScorePlot(sheet, self._draw, self.tr("The scores, and the line of the margin")))
        self.plot.x_title = self.tr("score")
        self.body.addWidget(self.plot, 1)

    def subject(self) -> object:
        return self.plot.subject(), self.scene.objective.svm

    def refresh(self) -> None:
        scene = self.scene
        self.hinges, self._written = hinges_of(scene), readable_scores(scene)
        self.plot.follow(below=scene.objective.margin)
        self.plot.redraw_rows(scene.objective.svm)
        said = worded(hinge_headline(scene, self.hinges))
        self.headline.say(said)
        hint = self.tr("Drag a score of “{name}”. A wrong class must stay a margin behind the right one.")
        self.hint.say(hint.format(name=scene.examples.names[scene.view.example]) if self.leading else said)

    def _draw(self, chart: Chart) -> None:
        plot, line = self.plot, self.hinges.line
        area = chart.area.adjusted(0, chart.theme.px(24), 0, 0)
        rows = plot.rows(area.height() / chart.theme.px(LEAST_ROW))
        plot.track = area.left(), area.right()
        height = area.height() / len(rows)
        roomy_in = [theme for theme in (grown_theme(self), chart.theme) if height >= theme.px(ROOMY_ROW)]
        roomy, theme = bool(roomy_in), next(iter(roomy_in), chart.theme)
        stripes = plot.stripes(area, theme.px(32 if roomy else 9))
        plot.draw_fence(chart, line)
        x, color = plot.pixel(plot.scores[plot.right]), blend(chart.colors.alarm, chart.colors.alarm_wash, 0.3)
        chart.line(x, chart.area.top(), x, stripes[plot.right].center().y(), color)
        self._draw_margin(chart)
        if roomy:
            plot.name_shade(chart, plot.pixel(line) + theme.large_bold.width(self._past(WIDE_COST)))
        chart.theme = theme
        chart.clip(False)
        for klass, row in stripes.items():
            self._draw_row(chart, klass, row, roomy)

    def _draw_margin(self, chart: Chart) -> None:
        px, color, type_ = chart.theme.px, chart.colors.alarm, chart.theme.bold
        y = chart.area.top() + px(22)
        start, end = (QPointF(chart.px(x), y) for x in (self.hinges.line, self.plot.scores[self.plot.right]))
        if end.x() - start.x() > px(16):
            chart.line(start.x(), y, end.x(), y, color)
            chart.arrowhead(start, end, color, 7)
            chart.arrowhead(end, start, color, 7)
        text = self.tr("margin {margin}").format(margin=brief(self.scene.objective.margin))
        if type_.width(text) + px(6) < end.x() - start.x():
            chart.text((start.x() + end.x()) / 2, y - px(12), text, type_, color, CENTRE)
        else:
            write_beside(chart, (start.x() - px(6), end.x() + px(6)), y - px(12), text, type_, color, after=False)

    def _draw_row(self, chart: Chart, klass: int, row: QRectF, roomy: bool) -> None:
        plot, colors, px, cost = self.plot, chart.colors, chart.theme.px, self.hinges.costs[klass]
        x, y, start = plot.pixel(plot.scores[klass]), row.center().y(), plot.pixel(self.hinges.line)
        type_, radius = (chart.theme.large_bold, 10) if roomy else (chart.theme.small_bold, 6)
        ink = colors.of(klass) if plot.lit(klass) else colors.border
        if roomy or plot.lit(klass):
            chart.qt.fillRect(QRectF(row.left(), round(y), row.width(), 1), ink)
        if cost:
            chart.qt.fillRect(QRectF(start, y - px(radius / 2), x - start, px(radius)), colors.alarm)
        plot.mark(chart, klass, row, radius)
        name, gap = self._name(klass, type_.elided(plot.names[klass], px(120)), roomy), px(radius + 6)
        taken = (start if cost and not roomy else x) - gap, x + gap
        write_beside(chart, taken, y - px(16) * roomy, name, type_, colors.of(klass), after=True, line=start)
        if cost and roomy:
            text = self._past(cost)
            write_beside(chart, (start - px(8), start + px(8)), y + px(20), text, type_, colors.alarm, after=True)

    def _past(self, cost: float) -> str:
        return self.tr("{cost} past the line").format(cost=brief(cost))

    def _name(self, klass: int, name: str, roomy: bool) -> str:
        term = self.hinges.terms[klass]
        if klass == self.plot.right:
            text = self.tr("{name} {score}, the right class")
        elif term > 0:
            text = "{name} {score}" if roomy else self.tr("{name} {score}: costs {cost}")
        else:
            text = self.tr("{name} {score}: safe, costs 0") if term else self.tr("{name} {score}: on the line, costs 0")
        name += ":" * name[-1:].isdigit()  # or a class called 7 would run into its score
        return text.format(name=name, score=short(self._written[klass]), cost=brief(term, 3))

    def numbers(self) -> list[Row]:
        rows = zip(self.plot.names, self.plot.scores.tolist(), self.hinges.costs.tolist(), strict=True)
        return [["", self.tr("score"), self.tr("past the line")], *rows]
