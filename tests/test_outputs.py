"""No output replaces an input or another output, and that is known before the work starts."""

import errno
import json
import os
import struct
from pathlib import Path

import numpy as np
import pytest
from disks import needs_links
from PIL import Image

from losslab.cli import main
from losslab.core.base.files import write_atomically
from losslab.core.base.messages import Refusal
from losslab.core.io import presets, scenefile
from losslab.core.io.opening import open_scene
from losslab.core.teaching.lessons import authoring, lessonfile
from losslab.core.training import fit


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    x, y = rng.integers(256, size=(20, 4, 4), dtype=np.uint8), np.arange(20, dtype=np.uint8) % 2
    np.savez("data.npz", x=x, y=y)
    Path("scene.losslab").write_text('{"data": "data.npz"}')
    for folder in ("pictures/0", "pictures/1", "idx", "cifar"):
        Path(folder).mkdir(parents=True)
    for number, (picture, label) in enumerate(zip(x, y, strict=True)):
        Image.fromarray(picture).save(f"pictures/{label}/{number}.png")
    Path("idx/train-images-idx3-ubyte").write_bytes(struct.pack(">4I", 0x803, *x.shape) + x.tobytes())
    Path("idx/train-labels-idx1-ubyte").write_bytes(struct.pack(">2I", 0x801, len(y)) + y.tobytes())
    for name in ("data_batch_1.bin", "test_batch.bin"):
        Path("cifar", name).write_bytes(np.column_stack([y, rng.integers(256, size=(20, 3072), dtype=np.uint8)]).data)
    if os.name != "nt":
        Path("soft.npz").symlink_to("data.npz")
        Path("soft.losslab").symlink_to("data.npz")
        Path("sheet-key.pdf").symlink_to("sheet.pdf")
        Path("elsewhere").symlink_to("pictures")
    os.link("data.npz", "hard.npz")
    os.link("pictures/1/1.png", "hard.png")


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("slice scene.losslab --out data.npz", "data set itself"),
        ("slice data.npz --out data.npz", "data set itself"),
        pytest.param("slice scene.losslab --out soft.npz", "data set itself", marks=needs_links),
        ("slice scene.losslab --out hard.npz", "data set itself"),
        pytest.param("train scene.losslab --out soft.losslab", "data set itself", marks=needs_links),
        ("train scene.losslab --weights scene.losslab", "a scene or a lesson"),
        ("train data.npz --out new.losslab --weights idx/../new.losslab", "the same file"),
        ("train idx/train-images-idx3-ubyte --weights idx/train-labels-idx1-ubyte", "data set itself"),
        ("train cifar/data_batch_1.bin --weights cifar/test_batch.bin", "data set itself"),
        ("render pictures --out pictures/0/0.png", "data set itself"),
        pytest.param("render pictures --out elsewhere/0/0.png", "data set itself", marks=needs_links),
        ("render pictures --out hard.png", "data set itself"),
        ("render pictures --out pictures/0/new.PNG", "one of the data set's pictures"),
        pytest.param("worksheet --out sheet.pdf", "the same file", marks=needs_links),
        ("train data.npz --weights idx", "not a file"),
        ("train data.npz --weights missing/w.npz", "no such folder"),
        ("train data.npz --penalty max_norm --lambda 1", "--lambda does nothing"),
        ("data scene.losslab --label kind", "--label is for a table"),
    ],
)
def test_a_command_is_refused_before_its_work(command, cause, capsys, monkeypatch):
    monkeypatch.setattr(fit, "fit", lambda *_: pytest.fail("it trained"))
    before = contents()
    assert main(command.split()) == 2
    assert cause in capsys.readouterr().err
    assert contents() == before


def test_a_scene_is_saved_over_itself_and_an_old_output_is_replaced():
    for steps in (3, 6):
        assert main(["train", "scene.losslab", "--iterations=3", "--out=scene.losslab", "--weights=w.npz"]) == 0
        scene = scenefile.load(Path("scene.losslab"))
        with np.load("w.npz") as weights:
            assert scene.run.steps == steps and np.array_equal(weights["W"], scene.W)


def test_only_a_lesson_is_saved_over_a_lesson():
    path = Path("a.losslesson")
    path.write_text('{"steps": [{"title": "A"}]}')
    authoring.save(lessonfile.load(path).document | {"title": "B"}, path)
    with pytest.raises(Refusal, match="a scene or a lesson"):
        scenefile.save(presets.preset("overflow"), path)
    assert lessonfile.load(path).document["title"] == "B"


def test_data_stays_guarded_after_an_editor_has_rewritten_it():
    open_scene("data.npz")
    Path("new").write_bytes(b"edited")
    Path("new").replace("data.npz")
    with pytest.raises(Refusal, match="data set itself"):
        write_atomically(Path("data.npz"), b"")


def test_what_is_not_data_can_be_written_beside_it():
    open_scene("pictures")
    for name in ("pictures/page.png", "pictures/page.png", "pictures/0/notes.csv"):
        write_atomically(Path(name), b"new")
        assert Path(name).read_bytes() == b"new"


def test_results_and_weights_outlive_a_scene_that_cannot_be_saved(capsys, monkeypatch):
    def full(*_):
        raise Refusal(os.strerror(errno.ENOSPC))

    monkeypatch.setattr(scenefile, "write_atomically", full)
    assert main(["train", "data.npz", "--iterations=3", "--json", "--out=a.losslab", "--weights=w.npz"]) == 2
    printed = capsys.readouterr()
    assert json.loads(printed.out)["steps"] == 3 and os.strerror(errno.ENOSPC) in printed.err
    assert Path("w.npz").exists()


def test_choices_are_taken_in_any_case():
    main(["train", "data.npz", "--loss=SVM", "--method=Adam", "--penalty=L1", "--iterations=1", "--out=a.losslab"])
    scene = scenefile.load(Path("a.losslab"))
    assert (scene.objective.loss, scene.objective.penalty, scene.optimizer.method) == ("svm", "l1", "adam")
