"""Masks, motions, listings, guesses and the newer measures, each against a calculation of its own."""

import math

import numpy as np
import pytest

from losslab.core.base.markup import Run, runs
from losslab.core.base.mask import Mask, Unmasked
from losslab.core.base.messages import Refusal
from losslab.core.io import presets, scenefile
from losslab.core.ml.losses import svm_loss
from losslab.core.scene import edits
from losslab.core.teaching.lessons import listings, motion, topics
from losslab.core.teaching.lessons.changes import changed
from losslab.core.teaching.lessons.guesses import read_guess, slip_in
from losslab.core.teaching.lessons.measures import filled, quantity
from losslab.core.teaching.lessons.secrets import mask_for
from losslab.core.teaching.worksheet.slips import SLIPS
from losslab.core.training.descent import descend

SCENE = presets.preset("cat-car-frog")


def mask(*names, scene=SCENE):
    return mask_for([quantity("", name, whole=True) for name in names], scene, scene)


def value(name, scene):
    return quantity("", name).value(scene, scene)


def random_scene(seed, **keys):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(8, 3)) * [0.01, 1, 30]
    numbers = {"x": x, "y": rng.integers(4, size=8), "W": rng.normal(size=(4, 3)) / 10, "b": rng.normal(size=4)}
    return scenefile.from_document({key: array.tolist() for key, array in numbers.items()} | keys)


@pytest.mark.parametrize(
    ("secret", "text", "shown"),
    [
        (15.8 / 3, "5.27, 5.3, 5.266666667 and 损失5.267。", "?, ?, ? and 损失?。"),
        (5.26667, "5, 5.2, 15.27, 5.28, −5.27, x5.27", None),
        (0.1301, "0.13 or 13.0% or 13%, not 0.1", "? or ? or ?, not 0.1"),
        (-0.667, "slope −0.67, so it falls by 0.67", "slope ?, so it falls by ?"),
        (3.14e-5, "3.1e−5, not 3.1", "?, not 3.1"),
        (0.0, "max(0, −2.6) = 0.00", "max(0, −2.6) = ?"),
        (2.0, "L2 and 2W and 1e999", None),
    ],
)
def test_a_secret_is_masked_however_it_is_rounded(secret, text, shown):
    assert Mask((secret,))(text) == (shown or text)


def test_counts_and_ticks():
    assert Mask(counts=frozenset([7850, 2]))("7,850 weights, 2 wrong, 2.00") == "? weights, ? wrong, 2.00"
    assert Mask((2.0,))(Unmasked("2")) == "2"


def test_an_input_that_equals_the_answer_stays():
    scene = scenefile.from_document({"classes": ["cat", "car"], "scores": [[1.0, 1.0]], "y": [0]})
    texts = ["1.0", "car 1.0", "margin 1", "max(0, 1.0 − 1.0 + 1) = 1.0", "1.00", "1 past the line"]
    shown = ["1.0", "car 1.0", "margin 1", "max(0, 1.0 − 1.0 + 1) = ?", "?", "? past the line"]
    assert list(map(mask("loss[0]", scene=scene), texts)) == shown


def test_a_score_can_be_the_secret_and_so_can_a_whole_measure():
    assert list(map(mask("score[0, 1]"), ["5.1", "car 5.1", "5.1 − 3.2"])) == ["?", "car ?", "? − 3.2"]
    assert mask("loss")("2.90 + 0.00 + 12.90 = 15.8") == "? + ? + ? = 15.8"
    assert mask("loss[2]").rows([["frog", 12.9, 2.2]]) == [["frog", "?", 2.2]]


def test_weights_and_settings_glide_and_end_on_the_changed_scene():
    changes = {"scale": 2, "margin": 3, "lambda": 0.5}
    frames = motion.frames(SCENE, changes, 4)
    assert [each.objective.margin for each in frames] == [1.5, 2, 2.5, 3]
    assert np.allclose(frames[1].result.scores, 1.5 * SCENE.result.scores)
    assert scenefile.to_document(frames[-1]) == scenefile.to_document(changed(SCENE, changes))


def test_a_setting_that_crosses_powers_of_ten_spends_as_long_on_each():
    frames = motion.frames(changed(SCENE, {"lambda": 1e-4}), {"lambda": 1}, 4)
    assert [each.objective.lambda_ for each in frames] == pytest.approx([1e-3, 1e-2, 1e-1, 1])


def test_a_descent_goes_by_its_own_steps_and_a_choice_has_no_middle():
    frames = motion.frames(SCENE, {"descend": 5}, 30)
    assert all(np.array_equal(each.W, changed(SCENE, {"descend": n}).W) for n, each in enumerate(frames, 1))
    assert [each.run.steps for each in motion.frames(SCENE, {"descend": 100}, 3)] == [34, 68, 100]
    assert len(frames) == 5 and len(motion.frames(SCENE, {"loss": "softmax"}, 30)) == 1


@pytest.mark.parametrize("seed", range(5))
def test_the_hinge_listing_comes_to_the_textbooks_loss(seed):
    scene = edits.select_example(random_scene(seed, margin=2.5), seed)
    scores, y = scene.result.scores[[seed]], scene.examples.y[[seed]]
    lines = listings.trace("hinge-loss", scene).lines
    assert lines[-1].values["loss"] == pytest.approx(svm_loss(scores, y, 2.5)[0][0])
    assert (lines[2].values["hinges"][y], lines[3].values["hinges"][y]) == (2.5, 0)


@pytest.mark.parametrize(("name", "batch"), [("descent", 0), ("minibatch-descent", 3), ("minibatch-descent", 0)])
@pytest.mark.parametrize("seed", range(3))
def test_a_descent_listing_takes_the_step_that_the_app_takes(name, batch, seed):
    settings = {"loss": "softmax", "lambda": 0.1, "optimizer": {"batch": batch, "step_size": 1e-3}, "descend": 2}
    scene = changed(random_scene(seed), settings)
    assert np.allclose(listings.trace(name, scene).lines[-1].values["w"], next(descend(scene)).model.flat(), 1e-12)


def test_a_minibatch_listing_runs_on_a_data_set():
    scene = changed(scenefile.from_document({"data": "iris"}), {"optimizer": {"method": "sgd", "batch": 8}})
    w = listings.trace("minibatch-descent", scene).lines[-1].values["w"]
    assert np.allclose(w, next(descend(scene)).model.flat(), atol=1e-6)


@pytest.mark.parametrize(
    ("typed", "kind", "meant"),
    [
        ("ln(3)", "number", math.log(3)),
        ("−ln 0.13", "number", -math.log(0.13)),
        ("（2.9+12.9）÷3", "number", 15.8 / 3),
        ("e^2", "number", math.e**2),
        ("6.3²", "number", 6.3**2),
        ("10*(784+1)", "count", 7850),
        ("1/3", "share", 100 / 3),
        ("13%", "number", 0.13),
    ],
)
def test_a_guess_can_be_an_expression(typed, kind, meant):
    assert read_guess(typed, kind) == pytest.approx(meant)


@pytest.mark.parametrize("typed", ["three", "ln(0)", "1/0", "2 +", "open(1)", "1,234"])
def test_a_guess_with_no_value_is_refused(typed):
    with pytest.raises(Refusal):
        read_guess(typed, "number")


@pytest.mark.parametrize(
    ("answer", "guess", "slip"),
    [
        ("svm_loss[0]", 5.1 - 3.2, "no_margin"),
        ("loss[0]", 3.9, "own_class"),
        ("data_loss", 15.8, "sum_for_mean"),
        ("softmax_loss[0]", -math.log10(0.13), "log_10"),
        ("softmax_loss[0]", 0.13, "no_log"),
        ("loss[0]", 2.9 / math.log(10), None),
        ("loss[0]", 2.9, None),
    ],
)
def test_a_usual_slip_is_named(answer, guess, slip):
    assert slip_in(guess, quantity("", answer), SCENE, SCENE) == SLIPS.get(slip)


def test_code_is_left_as_typed():
    assert runs("`a**b**` x\n```python\n$c$\n  d\n```") == [
        *(Run("a**b**", "code"), Run(" x\n", "plain"), Run("$c$\n  d", "block"))
    ]
    assert filled("`{total}` {total}", SCENE, SCENE) == "`{total}` 5.27"


def test_a_lesson_reaches_a_surface():
    settings = {"surface": {"narrowness": 4}, "optimizer": {"method": "sgd", "step_size": 0.1}}
    scene = changed(topics.example("optimizers/momentum-and-adam"), settings)
    x, y = -9 * 0.9**3, 1.6 * 0.6**3
    assert [value("path_point[3, 1]", scene), value("path_loss[3]", scene)] == pytest.approx(
        [y, (x * x + 4 * y * y) / 2]
    )
    assert value("total", scene) is None and value("final_loss", SCENE) is None
    for wrong, changes in ((scene, {"descend": 1}), (SCENE, {"surface": {"narrowness": 4}})):
        with pytest.raises(Refusal, match="surface"):
            changed(wrong, changes)


def test_a_lesson_reaches_the_chain_rule():
    scene = edits.select_example(SCENE, 0)
    assert [value(f"score_gradient[{klass}]", scene) for klass in range(3)] == [-1, 1, 0]
    assert value("example_gradient[0, 0]", scene) == -2
