"""Undo within its memory, recovered work over a stale file, and exports that leave inputs alone."""

import os
import tracemalloc
import zipfile
from itertools import islice

import numpy as np
import pytest
from disks import needs_links
from driver import Driver

from losslab.core.io import archivefile, presets, scenefile
from losslab.core.io.opening import open_scene
from losslab.core.scene import edits, layers
from losslab.core.scene.scene import Weight
from losslab.core.training import descent
from losslab.gui.shell import app
from losslab.gui.shell.window import Window
from losslab.gui.state import store as storing
from losslab.gui.state.drafts import free_drafts, write_draft
from losslab.gui.state.filing import recent_files, remember_file, stamp_of
from losslab.gui.state.store import Document, Store

MB = 1_000_000


@pytest.fixture
def network():
    """Its weights take 0.8 MB."""
    return scenefile.from_document({"x": np.eye(2, 1000).tolist(), "y": [0, 1], "classes": ["a", "b"], "hidden": 100})


def run(scene):
    for step in islice(descent.descend(scene), 5):
        scene = descent.advance(scene, step)
    return scene


@pytest.mark.parametrize("change", [run, lambda scene: layers.started(edits.set_seed(scene, scene.seed + 1))])
def test_the_history_stays_within_its_bytes(network, change, monkeypatch):
    monkeypatch.setattr(storing, "UNDO_BYTES", 8 * MB)
    monkeypatch.setattr(descent, "TRAIL_BYTES", 3 * MB)
    store = Store(network)
    tracemalloc.start()
    try:
        for _ in range(30):
            store.edit("", change)
        last, undone = store.scene, 0
        while store.undo_label is not None:
            store.undo()
            undone += 1
        held = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert held < (8 + 3 + 2) * MB and undone >= 2
    for _ in range(undone):
        store.redo()
    assert store.scene is last


def test_what_edits_share_is_not_counted_and_the_last_edit_is_always_kept(network, monkeypatch):
    monkeypatch.setattr(storing, "UNDO_BYTES", 2 * MB)
    store = Store(network)
    for seed in range(50):
        store.edit("", lambda scene, seed=seed: edits.set_seed(scene, seed))
    assert len(store.history.past) == 50
    monkeypatch.setattr(storing, "UNDO_BYTES", 0)
    before = store.scene
    store.open(presets.preset("overflow"), Document())
    assert [moment.scene for moment in store.history.past] == [before]


def test_a_large_draft_is_binary_and_comes_back(network, tmp_path, monkeypatch):
    monkeypatch.setattr(archivefile, "MOST_AS_TEXT", 1000)
    write_draft(network, Document(tmp_path / "big.losslab"), ".open")
    (draft,) = free_drafts()
    assert zipfile.is_zipfile(draft.file) and draft.name() == "big.losslab"
    assert np.array_equal(draft.read()[0].model.first.W, network.model.first.W)


@pytest.mark.parametrize("name", ["caf\udce9.losslab", "50%41 场景.losslab", "two\nlines.losslab"])
def test_a_recent_file_keeps_its_name(tmp_path, name):
    remember_file(tmp_path / name)
    assert recent_files() == [tmp_path / name]


@pytest.fixture
def crashed(tmp_path):
    """A file whose first weight is 1, and was 7 when the app crashed."""
    path, scene = tmp_path / "mine.losslab", presets.preset("cat-car-frog")
    scenefile.save(scene, path)
    write_draft(edits.set_weight(scene, Weight(0, 0), 7), Document(path, stamp=stamp_of(path)), ".open")
    return path


def first_weights():
    for window in Window.opened:
        Driver(window).idle()
    return [window.store.scene.W[0, 0] for window in Window.opened]


@pytest.mark.parametrize("read_first", [True, False])
def test_launching_with_the_file_shows_the_recovered_work_alone(crashed, read_first):
    app.open_windows(scenefile.load(crashed) if read_first else None, crashed)
    assert first_weights() == [7]
    assert Window.opened[0].store.unsaved and Window.opened[0].store.document.path == crashed


def test_a_file_written_since_the_crash_opens_too(crashed):
    os.utime(crashed, ns=(1, 1))
    app.open_windows(scenefile.load(crashed), crashed)
    assert first_weights() == [7, 1]


@pytest.mark.parametrize("restored", [True, False])
def test_opening_the_file_in_the_window_keeps_the_recovered_work(crashed, restored):
    app.open_windows(None, None)
    user = Driver(Window.opened[0])
    if restored:
        user.idle()
    user.window.session.opener.open(crashed)
    assert first_weights() == [7]
    if restored:
        user.click(user.window.notices.buttons[0])
        assert first_weights() == [1]
        assert [draft.read()[0].W[0, 0] for draft in free_drafts()] == [7]


@needs_links
@pytest.mark.parametrize(
    ("name", "entries"),
    [
        ("a.png", ("Save Page as Picture", "PNG")),
        ("a.npz", ("Export Weights",)),
        ("a.losslab", ("Save As",)),
        ("a.csv", ()),
    ],
)
def test_no_export_replaces_the_data(open_window, tmp_path, answer_with, name, entries):
    table, text = tmp_path / "t.csv", "a,kind\n" + "".join(f"{i % 7}.5,{'ab'[i % 2]}\n" for i in range(30))
    table.write_text(text)
    user = open_window(open_scene(str(table)), page="workbench")
    answer_with(tmp_path / name).symlink_to(table)
    user.menu("File", *entries) if entries else user.choose(user.window.page.scores.more, "Save numbers")
    user.idle()
    assert "data set itself" in user.notice and table.read_text() == text
