from itertools import islice

import pytest

from losslab import resources
from losslab.core.base.messages import Refusal
from losslab.core.io.opening import open_scene
from losslab.core.io.presets import PRESETS, preset
from losslab.core.io.scenefile import save
from losslab.core.scene.edits import scale_weights
from losslab.core.training.descent import descend


def test_every_shipped_file_is_listed_under_its_title():
    titles = {path.stem: preset(path.stem).title for path in (resources.FOLDER / "presets").iterdir()}
    assert titles == {name: str(title) for name, title in PRESETS.items()}


@pytest.mark.parametrize("name", PRESETS)
def test_running_a_preset_lowers_any_loss_it_has(name):
    scene = preset(name)
    *_, last = islice(descend(scene), 50)
    end = scene.at(last, ()).result.total
    assert end < scene.result.total or end == 0


def test_the_zero_loss_weights_can_be_doubled():
    assert [scale_weights(preset("zero-loss"), factor).result.total for factor in (1, 2)] == [0, 0]


def test_the_presets_given_as_scores():
    assert preset("jiggle-triples").result.scores.tolist() == [[10, -2, 3], [10, 9, 9], [10, -100, -100]]
    assert preset("overflow").result.total == 666


def test_a_file_wins_over_a_preset_of_the_same_name(lecture, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert open_scene("overflow").title.startswith("Overflow")
    save(lecture, tmp_path / "overflow")
    assert open_scene("overflow").title == lecture.title


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("overflw", "presets are cat-car-frog"),
        ("gone.json", "gone.json: "),
        pytest.param("a" * 999, "a: ", id="long"),
    ],
)
def test_a_name_that_is_neither_is_refused(name, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(Refusal, match=words):
        open_scene(name)
