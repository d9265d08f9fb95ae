"""Scenes that were saved in format 1, on data that is now read in another way."""

import json
import zipfile
from pathlib import Path

import pytest

from losslab.core.io import scenefile

FOLDER = Path(__file__).with_name("format_1")


def assert_as_saved(scene, saved):
    assert (saved["format"], scene.data.dataset.checksum) == (1, saved["data"]["checksum"])
    assert (list(scene.classes), scene.W.tolist(), scene.data.withheld) == (saved["classes"], saved["W"], None)


@pytest.mark.parametrize("name", ["train-and-test1", "val-images", "12-bit", "floats", "gbk-names"])
def test_a_scene_on_pictures_keeps_its_numbers_when_opened_and_saved(tmp_path, opened, name):
    path = FOLDER / f"{name}.losslab"
    saved = json.loads(path.read_bytes())
    assert opened(path.with_suffix(".zip")).checksum != saved["data"]["checksum"]
    scenefile.save(scenefile.load(path), tmp_path / "new.losslab")
    assert_as_saved(scenefile.load(tmp_path / "new.losslab"), saved)


def test_a_scene_on_a_folder_of_pictures_keeps_its_numbers(tmp_path):
    saved = json.loads((FOLDER / "val-images.losslab").read_bytes())
    with zipfile.ZipFile(FOLDER / "val-images.zip") as archive:
        archive.extractall(tmp_path)
    saved["data"]["path"] = str(tmp_path)
    assert_as_saved(scenefile.from_document(saved), saved)


@pytest.mark.parametrize("given", [(), ("label",), ("columns",)])
@pytest.mark.parametrize("name", ["serial-and-copy", "words-between", "codes-first"])
def test_a_scene_written_by_hand_gets_the_columns_that_it_had(name, given):
    saved = json.loads((FOLDER / f"{name}.losslab").read_bytes())
    entry = {"path": str(FOLDER / f"{name}.csv"), **{key: saved["data"][key] for key in given}}
    assert_as_saved(scenefile.from_document({"data": entry, "W": saved["W"]}), saved)


def test_a_scene_on_a_libsvm_file_keeps_its_numbers_when_opened_and_saved(tmp_path):
    path = FOLDER / "sparse.losslab"
    scenefile.save(scenefile.load(path), tmp_path / "new.losslab")
    assert_as_saved(scenefile.load(tmp_path / "new.losslab"), json.loads(path.read_bytes()))
