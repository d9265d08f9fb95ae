"""Drafts, recorded changes, and `losslab check LESSON`."""

import io
import json

import numpy as np
import pytest
from PIL import Image

from losslab import cli
from losslab.core.io import presets
from losslab.core.io.reference import Search
from losslab.core.scene import edits
from losslab.core.teaching.lessons import authoring, lessonfile, packing, recording
from losslab.core.teaching.lessons.changes import changed
from losslab.core.teaching.lessons.course import course
from losslab.core.teaching.lessons.draft import Draft, reworded

SCENE = presets.preset("cat-car-frog")
ASK = {"ask": "?", "answer": "data_loss"}


@pytest.mark.parametrize("lesson", course(), ids=lambda lesson: lesson.title.said("en"))
def test_a_lesson_is_the_same_after_the_editor_has_saved_it(lesson, tmp_path):
    authoring.save(Draft.of(lesson).document, tmp_path / "a.losslesson")
    saved = lessonfile.load(tmp_path / "a.losslesson")
    assert (saved.steps, saved.title, saved.key) == (lesson.steps, lesson.title, lesson.key)


def test_copied_steps_bring_their_pictures_to_students(tmp_path):
    def pictured(color):
        Image.new("RGB", (4, 4), color).save(file := io.BytesIO(), "PNG")
        return Draft(steps=({"id": "a"},), id="mine").with_picture(0, "a.png", file.getvalue())

    draft = pictured("red").with_copies(1, pictured("blue")).with_copies(2, pictured("red"))
    packing.pack(draft.lesson(tmp_path)).write(tmp_path / "a.losslesson")
    lesson = lessonfile.load(tmp_path / "a.losslesson")
    colors = [Image.open(io.BytesIO(step.picture.content)).getpixel((0, 0)) for step in lesson.steps]
    assert colors == [(255, 0, 0), (0, 0, 255), (255, 0, 0)] and len(lesson.document["files"]) == 2
    assert lesson.key == "mine" and len(set(lesson.step_keys)) == 3


def test_one_language_is_reworded_at_a_time():
    assert reworded("Cat", "zh", "猫") == {"en": "Cat", "zh": "猫"}
    assert reworded({"en": "Cat", "zh-CN": "猫"}, "zh", "") == "Cat"
    assert reworded({"fr": "Chat"}, "en", "Cat") == {"fr": "Chat", "en": "Cat"}


@pytest.mark.parametrize(
    "changes",
    [
        {"margin": 3},
        {"penalty": "l1", "lambda": 0.5},
        {"scale": 2},
        {"add_to_scores": 10},
        {"scores": [[0, 1, 9], [2, 2, 4]]},
        {"weights": [[1, 0, 0.25], [2, "bias", 3]]},
        {"view": {"temperature": 2}},
        {"classifier": {"morph": 0.5}},
        {"loss": "softmax", "descend": 5},
        {"hidden": 4},
    ],
    ids=str,
)
def test_a_change_is_recorded_as_it_would_be_written(changes):
    assert recording.difference(SCENE, changed(SCENE, changes)) == changes


@pytest.mark.parametrize("seed", range(20))
def test_a_step_starts_on_whatever_was_made_of_its_scene(seed, tmp_path):
    rng, step, scene = np.random.default_rng(seed), {"scene": "cat-car-frog"}, SCENE
    acts = [
        lambda scene: changed(scene, {"margin": rng.uniform(0, 3)}),
        lambda scene: changed(scene, {"optimizer": {"step_size": rng.uniform(0, 0.1)}}),
        lambda scene: changed(scene, {"descend": 3}),
        lambda scene: edits.choose_penalty(scene, rng.choice(["l1", "l2", "none"]).item()),
        lambda scene: edits.set_score(scene, 1, 2, rng.normal()),
        lambda scene: edits.set_feature(scene, 0, 1, rng.normal()),
        lambda scene: edits.select_example(scene, int(rng.integers(3))),
    ]
    for act in rng.integers(len(acts), size=6):
        reached, scene = scene, acts[act](scene)
        step |= recording.start_entries(step.get("set", {}), reached, scene)
        step = json.loads(json.dumps({key: value for key, value in step.items() if value}))
        start = Draft(steps=(step,)).lesson(tmp_path).steps[0].start(Search())
        assert start.result.scores == pytest.approx(scene.result.scores)
        assert (start.objective, start.view, start.run.steps) == (scene.objective, scene.view, scene.run.steps)


@pytest.fixture
def check(tmp_path, capsys):
    def run(steps, *options):
        (tmp_path / "a.losslesson").write_text(json.dumps({"steps": steps}))
        return cli.main(["check", str(tmp_path / "a.losslesson"), *options]), *capsys.readouterr()

    return run


def test_check_prints_each_answer(check):
    steps = [{"title": "Look"}, {"title": "Guess", "question": ASK | {"then": {"margin": 2}}}]
    assert check(steps) == (0, "1. Look: ok\n2. Guess: ok, the answer is 6.27\n", "")  # (3.9 + 0 + 14.9) / 3


def test_check_prints_the_right_choice_with_its_numbers_in(check):
    choices = [{"text": "From {before total} to {total}", "right": True}]
    out = check([{"title": "Guess", "question": {"ask": "?", "choices": choices, "then": {"margin": 2}}}])[1]
    assert out == "1. Guess: ok, the answer is From 5.27 to 6.27\n"


@pytest.mark.parametrize(
    ("step", "key"),
    [
        ({"scene": {"data": "lost.csv"}}, "scene"),
        ({"scene": "iris", "set": {"weights": [[9, 0, 1]]}}, "set"),
        ({"play": {"scores": [[9, 0, 1]]}}, "play"),
        ({"question": ASK | {"then": {"margin": "wide"}}}, "then"),
        ({"question": ASK | {"answer": "loss[7]"}}, "answer"),
        (
            {"challenge": {"task": "", "goals": [{"text": "", "when": ["total", "=", 0]}], "solution": {"scale": 2}}},
            "solution",
        ),
        ({"text": "{totl}"}, "{totl}"),
        ({"shwo": []}, "shwo"),
    ],
)
def test_check_names_the_step_and_the_key_at_fault(check, step, key):
    status, out, error = check([{}, step], "--json")
    report = json.loads(out)
    assert (status, report["passed"], report["functions"]) == (2, False, {})
    assert "step 2" in error and f'"{key}"' in error and report["faults"][0] in error
