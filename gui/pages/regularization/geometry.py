"""The data loss over two weights, touched by L2's circle on one side and by L1's diamond on the other."""

from functools import partial
from itertools import combinations, islice

import numpy as np
from PySide6.QtWidgets import QMenu

from losslab.core.analysis.regularization import headlines
from losslab.core.analysis.regularization.geometry import Plane, live_columns, pair_of
from losslab.core.analysis.regularization.rivals import Solved, Window, rivals_of, solve, window_round
from losslab.core.analysis.regularization.strength import family, strength_of
from losslab.core.analysis.workbench.lossmap import LossMap
from losslab.core.base.files import Row
from losslab.core.scene import edits
from losslab.core.scene.objective import ObjectiveSettings
from losslab.core.scene.scene import Weight
from losslab.core.training.descent import training_size
from losslab.gui.kit.controls import MenuButton, add_action, row
from losslab.gui.kit.heat import Relief
from losslab.gui.kit.words import worded
from losslab.gui.pages.regularization.penalty_map import PenaltyMap, Picture
from losslab.gui.pages.regularization.shared import PenaltyPanel, sentences
from losslab.gui.panels.export import SCREEN_ONLY
from losslab.gui.state.latest import Latest
from losslab.gui.state.store import Store
from losslab.gui.state.worker import Worker

WIDEST, TALLEST = 3.5, 0.5  # the shapes of plot that the map covers
COARSE, FINE = (21, 17), (179, 159)
MOST_PAIRS = 28  # in the menu


class GeometryPanel(PenaltyPanel):
    key = "geometry"

    def __init__(self, store: Store, worker: Worker) -> None:
        super().__init__(store, "")
        self.title.setText(self.tr("Where loss meets penalty"))
        self.pairs = MenuButton(self.tr("Weights"), self._fill_pairs, "small")
        self.pairs.setProperty(SCREEN_ONLY, True)
        self.tools.addWidget(self.pairs)
        self._solved = Latest[Solved]("optima", store, worker, self._show)
        self._fine = Latest[LossMap]("penalty-map", store, worker, self._show)
        self._window: Window | None = None
        self._mapped: object = None
        self._question: object = None
        self.maps = [PenaltyMap(partial(self._move, side), bool(side)) for side in range(2)]
        self.body.addLayout(row(*(self.wired(each.plot) for each in self.maps), spacing=24), 1)

    def _fill_pairs(self, menu: QMenu) -> None:
        scene = self.scene
        classes, live = len(scene.classes), list(islice(live_columns(scene), MOST_PAIRS))
        columns = list(islice(combinations(live, 2), max(1, MOST_PAIRS // classes)))
        pairs = [(Weight(row, a), Weight(row, b)) for row in range(classes) for a, b in columns]
        pairs = pairs or [(Weight(row, 0), Weight((row + 1) % classes, 0)) for row in range(classes)]
        for pair in pairs[:MOST_PAIRS]:
            choose = partial(self.store.select, partial(edits.set_view, weight=pair[0], second_weight=pair[1]))
            add_action(menu, ",  ".join(map(scene.name, pair)), choose, pair == pair_of(scene))

    @property
    def rivals(self) -> tuple[ObjectiveSettings, ObjectiveSettings]:
        return rivals_of(self.scene.objective)

    def _move(self, side: int, strength: float) -> None:
        self.move_strength(strength, "lambda_" if self.rivals[side].uses_lambda else "radius")

    def subject(self) -> object:
        return super().subject(), pair_of(self.scene), self.store.running

    def refresh(self) -> None:
        scene, rivals = self.scene, self.rivals
        families, strengths = tuple(map(family, rivals)), tuple(map(strength_of, rivals))
        question = (scene.examples, id(scene.W), id(scene.b), pair_of(scene), families)
        if question != self._question:
            self._question, self._planes = question, tuple(Plane(scene, each) for each in families)
            self._stops = [set(plane.strengths.tolist()) for plane in self._planes]
            self._typed: object = None
            self._framed = False
        if any(strength not in stops for strength, stops in zip(strengths, self._stops, strict=True)):
            self._typed = tuple(each * (each not in stops) for each, stops in zip(strengths, self._stops, strict=True))
        self._solved.follow((self._planes, self._typed), partial(solve, self._planes, strengths))
        self._show()

    def _map(self, window: Window) -> None:
        """Make a coarse map at once, and the fine one when it comes."""
        plane, spans = self._planes[0], (window.spans(WIDEST)[0], window.spans(TALLEST)[1])
        self._fine.follow((plane, window), partial(plane.map, spans, FINE))
        if (source := self._fine.result or (plane, window)) != self._mapped:
            self._mapped, self._surface = source, self._fine.result or plane.map(spans, COARSE)
            self._relief = Relief(window.for_bands(self._surface))

    def _show(self) -> None:
        solved, rivals, plane = self._solved.result, self.rivals, self._planes[0]
        tracks = solved.tracks if solved else (None, None)
        optima = [track and track.at(strength_of(rival)) for track, rival in zip(tracks, rivals, strict=True)]
        known = [each for each in optima if each is not None]
        found = np.array([each for each in known if np.isfinite(each).all()])
        suits = self._framed and self._window and len(found) and self._window.holds(found, plane.stretch)
        if solved and len(found) and not (suits or self.store.dragging):
            self._window, self._framed = window_round(found, solved, plane), True
        window = self._window or Window()
        self._map(window)
        relief, names = self._relief, tuple(map(self.scene.name, plane.pair))
        symbols = ("w₁", "w₂") if self.leading else ("u", "v")  # in a lesson, w₁ and w₂ are the lecture's two vectors
        for each, own, rival, track in zip(self.maps, self._planes, rivals, tracks, strict=True):
            each.show(
                Picture(
                    own, rival, window, self._surface, relief, track, solved.free if solved else None, names, symbols
                )
            )

        if len(known) < len(rivals):
            waiting = self.tr("The optimum is found when the run stops.") if self.store.running else self.tr("Solving…")
            self.headline.say(waiting)
            text = "" if self.leading else waiting
        else:
            two_features = plane.pair[0].column != plane.pair[1].column
            self.headline.say(worded(headlines.sparsity(rivals, known, plane.sizes if two_features else None)))
            text = self._advice(relief, len(found) == len(rivals))
        scales = self.tr("The axes have different scales.") if window.stretch != 1 else ""
        self.hint.say(sentences(text, scales, self.basis_note(len(plane.scores), training_size(self.scene))))

    def _advice(self, relief: Relief, found: bool) -> str:
        limit = self.rivals[0]
        if not limit.uses_lambda and self._planes[0].rooms(np.array(limit.radius)) < 0:
            return self.tr("This class's other weights already break the limit. Raise the radius.")
        if not found:
            return self.tr("With so weak a penalty, the loss is still falling at very large weights.")
        if relief.is_flat:
            return self.tr("The data loss is flat here, so the penalty alone decides.")
        return self.tr(
            "Lighter means less data loss, with other weights held. Each dot is the best fit inside its outline."
            " Drag λ, and the dots follow the dashes."
        )

    def numbers(self) -> list[Row]:
        rows: list[Row] = [["penalty", "strength", *map(self.scene.name, self._planes[0].pair)]]
        for rival, track in zip(self.rivals, self._solved.result.tracks if self._solved.result else (), strict=False):
            table = np.column_stack([track.strengths, track.optima])
            rows += [[rival.penalty, *each] for each in table[np.isfinite(table).all(axis=1)].tolist()]
        return rows
