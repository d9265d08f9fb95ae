import json

import numpy as np
import oracle
import pytest
from numpy.testing import assert_allclose

from losslab.cli import main
from losslab.core.analysis.landscape.directions import cut_through, fitting_spans, place_on
from losslab.core.analysis.landscape.plane import flat
from losslab.core.analysis.landscape.projection import Camera
from losslab.core.analysis.landscape.sample import sample, scores_in_hand, scores_of
from losslab.core.base.messages import Refusal
from losslab.core.io import scenefile
from losslab.core.io.opening import open_scene
from losslab.core.scene import edits
from losslab.core.training import descent


def along(scene, directions):
    return cut_through(edits.set_view(scene, "landscape", directions=directions))


def test_random_directions_follow_the_seed_and_the_draw(lecture):
    scenes = lecture, lecture, edits.set_seed(lecture, 1), edits.set_view(lecture, "landscape", draw=1)
    first, *others = (cut_through(scene).plane.first.W for scene in scenes)
    assert [np.array_equal(first, other) for other in others] == [True, False, False]


def test_the_gradient_direction_is_steepest_downhill(lecture):
    plane, gradient = along(lecture, "gradient").plane, flat(lecture.result.dW, lecture.result.db)
    fall = lecture.result.total - edits.with_weights(lecture, *plane.at(1e-3, 1e-3)).result.total
    assert fall == pytest.approx(1e-3 * np.linalg.norm(gradient))


def test_with_nothing_to_follow_the_directions_are_random():
    content = oracle.scene_of(scores=[[9, 0]], y=[0])
    assert [along(content, kind).kind for kind in ("gradient", "run")] == ["random", "random"]


def test_the_ranges_hold_the_run(lecture):
    scene = lecture
    for _ in range(30):
        scene = descent.advance(scene, next(descent.descend(scene)))
    cut = along(scene, "run")
    lows, highs = np.array(fitting_spans(cut, scores_in_hand(scene, cut.plane), 1)).T
    assert len(cut.path) == 30 and (lows < cut.path).all() and (cut.path < highs).all()


def test_weights_are_found_on_the_plane_or_known_to_have_left_it(lecture):
    plane = cut_through(lecture).plane
    assert place_on(plane, edits.with_weights(lecture, *plane.at(1, 2))) == pytest.approx((1, 2))
    assert place_on(plane, edits.scale_weights(lecture, 1.001)) is None


def test_a_larger_sample_goes_on_from_a_smaller_one():
    scene = edits.select_example(open_scene("fashion-mnist"), 7)
    plane, count = cut_through(scene).plane, len(scene.examples) + 700
    (x, y), many, few = sample(scene, count), scores_of(scene, plane, count), scores_in_hand(scene, plane)
    assert len(np.unique(x, axis=0)) == count and np.array_equal(x[0], scene.examples.x[7])
    assert_allclose(many.first, x @ plane.first.W.T, atol=1e-12)
    assert_allclose(many.head(len(few)).first, few.first, atol=1e-12)
    assert np.array_equal(many.y, y)


def test_facets_come_from_the_back_and_from_above_height_vanishes():
    assert Camera(0, 90).project(0.5, -0.25, 1) == pytest.approx((0.5, -0.25))
    for turn, furthest in ((0, 0.75), (180, 0.25)):
        assert Camera(turn, 30).facets(np.array([[0, 0], [0.5, 0.5], [1, 1]])).height[0] == furthest


@pytest.mark.parametrize("key, value", [("directions", "up"), ("examples", 0), ("tilt", 91), ("with_penalty", 1)])
def test_a_bad_setting_is_refused_by_name(key, value):
    with pytest.raises(Refusal, match=key):
        scenefile.from_document({"scores": [[1, 2]], "y": [0], "landscape": {key: value}})


@pytest.mark.parametrize("options", [[], ["--with-penalty", "--range", "5000"]])
def test_the_command_writes_what_it_takes_to_redo_the_slice(loss, options, tmp_path, capsys):
    out = tmp_path / "slice.npz"
    asked = ["--out", str(out), "--loss", loss, "--grid", "4", "--examples", "5", "--json", *options]
    assert main(["slice", "nine-points", *asked]) == 0
    assert json.loads(capsys.readouterr().out)["examples"] == 5
    with np.load(out) as file:
        assert (file["x"].shape, file["loss"].shape) == ((5, 2), (4, 4))
        for i, j in np.ndindex(4, 4):
            W = file["W"] + file["a"][i] * file["W1"] + file["b"][j] * file["W2"]
            scene = oracle.scene_of(x=file["x"], y=file["y"], W=W, b=file["bias"], loss=loss)
            expected = float(oracle.total(scene)) + (0.1 * (W**2).sum() if options else 0)
            assert file["loss"][i, j] == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("option, value", [("--grid", "1"), ("--examples", "0"), ("--range", "nan"), ("--seed", "-1")])
def test_the_command_refuses_a_bad_option(option, value, tmp_path, capsys):
    assert main(["slice", "cat-car-frog", "--out", str(tmp_path / "slice.npz"), option, value]) == 2
    assert option[2:] in capsys.readouterr().err and not (tmp_path / "slice.npz").exists()
