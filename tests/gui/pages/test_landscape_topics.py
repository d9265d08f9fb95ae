"""The Landscape's topics, each on its own example."""

import re
from dataclasses import replace

import numpy as np
import pytest
from driver import settle
from odd import ODD
from PySide6.QtCore import QPoint

from losslab.core.base.numerals import fixed
from losslab.core.scene import edits


def test_a_ball_behind_a_hill_says_so_until_it_is_seen_from_above(open_window):
    user = open_window()
    canvas = user.topic("landscape", "a-network").ridges.canvas
    assert "loss 1.10" in canvas.written
    user.window.store.edit("the view", lambda scene: edits.set_view(scene, "landscape", turn=190))
    user.idle()
    assert any(text.endswith("(behind)") for text in canvas.written)
    user.window.store.edit("the view", lambda scene: edits.set_view(scene, "landscape", tilt=80))
    user.idle()
    assert [text for text in canvas.written if text.startswith("loss ")] == ["loss 1.10"]


def ball(user, canvas, index=0):
    settle()
    return user.at(canvas, canvas.painter.handles[index][1].toPoint())


def test_the_line_shows_single_examples_under_their_mean(user, store):
    page = user.topic("landscape", "along-a-line")
    line, scene = page.line, store.scene
    assert line.headline.text.endswith("The mean of 100 is nearly smooth.")
    assert {"sneaker", "dress", "shirt"} <= set(line.plot.written)
    a, _, first, *others = line.numbers()[40]
    there = edits.with_weights(scene, *page.plane_view.cut.plane.at(a, 0))
    assert first == pytest.approx(there.result.losses[scene.view.example]) and len(others) == 4
    spans = line.plot.spans
    user.drag(user.point(line.plot, 0, 1), user.point(line.plot, 5, 1))
    assert np.linalg.norm(store.scene.W - scene.W) == pytest.approx(5, abs=0.2) and line.plot.spans == spans
    user.enter(page.examples.count.field, "1")
    user.idle()
    assert line.headline.text == "One example's loss is straight between its kinks."
    table = np.array(line.numbers()[1:])
    assert table[:, 1] == pytest.approx(table[:, 2])


def test_the_ball_rolls_over_the_bowl_and_its_maps(user, store):
    page = user.topic("landscape", "over-a-plane")
    canvas, before, table = page.surface.canvas, store.scene, page.surface.numbers()
    assert page.surface.headline.text == "One picture's loss is flat facets. The mean of 100 is a bowl."
    start = ball(user, canvas)
    assert page.means.canvas.written == ["1 picture", "3 pictures", "100 pictures"]
    assert page.means.maps.result[100].surface.loss[::2, ::2] == pytest.approx(np.array(table[1:])[::3, 1::3])
    outlined = replace(page.controller.loss_slice, scores=page.plane_view.scores).of_fewer(3)
    assert page.means.maps.result[3].surface.loss == pytest.approx(outlined.chosen_map(81).loss)

    user.drag(start, start + QPoint(120, -90))
    user.idle()
    assert (ball(user, canvas) - start - QPoint(120, -90)).manhattanLength() <= 4
    assert store.scene.views == before.views and page.surface.numbers() == table
    assert pytest.approx(page.plane_view.cut.plane.at(*page.plane_view.place)[0]) == store.scene.W
    a, b = page.plane_view.place
    user.keys("Shift+Up")
    assert page.plane_view.place[0] == a and page.plane_view.place[1] > b

    start = ball(user, page.means.canvas, 1)
    user.drag(start, start + QPoint(-40, 0))
    assert page.plane_view.place[0] < a


def test_the_ball_stays_on_the_surface_when_dragged_past_it(user):
    page = user.topic("landscape", "svm-and-softmax")
    plane, start = page.plane_view.cut.plane, ball(user, page.both_bowls.canvas)
    user.drag(start, start + QPoint(-300, -300))
    user.idle()
    assert (
        page.plane_view.cut.plane is plane
        and page.plane_view.shows(page.plane_view.place)
        and any(page.plane_view.place)
    )


def test_both_bowls_read_their_own_loss(user):
    bowls = user.topic("landscape", "svm-and-softmax").both_bowls
    settle()
    assert bowls.headline.text == "The SVM loss is made of flat facets. Softmax is smooth everywhere."
    svm, softmax = (set(each.written) for each in bowls.surfaces)
    assert {"SVM, mean of 3 examples", "loss 2.00", "a: random direction 1", "b: random direction 2"} <= svm
    assert {"Softmax, mean of 3 examples", f"loss {fixed(np.log(3))}"} <= softmax


def test_the_network_is_called_not_convex_on_numbers_that_show_it(user, store):
    page = user.topic("landscape", "a-network")
    user.enter(page.examples.count.field, "180")
    user.idle()
    settle()
    said = re.findall(r"\d+\.\d+", page.ridges.headline.text)
    one, middle, other = (
        edits.set_model(store.scene, page.plane_view.cut.weights_at(*place)).result.data_loss
        for place in page.ridges.canvas.chord.places
    )
    assert said == [fixed(one), fixed(other), fixed(middle)] and middle > 2 * max(one, other)
    assert set(said) <= set(page.ridges.canvas.written)
    assert page.mean_map.chord == page.ridges.canvas.chord
    user.click(page.model.kinds["linear"])
    user.idle()
    assert "is convex" in page.ridges.headline.text and page.ridges.canvas.chord is None
    assert page.mean_map.chord is None


def test_the_line_has_a_box_for_b_only_once_the_ball_has_left_it(user):
    page = user.topic("landscape", "along-a-line")
    assert [field.isVisible() for field in page.directions.fields] == [True, False]
    page.plane_view.move((0, 1))
    user.idle()
    assert page.directions.fields[1].isVisible()


def test_every_topic_draws_odd_scenes(user):
    for make in ODD.values():
        user.window.filing.show(make())
        for key in ("along-a-line", "over-a-plane", "svm-and-softmax"):
            lead = user.topic("landscape", key).topic.lead
            settle()
            assert lead.headline.text and not re.search(r"\b(nan|inf)\b", lead.headline.text)


def test_more_names_the_pictures_that_it_leads_to(user):
    page = user.topic("landscape", "along-a-line")
    user.click(page.more.switch)
    assert [each.text() for each in page.more.buttons.values()] == [
        "One example, along a line ›",
        "The mean, along a line ›",
    ]
