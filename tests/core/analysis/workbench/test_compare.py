"""Compare losses: the curves against their definitions, the lines against SciPy, and the headline against both."""

import math

import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.svm import SVC

import losslab
from losslab.core.analysis.workbench import curves
from losslab.core.analysis.workbench.boundaries import compare, headline, hinge_holds, no_boundaries
from losslab.core.analysis.workbench.examples import outlier_example
from losslab.core.analysis.workbench.margin_fit import TOLERANCE, best_line
from losslab.core.base.formula import parse
from losslab.core.base.messages import Refusal
from losslab.core.io import presets, scenefile
from losslab.core.scene import edits
from losslab.core.scene.views.compare import CURVES

PLAIN = {
    "zero_one": lambda m: float(m <= 0),
    "hinge": lambda m: max(0, 1 - m),
    "squared_hinge": lambda m: max(0, 1 - m) ** 2,
    "logistic": lambda m: math.log1p(math.exp(-m)),
    "exponential": lambda m: math.exp(-m),
    "squared": lambda m: (1 - m) ** 2,
}
# Each loss is the largest of some smooth pieces, which is a form that SLSQP can take.
PIECES = {
    "max(0, 1 - m)": lambda m: [0 * m, 1 - m],
    "max(0, 1 - m)^2": lambda m: [np.maximum(0, 1 - m) ** 2],
    "log(1 + exp(-m))": lambda m: [np.logaddexp(0, -m)],
    "exp(-m)": lambda m: [np.exp(np.minimum(-m, 200))],
    "(1 - m)^2": lambda m: [(1 - m) ** 2],
    "abs(2 - m)": lambda m: [2 - m, m - 2],
    "max(exp(-m), 0.5)": lambda m: [np.exp(np.minimum(-m, 200)), 0.5 + 0 * m],
}


def random_points(rng, powers=(0, 0)):
    signs = np.where(np.arange(rng.integers(6, 20)) % 3, 1.0, -1.0)
    x = rng.normal(size=(len(signs), 2)) + signs[:, None] * rng.uniform(0, 2, 2) + rng.normal(size=2) * 5
    return x * 10 ** rng.uniform(*powers, 2), signs


def scene_of(x, signs, shown=CURVES[:-1], **settings):
    y, W = (signs < 0).astype(int), [[0.1, 0], [0, 0.1]]
    return losslab.scene(x=x, y=y, W=W, compare={"curves": list(shown)}, **settings)


@pytest.mark.parametrize("curve", curves.USUAL, ids=lambda curve: curve.key)
def test_a_curve_is_its_definition_and_a_push_is_minus_its_slope(curve):
    m, plain = np.array([-3.2, -0.4, 0.3, 0.9, 1.7, 5]), PLAIN[curve.key]
    assert curve(m) == pytest.approx([plain(each) for each in m])
    assert curve.push(m) == pytest.approx([(plain(each - 1e-6) - plain(each + 1e-6)) / 2e-6 for each in m], abs=1e-6)


@pytest.mark.parametrize("text", PIECES)
def test_scipy_finds_no_better_line_whatever_the_units(text):
    rng, pieces, agreed = np.random.default_rng(0), PIECES[text], 0
    for _ in range(10):
        x, signs = random_points(rng, (-3, 5))
        weights, sizes = rng.uniform(0.1, 1, len(x)) / len(x), np.maximum(x.std(axis=0), 1)
        z = signs[:, None] * np.column_stack([(x - x.mean(axis=0)) / sizes, np.ones(len(x))])

        def total(w, margins, weights=weights):
            return weights @ np.max(pieces(margins), axis=0) + 0.01 * w @ w / 2

        v = minimize(
            lambda v, weights=weights, sizes=sizes: weights @ v[3:] + 0.01 * ((v[:2] / sizes) ** 2).sum() / 2,
            np.r_[0, 0, 0, np.full(len(x), 3.0)],
            constraints={"type": "ineq", "fun": lambda v, z=z: (v[3:] - np.array(pieces(z @ v[:3]))).ravel()},
            method="SLSQP",
            options={"ftol": 1e-13, "maxiter": 200},
        ).x[:3]
        line = best_line(parse(text), x, signs, weights, 0.01)
        ours, theirs = total(line.w, signs * (x @ line.w + line.b)), total(v[:2] / sizes, z @ v)
        assert line.gap <= TOLERANCE
        assert ours * (1 - line.gap) <= theirs + 1e-13
        agreed += theirs == pytest.approx(ours, rel=1e-4, abs=1e-7)
    assert agreed >= 8


def test_the_lines_are_scikit_learns_with_class_weights():
    x, signs = random_points(np.random.default_rng(3))
    scene = scene_of(x, signs, class_weights=[1, 4], penalty="l2", **{"lambda": 0.05})
    weights = np.where(signs < 0, 4, 1) / np.where(signs < 0, 4, 1).sum()
    models = {"hinge": SVC(kernel="linear", C=20, tol=1e-9), "logistic": LogisticRegression(C=20, tol=1e-10)}
    found = {each.curve.key: each for each in compare(scene).boundaries}
    for key, model in (models | {"squared": Ridge(0.025)}).items():
        for line, rows in ((found[key].line, slice(None)), (found[key].ghost, slice(1, None))):
            model.fit(x[rows], signs[rows], weights[rows])
            assert line.w == pytest.approx(model.coef_.ravel(), abs=2e-3)
            assert line.b == pytest.approx(np.ravel(model.intercept_)[0], abs=2e-2)


def test_the_hinge_is_said_to_hold_only_when_its_multipliers_show_it():
    said = []
    for across, up in ((-2.5, 1), (-1, 1.5), (0.5, -1), (3, 1), (-3, 30), (-2.5, 0)):
        scene = outlier_example()
        point, signs = scene.view.example, 1 - 2 * scene.examples.y
        scene = edits.set_feature(edits.set_feature(scene, point, 0, across), point, 1, up)
        x, others = scene.examples.x, np.arange(len(signs)) != point
        C = 1 / (0.01 * len(x))
        fit, ghost = (SVC(kernel="linear", C=C, tol=1e-9).fit(x[rows], signs[rows]) for rows in (slice(None), others))
        pushes = dict(zip(fit.support_, abs(fit.dual_coef_[0]) / C, strict=True))
        said.append(hinge_holds(compare(scene)))
        if said[-1]:
            assert pushes[point] == pytest.approx(1) and any(1e-3 < push < 0.999 for push in pushes.values())
            assert np.angle(complex(*fit.coef_[0]) / complex(*ghost.coef_[0]), deg=True) == pytest.approx(0, abs=0.6)
    assert said[0] and not any(said[3:5])


@pytest.mark.parametrize("key", CURVES[1:-1])
def test_a_line_is_the_lowest_point_of_the_scene_that_trains_with_its_curve(key):
    scene = edits.set_objective(outlier_example(), margin=3, mean_over_classes=True)
    curve = next(each for each in curves.USUAL if each.key == key)
    scene = curves.train_with(scene, curve)
    assert curves.own_curve(scene) == curve
    line = next(each.line for each in compare(scene).boundaries if each.curve == curve)

    def total(v):
        return edits.with_weights(scene, np.outer([0.5, -0.5], v[:2]), np.array([v[2], 0])).result.total

    best = np.r_[line.w, line.b]
    assert all(total(best) < total(best + nudge) for nudge in 0.01 * np.random.default_rng(0).normal(size=(30, 3)))


def test_a_safe_point_moves_every_line_but_the_hinges():
    scene = edits.set_feature(edits.set_view(outlier_example(), "compare", curves=CURVES[:-1]), 0, 0, 4)
    turns = {each.curve.key: each.turn for each in compare(scene).boundaries}
    assert max(turns["hinge"], turns["squared_hinge"]) < 0.01 < 5 < turns["squared"]


def test_the_headline_names_the_true_extremes():
    rng, kinds = np.random.default_rng(1), set()
    for trial in range(24):
        x, signs = random_points(rng, (-1, 2) if trial % 2 else (0, 0))
        scene = scene_of(x, signs, rng.choice(CURVES[1:-1], rng.integers(1, 4), replace=False).tolist())
        comparison = compare(scene)
        said, values = headline(scene, comparison), {}
        turned = "turns" in said.template
        kinds.add(turned)
        for each in filter(lambda each: each.line, comparison.boundaries):
            if turned:
                cosine = each.line.w @ each.ghost.w / np.hypot(*each.line.w) / np.hypot(*each.ghost.w)
                values[each.curve.name] = round(math.degrees(math.acos(min(1, cosine))))
            else:
                values[each.curve.name] = sum(np.sign(x @ each.line.w + each.line.b) != signs)
        if values:
            assert int(said.values["most"]) == values[said.values["first"]] == max(values.values())
            assert int(said.values["least"]) == values[said.values["last"]] == min(values.values())
            assert "each" not in said.template.lower() or len(set(values.values())) == 1
    assert kinds == {True, False}


@pytest.mark.parametrize(
    ("text", "caveat", "lines"),
    [
        ("-log(m)", "undefined", 0),
        ("1 - m", "below zero", 0),
        ("sigmoid(-2*m)", "not convex", 1),
        ("min(2, max(0, 1-m))", "not convex", 1),
    ],
)
def test_an_odd_formula_says_so_and_claims_no_best(text, caveat, lines):
    scene = curves.type_formula(edits.set_view(outlier_example(), "compare", curves=()), text)
    assert caveat in str(curves.shown_curves(scene)[0].caveat)
    found = compare(scene).boundaries
    assert [(each.best, each.wrong) for each in found] == [(False, 1)] * lines
    assert all(each.turn < 5 and abs(each.line.b) < 0.2 for each in found)  # a bounded loss gives the outlier up


def test_a_loss_that_is_lowest_at_zero_draws_no_line():
    scene = curves.type_formula(edits.set_view(outlier_example(), "compare", curves=()), "max(0, -m)")
    assert compare(scene).boundaries[0].line is None
    assert str(headline(scene, compare(scene))) == "At a margin of −2, the push is 1 under Your formula."


def test_more_classes_get_margins_and_a_reason():
    scene = edits.select_example(presets.preset("cat-car-frog"), 0)
    assert curves.least_margins(scene) == pytest.approx([3.2 - 5.1, 4.9 - 2.0, -3.1 - 2.5])
    assert "has 3" in str(no_boundaries(scene))
    assert f"the push is {math.exp(1.9):.2f} under Exponential" in str(headline(scene, None))


def test_the_curves_are_saved_and_checked(tmp_path):
    scene = curves.type_formula(outlier_example(), "abs(1 - m)")
    losslab.save(scene, tmp_path / "a.losslab")
    assert scenefile.load(tmp_path / "a.losslab").views.compare == scene.views.compare
    for bad in ({"curves": ["nope"]}, {"formula": "m +"}, {"formula": 3}):
        with pytest.raises(Refusal):
            edits.set_view(scene, "compare", **bad)


def test_a_scenes_own_formula_is_the_typed_curve_and_outlives_another_choice():
    scene = edits.set_objective(outlier_example(), loss="custom", formula="abs(1 - m)")
    assert curves.own_curve(scene).key == "typed"
    assert curves.typed_formula(curves.train_with(scene, curves.USUAL[-1])) == "abs(1 - m)"


def test_a_scenes_own_formula_is_drawn_until_it_is_switched_off():
    scene = edits.set_objective(presets.preset("cat-car-frog"), loss="custom", formula="sigmoid(-3*m)")
    assert curves.shown_curves(scene)[-1].printed == "sigmoid(-3*m)"
    assert "typed" not in [each.key for each in curves.shown_curves(curves.show_curve(scene, "typed", False))]
