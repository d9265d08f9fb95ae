"""The pictures that the course's lessons on losses and penalties rely on."""

import onscreen

from losslab.core.teaching.lessons.course import course


def go(user, place):
    key, step = place.split("/")
    lesson = next(each for each in course() if each.key == key)
    user.window.dock.tutor.go(lesson, lesson.step_keys.index(step))
    return shown(user)


def shown(user):
    user.idle()
    user.window.grab()
    return set(onscreen.texts(user.window.page))


def reveal(user):
    user.keys("PgDown")
    return shown(user)


def test_doubled_scores_are_drawn_on_the_axis_that_the_question_had(user):
    go(user, "not-unique/imperfect-w")
    spans = user.window.page.hinge.plot.spans
    assert "car 10.2" in reveal(user) and user.window.page.hinge.plot.spans == spans


def test_the_first_softmax_step_shows_no_loss_and_the_next_does(user):
    assert not any("ln" in text for text in go(user, "softmax/scores-as-probabilities"))
    assert "−ln 0.13 = ?" in go(user, "softmax/softmax-loss")


def test_the_chord_takes_the_place_of_the_slope(user):
    texts = go(user, "bowl/exactly-convex")
    assert "chord" in texts and not any("slope" in text for text in texts)
    assert "chord" not in go(user, "bowl/find-bottom")


def test_each_total_of_the_squares_waits_for_its_own_question(user):
    assert not any("total" in text for text in go(user, "regularization/l2-spreads-weight"))
    assert {text for text in reveal(user) if "total" in text} == {"L2, the total area: 1", "L2, the total area: 0.25"}
    assert "L1, the total width: 1" not in go(user, "regularization/and-l1")
    assert "L1, the total width: 1" in reveal(user)


def test_max_norm_pulls_each_arrow_back_to_the_circle(user):
    assert {"A: length 2.24", "B: length 4.47", "C: length 3.16", "the limit, 2"} <= go(user, "regularization/max-norm")
    assert {f"{name}: length 2.00" for name in "ABC"} <= reveal(user)
