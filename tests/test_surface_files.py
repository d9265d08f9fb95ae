"""A surface as a whole scene: in files, on the command line and from Python."""

import json

import pytest

import losslab
from losslab import cli
from losslab.core.base.messages import Refusal
from losslab.core.io import scenefile
from losslab.core.scene.surface import SURFACES
from losslab.core.scene.surface_edits import built_in, methods_of
from losslab.core.teaching.lessons import lessonfile

RAVINE = {"formula": "0.5*(x^2 + 25*y^2)", "start": [-9, 1.6]}
# Where torch.optim stands after 20 steps of size 0.03.
TORCH = {
    "sgd": [-4.894149086340727, 1.4551915228366857e-12],
    "momentum": [3.2085993821699685, 0.6066737321392695],
    "nesterov": [2.334561427611859, -1.008816738214803e-06],
    "adagrad": [-8.773265420903495, 1.378674555686658],
    "rmsprop": [-6.802660551759558, 0.1465990586400703],
    "adam": [-8.402463149621497, 1.016705762190967],
    "adamw": [-8.350545750078963, 1.0091097764142258],
}


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "ravine.losslab"
    path.write_text(json.dumps({"surface": RAVINE, "optimizer": {"step_size": 0.03, "iterations": 20}}))
    return str(path)


def trained(capsys, *arguments):
    assert cli.main(["train", *arguments, "--json"]) == 0
    return json.loads(capsys.readouterr().out, parse_constant=pytest.fail)


@pytest.mark.parametrize("method", TORCH)
def test_the_path_is_torchs_and_a_saved_copy_takes_it_again(method, file, tmp_path, capsys):
    path = trained(capsys, file, "--method", method, "--out", copy := str(tmp_path / "copy.losslab"))["path"]
    assert (len(path), path[0], path[-1]) == (21, [-9, 1.6], pytest.approx(TORCH[method], rel=1e-9))
    assert trained(capsys, copy)["path"] == path
    assert methods_of(losslab.load(copy)) == (method,)


def test_options_apply(file, capsys):
    assert trained(capsys, file, "--method", "newton", "--iterations", "1")["path"] == [[-9, 1.6], [0, 0]]
    assert trained(capsys, file, "--iterations", "0")["path"] == [[-9, 1.6]]
    blown = trained(capsys, file, "--step-size", "1", "--iterations", "999")
    assert blown["diverged"]
    assert blown["steps"] < 999
    assert cli.main(["train", file]) == 0
    assert "Plain descent is at a loss of 12 at step 20." in capsys.readouterr().out


@pytest.mark.parametrize("name", SURFACES)
def test_a_built_in_surface_reopens_as_it_was(name):
    scene = built_in(name)
    for document in ({"surface": name}, json.loads(json.dumps(scenefile.to_document(scene)))):
        opened = scenefile.from_document(document)
        assert (opened.surface, opened.optimizer, opened.views) == (scene.surface, scene.optimizer, scene.views)


def test_a_files_optimizer_is_shown_alone_with_torchs_defaults():
    scene = losslab.scene(surface="ravine", optimizer={"method": "momentum", "step_size": 0.01})
    assert (methods_of(scene), scene.optimizer.step_size, scene.optimizer.rule.momentum) == (("momentum",), 0.01, 0.9)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"surface": "valley"}, "must be one of ravine"),
        ({"surface": {"formula": "x +* y", "start": [0, 0]}}, "position 4"),
        ({"surface": {"formula": 3, "start": [0, 0]}}, "must be text"),
        ({"surface": {"formula": "x"}}, '"start", which is missing'),
        ({"surface": RAVINE | {"start": [1]}}, "length 2"),
        ({"surface": RAVINE | {"narrowness": 3}}, "does nothing"),
        ({"surface": RAVINE, "x": [[1]]}, "not both"),
        ({"surface": RAVINE, "optimizer": {"method": "random"}}, "by its gradient"),
        ({"surface": RAVINE, "paths": {"range": [[1, 0], [0, 1]]}}, "low to high"),
        ({"scores": [[1, 2]], "y": [0], "optimizer": {"method": "newton"}}, "Hessian"),
    ],
)
def test_bad_input_is_refused_by_name(keys, cause):
    with pytest.raises(ValueError, match=cause):
        losslab.scene(**keys)


def test_what_needs_examples_refuses_a_surface(file, tmp_path, capsys):
    out = ["--out", str(tmp_path / "a.npz")]
    for arguments in (
        ["report"],
        ["data"],
        ["slice", *out],
        ["train", "--hidden", "3"],
        ["train", "--weights", out[1]],
    ):
        assert cli.main([*arguments, file]) == 2
        assert "is a surface" in capsys.readouterr().err
    with pytest.raises(ValueError, match="is a surface"):
        losslab.report(losslab.load(file))
    with pytest.raises(Refusal, match="A surface can be shown only"):
        lessonfile.from_document({"steps": [{"scene": {"surface": "ravine"}, "page": "workbench"}]}, tmp_path)
    assert cli.main(["train", "cat-car-frog", "--method", "newton"]) == 2


def test_python_gives_the_path_and_warns_of_a_blow_up():
    scene = losslab.scene(surface=RAVINE, optimizer={"method": "adam"})
    after = losslab.train(scene, step_size=0.03, iterations=20)
    assert after.path[-1].tolist() == after.W.ravel().tolist() == pytest.approx(TORCH["adam"])
    with pytest.warns(UserWarning, match="blows up"):
        losslab.train(scene, method="sgd")
