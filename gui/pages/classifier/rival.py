"""The best classifier for the points under one loss. The page puts two side by side."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal

from losslab.core.analysis.classifier.plane import Verdicts
from losslab.core.analysis.classifier.regions import Lines, Regions, linear_regions
from losslab.core.analysis.classifier.rivals import (
    NOISE,
    Outcome,
    best_ignoring,
    best_model,
    outcome_of,
    rival_objective,
    still_best,
    verdicts_at,
    within_noise,
)
from losslab.core.analysis.solvers.optimum import Optimum, newton_cost
from losslab.core.base.files import Row
from losslab.core.base.numerals import brief
from losslab.core.fast.examples import Examples
from losslab.core.fast.network import linear
from losslab.core.scene.objective import ObjectiveSettings
from losslab.core.scene.scene import Scene
from losslab.gui.kit.canvas import Note
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.plane_plot import paint_lines
from losslab.gui.kit.theme import faded, theme_of
from losslab.gui.pages.classifier.board import Board
from losslab.gui.pages.classifier.frame import Frame
from losslab.gui.pages.classifier.recall import RecallNote
from losslab.gui.pages.classifier.region_map import RegionMap
from losslab.gui.state.latest import Latest
from losslab.gui.state.session import Session

WITHIN_A_FRAME = {"svm": 2e4, "softmax": 2e5}  # multiplications in a Newton step
DURING_A_DRAG = 3e7


class RivalPanel(Board):
    compared = Signal(str, object)  # its key, and its outcome or None

    def __init__(self, session: Session, frame: Frame, title: str) -> None:
        super().__init__(session.store, frame, title)
        lane = f"classifier-{self.key}"
        self.region_map = RegionMap(self.store, session.worker, lane + "-regions", self.plot.redraw)
        self._optimum = Latest[Optimum](
            lane, self.store, session.worker, self._take, on_end=session.reporting(self.catch_up)
        )
        self.best: Optimum | None = None
        self._subject: object = None
        self._before: Optimum | None = None  # the optimum before the latest edit, or the whole of the latest drag
        self._old_borders: Lines = []
        self._view: object = None  # in which the borders were last found
        self._seen: tuple[object, object] = (None, None)  # the examples and the objective
        self._in_drag = False
        self._solved: tuple[ObjectiveSettings, Examples] | None = None  # what `best` is the optimum of
        self._ignoring = Latest[Optimum | None](lane + "-ignoring", self.store, session.worker, self.catch_up)
        self._ghost: Lines = []  # the borders before the last edit, or else with the selected point ignored
        self._unmoved = False  # whether the ghost lies hidden under the borders
        self.summary, self.recall = Note(), RecallNote()
        self.body.insertWidget(2, self.summary)
        self.body.insertWidget(3, self.recall)

    def refresh(self) -> None:
        scene = self.scene
        objective, shape = (
            rival_objective(scene.objective, self.key),
            (len(scene.classes), scene.network_input.x.shape[1]),
        )
        if (subject := (self.store.document, scene.transform, shape)) != self._subject:
            self._optimum.forget()
            self._subject, self.best, self._before, self._solved = subject, None, None, None
        same_points = self._seen[0] is scene.raw_examples
        sliding = self.store.dragging and same_points and self._seen[1] != scene.objective
        self._note_before(scene)
        text = self.tr("The best linear model, with an L2 penalty of λ = {strength}.")
        self.hint.say(text.format(strength=brief(objective.lambda_)))
        self._solve(scene, objective, cost := newton_cost(scene.network_input.x, len(scene.classes)))
        if self.best is None:
            self.verdicts = None
            self.recall.tell(scene, None)
            self.summary.say(self.tr("Solving…"))
            self.compared.emit(self.key, None)
            self.plot.redraw()
            return
        inputs = None if scene.transform.kind == "none" else scene.raw_examples
        model = replace(
            scene,
            model=linear(self.best.W, self.best.b),
            examples=scene.network_input,
            inputs=inputs,
            objective=objective,
        )
        verdicts = verdicts_at(self.best, objective, scene.network_input)
        if not (sliding and self._optimum.busy):  # or else the picture changes only when the solver answers
            self._show_picture(model, verdicts, cost)
        self.recall.tell(scene, verdicts)
        outcome = outcome_of(model, self.best, self._before, verdicts)
        untold = self._optimum.stale and not outcome.moved  # weights that are yet to be found may well move
        self._sum_up(self.best, outcome, untold)
        self.compared.emit(self.key, None if untold else outcome)

    def _show_picture(self, model: Scene, verdicts: Verdicts, cost: float) -> None:
        self.rings = bool(verdicts.costly.any())  # or the key would give a second meaning to the other side's rings
        self.show_plane(verdicts)
        self.region_map.follow(model, self.frame.plane, self.plot.spans)
        self._unmoved = self._before is self.best
        if self._before:
            self._ghost = [] if self._unmoved else self._old_borders
        else:
            self._ghost = self._borders_ignoring(model) if cost <= WITHIN_A_FRAME["svm"] else []

    def _borders_ignoring(self, model: Scene) -> Lines:
        """Return where the borders would be if the selected point had no say."""
        if model.inputs is not None:
            return []
        problem = model.view.example, model.objective, model.examples, len(model.classes)
        self._ignoring.follow(problem, lambda _: best_ignoring(*problem))
        if (best := self._ignoring.result) is None:
            return []
        self._unmoved = self.best is not None and within_noise(best, self.best, model.examples)
        return linear_regions(*self.frame.plane.restrict(best.W, best.b), self.plot.spans, model.objective.L).borders

    @property
    def tells_of_selected(self) -> bool:
        return bool(self._ghost) and not self._before

    def _note_before(self, scene: Scene) -> None:
        edited = (seen := (scene.raw_examples, scene.objective)) != self._seen
        if edited and not self._in_drag:
            self._before = self.best
            self._old_borders = self.region_map.regions.borders if self.region_map.regions else []
        self._seen, self._in_drag = seen, self.store.dragging and (edited or self._in_drag)
        if (view := (self.frame.plane.axes, self.frame.spans(self.plot))) != self._view:
            self._view, self._old_borders = view, []

    def _solve(self, scene: Scene, objective: ObjectiveSettings, cost: float) -> None:
        """A quick job is left to finish, since cancelling would starve a drag. A slow one waits for the drag's end."""
        if self.key == "svm" and self.store.dragging and self.best and self._solved and not self._optimum.stale:
            solved, examples = self._solved
            if solved == objective and still_best(self.best, objective, examples, scene.network_input):
                return
        subject, slow = (scene.raw_examples, scene.objective), cost > DURING_A_DRAG
        job = partial(best_model, objective, scene.network_input, len(scene.classes))
        trails = self.key == "svm" and self.store.dragging  # even a small SVM would take half of a frame
        cheap, wait = cost <= WITHIN_A_FRAME[self.key] and not trails, slow and self.store.dragging
        if self._optimum.follow(subject, job, cheap=cheap, wait=wait, finish=not slow) and not self._optimum.stale:
            self._take()

    def _take(self) -> None:
        """A safe point has no say in the SVM's optimum, so what the solver's noise changes is no change."""
        best, before, inputs = self._optimum.result, self._before, self.scene.network_input
        still = self.key == "svm" and best and before and before.converged and within_noise(best, before, inputs)
        self.best = before if still else best
        self._solved = None if self._optimum.stale else (rival_objective(self.scene.objective, self.key), inputs)

    def _sum_up(self, best: Optimum, outcome: Outcome, untold: bool) -> None:
        if not best.converged:
            text = self.tr("{right} of {count} right · the solver could not confirm that this is the best")
        elif untold or self._before is None or max(best.gap, self._before.gap) > NOISE:
            text = self.tr("{right} of {count} right")
        elif outcome.moved == 0:
            text = self.tr("{right} of {count} right · the weights have not moved")
        elif outcome.moved is None:
            text = self.tr("{right} of {count} right · the weights moved too little to measure")
        else:
            text = self.tr("{right} of {count} right · the weights moved by {distance}")
        colors = theme_of(self).colors
        text = text.format(
            right=f"{outcome.right:,}", count=f"{len(self.places):,}", distance=brief(outcome.moved or 0, 2)
        )
        self.summary.say(text, colors.softmax if self.key == "softmax" else colors.text, strong=True)

    def regions(self) -> Regions | None:
        return self.region_map.regions

    def paint_ground(self, chart: Chart) -> None:
        self.region_map.paint(chart, self.margins)
        paint_lines(chart, self._ghost, faded(chart.colors.text, 0.6), 1.6, dashed=True)

    def key_lines(self) -> list[tuple[str, int | None, bool]]:
        ghost = self.tr("before") if self._before else self.tr("without the selected point")
        if self._unmoved and not self._optimum.stale:
            ghost = self.tr("{when}: the same boundary").format(when=ghost)
        lines: list[tuple[str, int | None, bool]] = [(ghost, None, True)] if self._before or self._ghost else []
        if self.key == "svm" and self.scene.views.classifier.margins:
            lines.append((self.tr("margin"), 0, True))
        return lines

    def numbers(self) -> list[Row]:
        if self.best is None:
            return []
        rows = zip(self.scene.classes, self.best.W.tolist(), self.best.b.tolist(), strict=True)
        return [["class", *self.scene.network_input.features, "bias"], *([name, *w, b] for name, w, b in rows)]


class SvmPanel(RivalPanel):
    key = "svm"


class SoftmaxPanel(RivalPanel):
    key = "softmax"
