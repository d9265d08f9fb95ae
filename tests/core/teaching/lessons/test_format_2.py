import base64
import io
from pathlib import Path

import pytest
from PIL import Image

from losslab.core.base.messages import Refusal
from losslab.core.io.reference import Search
from losslab.core.teaching.lessons import lessonfile, packing, rehearsal, topics
from losslab.core.teaching.lessons.draft import Draft


def lesson_of(*steps, **keys):
    lesson = lessonfile.from_document({"steps": list(steps), **keys}, Path())
    rehearsal.rehearse(lesson)
    return lesson


def packed(size=(8, 8), kind="PNG"):
    file = io.BytesIO()
    Image.new("L", size).save(file, kind)
    return base64.b64encode(file.getvalue()).decode()


def test_a_topic_brings_its_page_and_its_example_and_later_steps_keep_them():
    steps = lesson_of({"topic": "race"}, {"show": ["paths"]}, {"topic": "softmax", "scene": "overflow"}).steps
    assert [(step.page, step.topic, step.example) for step in steps] == [
        ("optimizers", "race", "optimizers/race"),
        ("optimizers", "", "optimizers/race"),
        ("workbench", "softmax", ""),
    ]
    assert (steps[1].start(Search()).W == topics.example("optimizers/race").W).all()


def test_a_topic_of_two_pages_stays_on_the_last_one():
    steps = lesson_of({"page": "landscape"}, {"topic": "a-network", "scene": "nine-points"}).steps
    assert steps[1].page == "landscape"


def test_showing_nothing_is_text_alone_except_in_format_1():
    steps = ({"show": []}, {"show": [], "scene": "overflow"}, {"show": ["text"], "scene": "overflow"}, {})
    assert [step.text_alone for step in lesson_of(*steps).steps] == [True, False, True, False]
    assert not lesson_of({"show": []}, format=1).steps[0].text_alone


def test_steps_mean_the_same_out_of_order():
    lesson = lesson_of({"topic": "race", "id": "a"}, {"show": []}, {"listing": "descent"}, {"show": ["paths"]})
    assert lesson_of(*Draft.of(lesson).steps[::-1]).steps[::-1] == lesson.steps


def test_a_ticked_choice_is_right_on_any_scene():
    step = lesson_of({"question": {"ask": "?", "choices": [{"text": "a"}, {"text": "b", "right": True}]}}).steps[0]
    scene = step.start(Search())
    assert step.question.right_choice(scene, scene) == 1


def test_a_picture_survives_unpacking(tmp_path):
    lesson = lesson_of({"picture": "a.jpg"}, id="mine", files={"a.jpg": packed(kind="JPEG")})
    opened = packing.unpacked(lesson, tmp_path)
    assert opened.key == "mine" and opened.steps[0].picture.content.startswith(b"\xff\xd8")


@pytest.mark.parametrize(
    ("step", "complaint"),
    [
        ({"id": "first"}, 'Two steps have the "id"'),
        ({"id": "a/b"}, '"id" takes'),
        ({"topic": "rase"}, '"topic" must be one of'),
        ({"topic": "race", "page": "images"}, '"topic" must be one of'),
        ({"without": ["all"]}, '"without" must be one of'),
        ({"show": ["text", "scores"]}, "cannot show panels too"),
        ({"listing": "import os"}, '"listing" must be one of'),
        ({"picture": "lost.png"}, "is not among"),
        ({"picture": "wide.png"}, "too large"),
        ({"picture": "a.gif"}, "not a PNG or a JPEG"),
        ({"picture": "torn.png"}, "damaged"),
        ({"picture": "a.gif", "listing": "descent"}, "not both"),
        ({"play": {"seconds": 2}}, "needs a change"),
        ({"play": {"margin": -1}}, "at least 0"),
        ({"play": {"margin": 2, "seconds": 1000}}, "at most 60"),
        ({"secret": ["totl"]}, 'Did you mean "total"'),
        ({"question": {"ask": "?", "choices": [{"text": "a", "right": True}] * 2}}, "Only one choice"),
    ],
)
def test_a_mistake_is_named_with_its_step(step, complaint):
    files = {"wide.png": packed((5000, 1)), "a.gif": packed(kind="GIF"), "torn.png": "!"}
    with pytest.raises(Refusal) as refusal:
        lesson_of({"id": "first"}, step, files=files)
    assert str(refusal.value).startswith("step 2: ") and complaint in str(refusal.value)
