from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from matplotlib.path import Path

from losslab.core.analysis.classifier import moves
from losslab.core.analysis.classifier.morph import Morph, new_plane_of
from losslab.core.analysis.classifier.plane import plane_of, verdicts_of
from losslab.core.analysis.classifier.regions import linear_regions, score_grid, traced_regions, zero_line
from losslab.core.base.messages import Refusal
from losslab.core.io.opening import open_scene
from losslab.core.io.presets import preset
from losslab.core.ml.hinges import Hinge, OneVsAll
from losslab.core.scene import edits, layers
from losslab.core.training.descent import descend

BOX = ((-2.0, 2.0), (-1.0, 3.0))


def winners(regions, places):
    inside = [
        sum((Path(ring).contains_points(places) for ring in area), np.zeros(len(places))) for area in regions.areas
    ]
    return np.array(inside) % 2


@pytest.mark.parametrize("loss", [Hinge(0.5), OneVsAll(0.1)])
def test_linear_regions_are_where_each_class_wins_and_margins_are_where_the_loss_begins(loss):
    rng = np.random.default_rng(3)
    W, b, places = rng.normal(size=(4, 2)), rng.normal(size=4), rng.uniform((-2, -1), (2, 3), (500, 2))
    regions = linear_regions(W, b, BOX, loss)
    assert np.array_equal(winners(regions, places), np.eye(4)[(places @ W.T + b).argmax(axis=1)].T)
    edges = [(klass, edge) for klass, lines in enumerate(regions.margins) for edge in lines]
    assert edges
    for klass, edge in edges:
        scores, y = edge @ W.T + b, np.full(2, klass)
        assert loss(scores, y).max() < 1e-12 < replace(loss, margin=loss.margin + 1e-6)(scores, y).min()
    assert zero_line(W[0], b[0], BOX)[0] @ W[0] + b[0] == pytest.approx([0, 0], abs=1e-12)


def test_zero_weights_give_everything_to_the_first_class_and_have_no_line():
    regions = linear_regions(np.zeros((3, 2)), np.zeros(3), BOX, Hinge())
    assert [len(area) for area in regions.areas] == [1, 0, 0]
    assert regions.borders == zero_line(np.zeros(2), 0, BOX) == []


def test_a_traced_border_and_its_margins_are_the_circles_that_they_should_be():
    grid = score_grid(lambda p: np.column_stack([np.ones(len(p)), np.hypot(*p.T)]), ((-2, 2), (-2, 2)), 101)
    regions = traced_regions(grid, Hinge(0.5))
    for lines, radius in ((regions.borders, 1), (regions.margins[0], 0.5), (regions.margins[1], 1.5)):
        assert np.hypot(*np.vstack(lines).T) == pytest.approx(radius, abs=1e-3)
    assert winners(regions, np.array([[0.1, 0], [1.5, 0]])).tolist() == [[1, 0], [0, 1]]


def test_held_features_add_to_the_bias(lecture):
    scene = edits.set_view(lecture, "classifier", across=2, up=0, hold="selected")
    plane = plane_of(scene)
    W, b = plane.restrict(scene.W, scene.b)
    assert W @ [1, 2] + b == pytest.approx([3.2, 5.1, -1.7])
    moved = moves.place_line(scene, plane, 1, np.array([3.0, 4.0]), np.array([0.5, -1.0]))
    assert moved.W[1].tolist() == [4, 2.3, 3]
    assert moved.scores_at(np.array([[-1, 1, 0.5]]))[0, 1] == pytest.approx(0)


def test_features_that_a_scene_lacks_give_way():
    assert plane_of(edits.set_view(preset("nine-points"), "classifier", across=7, up=0)).axes == (0, 1)
    assert plane_of(preset("three-1d")).axes == (0,)


def test_counting_the_right_class_does_not_make_safe_points_stand_out():
    scene = preset("nine-points")
    counted = verdicts_of(edits.set_objective(scene, include_correct=True))
    assert counted.costly.tolist() == (scene.result.losses > 0).tolist() != [True] * 9


def test_only_generated_data_is_copied_unasked():
    assert moves.editable(open_scene("rings")).data is None
    with pytest.raises(Refusal, match="data set"):
        moves.editable(open_scene("iris"))


def test_the_morph_ends_in_polar_coordinates_and_tears_lines_at_the_seam():
    scene = preset("polar-rings")
    morph = Morph(scene.transform, plane_of(scene), new_plane_of(scene), 1.0)
    assert morph.points(np.array([[0.0, 2.0]]))[0] == pytest.approx([2, np.pi / 2])
    line = np.column_stack([np.full(4, -1.0), np.linspace(-1, 1, 4)])
    assert [len(piece) for piece in morph.lines([line])] == [2, 2]


def test_the_telling_monomials_are_found():
    for scene, wanted in ((preset("polynomial-xor"), {"x₀·x₁"}), (preset("polar-rings"), {"x₀²", "x₁²"})):
        scene = layers.with_transform(scene, replace(scene.transform, kind="polynomial"))
        scene = edits.set_view(scene, "classifier", new_across=0, new_up=0)
        assert wanted <= {scene.network_input.features[axis] for axis in new_plane_of(scene).axes}


@pytest.mark.parametrize("name", ["polar-rings", "polynomial-xor", "network-spirals"])
def test_the_presets_get_every_point_right(name):
    scene = preset(name)
    *_, last = islice(descend(scene), 300)
    assert verdicts_of(scene).right < verdicts_of(scene.at(last, ())).right == len(scene.raw_examples)


def test_unchosen_axes_keep_the_examples_apart_and_hold_still_under_a_drag(lecture):
    assert plane_of(lecture).axes == (0, 2)
    assert plane_of(edits.set_view(lecture, "classifier", across=0, up=1)).axes == (0, 1)
    assert plane_of(moves.move_point(lecture, plane_of(lecture), 1, np.array([5.0, 5.0]))).axes == (0, 2)


def test_a_regions_name_is_inside_it_and_clear_of_the_points():
    regions = linear_regions(np.array([[1.0, 0], [-1, 0], [0, 0]]), np.zeros(3), ((-1, 1), (-1, 1)), Hinge())
    taken = regions.homes(np.empty((0, 2)))[0][None]
    homes = regions.homes(taken)
    assert set(homes) == {0, 1} and homes[1][0] < -0.4 and homes[0][0] > 0.4
    assert np.abs(homes[0] - taken).max() > 0.4
