"""Pages and slow examples are made ahead of time, unseen."""

import onscreen
from driver import wait_for

from losslab.core.analysis.images.examples import stripes_example
from losslab.gui.pages.catalogue import PAGES
from losslab.gui.shell.prefetch import Prefetcher


def test_every_page_is_built_and_nothing_on_show_changes(user, store):
    window, before = user.window, store.history
    stripes_example.cache_clear()
    texts, prefetcher = onscreen.texts(window), Prefetcher(window)
    wait_for(lambda: not prefetcher.timer.isActive(), 60)
    assert list(window.pages) == list(PAGES) and stripes_example.cache_info().currsize == 1
    assert (window.page_key, store.history, onscreen.texts(window)) == ("workbench", before, texts)
    assert "HOG" in user.topic("images", "features").features.hint.text


def test_it_waits_while_the_mouse_is_down(user):
    window, cell = user.window, user.cell(user.window.page.scores.grid, 0, 0)
    user.press(cell)
    prefetcher = Prefetcher(window)
    for _ in range(20):
        prefetcher.timer.timeout.emit()
    assert list(window.pages) == ["workbench"]
    user.release(cell)
    wait_for(lambda: "classifier" in window.pages)
