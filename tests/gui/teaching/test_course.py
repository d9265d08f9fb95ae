"""Walks the whole course with a clicker, and checks each answer against a calculation of its own."""

import re

import onscreen
import pytest
from answers import ANSWERS, SOLVED

from losslab.core.base import numerals
from losslab.core.io.scenefile import to_document
from losslab.core.teaching.lessons.course import course
from losslab.core.teaching.lessons.panels import PANELS, panels_of
from losslab.core.teaching.lessons.topics import TOPICS, example
from losslab.gui.state.language import use_language
from losslab.gui.teaching.lessons.progress import is_finished


@pytest.fixture(params=["en", "zh"])
def language(request):
    use_language(request.param)
    yield request.param
    use_language("en")


def check_the_window(user, language, place):
    window = user.window
    assert onscreen.clipped(window) == [], place
    assert onscreen.missing_glyphs(onscreen.texts(window)) == set(), place
    assert onscreen.broken_formulas(window) == [], place
    assert language == "en" or onscreen.english_in(window) == set(), place
    assert user.notice == "", place


def check_the_answer(user, place):
    box, expected = user.window.dock.step.question, ANSWERS[place]
    expected = expected(user.window.store.scene) if callable(expected) else expected
    if user.window.visit.step.question.choices:
        assert [index for index, each in enumerate(box.options) if each.isVisible()] == [expected], place
        return
    digits = re.search(r"[−\d][\d,.]*", box.answer.text)[0].replace(",", "")
    decimals = len(digits.partition(".")[2])
    tolerance = 0.5001 * 10**-decimals if decimals else 1e-9
    expected = pytest.approx(expected, abs=tolerance) if isinstance(expected, int | float) else expected
    assert numerals.parse(digits) == expected, place


def check_the_step(user, language, lesson, index):
    window, step, place = user.window, lesson.steps[index], f"{lesson.key}/{lesson.step_keys[index]}"
    user.idle()
    assert (window.visit.lesson, window.visit.index) == (lesson, index)
    if step.show:
        hidden = step.question.hide if step.question else set()
        assert {panel.key for panel in window.page.panels if panel.isVisible()} == set(step.show) - hidden, place
    check_the_window(user, language, place)
    if step.play:
        user.keys("PgDown")
        user.idle()
    if step.question or step.challenge:
        assert not window.dock.step.question.answer.isVisible() and not window.dock.tutor.solved, place
        if step.question and not step.question.then and isinstance(ANSWERS[place], float):
            numbers = re.findall(r"−?[\d.]*\d", " ".join(onscreen.texts(window.page)))
            assert numerals.fixed(ANSWERS[place]) not in numbers, place
        user.keys("PgDown")
        user.idle()
        check_the_window(user, language, place)
    if step.question:
        check_the_answer(user, place)
        assert window.dock.step.question.because.isVisible()
    elif step.challenge:
        assert window.dock.step.challenge.praise.isVisible() and SOLVED[place](window.store.scene), place


@pytest.mark.parametrize("number", range(len(course())), ids=[lesson.key for lesson in course()])
def test_a_clicker_walks_a_lesson_on_a_small_projector(number, language, open_window):
    user, lesson = open_window(size=(1024, 768)), course()[number]
    user.window.stage.presenting = True  # as F5 does, on a screen of this size
    user.keys("Ctrl+L")
    user.window.dock.tutor.start(lesson)
    for index in range(len(lesson.steps)):
        check_the_step(user, language, lesson, index)
        user.keys("PgDown")
    user.idle()
    assert is_finished(lesson)
    assert lesson is course()[-1] or user.window.visit.lesson == course()[number + 1]


def test_every_question_and_challenge_has_an_answer_of_its_own():
    steps = {
        f"{lesson.key}/{key}": step
        for lesson in course()
        for key, step in zip(lesson.step_keys, lesson.steps, strict=True)
    }
    assert {place for place, step in steps.items() if step.question} == ANSWERS.keys()
    assert {place for place, step in steps.items() if step.challenge} == SOLVED.keys()


def test_every_text_has_both_languages_with_the_same_numbers_and_formulas():
    def texts(value):
        if isinstance(value, dict) and "en" in value:
            yield value
        elif isinstance(value, dict | list):
            for each in value.values() if isinstance(value, dict) else value:
                yield from texts(each)

    def marks(words):
        return set(re.findall(r"\$\$.+?\$\$|\$.+?\$|\{.+?\}", words))

    found = [text for lesson in course() for text in texts(lesson.document)]
    assert len(found) > 300
    assert [text for text in found if not text.get("zh") or marks(text["zh"]) != marks(text["en"])] == []


def test_lessons_know_the_real_pages_and_panels(user):
    for page in PANELS:
        assert [panel.key for panel in user.window.page_for(page).panels] == panels_of(page)
        assert list(user.window.page_for(page).topics) == list(TOPICS[page])
        for key, topic in user.window.page_for(page).topics.items():
            if getattr(topic.example, "__name__", "") != TOPICS[page][key]:
                assert to_document(topic.example()) == to_document(example(f"{page}/{key}"))
    assert list(PANELS) == list(user.window.tabs)
