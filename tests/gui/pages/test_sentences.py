"""What the Workbench, Landscape, Gradients and Classifier pages say, against the plain definitions."""

import re
from dataclasses import replace
from decimal import Decimal
from itertools import product

import numpy as np
import oracle
import pytest
from directional import measured_slope
from driver import settle
from oracle import exact, scene_of

from losslab.core.io.presets import preset
from losslab.core.scene import edits
from losslab.core.scene.objective import FIRST_FORMULA
from losslab.core.scene.scene import BIAS, Weight
from losslab.gui.kit.chart import Chart
from losslab.gui.panels.page import Scope

NUMBER = r"−?\d+(?:\.\d+)?(?:e−?\d+)?"
TWO = {"x": [[1, 0], [0, 1]], "y": [0, 1]}


def numbers(text):
    return [Decimal(each.replace("−", "-")) for each in re.findall(NUMBER, text)]


def near(value, within=0.006):
    return pytest.approx(Decimal(value), rel=Decimal("0.05"), abs=exact(within))


def label(plot, words):
    (found,) = [each for each in plot.chart.labelled if re.search(words, each)]
    return found


def random_scenes(seed):
    """One for each loss and penalty, with ties, what-ifs, and now and then features of very different sizes."""
    rng = np.random.default_rng(seed)
    for index, (loss, penalty) in enumerate(product(oracle.LOSS_NAMES, oracle.PENALTY_NAMES)):
        scene = oracle.random_scene(rng, ("whole", "tenths", "normal")[index % 3], loss=loss, penalty=penalty)
        if index % 6 == 2:
            sizes = 10.0 ** rng.integers(-3, 4, scene.W.shape[1])
            scene = scene.with_examples(replace(scene.raw_examples, x=scene.raw_examples.x * sizes))
        first, second = (oracle.weights(scene)[each] for each in rng.choice(scene.model.size, 2, replace=False))
        yield edits.set_view(scene, weight=first, second_weight=second)


@pytest.fixture
def show(open_window):
    user = open_window()

    def shown(scene, page="workbench"):
        user.window.show_page(page)
        user.window.filing.show(scene)
        if page == "gradients":
            user.window.page.narrow(Scope(("secant", "analytic", "errors", "check")))
            user.idle()
        settle()
        return user.window.page

    return shown


@pytest.fixture
def arrows(monkeypatch):
    """The arrows drawn, each as a change in the plot's own units."""
    drawn, draw = [], Chart.arrow

    def arrow(chart, start, shift, color):
        drawn.append(np.subtract(chart.data_at(start + shift), chart.data_at(start)))
        draw(chart, start, shift, color)

    monkeypatch.setattr(Chart, "arrow", arrow)
    return drawn


def check_lowest(scene, text):
    weight, objective = scene.view.weight, scene.objective
    room = np.inf
    if objective.penalty == "max_norm" and weight.column != BIAS:
        room = objective.radius**2 - (np.delete(scene.W[weight.row], weight.column) ** 2).sum()
    assert ("no allowed value" in text) == (room < -1e-12)
    if "no allowed value" in text:
        return
    limit = max(room, 0) ** 0.5
    tried = np.clip([side * 10.0**power for side in (-1, 1) for power in range(-2, 7)], -limit, limit)
    totals = [oracle.total(scene, {weight: w}) for w in tried]
    if "keeps falling" in text:
        assert min(totals) in (totals[8], totals[-1])
        return
    least, *places = numbers(text)
    assert least <= min(totals) * Decimal("1.05") + Decimal("0.006")
    for place in places:
        assert abs(place) <= limit * 1.005
        around = [oracle.total(scene, {weight: place * exact(share)}) for share in np.linspace(0.995, 1.005, 21)]
        assert min(around) <= least * Decimal("1.05") + Decimal("0.006")
        assert max(around) >= least * Decimal("0.95") - Decimal("0.006")
    if "does not matter" in text:
        assert max(totals) == min(totals)


def check_jiggle(scene, text):
    scores, right = oracle.scores(scene)[0], int(scene.examples.y[0])
    slack = scores[right] - max(scores[:right] + scores[right + 1 :]) - exact(scene.objective.margin)
    if slack < 0:
        rise, slopes = Decimal("1e-20"), []
        for loss in ("svm", "softmax"):
            objective, higher = (
                replace(scene.objective, loss=loss),
                [s + rise * (j == right) for j, s in enumerate(scores)],
            )
            after, before = (oracle.example_loss(objective, each, right) for each in (higher, scores))
            slopes.append((after - before) / rise)
        assert numbers(text) == [near(each, 0) for each in (-slack, *slopes)]
    elif slack == 0:
        assert text.startswith("On a kink")
    else:
        assert text.startswith("Enough slack" if 2 * scene.view.jiggle <= slack else "Too little slack")
        assert slack / 2 * Decimal("0.99") <= numbers(text)[0] <= slack / 2


def worked_out(formula):
    """Redo a written formula, as a student would."""
    code = re.sub(NUMBER, lambda found: f"Decimal('{found[0]}')", formula)
    code = code.replace("−", "-").replace("×", "*").replace("²", "**2")
    return eval(code, {"Decimal": Decimal, "exp": Decimal.exp, "ln": Decimal.ln, "f": oracle.FORMULAS[FIRST_FORMULA]})


def check_formulas(page, scene):
    lines = page.formula.canvas.spoken_summary().splitlines()
    for line, truth in zip(lines, (oracle.losses(scene)[0], oracle.total(scene)), strict=True):
        _, formula, result = line.split(" = ")
        assert numbers(result) == [near(truth)]
        assert worked_out(formula) == near(truth, 0.03), line


def test_the_workbench_on_random_scenes(show):
    for scene in random_scenes(1):
        page, weight, losses = show(scene), scene.view.weight, oracle.losses(scene)
        check_lowest(scene, label(page.bowl.plot, "lowest|flat at|no allowed"))
        left, right = (oracle.slope(scene, weight, scene.value(weight), side) for side in (-1, 1))
        slopes = [left] if right - left < 1e-9 else [left, right]
        assert numbers(label(page.bowl.plot, "slope")) == [near(each) for each in (oracle.total(scene), *slopes)]
        written = sorted(numbers(each.split()[-1])[0] for each in page.pieces.plot.chart.labelled)
        assert written == [near(each) for each in sorted(losses)]
        assert "never zero" not in page.pieces.hint.text or all(written)
        check_jiggle(scene, page.jiggle.verdict.text)
        check_formulas(page, scene)
        softmax = oracle.example_loss(
            replace(scene.objective, loss="softmax"), oracle.scores(scene)[0], scene.examples.y[0]
        )
        assert numbers(page.probabilities.result)[-1] == near(softmax, 0.0005 * (softmax > 0.0009))
        classes, tip = len(scene.classes), page.weights.tiny.toolTip()
        at_zero = oracle.example_loss(replace(scene.objective, loss="svm"), [0] * classes, 0)
        assert at_zero == (classes - 1 if "C − 1" in tip else near(numbers(tip)[0], 0))


def test_the_arrow_on_random_scenes(show, arrows):
    for scene in random_scenes(2):
        bowl = show(edits.set_view(scene, contour=True)).bowl
        arrows.clear()
        bowl.map.plot.grab()
        slope_along = measured_slope(scene, (scene.view.weight, scene.view.second_weight))
        if "the arrow points downhill" in bowl.hint.text:
            assert slope_along(arrows[-1]) < 0
        else:
            assert not arrows
            assert min(slope_along((np.cos(angle), np.sin(angle))) for angle in np.arange(36) * np.pi / 18) > -1e-12


def test_no_arrow_at_a_minimum_on_a_kink(show, arrows):
    scene = scene_of(**TWO, W=[[0.5, -0.5], [-0.5, 0.5]], penalty="l2", lambda_=0.1)
    bowl = show(edits.set_view(scene, contour=True)).bowl
    assert "nowhere is lower" in bowl.hint.text and "loss 0.10" in bowl.map.plot.written and not arrows
    page = show(edits.set_view(scene, "landscape", directions="gradient", with_penalty=True), "landscape")
    assert "no way slopes down for SVM + penalty" in page.directions.hint.text


def test_the_lowest_point_under_max_norm(show):
    scene = edits.set_view(edits.set_objective(preset("cat-car-frog"), penalty="max_norm"), weight=Weight(2, 0))
    assert label(show(scene).bowl.plot, "lowest|allowed") == "no allowed value of this weight"
    scene = scene_of(x=[[1]], y=[0], W=[[0], [0]], penalty="max_norm", radius=0.25)
    assert label(show(scene).bowl.plot, "lowest") == "within the limit, lowest 0.75 at 0.25"


@pytest.mark.parametrize("y", [[0, 1], [1, 0]])
def test_the_lowest_point_between_two_far_corners_of_softmax(show, y):
    scene = scene_of(x=[[1, 1], [1, -1]], y=y, W=[[30, 900], [7, 0]], loss="softmax")
    assert label(show(scene).bowl.plot, "lowest").endswith(" at 7")  # by symmetry


def test_a_softmax_loss_that_underflows_is_still_not_zero(show):
    page = show(scene_of(scores=[[800, 0, 0]], y=[0], loss="softmax"))
    assert f"{2 * Decimal(-800).exp():.1e}" == "7.3e-348" and "never zero" in page.pieces.hint.text
    assert page.pieces.plot.chart.labelled[0].endswith(" 7.3e−348")
    assert label(page.bowl.plot, "slope") == "7.3e−348, slope ≈ 0"
    assert page.probabilities.result == "−ln (1 − 7.3e−348) = 7.3e−348"
    assert "".join(page.formula.canvas.written).count("7.3e−348") == 3 and "7.3e−348" in page.scores.grid.written


@pytest.mark.parametrize(("top", "held"), [(705, True), (-705, True), (710, False), (-750, False)])
def test_exp_is_blamed_only_for_scores_that_it_cannot_hold(show, top, held):
    assert ("cannot hold" not in show(scene_of(scores=[[top, top - 1]], y=[0])).probabilities.hint.text) == held


@pytest.mark.parametrize("loss", oracle.LOSS_NAMES)
def test_large_scores_that_nearly_cancel_are_written_with_the_digits_that_matter(show, loss):
    scene = scene_of(scores=[[1_000_000.25, 1_000_003, 999_999.5]], y=[0], loss=loss)
    check_formulas(show(scene), scene)


def test_the_jiggle_test_states_both_slopes(show):
    assert numbers(show(scene_of(scores=[[20, 0, 0]], y=[0], margin=25)).jiggle.verdict.text) == [5, -2, exact(-4.1e-9)]
    scene = scene_of(scores=[[800, 0, 0]], y=[0], margin=900)
    check_jiggle(scene, show(scene).jiggle.verdict.text)


def test_the_jiggle_test_promises_no_more_than_is_sure(show):
    scene = edits.set_view(scene_of(scores=[[1.5996, 0]], y=[0]), jiggle=0.3)
    assert numbers(show(scene).jiggle.verdict.text) == [exact(0.299), exact(0.3)]


def test_a_shake_that_is_lost_in_rounding_is_not_said_to_do_nothing(show):
    jiggle = show(scene_of(scores=[[0, 1e20]], y=[0])).jiggle
    assert (jiggle.svm.caption, jiggle.softmax.caption) == (
        "SVM: too little to compute",
        "Softmax: too little to compute",
    )
    assert show(scene_of(scores=[[0, 2e13]], y=[0])).jiggle.softmax.caption == "Softmax: always moves"


def test_the_landscape_on_random_scenes(show):
    for index, scene in enumerate(random_scenes(3)):
        with_penalty = bool(index % 2)
        page = show(edits.set_view(scene, "landscape", directions="gradient", with_penalty=with_penalty), "landscape")
        page.narrow(Scope(only=("directions", "examples", "mean-map", "hinge-bowl", "softmax-bowl")))
        settle()
        drawn = scene if with_penalty else edits.set_objective(scene, penalty="none")
        text, first = page.directions.hint.text, page.plane_view.cut.plane.first
        slope_along = measured_slope(drawn, oracle.weights(scene))
        if "straight downhill" in text:
            assert slope_along(np.column_stack([first.W, first.b]).ravel()) < 0
            assert ("+ penalty" in text) == bool(drawn.objective.penalized)
        else:
            assert min(slope_along(side * axis) for axis in np.eye(scene.model.size) for side in (-1, 1)) > -1e-12
        assert numbers(page.mean_map.plot.chart.labelled[0])[-1] == near(oracle.total(drawn))
        assert ("smooth" in page.softmax_bowl.hint.text) == (drawn.objective.penalty not in ("l1", "elastic"))
        assert ("facets" in page.hinge_bowl.hint.text) == (
            scene.objective.loss in ("svm", "softmax", "one_vs_all", "structured")
        )
        assert ("Max norm" in page.examples.hint.text) == (with_penalty and scene.objective.penalty == "max_norm")


def test_downhill_is_for_the_surface_that_is_drawn(open_window):
    keys = {"loss": "softmax", "penalty": "l2", "lambda_": 0.5, "landscape": {"directions": "gradient"}}
    user = open_window(scene_of(**TWO, W=[[1, -1], [-1, 1]], **keys), page="landscape")
    page, wrong = user.window.page, 1 / (1 + np.exp(2))
    for slope in (-wrong, wrong - 2):  # the penalty pulls the other way, and harder
        assert "straight downhill" in page.directions.hint.text
        ahead, behind = (page.controller.loss_slice.at((a, 0))[1] for a in (1e-6, -1e-6))
        assert (ahead - behind) / 2e-6 == pytest.approx(slope)
        user.click(page.examples.penalty)


def test_what_creases_softmax(show):
    view = {"directions": "weights", "with_penalty": True}
    scene = scene_of(**TWO, W=np.zeros((2, 2)), loss="softmax", penalty="l1", lambda_=1, landscape=view)

    def remark(scene):
        page = show(scene, "landscape")
        page.store.spotlit.emit("softmax-bowl")
        said = page.softmax_bowl.hint.text
        page.store.spotlit.emit("softmax-bowl")
        return said

    assert "penalty has a crease" in remark(scene)
    for directions, words in (("weights", "smooth"), ("random", "ReLUs")):
        scene = scene_of(**TWO, W=np.eye(2), hidden=2, landscape={"directions": directions})
        assert words in remark(scene)


def test_the_gradients_page_on_random_scenes(show):
    for scene in random_scenes(4):
        page, weight, objective = show(scene, "gradients"), scene.view.weight, scene.objective
        now = scene.value(weight)
        left, right = (oracle.slope(scene, weight, now, side) for side in (-1, 1))
        slopes = [left] if right - left < 1e-9 else [left, right]
        assert numbers(label(page.secant.plot, "tangent|kink")) == [near(each) for each in slopes]
        if "Straight pieces" in page.errors.hint.text:
            for at in (now + 0.123, now - 3.21):
                assert oracle.slope(scene, weight, at, 1) == pytest.approx(
                    oracle.slope(scene, weight, at + 1e-7, 1), abs=1e-12
                )
        assert not re.search("Wrong|Suspect", "".join(each.text for each in page.check.verdicts))
        for row, y in zip(page.analytic.numbers()[1:], scene.examples.y, strict=False):
            if objective.loss == "svm" and y == weight.row and not objective.mean_over_classes:
                assert row[3] == -row[2]  # "if right, −1 per violation"


def test_the_right_class_is_not_counted_among_its_own_violations(show):
    page = show(scene_of(scores=[[0, 0, 0]], y=[0], include_correct=True), "gradients")
    assert page.analytic.numbers()[1][2:4] == [2, -2] and "not counted" in page.analytic.hint.text


def test_a_bias_is_straight_even_under_l2(show):
    scene = scene_of(**TWO, W=np.eye(2), penalty="l2", lambda_=1)
    for column, straight in ((0, False), (BIAS, True)):
        hint = show(edits.set_view(scene, weight=Weight(0, column)), "gradients").errors.hint.text
        assert hint.startswith("Straight pieces") == straight


def test_a_step_that_moves_the_loss_is_not_said_to_drown(show):
    keys = {"x": [[1], [0]], "y": [1, 0], "W": [[-50], [0]], "loss": "softmax"}
    for h, drowns in ((1, True), (100, False)):
        assert ("rounding" in show(scene_of(**keys, gradients={"h": h}), "gradients").secant.hint.text) == drowns


def test_a_kink_does_not_rule_out_a_planted_bug(show):
    scene = scene_of(scores=[[1, 0]], y=[0], gradients={"bug": "flipped_sign"})
    assert "could hide a bug" in show(scene, "gradients").check.verdicts[0].text


def test_why_there_is_no_penalty_to_check(show):
    for penalty, words in (("none", "Choose one"), ("l2", "λ is 0"), ("max_norm", "is a limit")):
        page = show(scene_of(**TWO, W=np.eye(2), penalty=penalty, lambda_=0), "gradients")
        assert words in " ".join(page.check.plots[1].written)


def test_the_classifier_on_random_scenes(show):
    for scene in random_scenes(5):
        plane, losses = show(scene, "classifier").plane, oracle.losses(scene)
        right = sum(
            row.index(max(row)) == y for row, y in zip(oracle.scores(scene), scene.examples.y.tolist(), strict=True)
        )
        said = numbers(plane.summary.text)
        assert said[:3] == [right, len(losses), near(sum(losses) / len(losses))]
        assert said[-1] == near(oracle.total(scene))
        (least,) = numbers(next(each for each in plane.plot.written if each.startswith("loss >")))
        assert plane.verdicts.costly.tolist() == [loss > least * Decimal("1.0005") for loss in losses]  # to four digits


def test_a_tie_that_rounding_blurs_goes_to_the_first_class(show):
    scene = scene_of(x=[[1, 1]], y=[0], W=[[0.3, 0], [0.1, 0.2]])
    assert show(scene, "classifier").plane.summary.text.startswith("1 of 1 right")


def test_a_small_least_loss_is_not_rounded_away(show):
    assert (
        "loss > 0.004"
        in show(scene_of(**TWO, W=np.eye(2), margin=0.004, include_correct=True), "classifier").plane.plot.written
    )


def test_two_new_features_are_not_two_of_more(show):
    page = show(scene_of(**TWO, W=np.eye(2), features="polar", hidden=2), "classifier")
    page.narrow(Scope(), page.topics["new-features"])
    assert page.transformed.hint.text.startswith("The hidden layer can bend")
