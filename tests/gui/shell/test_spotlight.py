"""A panel that fills the screen. It stays there when Undo brings back a scene of quite another kind."""

import onscreen
import pytest
from odd import ODD

from losslab.core.io import presets
from losslab.core.io.opening import open_scene
from losslab.gui.pages.catalogue import PAGES
from losslab.gui.panels.summaries import summary
from losslab.gui.state.store import Document


def test_a_table_that_has_filled_the_screen_keeps_its_rows_afterwards(open_window):
    user = open_window(size=(1280, 720))
    page = user.topic("workbench", "all-four")
    for key in ("scores", ""):
        user.window.stage.spotlight(key)
        user.idle()
    user.click(page.more.switch)
    user.idle()
    assert {"a cat", "a car", "a frog"} <= set(page.scores.grid.written)
    assert page.scores.grid.height() >= page.scores.grid.minimumSizeHint().height()


@pytest.mark.parametrize("page_key", PAGES)
def test_a_panel_alone_makes_sense_of_any_scene(open_window, page_key):
    user = open_window(presets.preset("nine-points"))
    window = user.window
    window.show_page(page_key)
    names = ("cat-car-frog", "network-spirals", "polar-rings")
    for scene in (*map(presets.preset, names), ODD["one feature"](), open_scene("iris")):
        window.store.open(scene, Document(scratch=True))
        for panel in window.page.panels:
            window.stage.spotlight(panel.key)
            user.idle()
            assert onscreen.nonsense([*onscreen.texts(window.page), *map(summary, window.page.shown)]) == []
