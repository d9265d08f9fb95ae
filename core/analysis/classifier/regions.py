"""Where in a plane each class wins, and where it wins by the margin."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from losslab.core.analysis.classifier.plane import Box, mesh
from losslab.core.base.arrays import Floats, Ints
from losslab.core.ml.losses import Loss

Scorer = Callable[[Floats], Floats]  # from places (N, 2) to scores (N, C)
Lines = list[Floats]  # each is (points, 2)
Point = tuple[float, float]

CHUNK = 2_000  # places scored at a time
CELLS = 48  # along each side of the box, in finding room for names
LEAST_DEPTH = 2  # cells on every side of a name


@dataclass(frozen=True, eq=False)
class Regions:
    areas: list[Lines]  # for each class, the outlines of where it has the top score, and of any holes in that
    borders: Lines
    margins: list[Lines]  # for each class, the edge of where an example of it has no hinge loss
    box: Box
    winners: Ints  # (CELLS, CELLS) the class that wins in each cell of the box, the bottom row first

    def holds(self, homes: dict[int, Floats]) -> bool:
        """Return whether each of these places is still well inside its class's region."""
        low, high = np.transpose(self.box)
        for klass, place in homes.items():
            column, row = ((place - low) / (high - low) * CELLS).clip(-1, CELLS).astype(int).tolist()
            if not (0 < min(column, row) <= max(column, row) < CELLS - 1):
                return False
            if (self.winners[row - 1 : row + 2, column - 1 : column + 2] != klass).any():
                return False
        return bool(homes)

    def homes(self, taken: Floats) -> dict[int, Floats]:
        """Return a place for each region's name, as far as can be from its rim and from the places (N, 2) `taken`.

        Each region is eroded a cell at a time, and the name goes where it lasts longest. A thin region gets none.
        """
        low, high = np.transpose(self.box)
        cell = (high - low) / CELLS
        columns, rows = ((taken - low) / cell).clip(0, CELLS - 1).astype(int).T
        winners = self.winners.astype(np.int8)
        winners[rows, columns] = -1
        left, depths, homes = winners, np.zeros(winners.shape, np.int8), dict[int, Floats]()
        for depth in range(1, CELLS // 2):
            for _ in range(2):  # across, and then up
                middle = left[:, 1:-1]
                left = np.where((left[:, :-2] == middle) & (left[:, 2:] == middle), middle, np.int8(-1)).T
            if not (kept := left >= 0).any():
                break
            depths[depth:-depth, depth:-depth] += kept
        for klass in np.unique(winners[depths >= LEAST_DEPTH]).tolist():
            own = np.where(winners == klass, depths, 0)
            cells = np.argwhere(own.max() == own.T)
            homes[klass] = low + cell * (cells[len(cells) // 2] + 0.5)
        return homes


@dataclass(frozen=True, eq=False)
class ScoreGrid:
    """The scores on a grid."""

    across: Floats  # (A,)
    up: Floats  # (U,)
    scores: Floats  # (C, U, A)

    @property
    def probabilities(self) -> Floats:
        powers = np.exp(self.scores - self.scores.max(axis=0))
        return np.asarray(powers / powers.sum(axis=0))


def score_grid(score: Scorer, box: Box, side: int, check_cancelled: Callable[[], None] = lambda: None) -> ScoreGrid:
    across, up = (np.linspace(*span, side) for span in box)
    parts = []
    for places in np.array_split(mesh(across, up), 1 + side * side // CHUNK):
        check_cancelled()
        with np.errstate(all="ignore"):  # far from the examples, a high power may overflow
            parts.append(score(places).T)
    return ScoreGrid(across, up, np.nan_to_num(np.hstack(parts)).clip(-1e300, 1e300).reshape(-1, side, side))


def traced_regions(grid: ScoreGrid, loss: Loss) -> Regions:
    """Find the regions of any model, as contours of each class's lead over its best rival."""
    from contourpy import contour_generator

    areas: list[Lines] = []
    borders: Lines = []
    margins: list[Lines] = []
    for klass, own in enumerate(grid.scores):
        rival = np.delete(grid.scores, klass, axis=0).max(axis=0)
        tracer = contour_generator(grid.across, grid.up, own - rival, fill_type="OuterOffset")
        pieces = zip(*tracer.filled(0, np.inf), strict=True)
        areas.append([ring for points, starts in pieces for ring in np.split(np.asarray(points), starts[1:-1])])
        if klass:  # the first class's borders are all some other class's too
            borders += map(np.asarray, tracer.lines(0))
        if not loss.shift_invariant:  # the margin is then measured from zero
            tracer = contour_generator(grid.across, grid.up, np.minimum(own, -rival))
        margins.append(list(map(np.asarray, tracer.lines(loss.margin))) if loss.has_margin else [])
    box = (grid.across[0], grid.across[-1]), (grid.up[0], grid.up[-1])
    nearest = np.linspace(0, len(grid.up) - 1, CELLS).round().astype(int)
    return Regions(areas, borders, margins, box, _winners(grid.scores[:, nearest[:, None], nearest]))


def linear_regions(W: Floats, b: Floats, box: Box, loss: Loss) -> Regions:
    """Find a linear model's regions exactly: each is what is left of the box after one cut for each rival."""
    rows = np.column_stack([W, b])
    areas: list[Lines] = []
    borders: Lines = []
    margins: list[Lines] = []
    for klass, own in enumerate(rows):
        rivals = np.delete(rows, klass, axis=0)
        tied = (rows[:klass] == own).all(axis=1).any()  # a tie goes to the first class
        area = [] if tied else _where_positive(own - rivals, box)
        areas.append([np.array(area)] if area else [])
        borders += _inner_edges(area, box) if klass else []
        leads = own - rivals if loss.shift_invariant else np.vstack([own, -rivals])
        safe = _where_positive(leads - [0, 0, loss.margin], box) if loss.has_margin else []
        margins.append(_inner_edges(safe, box))
    scores = W @ mesh(*(np.linspace(*span, CELLS) for span in box)).T + b[:, None]
    return Regions(areas, borders, margins, box, _winners(scores.reshape(-1, CELLS, CELLS)))


def _winners(scores: Floats) -> Ints:
    """Return the class with the top score (C, ...) at each place. If all are equal everywhere, none wins: -1."""
    return scores.argmax(axis=0) if (scores != scores[0]).any() else np.full(scores.shape[1:], -1)


def zero_line(w: Floats, b: float, box: Box) -> Lines:
    """Return the part of the line w . x + b = 0 that crosses the box."""
    return _inner_edges(_where_positive(np.array([[*w, b]]), box), box)


def _where_positive(conditions: Floats, box: Box) -> list[Point]:
    """Return the corners of the part of the box where u x + v y + c >= 0 for every row (u, v, c)."""
    (x0, x1), (y0, y1) = box
    corners = [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]
    for u, v, c in conditions.tolist():
        kept = []
        for (px, py), (qx, qy) in zip(corners, corners[1:] + corners[:1], strict=True):
            here, there = u * px + v * py + c, u * qx + v * qy + c
            if here >= 0:
                kept.append((px, py))
            if (here >= 0) != (there >= 0):
                share = here / (here - there)
                kept.append((px + share * (qx - px), py + share * (qy - py)))
        corners = kept
    return corners


def _inner_edges(corners: list[Point], box: Box) -> Lines:
    edges = zip(corners, corners[1:] + corners[:1], strict=True)
    return [np.array([p, q]) for p, q in edges if not any(p[i] == q[i] and p[i] in box[i] for i in (0, 1))]
