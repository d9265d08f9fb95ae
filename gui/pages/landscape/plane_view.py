"""The plane that all the panels share: which one it is, how much of it shows, and where W is on it."""

from contextlib import suppress
from functools import partial

from PySide6.QtCore import QObject, Signal

from losslab.core.analysis.landscape.directions import Cut, cut_through, fitting_spans, place_on
from losslab.core.analysis.landscape.loss_slice import Place
from losslab.core.analysis.landscape.sample import scores_in_hand
from losslab.core.analysis.landscape.whole import Scores
from losslab.core.analysis.workbench.profile import Span
from losslab.core.base.messages import Refusal
from losslab.core.base.numerals import stepped
from losslab.core.fast.network import Network
from losslab.core.ml.layers import BatchNorm
from losslab.core.scene import edits
from losslab.core.scene.scene import Scene
from losslab.gui.kit.ranges import round_step, snapped, sound
from losslab.gui.state.store import Store


class PlaneView(QObject):
    moved = Signal()  # the user panned or zoomed
    probed = Signal()
    cut: Cut
    scores: Scores  # of the examples that the scene itself holds

    def __init__(self, store: Store, parent: QObject) -> None:
        super().__init__(parent)
        self._store = store
        self.spans: tuple[Span, Span] = ((-1, 1), (-1, 1))
        self.place: Place = (0.0, 0.0)
        self.probe: Place | None = None  # under the mouse
        self.gripped = False  # whether the marker is being dragged
        self._chosen = False  # whether the spans are the user's
        self._subject: object = None
        self._source: object = None
        self._examples: object = None
        self._put: Network = store.scene.model  # the weights at `place`

    def refresh(self) -> None:
        """Keep the plane for as long as W stays on it. Otherwise cut a new one through W."""
        scene = self._store.scene
        subject, source = (self._store.document, *_subject(scene)), _source(scene)
        fresh = subject != self._subject
        recut = fresh or not (self.gripped or (source == self._source and self._find(scene)))
        if recut:
            self.cut, self.place, self._put = cut_through(scene), (0.0, 0.0), scene.model
            self._subject, self._source, self._examples = subject, source, None
            self._chosen &= not fresh
        if (examples := (scene.raw_examples, scene.view.example)) != self._examples:
            self._examples, self.scores = examples, scores_in_hand(scene, self.cut.plane)
        if recut and not self._chosen and (fresh or not self._store.dragging):
            self._fit(steady=not fresh)

    def _find(self, scene: Scene) -> bool:
        if self._put != scene.model:
            if (place := place_on(self.cut.plane, scene)) is None or not self.shows(place):
                return False
            self.place, self._put = place, scene.model
        return True

    def _fit(self, steady: bool) -> None:
        scene = self._store.scene
        reach = 1 if len(self.cut.path) else scene.views.landscape.reach  # a run stays in view
        fitted = fitting_spans(self.cut, self.scores, scene.objective.margin)
        wanted = [(reach * low, reach * high) for low, high in fitted]
        suits = all(
            low <= 0.8 * start and 0.8 * end <= high and high - low <= 2 * (end - start)
            for (low, high), (start, end) in zip(self.spans, wanted, strict=True)
        )
        if not (steady and suits):
            self.spans = sound(wanted[0]), sound(wanted[1])

    def shows(self, place: Place) -> bool:
        return all(low <= value <= high for value, (low, high) in zip(place, self.spans, strict=True))

    def within(self, place: Place) -> Place:
        a, b = (min(max(value, low), high) for value, (low, high) in zip(place, self.spans, strict=True))
        return a, b

    def show(self, across: Span, up: Span) -> None:
        self.spans, self._chosen = (across, up), True
        self.moved.emit()

    def refit(self) -> None:
        """Cut afresh through W as it is now, and fit the ranges to it."""
        self._subject = None
        self.moved.emit()

    def point_at(self, place: Place | None) -> None:
        if place != self.probe:
            self.probe = place
            self.probed.emit()

    def grip(self, gripped: bool) -> None:
        self.gripped = gripped
        self._store.set_dragging(gripped)

    def snapped(self, place: Place) -> Place:
        return snapped(place[0], self.spans[0], 300), snapped(place[1], self.spans[1], 300)

    def move(self, place: Place) -> None:
        """Put the scene's weights at a point of the plane, or raise a Refusal."""
        if place == self.place:
            return
        weights = self.cut.weights_at(*place)
        before = self.place, self._put, self.spans
        self.place, self._put = place, weights
        if not self.gripped:  # a place that was typed may be out of sight
            self.spans = _holding(self.spans[0], place[0]), _holding(self.spans[1], place[1])
        try:
            self._store.edit(self.tr("the weights"), partial(edits.set_model, model=weights), merge="marker")
        except Refusal:
            self.place, self._put, self.spans = before
            raise

    def slide(self, place: Place) -> None:
        with suppress(Refusal):  # it just stops short of overflowing
            self.move(place)

    def nudge(self, across: int, up: int) -> None:
        a, b = (
            stepped(value, round_step((high - low) / 120), steps) if steps else value
            for value, (low, high), steps in zip(self.place, self.spans, (across, up), strict=True)
        )
        self.slide((a, b))


def _holding(span: Span, value: float) -> Span:
    low, high = span
    pad = 0.2 * (max(high, value) - min(low, value))
    return sound((value - pad if value < low else low, value + pad if value > high else high))


def _subject(scene: Scene) -> tuple[object, ...]:
    """What the user chose to look at. When it changes, the ranges are fitted afresh."""
    view = scene.views.landscape
    pair = (scene.view.weight, scene.view.second_weight) if view.directions == "weights" else None
    return (
        view.directions,
        view.draw,
        view.reach,
        scene.seed,
        pair,
        scene.W.shape,
        scene.network_input.x.shape[1],
        scene.model_kind,
        scene.data,
    )


def _source(scene: Scene) -> object:
    """What else the directions are worked out from."""
    sources = {
        "gradient": (scene.objective, scene.raw_examples, scene.run.steps, scene.views.landscape.with_penalty),
        "run": scene.run.trail,
    }
    norm = scene.model.find(BatchNorm)
    statistics = norm and (norm.running_mean.tobytes(), norm.running_variance.tobytes())
    return sources.get(scene.views.landscape.directions), statistics
