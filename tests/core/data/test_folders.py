import shutil

import numpy as np
import pytest
from PIL import ExifTags, Image

from losslab.core.base.messages import Refusal


def put(folder, name, colour="red", size=(8, 8), mode="RGB"):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    Image.new(mode, size, colour).save(folder / name)


def test_every_kind_of_picture_keeps_its_colour(tmp_path, opened, notes):
    put(tmp_path, "cat/1.PNG", (10, 20, 30))
    put(tmp_path, "cat/2.png", 99, mode="L")
    put(tmp_path, "cat/3.png", (0, 0, 0, 0), mode="RGBA")
    put(tmp_path, "dog/4.png", 100 * 257, mode="I;16")
    put(tmp_path, "dog/more/5.bmp", (1, 2, 3), size=(50, 20))
    put(tmp_path, "cover.png")
    for name in ("cat/broken.jpg", "cat/notes.txt", "cat/._1.png"):
        (tmp_path / name).write_text("no picture")
    dataset = opened(tmp_path)
    assert dataset.x.shape == (5, 8, 8, 3)
    assert dataset.x[:, 4, 4].tolist() == [[10, 20, 30], [99] * 3, [255] * 3, [100] * 3, [1, 2, 3]]
    assert (dataset.classes, dataset.y.tolist(), dataset.test) == (("cat", "dog"), [0, 0, 0, 1, 1], None)
    for expected in ("8 × 8 pixels: 1.", "(1): cat/broken.jpg", "(2): cat/notes.txt, cover.png"):
        assert expected in notes(dataset)


def test_phone_photos_are_upright_and_small(tmp_path, opened):
    photo = Image.new("RGB", (400, 200), "black")
    photo.paste("white", (0, 0, 200, 200))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6  # the left edge is the top
    for name in "ab":
        (tmp_path / name).mkdir()
        photo.save(tmp_path / name / "1.jpg", exif=exif)
    x = opened(tmp_path).x
    assert x.shape == (2, 64, 32, 1)
    assert x[:, :28].min() > 240
    assert x[:, 36:].max() < 15


@pytest.mark.parametrize("packing", [None, "zip", "gztar"])
def test_split_folders_set_pictures_aside(tmp_path, opened, packing):
    path = tmp_path / "download"
    for shade, name in enumerate(["Train/10", "Train/2", "val/2", "test/10"]):
        put(path, f"pets/{name}/a.png", shade, mode="L")
    if packing:
        path = tmp_path / shutil.make_archive(str(tmp_path / "pets"), packing, path)
    dataset = opened(path)
    assert np.array_equal(dataset.x[:, 0, 0], [[0], [1], [2], [3]])
    assert (dataset.classes, dataset.y.tolist()) == (("2", "10"), [1, 0, 0, 1])
    assert (np.flatnonzero(dataset.validation).tolist(), np.flatnonzero(dataset.test).tolist()) == ([2], [3])


def test_a_train_may_be_a_class(tmp_path, opened):
    put(tmp_path, "train/a.png")
    put(tmp_path, "bus/a.png")
    assert opened(tmp_path).classes == ("bus", "train")


def test_classes_may_mention_training_and_testing(tmp_path, opened):
    put(tmp_path, "test tube/a.png")
    put(tmp_path, "toy train/a.png")
    put(tmp_path, "cup/a.png")
    assert opened(tmp_path).classes == ("cup", "test tube", "toy train")


def test_unlabelled_test_pictures_are_left_out(tmp_path, opened, notes):
    for name in ("train/cat/a.png", "train/dog/a.png", "test/1.png"):
        put(tmp_path, name)
    dataset = opened(tmp_path)
    assert (dataset.classes, dataset.test) == (("cat", "dog"), None)
    assert "test/1.png" in notes(dataset)


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        ([], "one folder for each class"),
        (["a.png"], "one folder for each class"),
        (["train/a.png", "test/a.png"], "one folder for each class"),
        (["cat/a.png"], "two classes"),
    ],
)
def test_folders_without_classes_are_refused(tmp_path, opened, names, cause):
    for name in names:
        put(tmp_path, name)
    with pytest.raises(Refusal, match=cause):
        opened(tmp_path)


def test_folders_that_differ_in_case_are_one_class(tmp_path, opened, notes):
    for name in ("train/cat", "train/dog", "test/Cat", "test/DOG"):
        put(tmp_path, f"{name}/a.png")
    dataset = opened(tmp_path)
    assert (dataset.classes, dataset.y.tolist()) == (("cat", "dog"), [0, 1, 0, 1])
    assert "Cat → cat" in notes(dataset)


def test_files_left_out_are_noted_first(tmp_path, opened):
    put(tmp_path, "cat/a.png")
    put(tmp_path, "dog/a.png", size=(20, 9))
    for name in ("cat/broken.jpg", "cat/notes.txt"):
        (tmp_path / name).write_text("no picture")
    assert ["left out" in str(note) for note in opened(tmp_path).notes] == [True, True, False]
