"""The pieces, each in a plot of its own, and the bowl that they add up to."""

import pytest
from driver import settle
from PySide6.QtCore import QPoint

from losslab.core.scene import edits
from losslab.core.scene.scene import Weight
from losslab.gui.state.store import Link


@pytest.fixture
def page(user):
    user.topic("workbench", "pieces-and-bowl")
    return user.window.page


def color_at(plot, x, y):
    return plot.viewport().grab().toImage().pixelColor(round(plot.chart.px(x)), round(plot.chart.py(y)))


def test_the_losses_and_slopes_of_the_pieces_average_to_the_bowls(page):
    assert page.pieces.headline.text == "The pieces average to a bowl: 5.27 here, 3.33 at its lowest"
    sum_and_slopes = ["a cat 2.90", "a car 0.00", "a frog 12.90", "÷ 3 = ", "5.27", "slope 0", "slope 0", "slope −2"]
    assert page.pieces.plot.written == sum_and_slopes
    assert {"5.27, slope −0.67", "lowest 3.33, between 3.9 and 6.3", "a frog ÷ 3"} <= set(page.bowl.plot.written)


def test_the_pieces_numbers_have_a_row_for_every_kink(page):
    heading, *rows = page.pieces.numbers()
    assert heading == ["b[frog]", "a cat", "a car", "a frog"]
    assert [row[0] for row in rows[1:-1]] == pytest.approx([1.9, 3.9, 6.3, 6.6])
    assert rows[2] == pytest.approx([3.9, 2.9, 2.0, 5.1])


def test_each_piece_is_a_layer_of_the_bowl_in_the_same_colour(page):
    """At a bias of 10 the cat's loss is 9 and the car's 8.1; at −2 the frog's is 16.9."""
    pieces, bowl, pitch = page.pieces.plot, page.bowl.plot, page.pieces.pitch
    found = [color_at(pieces, 10, 2 * pitch + 4), color_at(pieces, 10, pitch + 4), color_at(pieces, -2, 8)]
    assert found == [color_at(bowl, 11, 5.9), color_at(bowl, 8, 0.3), color_at(bowl, -2, 5)]
    assert len({color.name() for color in [*found, color_at(pieces, 10, 2 * pitch + 12)]}) == 4


def test_the_ball_moves_over_curves_that_are_kept_and_catches_on_a_kink(user, page, store):
    plot = page.bowl.plot
    user.press(user.point(plot, 0, 5.27))
    profile = page.axis.profile
    for x, words in ((1.9, "4.00, kink: slopes −0.67 to −0.33"), (5, "3.33, slope 0.00"), (9, ", slope 0.67")):
        user.move(user.point(plot, x, 4))
        assert any(text.endswith(words) for text in plot.written)
        assert "lowest 3.33, between 3.9 and 6.3" in plot.written
        assert page.axis.profile is profile and page.axis.ghost is None
    assert f"a cat {store.scene.b[2] - 1:.2f}" in page.pieces.plot.written
    user.release(user.point(plot, 9, 4))
    assert page.axis.profile is not profile


def test_the_bowl_before_a_drag_stays_as_a_ghost(user, page, store):
    before, spans = page.axis.profile.stack.total.tolist(), page.bowl.plot.spans
    start = user.cell(page.scores.grid, 0, 1)
    user.press(start)
    for step in (20, 40, 60):
        user.move(start + QPoint(step, 0))
        assert page.axis.ghost.stack.total.tolist() == before != page.axis.profile.stack.total.tolist()
        assert page.bowl.plot.spans == spans
    user.release(start + QPoint(60, 0))
    assert "before" in page.bowl.plot.chart.labelled

    store.select(lambda scene: edits.select_weight(scene, Weight(0, 0)))
    settle()
    assert "before" not in page.bowl.plot.chart.labelled


def test_pointing_at_a_small_piece_shows_its_hinges_and_slope(user, page, store):
    user.topic("workbench", "all-four")
    assert not any("slope" in text for text in page.pieces.plot.written)
    user.move(user.point(page.pieces.plot, -3, 3))
    assert store.link == Link(2) and "slope −2" in page.pieces.plot.written
    user.move(user.point(page.pieces.plot, -3, 9.2))  # the frog's term for the cat is 6.3 + 3, and for the car 6.6 + 3
    assert store.link.example == 2 and any(text.endswith(" term") for text in page.pieces.plot.written)


def test_a_drag_that_wakes_the_window_moves_the_score_under_the_mouse(user, page, store, monkeypatch):
    monkeypatch.setattr(page.scores.grid, "hasFocus", lambda: False)
    start = user.cell(page.scores.grid, 0, 1)
    user.drag(start, start + QPoint(40, 0))
    assert store.scene.result.scores[0].tolist() == pytest.approx([3.2, 6.1, -1.7])
