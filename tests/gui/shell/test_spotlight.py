"""A panel that fills the screen stays there when Undo brings back a scene of quite another kind."""

import onscreen
import pytest
from odd import ODD

from losslab.core.io import presets
from losslab.core.io.opening import open_scene
from losslab.gui.pages.catalogue import PAGES
from losslab.gui.panels.summaries import summary
from losslab.gui.state.store import Document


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
