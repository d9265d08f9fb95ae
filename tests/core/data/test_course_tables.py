import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from losslab.core.base.messages import Refusal
from losslab.core.data.dataset import Unclear
from losslab.core.data.pipeline import Pipeline, prepare
from losslab.core.data.summary import summary_numbers
from losslab.core.io import scenefile
from losslab.core.io.weightfile import save_weights
from losslab.core.scene.recipes import first_scene
from losslab.core.teaching.lessons import lessonfile, packing

TABLES = Path(__file__).with_name("tables")
EXPECTED = json.loads((TABLES / "expected.json").read_text())


@pytest.mark.parametrize("name", EXPECTED)
def test_tables_open_with_no_question(opened, name):
    dataset = opened(TABLES / name)
    summary = summary_numbers(dataset)
    found = {"label": dataset.source.label, "features": summary["columns"], "classes": summary["classes"]}
    assert {key: found[key] for key in EXPECTED[name]} == EXPECTED[name]


@pytest.mark.parametrize(
    ("name", "kind", "words"),
    [
        ("class-heading-is-a-feature.csv", Unclear, "class, outcome"),
        ("regression-without-header.csv", Unclear, "predicting “column 4”"),
        ("sparse.libsvm", Refusal, "LIBSVM file"),
        ("points.mat", Refusal, "MATLAB file"),
    ],
)
def test_questions_and_refusals(opened, name, kind, words):
    with pytest.raises(kind, match=words):
        opened(TABLES / name)


def test_points_among_hundreds_are_thousands(opened):
    assert opened(TABLES / "dot-for-thousands.csv").x[:3, 0].tolist() == [1328, 971, 1407]


def test_a_copy_of_the_label_can_be_put_back(opened):
    assert opened(TABLES / "code-repeats-the-label.csv", columns=("tier",)).features == ("tier",)


@pytest.mark.parametrize("top", ["2019,2020,fate", "Trees of the wood, measured by hand, in spring\n2019,2020,fate"])
def test_headings_that_are_numbers(tmp_path, opened, top):
    (tmp_path / "t.csv").write_text(top + "".join(f"\n{i}.5,{i % 7}.1,{'ab'[i % 2]}" for i in range(20)))
    assert opened(tmp_path / "t.csv").features == ("2019", "2020")


def test_only_training_rows_fill_gaps_and_the_values_are_exported(tmp_path, opened):
    dataset = opened(TABLES / "mixed.csv")
    scene = first_scene(dataset)
    train, x = scene.data.parts.train, dataset.x * 1000
    x[train] = dataset.x[train]
    mean = np.nanmean(x[train, 0])
    assert prepare(replace(dataset, x=x), Pipeline()).raw[::7, 0] == pytest.approx(mean)
    save_weights(scene, tmp_path / "w.npz")
    with np.load(tmp_path / "w.npz") as saved:
        assert (saved["fill"][0], saved["features"][3]) == (pytest.approx(mean), "soil = clay")


def test_a_format_1_scene_keeps_its_numbers_when_opened_and_saved(tmp_path):
    saved = json.loads((TABLES / "format-1.losslab").read_text())
    scenefile.save(scenefile.load(TABLES / "format-1.losslab"), tmp_path / "new.losslab")
    scene = scenefile.load(tmp_path / "new.losslab")
    assert (saved["format"], scene.data.dataset.checksum) == (1, saved["data"]["checksum"])
    assert (list(scene.classes), scene.W.tolist(), scene.data.withheld) == (saved["classes"], saved["W"], None)


def test_a_packed_table_keeps_its_gaps_and_words(tmp_path, opened):
    step = {"title": "Soil", "text": "Look.", "scene": {"data": "mixed.csv"}}
    packing.pack(lessonfile.from_document({"title": "Soil", "steps": [step]}, TABLES)).write(tmp_path / "l")
    lesson = packing.unpacked(lessonfile.read(tmp_path / "l"), tmp_path)
    ours, theirs = first_scene(opened(TABLES / "mixed.csv")), scenefile.from_document(lesson.steps[0].scene)
    assert theirs.data.dataset.has_gaps
    assert np.array_equal(ours.data.raw, theirs.data.raw)


def test_a_first_row_with_a_gap_for_its_only_number_is_kept(tmp_path, opened):
    (tmp_path / "t.csv").write_text((TABLES / "words-carry-the-signal.csv").read_text().replace("12.0", "", 1))
    assert np.flatnonzero(np.isnan(opened(tmp_path / "t.csv").x[:, -1])).tolist() == [0]


@pytest.mark.parametrize("top", ["", "Trees of the wood, 2020\n\na,b,label\n"])
def test_a_first_row_with_an_empty_cell_is_kept(tmp_path, opened, top):
    rows = [f"{i * 7 % 11}.5,{i % 7 + 0.1 if i else ''},{'uv'[i % 2]}" for i in range(20)]
    (tmp_path / "t.csv").write_text(top + "\n".join(rows))
    assert np.array_equal(opened(tmp_path / "t.csv").x[:2], [[0.5, np.nan], [7.5, 1.1]], equal_nan=True)


def test_a_remark_below_the_table_is_no_class(tmp_path, opened, notes):
    (tmp_path / "t.csv").write_text("\n".join(["label,a", *(f"{i % 2},{i}.5" for i in range(20)), "Source: a survey"]))
    dataset = opened(tmp_path / "t.csv")
    assert dataset.classes == ("0", "1")
    assert "comments: 1, on lines 22" in notes(dataset)


def test_na_is_a_gap_in_a_feature_and_a_class_in_the_label(tmp_path, opened):
    rows = [f"{('male', 'female', 'NA')[i % 3]},{'NA' if i % 6 else 'paved'},{('NA', 'EU')[i % 2]}" for i in range(18)]
    (tmp_path / "t.csv").write_text("\n".join(["sex,alley,label", *rows]))
    dataset = opened(tmp_path / "t.csv")
    assert (dataset.features, dataset.classes) == (("sex = female", "sex = male"), ("EU", "NA"))
    assert np.array_equal(dataset.x[:3], [[0, 1], [1, 0], [np.nan, np.nan]], equal_nan=True)
    assert [(use.words, use.gaps) for use in dataset.preview.uses] == [(2, 6), (1, 15), (2, 0)]
