"""The two formats that store plain arrays: .npz and IDX."""

import gzip
import struct
import zipfile

import numpy as np
import pytest

from losslab.core.base.messages import Refusal
from losslab.core.io import scenefile
from losslab.core.scene.recipes import first_scene

COLOUR = np.random.default_rng(0).integers(256, size=(6, 5, 4, 3), dtype=np.uint8)
GREY = COLOUR[..., 0]
Y = np.array([0, 1, 2, 2, 1, 0], np.uint8)


@pytest.fixture
def saved(tmp_path, opened):
    def save_and_read(**arrays):
        np.savez_compressed(tmp_path / "a.npz", **arrays)
        return opened(tmp_path / "a.npz")

    return save_and_read


def test_keras_splits_come_training_first(saved, notes):
    dataset = saved(
        x_test=GREY[5:], y_test=Y[5:], X_val=GREY[3:5], y_val=Y[3:5], x_train=GREY[:3], y_train=Y[:3], extra=Y
    )
    assert np.array_equal(dataset.x, GREY[..., None])
    assert dataset.y.tolist() == Y.tolist()
    assert (np.flatnonzero(dataset.validation).tolist(), np.flatnonzero(dataset.test).tolist()) == ([3, 4], [5])
    assert "extra" in notes(dataset)


@pytest.mark.parametrize("x", [COLOUR, COLOUR.transpose(0, 3, 1, 2), np.asfortranarray(COLOUR), COLOUR.astype(">f8")])
@pytest.mark.parametrize("y", [Y, Y[:, None], np.eye(3)[Y], Y * 2.0 - 1, np.array(["a", "b", "c"])[Y]])
def test_any_arrangement_gives_the_same_pictures(saved, x, y):
    dataset = saved(X=x, y=y)
    assert np.array_equal(dataset.x, COLOUR)
    assert dataset.x.flags.c_contiguous
    assert dataset.y.tolist() == Y.tolist()


def test_a_flat_array_is_a_table_unless_it_is_mnist(saved):
    dataset = saved(x=GREY[:, 0], y=Y, classes=["p", "q", "r"])
    assert (dataset.x.dtype, dataset.features, dataset.classes) == (
        np.float64,
        ("x1", "x2", "x3", "x4"),
        ("p", "q", "r"),
    )
    assert saved(x=np.zeros((6, 784), np.uint8), y=Y).x.shape == (6, 28, 28, 1)


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"weights": Y}, "it has: weights"),
        ({"x": GREY, "y": Y[:5]}, r"does not fit “y” with shape \(5,\)"),
        ({"x": GREY, "y": Y.astype(object)}, "pickled"),
        ({"x": GREY, "y": Y / 2}, "0.5 is not a whole number"),
        ({"x": GREY, "y": Y * 0}, "two classes"),
        ({"x": GREY, "y": np.ones((6, 3))}, "one-hot"),
        ({"x": GREY[:0], "y": Y[:0]}, "no examples"),
        ({"x": [[1], [np.nan]], "y": [0, 1]}, "Example 2 holds a number that is not finite"),
        ({"x": np.zeros(1001), "y": np.arange(1001)}, "1,000 classes"),
        ({"x": np.zeros((6, 5, 5, 5)), "y": Y}, "neither a table nor pictures"),
    ],
)
def test_unusable_arrays_are_refused(saved, arrays, cause):
    with pytest.raises(Refusal, match=cause):
        saved(**arrays)


def test_a_cut_or_lying_npz_is_refused(tmp_path, opened, saved):
    saved(x=GREY, y=Y)
    path = tmp_path / "a.npz"
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(Refusal, match="damaged or incomplete"):
        opened(path)
    with zipfile.ZipFile(path, "w") as archive, archive.open("x.npy", "w") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "|u1", "fortran_order": False, "shape": (10**9, 10**6)})
    with pytest.raises(Refusal, match="x: It is cut short"):
        opened(path)


def idx(values, shape=None):
    shape = shape or values.shape
    return struct.pack(f">4B{len(shape)}I", 0, 0, 8, len(shape), *shape) + values.tobytes()


def write_mnist(folder, pack=bytes, ending="", prefix=""):
    for split, rows in {"train": slice(4), "t10k": slice(4, None)}.items():
        (folder / f"{prefix}{split}-images-idx3-ubyte{ending}").write_bytes(pack(idx(GREY[rows])))
        (folder / f"{prefix}{split}-labels.idx1-ubyte{ending}").write_bytes(pack(idx(Y[rows])))


@pytest.mark.parametrize(("pack", "ending"), [(bytes, ""), (gzip.compress, ".gz"), (bytes, ".gz")])
def test_any_idx_file_opens_its_whole_set(tmp_path, opened, saved, pack, ending):
    write_mnist(tmp_path, pack, ending)
    for path in [tmp_path, *tmp_path.iterdir()]:
        dataset = opened(path)
        assert dataset.checksum == saved(x=GREY, y=Y).checksum
        assert dataset.test.tolist() == [False] * 4 + [True] * 2


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("train-images-idx3-ubyte", idx(GREY[:4])[:-1], "cut short"),
        ("train-images-idx3-ubyte", gzip.compress(idx(GREY[:4]))[:-20], "cut short"),
        ("train-images-idx3-ubyte", idx(GREY, (4, 5, 4)), "longer than its header"),
        ("train-images-idx3-ubyte", idx(GREY, (2**31, 28, 28)), "the limit is"),
        ("t10k-images-idx3-ubyte", idx(GREY[:2, :3]), "differ in size"),
        ("train-labels.idx1-ubyte", idx(Y), "6 labels for 4 pictures"),
    ],
    ids=range(6),
)
def test_a_bad_idx_file_is_named(tmp_path, opened, name, content, cause):
    write_mnist(tmp_path)
    (tmp_path / name).write_bytes(content)
    with pytest.raises(Refusal, match=f"{name}: .*{cause}"):
        opened(tmp_path)


def test_idx_files_need_their_partners(tmp_path, opened, notes):
    write_mnist(tmp_path)
    (tmp_path / "t10k-labels.idx1-ubyte").unlink()
    assert "t10k-images-idx3-ubyte is left out" in notes(opened(tmp_path))
    with pytest.raises(Refusal, match="no partner"):
        opened(tmp_path / "t10k-images-idx3-ubyte")
    write_mnist(tmp_path, prefix="letters-")
    with pytest.raises(Refusal, match="several data sets"):
        opened(tmp_path)


def test_classes_with_one_name_stay_apart_and_their_scene_opens_again(saved, tmp_path):
    dataset = saved(x=GREY, y=Y, classes=["crane", "cat", "crane"])
    assert dataset.classes == ("crane", "cat", "crane (2)")
    scenefile.save(first_scene(dataset), tmp_path / "a.losslab")
    assert scenefile.load(tmp_path / "a.losslab").classes == dataset.classes
