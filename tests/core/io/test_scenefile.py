import json
import math
from operator import attrgetter

import numpy as np
import oracle
import pytest

from losslab.core.analysis.report import report_text
from losslab.core.base import jsonfile
from losslab.core.base.messages import Refusal
from losslab.core.io.scenefile import from_document, load, save, to_document
from losslab.core.scene.objective import ObjectiveSettings

LEAST = {"x": [[1, 2], [3, 4]], "y": [0, 1], "W": [[1, 0], [0, 1], [1, 1]]}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "场景.losslab"


def refusal_of(path, content):
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    with pytest.raises(Refusal) as refusal:
        load(path)
    place, _, cause = str(refusal.value).partition(": ")
    assert place == str(path)
    return cause


def test_x_y_and_weights_are_enough():
    scene = from_document(LEAST)
    assert scene.result.scores.tolist() == [[1, 2, 3], [3, 4, 7]]
    assert scene.objective == ObjectiveSettings(loss="svm", margin=1, penalty="none", lambda_=0)


def test_scores_mean_one_hot_examples():
    scene = from_document({"scores": [[1, 2, 3], [4, 5, 6]], "y": ["b", 1], "classes": ["a", "b", "c"]})
    assert (scene.examples.x.tolist(), scene.W.tolist()) == ([[1, 0], [0, 1]], [[1, 4], [2, 5], [3, 6]])
    assert (scene.examples.y.tolist(), scene.examples.names) == ([1, 1], ("b #1", "b #2"))


def test_saving_keeps_every_number_and_setting_exactly(path, loss, rng):
    view = {"examples": [2, 0], "weight": [1, "bias"], "second_weight": [0, 1], "target": [1 / 3, 2 / 3]}
    scene = oracle.random_scene(
        rng,
        shape=(3, 2, 2),
        x=[[0.1 + 0.2, -0.0], [5e-324, 1e100], [math.pi, 1 / 3]],
        loss=loss,
        classes=["猫", 'a "b"\n\\'],
        title="<b>",
        seed=2**53,
        steps=7,
        optimizer={"method": "adam", "step_size": 1e-7, "batch": 2},
        view=view | {"contour": True, "temperature": 0.7, "jiggle": 0.1, "shakes": 3},
    )
    save(scene, path)
    loaded = load(path)
    for name in ("classes", "objective", "optimizer", "view", "title", "seed", "run.steps"):
        assert attrgetter(name)(loaded) == attrgetter(name)(scene)
    for name in ("x", "y"):
        assert getattr(loaded.examples, name).tobytes() == getattr(scene.examples, name).tobytes()
    assert (loaded.W.tobytes(), loaded.b.tobytes()) == (scene.W.tobytes(), scene.b.tobytes())
    assert (loaded.examples.names, loaded.examples.features) == (
        scene.examples.names,
        scene.examples.features,
    )


def test_keys_that_are_not_in_use_are_kept():
    unused = {"penalty": "none", "margin": 3, "beta": 0.25, "radius": 7, "lambda": 2}
    assert unused.items() <= to_document(from_document(LEAST | unused | {"loss": "softmax"})).items()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_unicode_encodings_open_with_or_without_a_mark(path, encoding, mark):
    path.write_bytes((mark + json.dumps(LEAST | {"title": "猫 é"}, ensure_ascii=False) + "\r\n").encode(encoding))
    assert load(path).title == "猫 é"


@pytest.mark.parametrize(
    ("change", "quotes"),
    [
        ({"lamda": 0.5}, ['"lamda"', "0.5", 'mean "lambda"']),
        ({"zzz": 7}, ['"zzz"', "7"]),
        ({"lambda": -1}, ['"lambda"', "-1"]),
        ({"lambda": "0.1"}, ['"lambda"', '"0.1"']),
        ({"margin": True}, ['"margin"', "true"]),
        ({"radius": 0}, ['"radius"', "0"]),
        ({"beta": -2}, ['"beta"', "-2"]),
        ({"format": 3, "newer": 1}, ['"format"', "3"]),
        ({"loss": "hinge"}, ['"loss"', '"hinge"', "svm"]),
        ({"penalty": None}, ['"penalty"', "null"]),
        ({"include_correct": 1}, ['"include_correct"', "1"]),
        ({"y": [0, 3]}, ['"y[1]"', "3"]),
        ({"y": [-1, 0]}, ['"y[0]"', "-1"]),
        ({"y": [0, 0.5]}, ['"y[1]"', "0.5"]),
        ({"y": [0, "dog"]}, ['"y[1]"', '"dog"']),
        ({"y": [0]}, ['"y"', "[0]"]),
        ({"x": [[1, 2], [3]]}, ['"x[1]"', "[3]"]),
        ({"x": [[1, math.nan], [3, 4]]}, ['"x[0][1]"', "NaN"]),
        ({"x": []}, ['"x"', "[]"]),
        ({"W": [[1, 2, 3], [4, 5, 6]]}, ['"W[0]"', "[1, 2, 3]"]),
        ({"W": [[1, 2]]}, ['"W"', "has 1"]),
        ({"W": [[1e308, 1e308], [0, 0]]}, ["too large"]),
        ({"b": [0, 0, math.inf]}, ['"b[2]"', "Infinity"]),
        ({"b": [0, 0, 10**400]}, ['"b[2]"', "1000"]),
        ({"classes": ["a", "b", "a"]}, ['"classes"', '"a"']),
        ({"classes": ["a", "b", 7]}, ['"classes[2]"', "7"]),
        ({"title": "\ud800"}, ['"title"', "ud800"]),
        ({"scores": [[1, 2]]}, ['"scores"', '"x"']),
        ({"optimizer": {"stepsize": 3}}, ['"stepsize"', "3"]),
        ({"optimizer": {"step_size": -3}}, ['"step_size"', "-3"]),
        ({"view": {"examples": [2]}}, ['"examples"', "2"]),
        ({"view": {"weight": [0, 2]}}, ['"weight[1]"', "2"]),
        ({"view": {"target": [1, 1, 0]}}, ['"target"', "[1, 1, 0]"]),
    ],
)
def test_a_refusal_quotes_the_key_and_the_value(path, change, quotes):
    cause = refusal_of(path, LEAST | change)
    assert [quote for quote in quotes if quote not in cause] == []


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b" \n", "empty"),
        (b'{"x": [1,\n ?]}', "line 2"),
        (b'{"y": 1, "y": 2}', '"y" is given twice'),
        (b'{"title": "caf\xe9"}', "UTF-8"),
        (b"[1, 2]", "object"),
        (b'{"x": [[1]], "y": [0]}', '"W" is missing'),
        pytest.param(b"[" * 100_000, "too deep", id="deep lists"),
    ],
)
def test_files_that_are_not_scenes(path, content, words):
    assert words in refusal_of(path, content)


def test_a_huge_file_is_refused(path, monkeypatch):
    monkeypatch.setattr(jsonfile, "MOST_BYTES", 10)
    assert "at most" in refusal_of(path, LEAST)


def test_any_value_under_any_key_is_refused_or_works(lecture):
    full = to_document(lecture) | {"penalty": "elastic", "lambda": 0.5}
    junk = [None, True, -1, 0, 2.0, 10**30, 1e308, math.nan, "", "{a}", [], [[]], [0, 1, 2], [[1]], {"a": 1}]
    changes = [{key: value} for key in full for value in junk]
    changes += [{part: {key: value}} for part in ("view", "optimizer") for key in full[part] for value in junk]
    for change in changes:
        try:
            scene = from_document(full | change)
        except Refusal as refusal:
            assert '"' in str(refusal) or "too large" in str(refusal)
        else:
            assert np.isfinite(scene.result.total) and "Total L" in report_text(scene)


@pytest.mark.parametrize(
    "asked",
    [
        {"x": [[1]] * 7_000, "hidden": 4096},
        {"x": [[1] * 7_000], "hidden": 4096},
        {"x": [[1]] * 26_000, "W": [[1]] * 1000, "classes": list(map(str, range(1000)))},
    ],
)
def test_a_short_file_cannot_ask_for_a_vast_matrix(path, asked):
    assert "needs a table of" in str(refusal_of(path, {"classes": ["a", "b"], "y": [0] * len(asked["x"])} | asked))


def test_many_scores_are_saved_as_scores(path):
    scene = from_document({"scores": [[i, 0.1] for i in range(300)], "y": [0] * 300, "b": [1, 2]})
    save(scene, path)
    assert path.stat().st_size < 30_000 and np.array_equal(load(path).result.scores, scene.result.scores)


def test_a_scene_too_large_to_open_again_does_not_replace_the_file(path, monkeypatch):
    path.write_text("old")
    monkeypatch.setattr(jsonfile, "MOST_BYTES", 100)
    with pytest.raises(Refusal, match="at most"):
        save(from_document(LEAST), path)
    assert path.read_text() == "old"


@pytest.mark.parametrize(
    ("given", "words"), [({"W": 3}, '"W" must be a list'), ({"classes": ["a"]}, '"classes" has 1')]
)
def test_a_network_without_two_classes_is_refused_by_the_key_at_fault(path, given, words):
    assert words in refusal_of(path, {"x": [[1], [2]], "y": [0, 0], "hidden": 3} | given)
