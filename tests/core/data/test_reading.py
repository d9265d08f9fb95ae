import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from losslab.core.base.messages import Refusal
from losslab.core.data.dataset import Source
from losslab.core.data.reading import GENERATED, NAMED, read
from losslab.core.data.summary import summary_numbers, summary_text


@pytest.mark.parametrize(
    ("name", "shape", "classes"),
    [
        ("fashion-mnist", (12_000, 28, 28, 1), 10),
        ("digits", (1797, 8, 8, 1), 10),
        ("iris", (150, 4), 3),
        ("wine", (178, 13), 3),
    ],
)
def test_bundled_sets_are_whole_and_credited(name, shape, classes, notes):
    dataset = read(Source(name=name))
    assert (dataset.x.shape, len(dataset.classes), dataset.title) == (shape, classes, str(NAMED[name]))
    assert "MIT licence" in notes(dataset) or "CC BY 4.0" in notes(dataset)


def test_fashion_mnist_keeps_its_own_balanced_test_set():
    dataset = read(Source(name="fashion-mnist"))
    assert dataset.test.tolist() == [False] * 10_000 + [True] * 2_000
    assert np.bincount(dataset.y[dataset.test]).tolist() == [200] * 10
    assert "2,000 are set aside for testing" in summary_text(dataset)


def test_the_summary_of_iris():
    dataset = read(Source(name="iris"))
    numbers = summary_numbers(dataset)
    assert (numbers["examples"], numbers["features"]) == (150, 4)
    assert numbers["classes"] == {"setosa": 50, "versicolor": 50, "virginica": 50}
    assert numbers["means"] == pytest.approx([5.8433, 3.0573, 3.758, 1.1993], abs=1e-4)
    assert "petal width (cm)" in summary_text(dataset)


@pytest.mark.parametrize("name", GENERATED)
def test_generated_sets_follow_their_settings(name):
    source = Source(name=name, count=60)
    dataset = read(source)
    assert dataset.x.shape == ((60, 24, 24, 3) if name == "stripes" else (60, 2))
    assert np.ptp(np.bincount(dataset.y)) == 0
    assert read(source).checksum == dataset.checksum
    assert read(replace(source, seed=1)).checksum != dataset.checksum
    noise = dataset.x.astype(float) - read(replace(source, noise=0)).x
    assert noise.std() == pytest.approx(25.5 if dataset.has_pictures else 0.1, rel=0.25)


def test_generated_sets_never_change_so_that_saved_scenes_reopen():
    assert read(Source(name="xor")).checksum.startswith("9d866aef")
    assert read(Source(name="spirals")).checksum.startswith("1e760155")


def test_xor_is_xor():
    dataset = read(Source(name="xor", noise=0))
    assert ((dataset.x.prod(axis=1) < 0) == dataset.y).all()


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (Source(name="irises"), "Choose from: fashion-mnist"),
        (Source(name="xor", count=1), "count"),
        (Source(name="xor", noise=float("nan")), "noise"),
        (Source(Path("nowhere.csv")), "nowhere.csv: "),
    ],
)
def test_bad_sources_are_refused(source, cause):
    with pytest.raises(Refusal, match=cause):
        read(source)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", b"", "empty"),
        ("a.dat", b"\1\0\2" * 9, "not a table"),
        ("a.png", b"\x89PNG\0", "single picture"),
        ("a.csv", b"a,\0b", "NUL"),
    ],
)
def test_wrong_files_are_refused(tmp_path, opened, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(Refusal, match=f"{name}: .*{cause}"):
        opened(tmp_path / name)


def test_the_source_becomes_absolute(tmp_path, monkeypatch, opened):
    np.savez(tmp_path / "a.npz", x=np.eye(2), y=[0, 1])
    monkeypatch.chdir(tmp_path)
    assert opened(Path("a.npz")).source.path == tmp_path.resolve() / "a.npz"


@pytest.mark.parametrize("reason", [ValueError("stop"), OSError("stop"), Refusal("stop"), EOFError()])
def test_cancelling_passes_through_untouched(reason):
    def cancel(share):
        if share > 0.3:
            raise reason

    with pytest.raises(type(reason)) as caught:
        read(Source(name="fashion-mnist"), cancel)
    assert caught.value is reason


def test_progress_rises_from_nothing_to_all():
    shares = []
    read(Source(name="fashion-mnist"), shares.append)
    assert shares == sorted(shares)
    assert (shares[0], shares[-1]) == (0, 1)
    assert len(set(shares)) > 5


def test_importing_loads_no_reader():
    script = "import sys, losslab.core.data.reading; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"PIL", "charset_normalizer", "python_calamine", "tarfile", "urllib.request"} & set(loaded)
