"""Evaluates the loss over the plane: a coarse sketch at once, and in full on the worker when the mouse rests."""

from dataclasses import replace
from itertools import zip_longest

import numpy as np
from PySide6.QtCore import QObject, Signal

from losslab.core.analysis.landscape.loss_slice import LossSlice, Place, read_across
from losslab.core.analysis.landscape.sample import scores_of
from losslab.core.analysis.landscape.shape import Chord, chord_under
from losslab.core.analysis.landscape.whole import Scores, planes_of
from losslab.core.analysis.workbench.lossmap import LossMap
from losslab.core.base.arrays import Floats
from losslab.core.scene.scene import Scene
from losslab.core.scene.views.landscape import MOST_EXAMPLES
from losslab.core.training.descent import training_size
from losslab.gui.kit.heat import Relief
from losslab.gui.pages.landscape.plane_view import PlaneView
from losslab.gui.state.latest import CancelCheck, Job, Latest
from losslab.gui.state.session import Session

COARSE, FINE, ALONG = 25, 121, 241  # points along the side of a map, and along a curve
COARSER = 17  # for a network, which makes a pass through its last layer at every point
SKETCH_SCORES = 3_000  # examples times classes that a sketch can average within a frame
CURVE_SCORES = 120  # and that curves can be redone for on every move of the marker
FINE_UNITS = 20_000  # examples times hidden units beyond which a map has half the points each way
REST_SECONDS = 0.08  # refining between the moves of a drag would only slow it

Curves = tuple[Floats, list[Floats]]
Refinement = tuple[LossSlice, list[LossMap] | None, Curves, Scores, float]  # and the scores and b it began from


def sketched(scene: Scene) -> int:
    """Return how many examples a sketch has time for."""
    return max(1, SKETCH_SCORES // planes_of(scene.model).work(scene.objective))


def _same(one: LossMap, other: LossMap) -> bool:
    return all(map(np.array_equal, (one.loss, one.across, one.up), (other.loss, other.across, other.up)))


class SliceController(QObject):
    refined = Signal()
    loss_slice: LossSlice  # what is on show, which in a sketch may be of fewer examples than are wanted
    curves: Curves  # like `here` and `reliefs`, in the order of LossSlice.grids
    here: list[float]  # at the marker

    def __init__(self, session: Session, plane_view: PlaneView) -> None:
        super().__init__(plane_view)
        self._session, self._plane_view = session, plane_view
        self.wanted = 0  # examples
        self.fine = False
        self.reliefs: list[Relief] = []
        self._cut: object = None  # that the reliefs are of
        self._asked: object = None
        self._pool: tuple[Scores, Scores] | None = None  # the scores in hand, and the many that go on from them
        self._measured: tuple[LossSlice, Place] | None = None
        self._exact_at: float | None = None  # the b along which the curves are exact
        self._refinement = Latest[Refinement](
            "landscape", session.store, session.worker, self._take, delay=REST_SECONDS
        )
        self._probed: tuple[object, list[float]] = (None, [])
        self._searched: tuple[Relief | None, Chord | None] = (None, None)

    def refresh(self) -> None:
        store, plane_view = self._session.store, self._plane_view
        scene, view = store.scene, store.scene.views.landscape
        self.wanted = min(view.examples, training_size(scene))
        with_penalty = view.with_penalty and scene.objective.penalized
        asked = LossSlice(
            plane_view.cut.penalized, plane_view.scores, self.wanted, scene.objective, with_penalty, plane_view.spans
        )
        if asked != self._asked:
            scores = self._pool[1] if self._pool and self._pool[0] is plane_view.scores else plane_view.scores
            sketch = replace(asked, scores=scores).of_fewer(min(len(scores), sketched(scene)))
            self._asked = asked
            self._show(sketch, sketch.maps(COARSE if scene.kind.cheap else COARSER), fine=False)
        if (self.loss_slice, plane_view.place) != self._measured:
            self._follow_marker()
        moving = store.running and not self._session.runner.resting
        if moving or (self.fine and self._exact_at == plane_view.place[1]):
            self.rest()
        else:
            self._refinement.follow((asked, plane_view.place[1]), self._job(), wait=False)

    def rest(self) -> None:
        self._refinement.forget()

    def at_probe(self) -> list[float]:
        """Return the three losses under the mouse."""
        place = self._plane_view.probe
        if (self.loss_slice, place) != self._probed[0]:
            self._probed = (self.loss_slice, place), self.loss_slice.at(place) if place else []
        return self._probed[1]

    def chord(self) -> Chord | None:
        """Return two points that show a network's loss not to be convex, if the map has any."""
        relief, convex = self.reliefs[self.loss_slice.chosen], self._session.store.scene.kind.convex
        if relief is not self._searched[0]:
            self._searched = relief, None if convex else chord_under(relief.surface)
        return self._searched[1]

    def _show(self, loss_slice: LossSlice, maps: list[LossMap], fine: bool) -> None:
        self.loss_slice, self.fine, self._exact_at = loss_slice, fine, None
        # A map that has not changed, as softmax's does not with the margin, is not painted again.
        kept = self.reliefs if self._cut is self._plane_view.cut else []
        self._cut = self._plane_view.cut
        self.reliefs = [old if old and _same(old.surface, new) else Relief(new) for old, new in zip_longest(kept, maps)]

    def _follow_marker(self) -> None:
        loss_slice, place = self.loss_slice, self._plane_view.place
        self._measured, self.here = (loss_slice, place), loss_slice.at(place)
        if self._exact_at == place[1]:
            return
        on_map = loss_slice.spans[1][0] <= place[1] <= loss_slice.spans[1][1]
        scene = self._session.store.scene
        if self.fine and loss_slice.count * len(scene.classes) <= CURVE_SCORES and loss_slice.plane.W.size <= 1000:
            self.curves, self._exact_at = loss_slice.curves(place[1], ALONG), place[1]
        elif on_map:
            maps = [relief.surface for relief in self.reliefs]
            self.curves, self._exact_at = (maps[0].across, [read_across(each, place[1]) for each in maps]), None
        else:
            self.curves, self._exact_at = loss_slice.of_fewer(10 * sketched(scene)).curves(place[1], COARSE), None

    def _job(self) -> Job[Refinement]:
        scene, in_hand, b = self._session.store.scene, self._plane_view.scores, self._plane_view.place[1]
        shown, wanted, fine = self.loss_slice, self.wanted, self.fine
        plane = self._plane_view.cut.plane
        points = FINE // 2 + 1 if wanted * scene.model.units > FINE_UNITS else FINE

        def job(check_cancelled: CancelCheck) -> Refinement:
            loss_slice = replace(shown, count=wanted)
            if len(loss_slice.scores) < wanted:  # score all that the slider can reach, so that it never waits again
                count = min(training_size(scene), MOST_EXAMPLES) if scene.kind.cheap else wanted
                loss_slice = replace(loss_slice, scores=scores_of(scene, plane, count, check_cancelled))
            maps = None if fine else loss_slice.maps(points, check_cancelled)
            return loss_slice, maps, loss_slice.curves(b, ALONG, check_cancelled), in_hand, b

        return job

    def _take(self) -> None:
        assert self._refinement.result
        loss_slice, maps, self.curves, in_hand, b = self._refinement.result
        if maps:
            self._pool = in_hand, loss_slice.scores
            self._show(loss_slice, maps, fine=True)
        self._exact_at = b
        with np.errstate(all="ignore"):
            self._follow_marker()
        self.refined.emit()
