import csv
import io

import onscreen
import pytest
from odd import ODD

from losslab.core.base.files import table_text
from losslab.core.base.messages import Refusal
from losslab.core.io.opening import open_scene
from losslab.core.scene import edits
from losslab.core.training.descent import descend
from losslab.gui.pages.catalogue import PAGES
from losslab.gui.panels.summaries import summary


@pytest.mark.parametrize("page", [page for page in PAGES if page != "images"])
def test_a_page_makes_sense_of_odd_scenes(open_window, page):
    user = open_window(size=(1280, 720))
    window = user.window
    window.show_page(page)
    for index, (name, make) in enumerate(ODD.items()):
        window.filing.show(edits.set_objective(make(), loss=("svm", "softmax")[index % 2]))
        for _ in range(2):  # before and after a step
            window.session.worker.cancel("path")  # the regularization path has tests of its own
            user.idle()
            words = [*onscreen.texts(window.page), *map(summary, window.page.shown)]
            assert onscreen.nonsense(words) == [], name
            assert [fault for fault in onscreen.clipped(window) if fault != "SideCard scrolls"] == [], name
            user.keys("Ctrl+.")
        for panel in window.page.shown:
            cells = [cell for row in csv.reader(io.StringIO(table_text(panel.numbers()))) for cell in row]
            assert not any(cell.startswith(("=", "@", "+")) for cell in cells), (name, panel.key)


def test_names_show_as_typed(open_window):
    window = open_window(ODD["markup"]()).window
    shown = onscreen.texts(window)
    assert "<b>bold</b>" in shown and "=1+1" in shown and window.windowTitle().startswith("<i>")


@pytest.mark.parametrize(
    "settings",
    [
        {"penalty": "elastic", "lambda_": 1e15, "beta": 1e15},
        {"penalty": "max_norm", "radius": 1e300},
        {"penalty": "max_norm", "radius": 1e-300},
        {"margin": 1e15},
    ],
    ids=str,
)
def test_settings_at_the_edge_of_float32_make_no_nonsense_on_data(open_window, settings):
    scene = open_scene("iris")
    user = open_window(edits.set_objective(edits.scale_weights(scene, 1e15), **settings).trainable())
    for page in ("optimizers", "gradients", "images"):
        user.click(user.window.tabs[page])
        user.idle()
        assert onscreen.nonsense([*onscreen.texts(user.window.page), *map(summary, user.window.page.shown)]) == []


def test_a_beta_beyond_float32_is_refused_on_data(open_window):
    store = open_window(open_scene("iris")).window.store
    with pytest.raises(Refusal, match="β can be at most 1e15"):
        store.edit("", lambda scene: edits.set_objective(scene, penalty="elastic", beta=1e300))


def test_a_radius_beyond_float32_does_not_stop_training():
    scene = edits.set_objective(open_scene("iris"), penalty="max_norm", radius=1e300)
    assert (next(descend(scene)).model.W == next(descend(edits.set_objective(scene, penalty="none"))).model.W).all()
