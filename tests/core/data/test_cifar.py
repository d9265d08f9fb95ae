import gzip
import pickle
import shutil
import struct
import tarfile

import numpy as np
import pytest

from losslab.core.base.messages import Refusal
from losslab.core.data.formats import cifar

X = np.random.default_rng(0).integers(256, size=(21, 32, 32, 3), dtype=np.uint8)
Y = np.arange(21) % 10
NAMES = [f"thing {number}" for number in range(10)]
ROWS = X.transpose(0, 3, 1, 2).reshape(21, -1)
BATCHES = dict(zip(cifar.BATCHES[10], np.split(np.arange(21), [3, 7, 9, 14, 17]), strict=True))


def python2_pickle(rows, labels):
    """The bytes that Python 2.7 wrote for the official files."""

    def text(content):
        return b"T" + struct.pack("<i", len(content)) + content

    dtype = (
        b"cnumpy\ndtype\n"
        + text(b"u1")
        + b"K\0K\1\x87R(K\3"
        + text(b"|")
        + b"NNNJ\xff\xff\xff\xffJ\xff\xff\xff\xffK\0tb"
    )
    array = b"cnumpy.core.multiarray\n_reconstruct\ncnumpy\nndarray\nK\0\x85" + text(b"b") + b"\x87R"
    array += b"(K\1K" + bytes([len(rows)]) + b"M\0\x0c\x86" + dtype + b"\x89" + text(rows.tobytes()) + b"tb"
    numbers = b"](" + b"".join(b"K" + bytes([label]) for label in labels) + b"e"
    return b"\x80\2}(" + text(b"data") + array + text(b"labels") + numbers + b"u."


def write_cifar10(folder, layout):
    folder.mkdir()
    for name, rows in BATCHES.items():
        if layout == "binary":
            np.column_stack([Y[rows].astype(np.uint8), ROWS[rows]]).tofile(folder / f"{name}.bin")
        elif layout == "python 2":
            (folder / name).write_bytes(python2_pickle(ROWS[rows], Y[rows].tolist()))
        else:
            (folder / name).write_bytes(pickle.dumps({b"data": ROWS[rows], b"labels": Y[rows].tolist()}, layout))
    if layout == "binary":
        (folder / "batches.meta.txt").write_text("\n".join(NAMES) + "\n\n")
    else:
        (folder / "batches.meta").write_bytes(pickle.dumps({"label_names": NAMES}))
    (folder / "readme.html").write_text("<html>")
    return folder


def packed(folder):
    """Archives hold their batches in no particular order."""
    path = folder.parent / "set.tar.gz"
    with tarfile.open(path, "w:gz") as archive:
        for file in sorted(folder.iterdir(), reverse=True):
            archive.add(file, f"{folder.name}/{file.name}")
    return path


@pytest.mark.parametrize("layout", ["binary", "python 2", 2, 4, 5])
def test_cifar10_opens_the_same_from_anywhere(tmp_path, opened, layout):
    folder = write_cifar10(tmp_path / "cifar-10-batches", layout)
    zipped = tmp_path / shutil.make_archive(str(tmp_path / "set"), "zip", folder)
    for path in [folder, tmp_path, packed(folder), zipped, *folder.iterdir()]:
        dataset = opened(path)
        assert np.array_equal(dataset.x, X)
        assert (dataset.y.tolist(), list(dataset.classes)) == (Y.tolist(), NAMES)
        assert dataset.test.tolist() == [False] * 17 + [True] * 4


@pytest.mark.parametrize("binary", [True, False])
def test_cifar100_uses_the_fine_labels(tmp_path, opened, binary):
    folder, names, fine = tmp_path / "set", [f"fine{number}" for number in range(100)], Y * 11
    folder.mkdir()
    for name, rows in {"train": slice(15), "test": slice(15, None)}.items():
        if binary:
            np.column_stack([Y[rows] % 2, fine[rows], ROWS[rows]]).astype(np.uint8).tofile(folder / f"{name}.bin")
            (folder / "fine_label_names.txt").write_text("\n".join(names))
        else:
            batch = {"data": ROWS[rows], "fine_labels": fine[rows].tolist(), "coarse_labels": (Y[rows] % 2).tolist()}
            (folder / name).write_bytes(pickle.dumps(batch))
            (folder / "meta").write_bytes(pickle.dumps({"fine_label_names": names}))
    for path in [folder, packed(folder), *folder.iterdir()]:
        dataset = opened(path)
        assert np.array_equal(dataset.x, X)
        assert [dataset.classes[label] for label in dataset.y] == [names[label] for label in fine]
        assert (dataset.title, dataset.test.sum()) == ("CIFAR-100", 6)


def test_a_lone_batch_opens_by_itself(tmp_path, opened, notes):
    shutil.copy(write_cifar10(tmp_path / "set", "binary") / "test_batch.bin", tmp_path)
    dataset = opened(tmp_path / "test_batch.bin")
    assert np.array_equal(dataset.x, X[17:])
    assert (dataset.classes, dataset.test) == (("airplane", "horse", "ship", "truck"), None)
    assert "data_batch_5" in notes(dataset)


def test_more_pictures_than_usual_fit(tmp_path, opened, monkeypatch):
    monkeypatch.setattr(cifar, "USUAL_COUNT", 5)
    assert np.array_equal(opened(packed(write_cifar10(tmp_path / "set", "binary"))).x, X)


def test_a_pickle_cannot_run_code(tmp_path, opened):
    (tmp_path / "data_batch_1").write_bytes(b"cos\nmkdir\n(V" + (tmp_path / "ran").as_posix().encode() + b"\ntR.")
    with pytest.raises(Refusal, match=r"os\.mkdir"):
        opened(tmp_path / "data_batch_1")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "content", [[1], {"data": ROWS}, {"data": ROWS, "labels": [1]}, {"data": np.array([None]), "labels": [1]}]
)
def test_other_pickles_are_refused(tmp_path, opened, content):
    (tmp_path / "model.pkl").write_bytes(pickle.dumps(content))
    with pytest.raises(Refusal, match=r"model\.pkl"):
        opened(tmp_path / "model.pkl")


@pytest.mark.parametrize("layout", ["binary", "python 2"])
def test_a_cut_batch_or_archive_is_refused(tmp_path, opened, layout):
    folder = write_cifar10(tmp_path / "set", layout)
    archive = packed(folder)
    whole = archive.read_bytes()
    for size in (30, 600, len(whole) // 2, len(whole) - 4):
        archive.write_bytes(whole[:size])
        with pytest.raises(Refusal, match=r"cut short|incomplete"):
            opened(archive)
    (batch,) = folder.glob("data_batch_2*")
    batch.write_bytes(batch.read_bytes()[:-100])
    with pytest.raises(Refusal, match=r"data_batch_2.*(cut short|incomplete)"):
        opened(folder)


def test_a_flipped_bit_in_an_archive_is_noticed(tmp_path, opened):
    archive = packed(write_cifar10(tmp_path / "set", "binary"))
    content = bytearray(gzip.compress(gzip.decompress(archive.read_bytes()), compresslevel=0))
    content[content.index(ROWS[5, :20].tobytes())] ^= 1
    archive.write_bytes(content)
    with pytest.raises(Refusal, match="damaged"):
        opened(archive)


def test_a_huge_archive_is_refused_by_its_header(tmp_path, opened):
    entry = tarfile.TarInfo("data_batch_1.bin")
    entry.size = 3073 * 2_000_000
    (tmp_path / "a.tar.gz").write_bytes(gzip.compress(entry.tobuf() + bytes(9000)))
    with pytest.raises(Refusal, match="the limit is"):
        opened(tmp_path / "a.tar.gz")


def test_other_binary_files_are_refused(tmp_path, opened):
    (tmp_path / "a.bin").write_bytes(b"\xc8" * 3073)
    with pytest.raises(Refusal, match="label 200"):
        opened(tmp_path / "a.bin")
