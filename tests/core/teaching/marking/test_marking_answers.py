"""Handing in a lesson, and working its marks out again."""

import copy
import csv
import json
import threading
import zipfile
from pathlib import Path

import pytest

from losslab.cli import main
from losslab.core.base.messages import Refusal
from losslab.core.io import scenefile
from losslab.core.io.reference import Search
from losslab.core.teaching.lessons import lessonfile, packing
from losslab.core.teaching.lessons.changes import changed
from losslab.core.teaching.lessons.course import course
from losslab.core.teaching.marking import answers, handin
from losslab.core.teaching.marking.answers import AnswerKey

# The SVM loss is max(0, 5 - 3 + 1) = 3, and with a margin of 10 it is 12.
CHOICES = [{"text": "Up", "when": ["total", ">", "before total"]}, {"text": "Down"}]
LESSON = {
    "id": "week",
    "title": "Week 3",
    "steps": [
        {"id": "read", "scene": {"scores": [[3, 5]], "y": [0]}},
        {"id": "loss", "question": {"ask": "?", "answer": "data_loss"}},
        {"id": "way", "question": {"ask": "?", "choices": CHOICES, "then": {"margin": 10}}},
        {"id": "zero", "challenge": {"task": "!", "goals": [{"text": "No loss", "when": ["data_loss", "=", 0]}]}},
    ],
}
RIGHT = {"loss": {"guess": 3}, "way": {"guess": 0}, "zero": {"changes": {"W": [[7], [5]]}}}


def lesson_of(document=LESSON):
    return lessonfile.from_document(document, Path())


def statuses(work, lesson=LESSON, **options):
    result = AnswerKey(lesson_of(lesson), **options).mark(handin.hand_in(lesson_of(lesson), work))
    return list(result.statuses.values())


def test_a_class_is_marked_from_the_instructors_copy(tmp_path, capsys):
    folder, easier = tmp_path / "class", copy.deepcopy(LESSON)
    (folder / "dee").mkdir(parents=True)
    easier["steps"][3]["challenge"]["goals"][0]["when"] = ["data_loss", "<", 99]
    for name, lesson, work in (
        ("ann", LESSON, RIGHT),
        ("bob", LESSON, {"loss": {"guess": 2}, "way": {"guess": 1}, "zero": {"changes": {}}}),
        ("cy", easier, RIGHT | {"zero": {"changes": {}}}),
        ("dee/this", LESSON, {"loss": {"guess": 2}}),
        ("dee/last", LESSON | {"id": "other"}, RIGHT),
        ("eve", LESSON | {"id": "other", "title": "Week 2"}, RIGHT),
    ):
        handin.save(handin.hand_in(lesson_of(lesson), work, f"={name}"), folder / f"{name}.losshandin")
    forged = folder / "bob.losshandin"
    forged.write_text(forged.read_text().replace('"guess"', '"verdict": "right", "guess"'))
    (folder / "fay.losshandin").write_text("{")
    with zipfile.ZipFile(folder / "gus.zip", "w") as archive:
        archive.write(folder / "ann.losshandin", "in/a.losshandin")
    (tmp_path / "a.losslesson").write_text(json.dumps(LESSON))
    assert (
        main(["mark", str(folder), "--lesson", str(tmp_path / "a.losslesson"), "--out", str(tmp_path / "g.csv")]) == 0
    )
    ann, bob, cy, dee, eve, fay, gus = csv.DictReader((tmp_path / "g.csv").read_text("utf-8-sig").splitlines())
    assert [float(row["score"]) for row in (ann, bob, cy, dee, eve, fay, gus)] == pytest.approx(
        [1, 0, 2 / 3, 0, 0, 0, 1]
    )
    assert ann["student"] == "'=ann" and "same name" in gus["notes"] and not bob["notes"]
    assert [dee[f"step {number}"] for number in (2, 3, 4)] == ["wrong", "unanswered", "unsolved"]
    assert "another version" in cy["notes"] and cy["step 4"] == "not checked"
    assert 'another lesson, "Week 2"' in eve["notes"] and "line 1" in fay["notes"]
    feedback = (tmp_path / "g-feedback" / "bob.losshandin.txt").read_text("utf-8")
    assert (
        "You said 2. The answer is 3. Dropped margin." in feedback
        and "“Down”" in feedback
        and "goal: No loss" in feedback
    )
    said = capsys.readouterr()
    assert "2  step 2" in said.out and "sandboxed" not in said.err


def test_a_lesson_of_the_course_can_be_named(tmp_path, capsys):
    (tmp_path / "class").mkdir()
    handin.save(handin.hand_in(course()[0], {}, "Ann"), tmp_path / "class" / "a.losshandin")
    for name, status in (("1", 0), (course()[0].key, 0), ("nonsense", 2)):
        assert main(["mark", str(tmp_path / "class"), "--lesson", name, "--out", str(tmp_path / "g.csv")]) == status
    said = capsys.readouterr()
    assert said.out.count("Marked: 1 of 1.") == 2 and f"1 {course()[0].key}" in said.err


@pytest.mark.parametrize("changes", [{"W": "x"}, {"nonsense": 1}, {"hidden": 10**9}, {"x": None}, {"data": "a.csv"}])
def test_a_solution_that_cannot_be_tried_is_not_called_wrong(changes):
    assert statuses(RIGHT | {"zero": {"changes": changes}}) == ["right", "right", "not checked"]


def test_a_slow_solution_is_given_up(monkeypatch):
    over = threading.Event()
    monkeypatch.setattr(answers, "_goals_unmet", lambda *_: over.wait())
    assert statuses(RIGHT, seconds=0.1) == ["right", "right", "not checked"]
    over.set()


def test_a_handout_is_the_same_version_and_a_solution_on_its_data_counts(tmp_path):
    (tmp_path / "a.csv").write_text("x,kind\n" + "".join(f"{n},{'ab'[n > 19]}\n" for n in range(40)))
    challenge = {"task": "!", "goals": [{"text": "Fit", "when": ["accuracy", ">", 0.8]}]}
    steps = [{"id": "fit", "scene": {"data": "a.csv"}, "challenge": challenge}, *LESSON["steps"]]
    own = lessonfile.from_document({"title": "Data", "steps": steps}, tmp_path)
    packing.pack(own).write(tmp_path / "out.losslesson")
    theirs = packing.unpacked(lessonfile.load(tmp_path / "out.losslesson"), tmp_path / "cache")
    start = theirs.steps[0].start(Search())
    old, new = map(scenefile.to_document, (start, changed(start, {"descend": 100})))
    work = RIGHT | {"fit": {"changes": {key: new[key] for key in new if new[key] != old.get(key)}}}
    handin.save(handin.hand_in(theirs, work, "Ann"), tmp_path / "a.losshandin")
    result = AnswerKey(own).mark(handin.read(tmp_path / "a.losshandin"))
    assert (result.count("right"), result.notes) == (4, ())


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        ({"format": 2}, "newer LossLab"),
        ({"name": " "}, "name is needed"),
        ({"lesson": 3}, "must be text"),
        ({"steps": []}, "must be an object"),
        ({"steps": {"loss": {"version": "", "guess": float("nan")}}}, '"loss": "guess" must be a finite number'),
        ({"title": "a" * handin.MOST_BYTES}, "at most 10 MB"),
    ],
)
def test_a_damaged_hand_in_is_refused_with_its_cause(entries, cause, tmp_path):
    (tmp_path / "a").write_text(json.dumps({"name": "Ann", "lesson": "week", "steps": {}} | entries))
    with pytest.raises(Refusal) as refusal:
        handin.read(tmp_path / "a")
    assert cause in str(refusal.value)
