"""Whatever is saved opens again with the same numbers: at any size, through links, and under any name."""

import io
import json
import os
import sys
import unicodedata
import zipfile
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from disks import needs_links
from mutation import spoilt_bytes

from losslab.core.base import jsonfile
from losslab.core.base.messages import Refusal
from losslab.core.io import archivefile, presets
from losslab.core.io.opening import open_scene
from losslab.core.io.scenefile import from_document, load, save, to_document
from losslab.core.scene import layers
from losslab.core.scene.edits import set_optimizer
from losslab.core.training import fit

DECOMPOSED = unicodedata.normalize("NFD", "café")


def on_table(path, heading="size"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"{heading},kind\n" + "".join(f"{i % 7}.5,{'ab'[i % 2]}\n" for i in range(30)), "utf-8")
    return open_scene(str(path))


def assert_same(one, other):
    assert to_document(one) == to_document(other)
    assert one.result.total == other.result.total


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.losslab"


def test_a_trained_network_too_large_for_json_is_kept_exactly(path, monkeypatch):
    monkeypatch.setattr(jsonfile, "MOST_BYTES", 1_000_000)
    scene = layers.set_hidden(layers.with_hidden(open_scene("digits"), 3000), batch_norm=True)
    scene = fit.fit(set_optimizer(scene, iterations=2)).scene
    save(scene, path)
    assert_same(load(path), scene)
    with np.load(path) as archive:
        assert archive["hidden.W"].dtype == np.float32 and np.array_equal(archive["hidden.W"], scene.model.first.W)


@pytest.mark.parametrize("name", [*presets.PRESETS, "scores"])
def test_both_forms_hold_the_same_scene(path, name, monkeypatch):
    many = {"scores": [[i, 0.1] for i in range(120)], "y": [0] * 120}
    scene = from_document(many) if name == "scores" else presets.preset(name)
    save(scene, path)
    assert json.loads(path.read_bytes())["format"] == 2
    as_text = load(path)
    monkeypatch.setattr(archivefile, "MOST_AS_TEXT", 0)
    save(scene, path)
    assert zipfile.is_zipfile(path)
    assert_same(load(path), as_text)
    assert np.array_equal(as_text.W, scene.W)


def zipped(path, W, /, **keys):
    matrix = io.BytesIO()
    np.save(matrix, W)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("scene.json", json.dumps({"x": [[1, 2]], "y": [0]} | keys))
        archive.writestr("W.npy", matrix.getvalue())


@pytest.mark.parametrize(
    ("W", "keys", "cause"),
    [
        (np.array([[1, 2], [3, np.nan]]), {}, r'"W\[1\]\[1\]" must be a finite'),
        (np.ones((2, 3)), {}, "must have length 2"),
        (np.ones(2), {}, "one matrix"),
        (np.array([["a"]]), {}, "one matrix"),
        (np.array([[None]]), {}, "damaged"),
        (np.ones((2, 2)), {"W": [[1, 2], [3, 4]]}, "given twice"),
    ],
)
def test_a_bad_matrix_is_refused(path, W, keys, cause):
    zipped(path, W, **keys)
    with pytest.raises(Refusal, match=cause):
        load(path)


def test_damage_to_a_zip_never_changes_a_number(path):
    W, refused = np.arange(4.0).reshape(2, 2), 0
    zipped(path, W)
    sound = path.read_bytes()
    for seed in range(300):
        path.write_bytes(spoilt_bytes(sound, Random(seed)))
        try:
            assert np.array_equal(load(path).W, W)
        except Refusal:
            refused += 1
    assert refused > 100


@needs_links
@pytest.mark.parametrize("saved_as", ["link/a.losslab", "deep/real/a.losslab", "short.losslab"])
@pytest.mark.parametrize("data", ["deep/real/t.csv", "deep/t.csv", "t.csv"])
def test_a_scene_finds_its_data_through_any_link(tmp_path, saved_as, data):
    (tmp_path / "deep/real").mkdir(parents=True)
    (tmp_path / "link").symlink_to("deep/real")
    (tmp_path / "short.losslab").symlink_to("deep/real/a.losslab")
    for decoy in ("deep/t.csv", "t.csv"):
        (tmp_path / decoy).write_text("a,b\n1,x\n2,y\n")
    scene = on_table(tmp_path / data)
    save(scene, tmp_path / saved_as)
    for name in ("link/a.losslab", "deep/real/a.losslab", "short.losslab"):
        assert_same(load(tmp_path / name), scene)


@needs_links
def test_a_path_of_format_1_starts_where_the_scene_was_named(tmp_path):
    scene = on_table(tmp_path / "deep/real/t.csv")
    (tmp_path / "link").symlink_to("deep/real")
    document = to_document(scene, tmp_path / "link") | {"format": 1}
    assert document["data"]["path"] == "../deep/real/t.csv"
    (tmp_path / "link/a.losslab").write_text(json.dumps(document))
    for folder in ("link", "deep/real"):
        assert_same(load(tmp_path / folder / "a.losslab"), scene)


def test_a_decomposed_accent_survives_saving_and_copying(tmp_path, path):
    scene = on_table(tmp_path / f"{DECOMPOSED}.csv", DECOMPOSED)
    save(scene, path)
    assert load(path).result.total == scene.result.total
    (tmp_path / f"{DECOMPOSED}.csv").rename(tmp_path / "caf\xe9.csv")
    assert load(path).result.total == scene.result.total


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no such names")
def test_a_name_that_is_not_utf_8(tmp_path, path):
    name = os.fsdecode(b"caf\xe9.csv")
    scene = on_table(tmp_path / name)
    assert scene.title == r"caf\xe9.csv"
    save(replace(scene, title=name), path)  # the title as format 1 had it
    assert_same(load(path), scene)
