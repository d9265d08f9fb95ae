"""A slip in a lesson written by hand is taken as it was meant, or refused by name."""

import json
from pathlib import Path

import pytest

from losslab.core.base.messages import Refusal
from losslab.core.io.reference import Search
from losslab.core.teaching.lessons import changes, lessonfile, packing
from losslab.core.teaching.lessons.rehearsal import rehearse

HIGH, LOW = ["total", ">", 1], ["total", "<", 1]  # the usual scene's total is 5.27


@pytest.fixture
def opened(tmp_path):
    def read(step):
        path = tmp_path / "a.losslesson"
        path.write_text('{"steps": [{}, ' + (step if isinstance(step, str) else json.dumps(step)) + "]}", "utf-8")
        lesson = lessonfile.load(path)
        rehearse(lesson)
        return lesson.steps[1]

    return read


def asking(*whens):
    return {"question": {"ask": "?", "choices": [{"text": "a"} | ({"when": when} if when else {}) for when in whens]}}


@pytest.mark.parametrize(
    "latex",
    [
        *(rf"${command} x$" for command in (r"\theta", r"\beta", r"\nabla", r"\rho", r"\lambda", r"\nu", r"\upsilon")),
        r"$\frac{1}{N} \times \text{loss} \ne \left( a \right) \, \{b\}$",
        r"$$\nu \neq \tau$$ costs \$5",
        r"\nabla and \theta without dollars",
    ],
)
def test_latex_is_the_same_with_one_backslash_or_two(opened, latex):
    for written in (f'"{latex}"', json.dumps(latex)):
        step = opened(f'{{"text": {written}, "question": {{"ask": {{"zh": {written}}}, "answer": "total"}}}}')
        assert step.text.said("en") == step.question.ask.said("zh") == latex


@pytest.mark.parametrize("text", ["One\nnot two\ne.g. $x$\nu", "$5\nnot $6", "$$\nx = 1\n\ty\n$$", "a\r\nb", "é\\"])
def test_new_lines_that_were_meant_stay(opened, text):
    assert opened({"text": text}).text.said("en") == text


def test_other_braces_are_text(opened):
    text = r"{x} {2024} {cat, dog} {any old words} { frog } $\frac{totl}{2}$"
    assert opened({"text": text}).text.said("en") == text


ON_DATA = {"scene": "iris"}


@pytest.mark.parametrize(
    ("step", "complaint"),
    [
        (asking(None, None), 'No choice has a "when"'),
        (asking(LOW, None, None), "no answer"),
        (asking(["accuracy", ">", 90], None), "a share from 0 to 1"),
        ({"text": "It is {totl}"}, 'Did you mean "total"'),
        ({"title": {"en": "", "zh": "{data loss}"}}, 'Did you mean "data_loss"'),
        ({"question": {"ask": "?", "answer": "total", "because": "{total:.2f}"}}, "must name a measure"),
        ({"challenge": {"task": "!", "goals": [{"text": "{score[0]}", "when": LOW}]}}, "must look like"),
        ({"text": {"en": "a", "chinese": "b"}}, '"chinese"'),
        (
            {"set": {"penalty": "max_norm"}, "question": {"ask": "?", "answer": "total", "then": {"lambda": 1}}},
            "nothing",
        ),
        (ON_DATA | {"set": {"loss": "sofmax"}}, '"sofmax"'),
        (ON_DATA | {"set": {"optimizer": {"stepsize": 1}}}, 'Did you mean "step_size"'),
        (ON_DATA | {"set": {"features": "hgo"}}, '"hgo"'),
        (ON_DATA | {"set": {"view": {"temprature": 2}}}, 'Did you mean "temperature"'),
        (ON_DATA | {"set": {"dropout": 50}}, '"dropout"'),
        (ON_DATA | {"question": {"ask": "?", "answer": "total", "then": {"penalty": "l3"}}}, '"l3"'),
        ({"scene": {"data": "iris", "loss": "sofmax"}}, '"sofmax"'),
        ({"scene": {"data": "lost.csv", "lamda": 1}}, 'Did you mean "lambda"'),
        ({"scene": {"data": "iris", "race": {"step": 1}}}, 'Did you mean "steps"'),
    ],
)
def test_a_slip_is_refused_by_name(opened, step, complaint):
    with pytest.raises(Refusal) as refusal:
        opened(step)
    assert "step 2: " in str(refusal.value) and complaint in str(refusal.value)


def test_lost_data_does_not_keep_the_other_steps_shut(opened):
    assert opened({"scene": {"data": "lost.csv"}}).scene == {"data": "lost.csv"}


@pytest.mark.parametrize(("whens", "right"), [((None, HIGH), 1), ((None, LOW), 0), ((None, None, HIGH), 2)])
def test_a_choice_with_no_condition_is_the_last_resort_wherever_it_stands(opened, whens, right):
    step = opened(asking(*whens))
    scene = step.start(Search())
    assert step.question.right_choice(scene, scene) == right


def test_lambda_brings_l2_unless_a_penalty_is_chosen(opened):
    scene = opened({"set": {"lambda": 0.5}}).start(Search())
    assert scene.result.penalty == pytest.approx(0.5 * (scene.W**2).sum()) != 0
    assert opened({"set": {"lambda": 0.5, "penalty": "none"}}).start(Search()).result.penalty == 0
    l1 = changes.changed(changes.changed(scene, {"penalty": "l1"}), {"lambda": 2})
    assert l1.result.penalty == pytest.approx(2 * abs(scene.W).sum())


@pytest.mark.parametrize(("given", "penalty"), [({"radius": 2}, "max_norm"), ({"lambda": 1, "beta": 2}, "elastic")])
def test_another_setting_brings_its_own_penalty(opened, given, penalty):
    assert opened({"set": given}).start(Search()).objective.penalty == penalty


def test_a_language_may_have_a_region(opened):
    assert opened({"text": {"EN": "a", "zh-CN": "b"}}).text.said("zh") == "b"


def test_a_lesson_saved_by_the_first_editor_opens_whole(tmp_path):
    lesson = packing.unpacked(lessonfile.load(Path(__file__).with_name("format-1.losslesson")), tmp_path)
    rehearse(lesson)
    assert lesson.steps[0].text.said("en") == "The set {frog} and {totl}.\nnot $\\nu$\n$$a = 1\nu = 2$$\na\tt"
    assert lesson.steps[0].start(Search()).result.total == pytest.approx(0.8563321807512505, rel=1e-12)
