"""Students get the data in use, with the same numbers, and nothing else of the author's."""

import base64
import io
import json
import shutil
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from losslab.core.base.messages import Refusal
from losslab.core.data.dataset import Source
from losslab.core.data.reading import read
from losslab.core.io import scenefile
from losslab.core.io.reference import Search
from losslab.core.teaching.lessons import lessonfile, packing

RNG = np.random.default_rng(0)
X, Y = RNG.normal(size=(40, 2)) * [1e-3, 1e5], np.arange(40) % 2
PICTURES = RNG.integers(0, 256, (40, 8, 8), np.uint8)
ROWS = [["name", "email", "a", "b", "split", "label"]] + [
    [
        f"SECRET {i}",
        f"SECRET{i}@example.org",
        *X[i].tolist(),
        ("train", "test", "val", "train", "train")[i % 5],
        "猫狗"[Y[i]],
    ]
    for i in range(40)
]


def table(folder):
    (folder / "marks.csv").write_text("\n".join(",".join(map(str, row)) for row in ROWS), "utf-8")
    return "marks.csv"


def workbook(folder):
    from openpyxl import Workbook

    book = Workbook()
    for row in ROWS:
        book.active.append(row)
    book.create_sheet("SECRET").append(["SECRET"])
    book.save(folder / "marks.xlsx")
    return "marks.xlsx"


def arrays(folder):
    np.savez(folder / "a.npz", x_train=X[:30], y_train=Y[:30], x_test=X[30:], y_test=Y[30:], SECRET=["SECRET"])
    return "a.npz"


def pictures(folder):
    for i, picture in enumerate(PICTURES):
        (folder / "pets" / "ab"[Y[i]]).mkdir(parents=True, exist_ok=True)
        Image.fromarray(picture).save(folder / "pets" / "ab"[Y[i]] / f"SECRET{i}.png")
    (folder / "pets" / "SECRET.txt").write_text("SECRET")
    return "pets"


def archive(folder):
    return shutil.make_archive(folder / "pets", "zip", folder / pictures(folder))


def one_idx_file(folder):
    for name, values in (("train-images-idx3-ubyte", PICTURES), ("train-labels-idx1-ubyte", Y.astype(np.uint8))):
        header = bytes([0, 0, 8, values.ndim]) + np.array(values.shape, ">u4").tobytes()
        (folder / name).write_bytes(header + values.tobytes())
    return "train-images-idx3-ubyte"


def one_cifar_batch(folder):
    for name in ("data_batch_1.bin", "test_batch.bin"):
        (folder / name).write_bytes(np.column_stack([Y, RNG.integers(0, 256, (40, 3072))]).astype(np.uint8).tobytes())
    return "data_batch_1.bin"


@pytest.fixture
def desk(tmp_path):
    (tmp_path / "SECRET" / "desk").mkdir(parents=True)
    return tmp_path / "SECRET" / "desk"


def lesson_on(folder, *scenes):
    return lessonfile.from_document({"steps": [{"scene": scene, "set": {"descend": 3}} for scene in scenes]}, folder)


def received(path):
    return packing.unpacked(lessonfile.load(path), path.parent / "cache")


def all_that_is_in(path):
    document = json.loads(path.read_text("utf-8"))
    found = []
    for text in document.pop("files").values():
        with zipfile.ZipFile(io.BytesIO(base64.b64decode(text))) as packed:
            found += [name.encode() + packed.read(name).replace(b"\0", b"") for name in packed.namelist()]
    return b"".join([json.dumps(document).encode(), *found])


@pytest.mark.parametrize("make", [table, workbook, arrays, pictures, archive, one_idx_file, one_cifar_batch])
def test_students_get_the_same_numbers_and_nothing_else(make, desk, tmp_path):
    by_hand = {"data": str(make(desk))}
    lesson = lesson_on(desk, by_hand, scenefile.to_document(scenefile.from_document(by_hand, Search(desk))))
    own = [step.start(Search(desk)) for step in lesson.steps]
    handout, path = packing.pack(lesson), tmp_path / "given.losslesson"
    handout.write(path)
    shutil.rmtree(desk)
    assert len(handout.data) == 1 and b"SECRET" not in all_that_is_in(path)
    for mine, step in zip(own, received(path).steps, strict=True):
        theirs = step.start(Search(tmp_path))
        assert (theirs.title, theirs.classes, theirs.examples.features) == (
            mine.title,
            mine.classes,
            mine.examples.features,
        )
        assert np.array_equal(theirs.W, mine.W) and mine.W.any() and theirs.result.total == mine.result.total
        assert [part.tolist() for part in theirs.data.parts] == [part.tolist() for part in mine.data.parts]


def test_each_step_keeps_its_own_columns(desk, tmp_path):
    scenes = [{"data": {"path": table(desk), "label": "label", "columns": [name]}} for name in "ab"]
    packing.pack(lesson_on(desk, *scenes)).write(tmp_path / "a.losslesson")
    got = [step.start(Search()).data.dataset.x[:, 0] for step in received(tmp_path / "a.losslesson").steps]
    assert np.array_equal(np.column_stack(got), X)


@pytest.mark.parametrize("name", ["../notes.txt", "missing.csv"])
def test_a_file_that_does_not_load_is_not_packed(desk, name):
    (desk.parent / "notes.txt").write_text("My own notes")
    with pytest.raises(Refusal, match=r"step 1: .*(notes|missing)"):
        packing.pack(lesson_on(desk, {"data": name}))


def test_large_data_goes_beside_the_lesson_and_is_as_bare(desk, tmp_path, monkeypatch):
    monkeypatch.setattr(packing, "MOST_PACKED", 100)
    handout = packing.pack(lesson_on(desk, {"data": table(desk)}))
    handout.write(tmp_path / "a.losslesson")
    (beside,) = tmp_path.glob("*.npz")
    assert beside.name == handout.apart[0].name and "SECRET" not in (tmp_path / "a.losslesson").read_text("utf-8")
    assert received(tmp_path / "a.losslesson").steps[0].start(Search(tmp_path)).examples.features == ("a", "b")


def test_what_would_not_open_the_same_is_refused(desk, monkeypatch):
    with pytest.raises(Refusal, match=r"Students could not open.*no answer"):
        packing.pack(lessonfile.from_document({"steps": [{"question": {"ask": "?", "answer": "loss[7]"}}]}, desk))
    whole = packing._as_npz
    monkeypatch.setattr(packing, "_as_npz", lambda dataset: whole(replace(dataset, test=None)))
    with pytest.raises(Refusal, match="does not come back the same"):
        packing.pack(lesson_on(desk, {"data": table(desk)}))


def test_the_data_is_not_replaced_by_the_lesson(desk):
    source = desk / table(desk)
    before = source.read_bytes()
    with pytest.raises(Refusal):
        packing.pack(lesson_on(desk, {"data": source.name})).write(source)
    assert source.read_bytes() == before


@pytest.mark.parametrize("splits", [["train"], ["spare"] * 40])
def test_damaged_splits_are_refused(desk, splits):
    np.savez(desk / "a.npz", x=X, y=Y, losslab_split=splits)
    with pytest.raises(Refusal, match="losslab_split"):
        read(Source(desk / "a.npz"))
