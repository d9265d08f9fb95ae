"""The side card scrolls in a low window, and that changes nothing inside it."""

from driver import settle

from losslab.core.io import scenefile
from losslab.gui.shell.window import Window


def test_its_scroll_bar_takes_no_width_from_what_it_holds(user):
    scroller, seen = user.window.page.side.scroller, set()
    for height in (760, 640):
        user.window.resize(1280, height)
        settle()
        seen.add((scroller.verticalScrollBar().isVisible(), scroller.inside.width()))
    (fits, wide), (scrolls, narrow) = sorted(seen)
    assert (fits, scrolls) == (False, True) and wide == narrow <= scroller.viewport().width()


def test_a_window_opens_on_a_scene_whose_last_line_decides_whether_it_scrolls():
    W = [[1.333, 0.3, 1.067], [2.433, 2.3, -2.733], [0.11, -0.543, -6.077]]
    examples = {"example_names": ["a cat", "a car", "a frog"], "x": [[2, 1, 1], [1, 1, 0], [1, 1, 1]], "y": [0, 1, 2]}
    model = {"classes": ["cat", "car", "frog"], "W": W, "b": [0, 0, 2.51], "formula": "-m"}
    window = Window(scenefile.from_document({"format": 2, **examples, **model}), (1280, 720))
    window.show_page("workbench", window.page.topics["all-four"])
    window.show()
    window.page.refresh()
    settle()
    assert window.page.scores.isVisible()
