"""The headlines and the marks on a slice, against the loss of the scene itself."""

from itertools import product

import numpy as np
import oracle
import pytest

from losslab.core.analysis.landscape import headlines
from losslab.core.analysis.landscape.directions import cut_through, fitting_spans
from losslab.core.analysis.landscape.loss_slice import LossSlice
from losslab.core.analysis.landscape.projection import Camera
from losslab.core.analysis.landscape.raster import cut_up, height_at, point_under, seen
from losslab.core.analysis.landscape.sample import scores_in_hand
from losslab.core.analysis.landscape.shape import chord_under, creases, is_bowl, looks_smooth
from losslab.core.analysis.landscape.singles import singles_along
from losslab.core.analysis.workbench.lossmap import LossMap
from losslab.core.scene import edits, layers

AXIS = np.linspace(-1, 1, 25)
A, B = np.meshgrid(AXIS, AXIS)


def slices(seed, units=0):
    rng = np.random.default_rng(seed)
    for index, (loss, penalty) in enumerate(product(oracle.LOSS_NAMES, oracle.PENALTY_NAMES)):
        scene = oracle.random_scene(rng, ("whole", "tenths", "normal")[index % 3], loss=loss, penalty=penalty)
        scene = layers.with_hidden(scene, units) if units else scene
        cut = cut_through(scene)
        scores, with_penalty = scores_in_hand(scene, cut.plane), index % 2 == 1 and scene.objective.penalized
        spans = fitting_spans(cut, scores, scene.objective.margin)

        def loss_at(a, b, example=None, scene=scene, cut=cut, with_penalty=with_penalty):
            result = edits.set_model(scene, cut.weights_at(a, b)).result
            return (result.data_loss if example is None else result.losses[example]) + with_penalty * result.penalty

        yield scene, LossSlice(cut.penalized, scores, len(scores), scene.objective, with_penalty, spans), loss_at


def test_a_single_examples_line_is_its_loss_and_is_straight_where_that_is_said():
    straight = 0
    for scene, loss_slice, loss_at in slices(0):
        single = singles_along(loss_slice, 0.3)[0]
        said = str(headlines.along_a_line(scene, loss_slice, 0.3, single.loss))
        points = single.a[:: 1 + len(single.a) // 12]
        if "straight" in said:
            straight, points = straight + 1, np.linspace(*loss_slice.spans[0], 17)
        wanted = [loss_at(a, 0.3, scene.view.example) for a in points]
        assert np.interp(points, single.a, single.loss) == pytest.approx(wanted, abs=1e-8)
        assert ("smooth curve" in said) <= (scene.objective.L.smooth and not loss_slice.with_penalty)
    assert straight


def test_what_is_called_a_bowl_rises_on_every_side_and_facets_are_flat():
    bowls = facets = 0
    for scene, loss_slice, loss_at in slices(1):
        surface = loss_slice.chosen_map(25)
        said = str(headlines.over_a_plane(scene, loss_slice, surface))
        if "bowl" in said:
            bowls += 1
            across, up = (np.linspace(*span, 8) for span in loss_slice.spans)
            rim = [*product(across, up[[0, -1]]), *product(across[[0, -1]], up)]
            assert min(loss_at(*place) for place in rim) > surface.loss.min()
        if (
            "facets" in said + str(headlines.side_by_side(scene, loss_slice, loss_slice.at((0, 0))))
            and not loss_slice.chosen
        ):
            facets += 1
            low, middle, high = (loss_at(0.37 + step, 0.61 + step) for step in (-1e-3, 0, 1e-3))
            assert middle == pytest.approx((low + high) / 2, abs=1e-11)
        assert chord_under(surface) is None
    assert bowls and facets


def test_a_network_is_called_not_convex_only_with_three_points_that_prove_it():
    proved = 0
    for scene, loss_slice, loss_at in slices(2, units=4):
        surface = loss_slice.chosen_map(25)
        chord = chord_under(surface)
        assert ("Not convex" in str(headlines.convexity(scene, surface, chord))) == bool(chord)
        if chord:
            proved += 1
            one, middle, other = (loss_at(*place) for place in chord.places)
            assert chord.losses == pytest.approx((one, middle, other)) and middle > (one + other) / 2 + 0.02
            assert chord.places[1] == pytest.approx(np.mean(chord.places[::2], axis=0))
    assert proved


def test_bowls_sheets_and_corners_are_told_apart():
    assert is_bowl(LossMap(AXIS, AXIS, A**2 + B**2))
    assert not any(is_bowl(LossMap(AXIS, AXIS, each)) for each in (2 + A + B, A**2, np.ones_like(A)))
    assert looks_smooth(0.9 * AXIS, np.ones(25), (-1, 1)) and not looks_smooth(0 * AXIS, np.ones(25), (-1, 1))


def test_a_crease_is_where_a_hinge_switches():
    scene = oracle.scene_of(x=[[1, 2]], y=[0], W=[[0.5, 0], [0, 0.1]], loss="svm")
    cut = cut_through(scene)
    (ends,) = creases(scores_in_hand(scene, cut.plane), scene.objective.L, ((-9, 9), (-9, 9)))
    for place in ends:
        right, wrong = edits.set_model(scene, cut.weights_at(*place)).result.scores[0]
        assert right - wrong == pytest.approx(1) and np.abs(place).max() == pytest.approx(9)


def test_each_pixel_shows_the_nearest_point_that_reaches_it():
    rows = np.random.default_rng(3).normal(size=(6, 40)).cumsum(axis=1) + 30
    depths, _ = seen(rows, 60)
    for column, cells in enumerate(rows.astype(int)):
        for row in range(cells.min(), cells.max() + 1):
            assert depths[column, row] == np.argmax(cells >= row if row >= cells[0] else cells <= row)


@pytest.mark.parametrize("turn", [0, 25, 90, 180, 200, -70])
def test_a_point_of_a_surface_is_found_again_from_where_it_appears(turn):
    camera, z, place = Camera(turn, 30), (A**2 + B**2) / 2, (0.4, -0.55)
    right, up = camera.project(*place, height_at(z, *np.array(place)[:, None])[0])
    assert point_under(camera, z, right, up, place) == pytest.approx(place, abs=0.01)
    cuts = cut_up(camera, z, np.array([right]), 9)
    assert np.maximum(abs(cuts.x), abs(cuts.y))[0, [0, -1]] == pytest.approx(1, abs=1e-5)
