import csv
import io

import onscreen
import pytest
from odd import ODD

from losslab.core import edits
from losslab.core.files import table_text
from losslab.gui.pages import PAGES
from losslab.gui.summaries import summary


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
