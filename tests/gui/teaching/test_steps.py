"""How a student meets each kind of step."""

import base64
import io
import re
from pathlib import Path

import onscreen
import pytest
from driver import settle, wait_for
from PIL import Image
from PySide6.QtGui import QAccessible, QGuiApplication

from losslab.core.base.mask import Mask
from losslab.core.io import scenefile
from losslab.core.teaching.lessons import lessonfile
from losslab.core.teaching.lessons.former import FORMER_COURSE
from losslab.gui.kit.spoken import Spoken
from losslab.gui.kit.theme import theme_of
from losslab.gui.panels.summaries import summary
from losslab.gui.state.places import settings
from losslab.gui.teaching.lessons import progress


def lesson_of(*steps, **keys):
    return lessonfile.from_document({"steps": list(steps), **keys}, Path())


def asking(answer, **keys):
    return {"question": {"ask": "?", "answer": answer, **keys}}


def show(user, *steps, **keys):
    user.window.dock.tutor.go(lesson_of(*steps, **keys), 0)
    user.idle()
    return user.window.dock.step


def press(user, key="PgDown"):
    user.keys(key)
    user.idle()


def on_page(user):
    return " | ".join(onscreen.texts(user.window.page))


def test_a_question_keeps_its_pictures_and_givens_and_tells_its_answer_nowhere(user):
    show(user, {"topic": "scores-to-loss", **asking("selected_loss")})
    page = user.window.page
    assert page.hinge.headline.isVisible() and "? past the line" in on_page(user) and "car 5.1" in on_page(user)
    kinds = QAccessible.Text.Name, QAccessible.Text.Value, QAccessible.Text.Description
    spoken = [each for each in onscreen.visible(page) if isinstance(each, Spoken)]
    told = [QAccessible.queryAccessibleInterface(each).text(kind) for each in spoken for kind in kinds]
    for panel in (page.hinge, page.scores):
        user.choose(panel.more, "Copy numbers")
        told += [QGuiApplication.clipboard().text(), summary(panel)]
    assert "5.1" in " ".join(told) and not re.search(r"\b2\.(9|89)", " ".join([*told, on_page(user)]))
    press(user)
    assert "2.9 past the line" in on_page(user)


def test_the_answer_stays_hidden_in_a_panel_that_fills_the_window_or_is_saved(user, store, tmp_path):
    show(user, {"show": ["scores", "hinge"], **asking("loss[2]")})
    user.window.page.scores.captured(tmp_path / "a.svg")()
    assert ">?<" in (svg := (tmp_path / "a.svg").read_text("utf-8")) and ">12.90<" not in svg
    store.spotlit.emit("scores")
    settle()
    assert "2.90" in on_page(user) and "12.9" not in on_page(user)


@pytest.mark.parametrize("seen_before", [False, True])
def test_inputs_that_equal_the_answer_stay_in_their_table(user, seen_before):
    step = {"page": "regularization", "show": ["spread"]}
    if seen_before:  # the same text in the same room is then remembered as it was without a mask
        show(user, step)
        assert onscreen.texts(user.window.page.spread).count("0.25") == 5
    show(user, step | asking("rival_l2[1]"))
    assert onscreen.texts(user.window.page.spread).count("0.25") == 4 and "?" in on_page(user)


def test_an_answer_is_masked_in_the_room_in_which_an_input_like_it_was_written(user):
    mask, type_ = Mask((0.125,)), theme_of(user.window).body
    assert [mask(type_.elided(text, 77)) for text in (mask.given("0.125"), "0.125")] == ["0.125", "?"]


def test_a_number_that_is_written_in_two_colours_is_masked_whole(user):
    show(user, {"topic": "how-small-an-h", **asking("secant", secret=["slope"])})
    assert "0.54" not in on_page(user)
    press(user)
    assert "0.54" in on_page(user)


def test_a_steps_secret_outlasts_its_reveal_but_not_the_lesson(user):
    view = show(user, {"show": ["scores"], "secret": ["data_loss"], **asking("loss[0]")})
    press(user)
    assert "2.90" in on_page(user) and "5.27" not in on_page(user)
    user.click(view.contents)
    assert "5.27" in on_page(user)


def test_hide_still_covers_panels_and_can_hold_a_headline_back(user):
    show(user, {"topic": "scores-to-loss", **asking("total", hide=["product", "headline"])})
    page = user.window.page
    assert not page.product.isVisible() and page.hinge.isVisible() and not page.hinge.headline.isVisible()
    press(user)
    assert page.product.isVisible() and page.hinge.headline.isVisible()


def test_a_step_leaves_out_what_it_is_not_about(user):
    steps = {"show": ["scores", "weights"], "without": ["margins", "svm-column", "gradients"]}, {"show": ["scores"]}
    show(user, *steps)
    assert "Softmax" in on_page(user) and not any(word in on_page(user) for word in ("SVM", "margin", "gradient"))
    press(user)
    assert "SVM" in on_page(user) and "margin" in on_page(user)


@pytest.mark.parametrize("then", [{"scale": 2}, {"mean_over_classes": True}, {"descend": 8}])
def test_a_reveal_moves_on_fixed_axes_and_is_one_step_to_undo(user, store, then):
    view = show(user, {"topic": "pieces-and-bowl", **asking("data_loss", then=then)})
    animation, plot, before, seen = user.window.session.animation, user.window.page.pieces.plot, store.scene, []
    bowl = user.window.page.axis.range, user.window.page.bowl._height
    store.changed.connect(lambda: store.scene is before or seen.append((plot.spans, [axis.span for axis in bowl])))
    user.keys("PgDown")
    wait_for(lambda: animation.playing)
    axes = plot.spans, [axis.span for axis in bowl]
    wait_for(lambda: not animation.playing)
    assert seen and all(each == axes for each in seen) and view.question.answer.isVisible()
    assert max(before.result.total, store.scene.result.total) <= bowl[1].span[1]
    user.keys("Ctrl+Z")
    assert store.scene is before and not view.question.answer.isVisible()


def test_a_clicker_plays_then_reveals_then_goes_on_and_a_click_ends_a_movement(user, store):
    view = show(user, {"show": ["scores"], "play": {"margin": 3, "seconds": 60}, **asking("margin")}, {"title": "Next"})
    animation = user.window.session.animation
    for finish in (lambda: user.keys("PgDown"), lambda: user.click(view.title)):
        user.click(view.play)
        wait_for(lambda: animation.playing and 1 < store.scene.objective.margin < 2)
        finish()
        assert store.scene.objective.margin == 3 and not (store.dragging or view.question.answer.isVisible())
    press(user, "PgUp")
    press(user)
    assert store.scene.objective.margin == 3 and not view.question.answer.isVisible()
    press(user)
    assert view.question.answer.text == "Answer: 3"
    press(user)
    assert view.title.text == "Next"


def test_a_prediction_is_typed_at_once_and_page_down_takes_it(user):
    view = show(user, asking("softmax_loss[0]"))
    user.type("-ln(0.13)/ln(10)")
    press(user)
    assert "Base-10 log" in view.question.verdict.text


def test_words_alone_fill_the_window_and_a_picture_or_code_stands_beside_them(user):
    file = io.BytesIO()
    Image.new("RGB", (400, 300), "red").save(file, "PNG")
    steps = (
        {"show": [], "text": "- a\n- b", "footnote": "Small print", "notes": "For the speaker"},
        {"picture": "a.png"},
        {"listing": "hinge-loss", "set": {"view": {"examples": [0]}}, **asking("loss[0]")},
    )
    view = show(user, *steps, files={"a.png": base64.b64encode(file.getvalue()).decode()})
    window, canvas = user.window, user.window.dock.exhibit.canvas
    assert view.width() > 0.9 * window.width() and not window.page.isVisible()
    assert "Small print" in onscreen.texts(window) and "For the speaker" not in onscreen.texts(window)
    press(user)
    assert canvas.grab().toImage().pixelColor(canvas.rect().center()).name() == "#ff0000"
    press(user)
    assert {"scores = [3.2, 5.1, −1.7]", "loss = ?"} <= set(canvas.written)
    press(user)
    assert "loss = 2.9" in canvas.written
    user.click(view.contents)
    assert window.page.isVisible() and not canvas.isVisible() and window.dock.width() < 0.4 * window.width()


def test_progress_follows_steps_that_are_moved():
    progress.remember(lesson_of({"id": "a"}, {"id": "b"}, id="mine"), 1, done=True)
    later = lesson_of({"id": "b"}, {"id": "new"}, {"id": "a"}, id="mine", title="Renamed")
    assert progress.progress_in(later) == (0, {0}, False)


def test_progress_of_an_earlier_release_carries_over():
    settings().setValue("progress/b77e0cfb96bc", "3 0 1 2 3")  # "W is not unique", finished
    settings().setValue("progress/fd65549d2671", "1 0")  # "Random search", begun
    settings().setValue("progress/latest", "fd65549d2671")
    finished = lesson_of({"id": "new"}, {"id": "perfect-w"}, id="not-unique")
    begun = lesson_of({"id": "new"}, {"id": "feeling-your-way"}, {"id": "guessing"}, id="search")
    progress.remember(finished, 1, done=True)
    settings().setValue("progress/latest", FORMER_COURSE["search"][0])
    assert progress.is_finished(finished) and progress.progress_in(begun) == (1, {2}, False)
    assert progress.next_to_take((lesson_of({}), finished, begun)) is begun
    plain = lesson_of({}, {}, title="An instructor's")
    settings().setValue(f"progress/{plain.key}", "1 0")
    assert progress.progress_in(plain) == (1, {0}, False)


def test_first_answers_and_own_solutions_are_kept(user):
    challenge = {
        "task": "!",
        "goals": [{"text": "0", "when": ["loss[0]", "=", 0]}],
        "solution": {"scores": [[0, 0, 9]]},
    }
    view = show(user, {"id": "q", **asking("loss[0]")}, {"id": "c", "show": ["scores"], "challenge": challenge})
    for guess in ("1.9", "2.9"):
        press(user, "F9")
        user.enter(view.question.guess, guess)
    for key in ("PgDown", "PgDown", "F9"):  # being shown the solution is no work of one's own
        press(user, key)
    visit = user.window.visit
    assert progress.work_in(visit.lesson) == {"q": {"guess": 1.9, "verdict": "wrong"}}
    user.enter(user.cell(user.window.page.scores.grid, 0, 0), "7")
    settle()
    solved = scenefile.from_document(
        scenefile.to_document(visit.before) | progress.work_in(visit.lesson)["c"]["changes"]
    )
    assert solved.result.scores[0, 0] == pytest.approx(7)
