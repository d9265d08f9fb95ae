"""Topics: each has its own example, edits and undo, until a scene is shared."""

import numpy as np
import pytest
from driver import settle
from PySide6.QtWidgets import QMessageBox

from losslab import cli
from losslab.core.io import presets, scenefile
from losslab.core.scene import edits
from losslab.gui.pages.catalogue import PAGES
from losslab.gui.state import drafts


def every_topic(user):
    window = user.window
    for key in PAGES:
        user.click(window.tabs[key])
        for pill, topic in zip(window.topic_bar.pills, window.page.topics.values(), strict=False):
            user.click(pill)
            user.arrive()
            assert window.page.topic is topic
            yield key, topic


def test_every_topic_keeps_its_own_edit_and_undo(user, store):
    seeds = {}
    for seed, place in enumerate(every_topic(user), 1000):
        assert store.scene.seed < 1000
        seeds[place] = seed
        store.edit("", lambda scene, seed=seed: edits.set_seed(scene, seed))
    for place in every_topic(user):
        assert store.scene.seed == seeds[place]
        user.keys("Ctrl+Z")
        assert store.scene.seed < 1000
        user.keys("Ctrl+Y")
    assert user.window.close()
    assert sorted(draft.read()[0].seed for draft in drafts.free_drafts()) == sorted(seeds.values())


def test_sharing_and_going_back_lose_no_edit(user, store):
    bar = user.window.topic_bar
    store.edit("", lambda scene: edits.set_seed(scene, 1))
    user.click(bar.share)
    store.edit("", lambda scene: edits.set_seed(scene, 2))
    user.click(user.window.tabs["gradients"])
    assert (store.scene.seed, bar.share.text()) == (2, "Topics' own examples")
    user.click(bar.share)
    user.click(user.window.tabs["workbench"])
    assert (store.scene.seed, bar.share.text()) == (1, "Use on every page")
    user.choose(bar.presets, "The scene that was shared last")
    assert store.scene.seed == 2
    assert user.window.close()
    assert sorted(draft.read()[0].seed for draft in drafts.free_drafts()) == [1, 2]


def test_a_scene_that_is_opened_is_shared_or_the_topic_says_why_not(user, store):
    user.choose(user.window.presets, "Three 1-D examples")
    for _ in every_topic(user):
        reason = user.window.topic_bar.reason
        assert np.array_equal(store.scene.W, presets.preset("three-1d").W) != reason.isVisible()
        assert not reason.isVisible() or reason.text().startswith("This topic shows its own example. ")


def test_save_saves_the_scene_on_show(user, store, answer_with, tmp_path):
    path = answer_with(tmp_path / "a.losslab")
    user.click(user.window.tabs["gradients"])
    store.edit("", lambda scene: edits.set_seed(scene, 7))
    user.keys("Ctrl+S")
    assert scenefile.load(path).seed == 7


def changed_file(user, answer_with, path):
    answer_with(path)
    user.keys("Ctrl+S")
    user.window.store.edit("", lambda scene: edits.set_seed(scene, 7))
    return path


@pytest.mark.parametrize(
    "answer, closes, seed, kept", [("Save", True, 7, 0), ("Discard", True, 0, 0), ("Cancel", False, 0, 1)]
)
def test_closing_asks_about_a_changed_file_on_another_topic(
    user, answer_with, tmp_path, monkeypatch, answer, closes, seed, kept
):
    path, asked = changed_file(user, answer_with, tmp_path / "mine.losslab"), []
    user.click(user.window.tabs["gradients"])
    button = getattr(QMessageBox.StandardButton, answer)
    monkeypatch.setattr(QMessageBox, "question", lambda *given: asked.append(given[2]) or button)
    assert user.window.close() == closes
    assert asked == ["Save your changes to “mine.losslab” before closing?"]
    assert (scenefile.load(path).seed, len(drafts.free_drafts())) == (seed, kept)


@pytest.mark.parametrize("by_opening", [False, True])
def test_undo_leads_back_to_the_scene_that_was_shared_before(user, store, by_opening):
    bar = user.window.topic_bar
    user.choose(bar.presets, "Three 1-D examples")
    store.edit("", lambda scene: edits.set_seed(scene, 99))
    user.click(bar.share)
    user.click(user.window.tabs["gradients"])
    if by_opening:
        user.choose(bar.presets, "Cat, car")
    else:
        user.click(bar.share)
        assert "Undo leads back" in user.notice
    assert store.scene.seed == 0
    user.keys("Ctrl+Z")
    assert store.scene.seed == 99


def test_a_file_belongs_to_one_scene_only(user, store, answer_with, tmp_path):
    path = changed_file(user, answer_with, tmp_path / "mine.losslab")
    user.click(user.window.topic_bar.share)
    assert store.document.path == path
    user.click(user.window.topic_bar.share)
    assert (store.document.path, store.scene.seed) == (None, 7)


def test_playing_with_examples_never_pushes_out_other_unsaved_work(user, store, monkeypatch):
    monkeypatch.setattr(drafts, "MOST_KEPT", 2)
    user.choose(user.window.presets, "Three 1-D examples")
    store.edit("", lambda scene: edits.set_seed(scene, 99))
    user.click(user.window.topic_bar.share)
    for key in ("workbench", "classifier", "gradients", "regularization", "workbench"):
        user.click(user.window.tabs[key])
        store.edit("", lambda scene: edits.set_seed(scene, 1))
    assert sorted(draft.read()[0].seed for draft in drafts.free_drafts()) == [1, 1, 99]


def test_the_window_fits_a_1080p_screen_at_200_per_cent(open_window):
    user = open_window(size=(960, 470))
    window = user.window
    for _ in range(len(PAGES)):
        user.keys("Ctrl+]")
        user.arrive()
        settle()
        assert (window.width(), window.height()) == (960, 470)
        assert all(
            window.rect().contains(panel.mapTo(window, panel.rect().topLeft())) for panel in window.page.shown[:1]
        )


def test_more_scrolls_what_it_unfolds_into_view(open_window):
    user = open_window(size=(1366, 768))
    page = user.topic("workbench", "jiggle")
    user.click(page.more.switch)
    for part in (page.weights.grid, page.more.switch):
        assert part.visibleRegion().boundingRect() == part.rect()


def test_render_lists_the_topics_for_a_wrong_name(tmp_path, capsys):
    assert cli.main(["render", "--topic", "all-four", "--out", str(tmp_path / "a.svg")]) == 0
    assert "5.27" in (tmp_path / "a.svg").read_text("utf-8")
    assert cli.main(["render", "--page", "workbench", "--topic", "nope", "--out", str(tmp_path / "b.svg")]) == 2
    assert "all-four" in capsys.readouterr().err
