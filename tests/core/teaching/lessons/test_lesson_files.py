import base64
import json
import re
from pathlib import Path

import pytest

from losslab.core.base.markup import Run, runs
from losslab.core.base.messages import Refusal
from losslab.core.io import presets
from losslab.core.teaching.lessons import changes, lessonfile, measures, packing, rehearsal
from losslab.core.teaching.lessons.course import course
from losslab.core.teaching.lessons.draft import Draft

DOCS = (Path(__file__).parents[4] / "docs" / "lesson-file.md").read_text("utf-8")
SCENE = presets.preset("cat-car-frog")


def lesson_of(*steps, **keys):
    lesson = lessonfile.from_document({"steps": list(steps), **keys}, Path())
    rehearsal.rehearse(lesson)
    return lesson


def test_the_example_in_the_docs_works():
    lesson = lesson_of(*json.loads(re.search(r"```json\n(.*?)```", DOCS, re.S)[1])["steps"])
    assert lesson.steps[0].question and lesson.steps[1].challenge


def test_the_docs_name_every_measure_and_change():
    assert [name for name in (*measures.MEASURES, *changes.NAMES) if not re.search(rf"`{name}\b", DOCS)] == []


@pytest.mark.parametrize(
    ("step", "complaint"),
    [
        ({"txet": "a"}, 'Did you mean "text"'),
        ({"page": "bench"}, '"page" must be one of'),
        ({"show": ["plane"]}, '"show" must be one of'),
        ({"scene": "cat"}, '"scene" must be one of'),
        ({"scene": {"x": [[1]]}}, '"W" is missing'),
        ({"set": {"lambda": -1}}, "at least 0"),
        ({"set": {"descend": 10**9}}, "at most 10000"),
        ({"set": {"scale": 1e308}}, "too large"),
        ({"text": "a" * 6000}, "at most 5000"),
        ({"question": {"ask": "?", "answer": "totl"}}, 'Did you mean "total"'),
        ({"question": {"ask": "?", "answer": "__import__('os')"}}, "must name a measure"),
        ({"question": {"ask": "?", "answer": "score[0]"}}, 'like "score[0, 1]"'),
        ({"question": {"ask": "?", "answer": "loss[7]"}}, "no answer in this scene"),
        ({"question": {"ask": "?"}}, 'either "answer" or "choices"'),
        ({"challenge": {"task": "!", "goals": [{"text": "a"}]}}, 'needs a "when"'),
        (
            {"challenge": {"task": "!", "goals": [{"text": "a", "when": ["total", "<", 1]}], "solution": {"scale": 2}}},
            "does not meet the goals",
        ),
    ],
)
def test_a_mistake_is_named_with_its_step(step, complaint):
    with pytest.raises(Refusal) as refusal:
        lesson_of({}, step)
    assert str(refusal.value).startswith("step 2: ") and complaint in str(refusal.value)


def test_a_newer_format_is_refused_before_its_keys():
    with pytest.raises(Refusal, match="newer LossLab"):
        lesson_of({}, format=3, novelty=1)


def test_blanks_are_filled_and_other_braces_are_left():
    text = r"{total} {score[0, 1]} {total:4} {before mistakes} {accuracy} {1, 2} {nothing} $\frac{total}{h}$ {loss[9]}"
    assert measures.filled(text, SCENE, SCENE) == r"5.27 5.1 5.2667 2 33.3% {1, 2} {nothing} $\frac{total}{h}$ –"


@pytest.mark.parametrize("name", measures.MEASURES)
@pytest.mark.parametrize("preset", ["overflow", "network-spirals", "zero-loss"])
def test_every_measure_can_be_written_for_any_scene(name, preset):
    blank = name + ("", "[0]", "[0, 0]")[measures.MEASURES[name].indices]
    assert re.fullmatch(r"[−–∞\d.,e%]+", measures.filled("{" + blank + "}", presets.preset(preset), SCENE))


def test_markup():
    assert runs("a **b** $c$ $$d$$") == [
        *(Run("a ", "plain"), Run("b", "bold"), Run(" ", "plain"), Run("c", "formula")),
        *(Run(" ", "plain"), Run("d", "display")),
    ]
    assert runs(r"$5 or $6, x**2, \$x\$") == [Run("$5 or $6, x**2, $x$", "plain")]


@pytest.mark.parametrize("lesson", course(), ids=lambda lesson: lesson.title.said("en"))
def test_a_lesson_survives_being_edited_and_handed_on(lesson, tmp_path):
    reversed_ = Draft(lesson.document["title"], Draft.of(lesson).steps[::-1])
    packing.pack(lessonfile.from_document(reversed_.document, tmp_path)).write(tmp_path / "a.losslesson")
    assert lessonfile.load(tmp_path / "a.losslesson").steps[::-1] == lesson.steps


@pytest.mark.parametrize("name", ["../out.csv", "a/b.csv", "..", "c:x", "a\\b"])
def test_a_packed_file_stays_in_its_folder(name, tmp_path):
    with pytest.raises(Refusal, match="plain file names"):
        packing.unpacked(lesson_of({}, files={name: base64.b64encode(b"1").decode()}), tmp_path / "cache")
    assert list(tmp_path.iterdir()) == []


def test_hours_of_descent_do_not_hold_up_the_opening(monkeypatch):
    monkeypatch.setattr(rehearsal, "REHEARSAL_SECONDS", 0.01)
    assert len(lesson_of(*[{"set": {"descend": 10_000}}] * 499, {"set": {"scores": [[9, 0, 1]]}}).steps) == 500


def test_packed_files_that_no_step_uses_are_not_written(tmp_path):
    lesson = lesson_of({"scene": {"data": "7.csv"}}, files={f"{i}.csv": "" for i in range(50)})
    packing.unpacked(lesson, tmp_path)
    assert [path.name for path in tmp_path.glob("*/*")] == ["7.csv"]
