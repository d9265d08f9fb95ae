"""Giving a lecture: the clicker's stops, lone tables, the pointer and the blank screen."""

import json

import onscreen
import pytest
from driver import settle, wait_for
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor

from losslab.core.teaching.lessons import lessonfile
from losslab.core.teaching.lessons.course import course

PLOTS = ["scores", "hinge", "pieces", "bowl", "probabilities", "jiggle"]
QUESTION = {"ask": "And with a margin of 5?", "answer": "data_loss", "then": {"margin": 5}}


@pytest.fixture
def hall(open_window):
    user = open_window(size=(1024, 768))
    user.window.stage.presenting = True  # as F5 does, on a screen of this size
    user.window.stage.changed.emit()
    settle()
    return user


@pytest.fixture
def give(hall, tmp_path):
    def given(*steps):
        path = tmp_path / "lecture.losslesson"
        steps = [{"title": "A step", "text": "Look.", "scene": "cat-car-frog", **each} for each in steps]
        path.write_text(json.dumps({"format": course()[0].document["format"], "title": "A lecture", "steps": steps}))
        hall.window.dock.tutor.go(lessonfile.load(path), 0)
        hall.idle()
        return hall.window

    return given


def press(user, key):
    """Press a key, and once more to end whatever that sets playing."""
    user.keys(key)
    wait_for(lambda: not user.window.session.opener.reading.busy)
    if user.window.session.animation.playing:
        user.keys("PgDown")
    settle()


def stop(window):
    visit = window.visit
    return visit.index, window.store.scene.objective.margin, visit.revealed, window.page.pager.turn


def test_page_down_skips_no_plot_and_page_up_undoes_each_stop_in_order(hall, give):
    busy = {"show": PLOTS, "play": {"margin": 3, "seconds": 60}, "question": QUESTION}
    window = give({"show": ["bowl"]}, busy, {"show": ["pieces"]})
    stops, seen = [stop(window)], {}
    while window.visit.index < 2:
        press(hall, "PgDown")
        stops.append(stop(window))
        seen.setdefault(stops[-1][:3], set()).update(each.key for each in window.page.shown)
    stages = [(1, 1, False), (1, 3, False), (1, 5, True)]
    assert list(seen) == [*stages, (2, 1, False)] and len(stops) > 5
    assert all(seen[stage] == set(PLOTS) for stage in stages)
    for earlier in reversed(stops[:-1]):
        press(hall, "PgUp")
        assert stop(window) == earlier


def test_the_whole_course_is_given_by_page_down_alone_with_every_plot_and_answer(hall):
    window, shown, answered, played = hall.window, {}, set(), set()
    window.dock.tutor.go(course()[0], 0)
    hall.idle()
    last = None
    while (now := (window.visit, window.visit.revealed, bool(window.visit.unplayed), window.page.pager.turn)) != last:
        visit, last = window.visit, now
        place = visit.lesson, visit.index
        shown.setdefault(place, set()).update(each.key for each in window.page.panels if each.isVisible())
        answered |= {place} if visit.revealed else set()
        played |= {place} if visit.unplayed else set()
        press(hall, "PgDown")
    for lesson in course():
        for index, step in enumerate(lesson.steps):
            place = lesson, index
            assert set(step.show) <= shown[place], (lesson.key, index)
            assert (place in answered, place in played) == (step.has_task, bool(step.play)), (lesson.key, index)


def test_a_double_press_skips_no_step_that_has_not_been_seen(hall, give):
    window = give({"show": ["bowl"]}, {"show": ["pieces"]}, {"show": ["hinge"]})
    window.click(1)
    window.click(1)
    hall.idle()
    assert window.visit.index == 1


def test_page_down_works_whichever_widget_has_the_focus(hall, give):
    window = give({"show": ["scores", "loss", "bowl"], "question": {"ask": "The loss?", "answer": "data_loss"}})
    takers = [each for each in onscreen.visible(window) if each.focusPolicy() & Qt.FocusPolicy.TabFocus]
    assert len(takers) > 10
    for widget in takers:
        widget.setFocus()
        press(hall, "PgDown")
        assert window.visit.revealed, widget
        press(hall, "PgUp")
        assert not window.visit.revealed, widget


def test_a_topic_plays_its_morph_before_the_next_topic_and_page_up_takes_it_back(hall):
    window, page = hall.window, hall.topic("classifier", "new-features")
    start = window.store.scene.views.classifier.morph
    hall.keys("PgDown")
    assert page.transformed.playable().playing
    hall.keys("PgDown")
    assert page.topic.key == "new-features" and window.store.scene.views.classifier.morph == 1
    hall.keys("PgUp")
    assert window.store.scene.views.classifier.morph == start and not window.store.unsaved
    hall.keys("PgDown", "PgDown", "PgDown")
    assert page.topic.key != "new-features"


def test_a_topic_plays_its_run_and_page_up_puts_the_weights_back(hall):
    hall.topic("workbench", "pieces-and-bowl")
    store = hall.window.store
    start = store.scene
    hall.keys("PgDown")
    wait_for(lambda: store.scene.run.steps > 0)
    hall.keys("PgUp")
    assert not store.running and (store.scene.W == start.W).all() and store.scene.run.steps == 0


@pytest.mark.parametrize("key", ["B", "."])
def test_the_screen_blanks_and_the_next_press_only_brings_it_back(hall, give, key):
    window = give({"show": ["scores"]}, {"show": ["bowl"]})
    window.page.scores.grid.setFocus()
    for way_back in (key, "PgDown", "Esc"):
        hall.keys(key)
        assert window.grab().toImage().pixelColor(300, 300) == QColor("black")
        press(hall, way_back)
        assert window.grab().toImage().pixelColor(300, 300) != QColor("black")
    assert window.visit.index == 0 and window.stage.presenting


def test_a_lone_table_grows_and_is_still_edited(hall, give):
    window = give({"show": ["scores"]}, {"show": ["scores", "formula", "loss"]})
    grid = window.page.scores.grid
    assert onscreen.clipped(window) == [] and grid.painter.theme.large.pixels >= 24 and not grid.scrolls
    assert grid.frame.box(2, 0).bottom() > 0.45 * window.height()
    hall.enter(hall.cell(grid, 0, 1), "2")
    assert window.store.scene.result.scores[0, 1] == pytest.approx(2)
    press(hall, "PgDown")
    assert grid.isVisible() and grid.painter.theme.large.pixels >= 24


def test_a_lone_formula_is_written_large_and_then_is_a_strip_again(hall, give):
    window = give({"show": ["formula"]}, {"show": ["bowl", "formula"]})
    canvas = window.page.formula.canvas
    assert onscreen.clipped(window) == [] and canvas.height() > 0.9 * window.height()
    assert "(2.90 + 0.00 + 12.90) / 3" in "".join(canvas.written) and "5.27" in canvas.written
    image = canvas.grab().toImage()
    inked = [y for y in range(image.height()) if any(image.pixelColor(x, y).value() < 99 for x in range(0, 300, 3))]
    assert len(inked) > 5 * 20  # five lines of digits, each taller than that
    press(hall, "PgDown")
    assert onscreen.clipped(window) == [] and canvas.height() < 80


def test_the_pointer_rings_things_and_edits_nothing(hall, give):
    window = give({"show": ["scores"]}, {"show": ["bowl"]})
    grid, scene, red = window.page.scores.grid, window.store.scene, window.theme.colors.alarm
    cell = hall.cell(grid, 0, 0)

    def is_ringed():
        return window.grab().toImage().pixelColor(cell + QPoint(30, 0)) == red

    hall.keys("Ctrl+P")
    hall.drag(cell, cell + QPoint(120, 0))
    hall.scroll(cell, 3)
    assert is_ringed() and window.store.scene is scene
    hall.keys("Ctrl+E")
    assert not is_ringed()
    hall.drag(cell, cell + QPoint(120, 0))
    hall.keys("Ctrl+P")
    hall.drag(cell, cell + QPoint(40, 0))
    assert is_ringed() and window.store.scene.result.scores[0, 0] > 3.2
    press(hall, "PgDown")
    assert not is_ringed() and window.pointer.isHidden()


def test_escape_puts_the_pointer_away_before_it_stops_presenting(hall):
    hall.menu("View", "Pointer")
    hall.click(QPoint(400, 400))
    assert hall.window.pointer.rings[0].boundingRect().width() > 60
    hall.keys("Esc")
    assert hall.window.pointer.isHidden() and hall.window.stage.presenting
