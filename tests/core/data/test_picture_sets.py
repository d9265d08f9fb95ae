"""Picture sets as courses hand them out: their layouts, their zips and their kinds of number."""

import io
import struct
import zipfile
import zlib
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from losslab.core.base.messages import Refusal

ZIPS = Path(__file__).parent / "picture_sets"


def png(shade=0):
    Image.new("L", (4, 4), shade).save(content := io.BytesIO(), "PNG")
    return content.getvalue()


def lay_out(folder, names):
    for shade, name in enumerate(names):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(png(shade))
    return folder


def roles(dataset, names):
    """Say what became of each file, which is known by its shade."""
    found = ["-"] * len(names)
    for row, shade in enumerate(dataset.x[:, 0, 0, 0]):
        held = [part for part in ("validation", "test") if (flags := getattr(dataset, part)) is not None and flags[row]]
        found[shade] = ":".join([*held, dataset.classes[dataset.y[row]]])
    return dict(zip(names, found, strict=True))


def pets(folder, split=""):
    return {f"{folder}/{name}/1.png": split + name for name in ("cat", "dog")}


def named_pets(folder, pattern="{}.{}.png", split=""):
    return {folder + pattern.format(name, n): split + name for name in ("cat", "great_dane") for n in (1, 2)}


LAYOUTS = {
    "names beside test1": named_pets("train/") | {"test1/1.png": "-"},
    "names, unpacked twice": named_pets("train/train/") | {"test/test/1.png": "-"},
    "names beside another folder": named_pets("train/") | {"test/1.png": "-", "samples/1.png": "-"},
    "names beside predictions": named_pets("seg_train/") | {"seg_pred/1.png": "-"},
    "names in every split": named_pets("train/") | named_pets("val/", split="validation:") | {"test/test_1.png": "-"},
    "names alone": named_pets("", "{}_{}.png"),
    "names as Explorer numbers them": named_pets("images/", "{} ({}).png"),
    "folders before names": {f"{top}/{name}{n}.png": top for top in "ab" for name in "xy" for n in (1, 2)},
    "val/images": {"train/a/images/1.png": "a", "train/b/images/1.png": "b", "val/images/val_1.png": "-"},
    "test/unknown": pets("train") | pets("valid", "validation:") | {"test/unknown/1.png": "-"},
    "one class held out": pets("train") | {"test/Cat/more/1.png": "test:cat"},
    "seg_train": pets("seg_train/seg_train") | pets("seg_test/seg_test", "test:") | {"seg_pred/seg_pred/1.png": "-"},
    "training_set": pets("set/training_set") | pets("set/test_set", "test:") | {"set/single_prediction/1.png": "-"},
    "Images in each split": pets("Final_Training/Images") | pets("Final_Test/Images", "test:"),
    "TrainSet": pets("TrainSet") | pets("TestData", "test:"),
    "a second test folder": pets("train") | pets("test", "test:") | dict.fromkeys(pets("test2"), "-"),
    "Chinese": pets("训练数据") | pets("验证", "validation:") | pets("测试集", "test:") | {"预测/1.png": "-"},
    "a copy inside": pets("pets") | dict.fromkeys(pets("pets/pets"), "-"),
    "__MACOSX": pets("pets") | {"__MACOSX/pets/cat/._1.png": "-"},
    "a train among vehicles": {"train/1.png": "train", "train2/1.png": "train2", "bus/1.png": "bus"},
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_picture_gets_its_split_and_class(tmp_path, opened, layout):
    expected = LAYOUTS[layout]
    assert roles(opened(lay_out(tmp_path, expected)), expected) == expected


@pytest.mark.parametrize(
    "names",
    [
        ["train/1.png", "train/2.png", "test1/1.png"],
        ["train/train/1.png", "test/test/1.png"],
        ["train/images/1.png", "val/images/1.png"],
        ["训练/1.png", "测试/1.png"],
        ["IMG_1.png", "IMG_2.png", "DSC_1.png", "DSC_2.png"],
        ["train_1.png", "train_2.png", "test_1.png", "test_2.png"],
        ["a1.png", "a2.png", "b1.png", "b2.png", "holiday.png"],
    ],
)
def test_no_classes_are_invented(tmp_path, opened, names):
    with pytest.raises(Refusal, match="not sorted into classes"):
        opened(lay_out(tmp_path, names))


@pytest.mark.parametrize(
    ("name", "counts", "tested", "note"),
    [
        ("flat-train-and-test", {"red": 10, "blue": 10}, 0, "blue.0.png is of class “blue”"),
        ("unlabelled-val-folder", {"red": 10, "blue": 10}, 0, "(13): set/test/images/"),
        ("explorer-gbk-splitcat", {"cat": 12, "dog": 12}, 12, ""),
        ("finder-utf8-flat", {"狗": 6, "猫": 6}, 0, ""),
    ],
)
def test_sample_zips(opened, notes, name, counts, tested, note):
    dataset = opened(ZIPS / f"{name}.zip")
    assert Counter(dataset.classes[label] for label in dataset.y) == counts
    assert (0 if dataset.test is None else dataset.test.sum()) == tested
    assert note in notes(dataset) if note else not dataset.notes


@pytest.mark.parametrize(
    ("encoding", "train", "test", "classes"),
    [
        ("gbk", "训练集", "测试集", ["猫", "狗"]),
        ("gbk", "train", "test", ["貓", "狗"]),
        ("utf-8", "训练集", "测试集", ["猫", "狗"]),
        ("utf-8", "train", "test", ["café", "thé"]),
        ("cp437", "train", "test", ["Äpfel", "Möhren"]),
    ],
)
def test_a_zip_with_unmarked_names_reads_as_its_folder_does(tmp_path, opened, encoding, train, test, classes):
    class Unmarked(zipfile.ZipInfo):
        def _encodeFilenameFlags(self):
            return self.filename.encode(encoding), 0

    expected = {f"{top}/{name}/1.png": role + name for top, role in [(train, ""), (test, "test:")] for name in classes}
    with zipfile.ZipFile(tmp_path / "set.zip", "w") as archive:
        for shade, name in enumerate(expected):
            archive.writestr(Unmarked(name), png(shade))
    dataset = opened(tmp_path / "set.zip")
    assert roles(dataset, expected) == expected
    assert dataset.checksum == opened(lay_out(tmp_path / "set", expected)).checksum


def save(path, values):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(values).save(path)


@pytest.mark.parametrize(
    ("suffix", "dtype", "black", "white"),
    [
        ("png", np.uint16, 0, 255),
        ("png", np.uint16, 0, 4095),
        ("tif", np.uint16, 0, 1023),
        ("tif", np.uint16, 0, 65535),
        ("tif", np.int32, 0, 255),
        ("tif", np.int32, -1000, 3000),
        ("tif", np.int32, 0, 10**9),
        ("tif", np.float32, 0, 1e-4),
        ("tif", np.float32, 0, 1),
        ("tif", np.float32, 0, 3),
        ("tif", np.float32, -1, 1),
        ("tif", np.float32, -90, -10),
        ("tif", np.float32, 0, 5000),
    ],
)
def test_wide_numbers_share_one_scale(tmp_path, opened, suffix, dtype, black, white):
    shades = np.array([[[0, 51, 255]], [[0, 1, 0]]])
    for name, values in zip("ab", black + shades / 255 * (white - black), strict=True):
        save(tmp_path / name / f"1.{suffix}", (values if dtype == np.float32 else values.round()).astype(dtype))
    assert np.array_equal(opened(tmp_path).x[..., 0], shades)


def test_gaps_and_test_pictures_do_not_set_the_scale(tmp_path, opened, notes):
    rows = {"train/a": [np.nan, 100, 500], "train/b": [-3.4e38, np.inf, 200], "test/a": [0, 100, 9000]}
    for name, row in rows.items():
        save(tmp_path / name / "1.tif", np.array([row], np.float32))
    dataset = opened(tmp_path)
    assert dataset.x[:, 0, :, 0].tolist() == [[0, 51, 255], [0, 0, 102], [0, 51, 255]]
    assert "from 0 to 500 were scaled" in notes(dataset)


@pytest.mark.parametrize(("stored", "shown"), [((4000, 800, 0), [255, 51, 0]), ((65535, 511, 0), [255, 1, 0])])
def test_16_bit_colour(tmp_path, opened, stored, shown):
    chunks = [b"IHDR" + struct.pack(">IIBBBBB", 1, 1, 16, 2, 0, 0, 0)]
    chunks += [b"IDAT" + zlib.compress(struct.pack(">B3H", 0, *stored)), b"IEND"]
    body = b"".join(struct.pack(">I", len(each) - 4) + each + struct.pack(">I", zlib.crc32(each)) for each in chunks)
    for name in "ab":
        (tmp_path / name).mkdir()
        (tmp_path / name / "1.png").write_bytes(b"\x89PNG\r\n\x1a\n" + body)
    assert opened(tmp_path).x[0, 0, 0].tolist() == shown


@pytest.mark.parametrize("compression", [None, "zlib"])
@pytest.mark.parametrize("byteorder", "<>")
@pytest.mark.parametrize(
    ("dtype", "white", "channels"), [("f4", 5, 1), ("i2", 5000, 1), ("i4", 5000, 1), ("u2", 5000, 1), ("u2", 5000, 3)]
)
def test_tiffs_from_another_writer(tmp_path, opened, dtype, white, channels, byteorder, compression):
    tifffile = pytest.importorskip("tifffile")
    shades = np.random.default_rng(0).choice([0, 51, 102, 255], (6, 5, channels))
    for name in "ab":
        (tmp_path / name).mkdir()
        values = (shades * white // 255).astype(dtype).squeeze()
        tifffile.imwrite(tmp_path / name / "1.tif", values, byteorder=byteorder, compression=compression)
    assert np.array_equal(opened(tmp_path).x[0], shades)
