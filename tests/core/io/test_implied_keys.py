"""A key in a hand-written scene does what was plainly meant, or is refused by name."""

import pytest

from losslab.core.base.messages import Refusal
from losslab.core.io.scenefile import from_document, to_document
from losslab.core.ml.layers import BatchNorm

POINTS = {"x": [[1, 2], [3, 4]], "y": [0, 1], "classes": ["a", "b"]}
LINEAR = POINTS | {"W": [[1, 0], [0, -2]]}


@pytest.mark.parametrize(
    ("keys", "penalty", "cost"),
    [
        ({"lambda": 0.5}, "l2", 2.5),
        ({"lambda": 0.5, "beta": 2}, "elastic", 6.5),
        ({"radius": 2}, "max_norm", 0),
        ({"lambda": 0}, "none", 0),
        ({"format": 1, "penalty": "none", "lambda": 0.5, "beta": 2, "radius": 2}, "none", 0),
        ({"penalty": "L1", "lambda": 0.5}, "l1", 1.5),
    ],
)
def test_the_penalty_follows_from_its_settings(keys, penalty, cost):
    scene = from_document(LINEAR | keys)
    assert (scene.objective.penalty, scene.result.penalty) == (penalty, cost)


def test_other_keys_that_are_implied():
    assert from_document(POINTS | {"degree": 2}).examples.x[0].tolist() == [1, 2, 1, 2, 4]
    assert from_document(LINEAR | {"view": {"target": [0.5, 0.5]}}).view.show_target
    hidden = from_document(POINTS | {"hidden": {"units": 2, "b": [5, 6], "gain": [2, 3]}}).model.find(BatchNorm)
    assert (hidden.beta.tolist(), hidden.gamma.tolist()) == ([5, 6], [2, 3])


@pytest.mark.parametrize(
    ("document", "names"),
    [
        (LINEAR | {"penalty": "l2"}, ["l2", "lambda"]),
        (LINEAR | {"beta": 2}, ["elastic", "lambda"]),
        (LINEAR | {"radius": 2, "lambda": 1}, ["radius", "lambda", "penalty"]),
        (LINEAR | {"features": "none", "degree": 3}, ["degree"]),
        (LINEAR | {"hidden": {"units": 0, "dropout": 0.5}}, ["hidden.dropout"]),
        (LINEAR | {"optimizer": {"decay": True}}, ["decay", "iterations"]),
        (LINEAR | {"optimizer": {"replacement": True}}, ["replacement", "batch"]),
        (LINEAR | {"optimizer": {"automatic": True}}, ["automatic", "data"]),
        ({"data": {"name": "iris", "label": "kind"}}, ["label", "path"]),
        ({"data": {"name": "iris", "count": 50}}, ["data.count"]),
        ({"data": {"path": "a.csv", "seed": 1}}, ["data.seed"]),
    ],
)
def test_a_key_that_could_do_nothing_is_refused(document, names):
    with pytest.raises(Refusal) as refusal:
        from_document(document)
    assert [name for name in names if f'"{name}"' not in str(refusal.value)] == []


@pytest.mark.parametrize(
    "document",
    [
        lambda case: (
            POINTS
            | {"y": [case("a"), case("b")], "loss": case("svm"), "features": case("polar")}
            | {"optimizer": {"method": case("adam")}, "classifier": {"hold": case("zero")}}
            | {"landscape": {"directions": case("run")}, "gradients": {"bug": case("flipped_sign")}}
            | {"race": {"axis": case("seconds")}, "view": {"weight": [0, case("bias")]}}
        ),
        lambda case: {"data": {"name": case("iris")}, "features": case("pixels"), "preprocessing": case("centre")},
    ],
)
def test_every_choice_is_taken_in_any_case(document):
    assert to_document(from_document(document(str.upper))) == to_document(from_document(document(str.lower)))


def test_classes_that_differ_only_in_case_stay_apart():
    classes = {"classes": ["ab", "AB"]}
    assert from_document(LINEAR | classes | {"y": ["AB", "ab"]}).examples.y.tolist() == [1, 0]
    with pytest.raises(Refusal, match="must be one of"):
        from_document(LINEAR | classes | {"y": ["Ab", "ab"]})
