"""Walks the whole course with a clicker, and checks each answer against a calculation of its own."""

import math
import re

import numpy as np
import onscreen
import pytest

from losslab.core.base import numerals
from losslab.core.io.scenefile import to_document
from losslab.core.teaching.lessons.course import course
from losslab.core.teaching.lessons.panels import PANELS, panels_of
from losslab.core.teaching.lessons.topics import TOPICS, example
from losslab.gui.state.language import use_language

X, Y = [[2, 1, 1], [1, 1, 0], [1, 1, 1]], [0, 1, 2]
W = [[1, 0.3, 0.9], [2.6, 2.3, -2.4], [1.4, 0.6, -5.1]]
ZERO_LOSS_W = [[4, -2.7, -0.3], [0.5, 4.4, -2.9], [-2, 4, 2.5]]
CAT, CAR, FROG = [3.2, 5.1, -1.7], [1.3, 4.9, 2.0], [2.2, 2.5, -3.1]
RISES, STAYS, FALLS = range(3)


def hinge(scores, y, margin=1, power=1):
    return sum(max(0, score - scores[y] + margin) ** power for j, score in enumerate(scores) if j != y)


def softmax(scores, y):
    return math.log(sum(math.exp(score - max(scores)) for score in scores)) + max(scores) - scores[y]


def mean(loss, weights=W, x=X, bias=(0, 0, 0)):
    return sum(loss((np.dot(weights, row) + bias).tolist(), y) for row, y in zip(x, Y, strict=True)) / len(Y)


def nudged(loss, h, weights=W, x=X):
    """The mean loss with h added to the first weight."""
    moved = np.array(weights, float)
    moved[0, 0] += h
    return mean(loss, moved, x)


def slope(loss, h=1e-6, **scene):
    return (nudged(loss, h, **scene) - nudged(loss, -h, **scene)) / (2 * h)


def descended(step_size, steps, strength=0):
    """The lecture's SVM loss with L2, after some steps down its numerical gradient."""

    def total(flat):
        return mean(hinge, flat[:9].reshape(3, 3), bias=flat[9:]) + strength * (flat[:9] ** 2).sum()

    flat = np.append(W, [0, 0, 0])
    for _ in range(steps):
        flat = flat - step_size * np.array([(total(flat + h) - total(flat - h)) / 2e-6 for h in 1e-6 * np.eye(12)])
    return total(flat)


def change(before, after):
    return STAYS if math.isclose(before, after) else RISES if after > before else FALLS


def accuracy(least, most):
    """Training has no closed form, so its result is scored afresh from the weights, and must be what the text says."""

    def score(scene):
        rows = scene.data and scene.data.parts.test
        x, y = (scene.data.x(rows), scene.data.dataset.y[rows]) if scene.data else (scene.examples.x, scene.examples.y)
        percent = 100 * np.mean((x @ scene.W.T + scene.b).argmax(axis=1) == y)
        assert least <= percent <= most
        return percent

    return score


def band(score, low, high):
    """Which choice is right, of under `low`, from `low` to `high`, and over `high`."""
    return lambda scene: int(score(scene) >= low) + int(score(scene) > high)


def batch_noise(scene):
    """Draw many batches of 128, and see how far off they really are."""
    from losslab.core.analysis.optimizers.cloud import cloud

    each = cloud(scene).each
    batches = each[np.random.default_rng(1).integers(len(each), size=(8000, 128))].mean(axis=1)
    return pytest.approx(np.sqrt(((batches - each.mean(axis=0)) ** 2).sum(axis=1).mean()), rel=0.04)


ONE_D = {"weights": [[-1], [1], [-0.5]], "x": [[1], [2], [0.5]]}
FORWARD = (nudged(softmax, 0.5) - nudged(softmax, 0)) / 0.5
ANSWERS = {
    (1, 1): 2.6 * 2 + 2.3 - 2.4,
    (1, 3): hinge(CAT, 0),
    (1, 4): hinge(FROG, 2),
    (1, 5): mean(hinge),
    (2, 1): mean(lambda scores, y: hinge(scores, y, margin=2), 2 * np.array(W)),
    (2, 3): hinge([0, 0, 0], 0),
    (2, 4): mean(lambda scores, y: sum(max(0, score - scores[y] + 1) for score in scores)),
    (2, 5): mean(hinge) / 2,
    (2, 6): hinge(FROG, 2, power=2),
    (3, 1): mean(hinge, 2 * np.array(ZERO_LOSS_W)),
    (3, 2): change(mean(hinge), mean(hinge, 2 * np.array(W))),
    (3, 4): 0.01 * sum((2 * weight) ** 2 for row in ZERO_LOSS_W for weight in row),
    (4, 1): 4 * 0.25**2,
    (4, 2): 2,  # the third choice, a tie: 1 = 4 x 0.25
    (4, 4): lambda scene: sum(weight == 0 for row in scene.W.tolist() for weight in row),
    (4, 5): lambda scene: max(math.hypot(*row) for row in scene.W),
    (4, 7): math.sqrt(1 / (2 * 9 * 0.4)),
    (5, 1): math.exp(-softmax(CAT, 0)),
    (5, 2): softmax(CAT, 0),
    (5, 3): math.log(3),
    (5, 5): change(mean(softmax), mean(softmax, bias=(100, 100, 100))),
    (5, 6): softmax([123, 456, 789], 0),
    (6, 1): softmax(CAT, 0),
    (6, 2): math.log(2),
    (6, 4): math.log(1 / math.exp(-softmax(CAT, 0))),
    (7, 1): hinge([10, 9, 9], 0),
    (7, 2): max(size for size in np.arange(0, 9, 0.25) if hinge([10 - size, -2 + size, 3 + size], 0) == 0),
    (7, 3): hinge([9.9, 9, 9], 0),
    (8, 2): slope(hinge, weights=[[1], [1], [-0.5]], x=ONE_D["x"]),
    (8, 5): change(mean(hinge, **ONE_D), mean(hinge, [[2], [4], [2.5]], ONE_D["x"])),
    (9, 1): 10 * (28 * 28 + 1),
    (10, 1): band(accuracy(15, 40), 15, 50),
    (10, 2): band(accuracy(60, 90), 30, 60),
    (11, 1): FORWARD,
    (11, 2): change(abs(FORWARD - slope(softmax)), abs(slope(softmax, 0.5) - slope(softmax))),
    (11, 4): 10 * (28 * 28 + 1) + 1,
    (11, 5): (hinge([2.001, 1.5, 1.2], 0) - hinge([2, 1.5, 1.2], 0)) / 0.001,
    (12, 1): 1 - 0.6 * slope(hinge),
    (12, 2): change(mean(hinge), descended(10, 1)),
    (12, 5): change(descended(0.1, 0, 15), descended(0.1, 5, 15)),
    (13, 2): batch_noise,
    (13, 4): band(accuracy(82, 87), 60, 90),
    (14, 1): band(accuracy(40, 70), 75, 95),
    (14, 2): accuracy(99, 100),
    (14, 3): band(accuracy(40, 60), 35, 65),
    (14, 4): accuracy(99, 100),
}
# What must be true of the scene once a challenge is met.
SOLVED = {
    (1, 6): lambda scene: hinge((scene.W @ X[0]).tolist(), 0) < 1e-12,
    (2, 2): lambda scene: mean(hinge, scene.W) == 0,
    (3, 3): lambda scene: mean(hinge, scene.W) == 0 and max(math.hypot(*row) for row in scene.W) <= 3,
    (4, 6): lambda scene: 1e-6 < scene.views.regularization.fit_lambda < 1e-2,
    (5, 4): lambda scene: 0 < softmax((scene.W @ X[1]).tolist(), 1) < 0.001,
    (6, 3): lambda scene: sum(0.5 * (math.log(0.5) + softmax(scene.W[:, 0], k)) for k in (0, 1)) < 0.01,
    (8, 3): lambda scene: all(
        nudged(hinge, h, scene.W, ONE_D["x"]) > mean(hinge, scene.W, ONE_D["x"]) for h in (-0.01, 0.01)
    ),
    (11, 3): lambda scene: (
        scene.views.gradients.centred and abs(slope(softmax, scene.views.gradients.h) - scene.result.dW[0, 0]) < 1e-9
    ),
    (11, 6): lambda scene: not scene.views.gradients.secret,
    (12, 4): lambda scene: descended(scene.optimizer.step_size, scene.run.steps) < 3,
    (13, 1): lambda scene: accuracy(100, 100)(scene),
    (14, 5): lambda scene: accuracy(95, 100)(scene),
}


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


def test_a_clicker_walks_the_whole_course_on_a_small_projector(language, open_window):
    user = open_window(size=(1024, 768))
    window, visited = user.window, set()
    window.stage.presenting = True  # as F5 does, on a screen of this size
    user.keys("Ctrl+L")
    user.click(window.dock.contents.resume)
    for number, lesson in enumerate(course(), 1):
        for index, step in enumerate(lesson.steps):
            place = (number, index + 1)
            user.idle()
            assert (window.visit.lesson, window.visit.index, window.page_key) == (lesson, index, step.page)
            hidden = step.question.hide if step.question else set()
            assert {panel.key for panel in window.page.panels if panel.isVisible()} == set(step.show) - hidden, place
            check_the_window(user, language, place)
            if step.question or step.challenge:
                assert not window.dock.step.question.answer.isVisible() and not window.dock.tutor.solved, place
                unrevealed = onscreen.texts(window.page)
                user.keys("PgDown")
                user.idle()
                check_the_window(user, language, place)
                visited.add(place)
            if step.question:
                check_the_answer(user, place)
                assert window.dock.step.question.because.isVisible()
                if not step.question.then and isinstance(ANSWERS[place], float):
                    numbers = re.findall(r"−?[\d.]*\d", " ".join(unrevealed))
                    assert numerals.fixed(ANSWERS[place]) not in numbers, place
            elif step.challenge:
                assert window.dock.step.challenge.praise.isVisible() and SOLVED[place](window.store.scene), place
            user.keys("PgDown")
    assert len(course()) == 14 and visited == ANSWERS.keys() | SOLVED.keys()
    user.click(window.dock.step.next)
    assert [window.dock.contents.list.topLevelItem(row).text(2) for row in range(14)] == ["✓"] * 14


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
