import hashlib
import io
import tarfile
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest
from driver import settle, wait_for
from PySide6.QtCore import QPoint, Qt

from losslab.core.data import download
from losslab.core.io import presets, scenefile
from losslab.core.io.opening import open_scene
from losslab.core.scene import edits, layers, reshape
from losslab.core.training import fit
from losslab.gui.pages.images.tiling import tiling
from losslab.gui.state import dialogs, opener
from losslab.gui.state.drafts import free_drafts
from losslab.gui.state.store import borrowed
from losslab.gui.state.table_dialog import TableDialog


@pytest.fixture
def user(open_window):
    return open_window(edits.set_optimizer(open_scene("digits"), iterations=30))


def turn_to(user, topic):
    """Show a topic, with all its controls."""
    page = user.topic("images", topic)
    if page.topic.more and not page.more.unfolded:
        user.click(page.more.switch)
    user.idle()
    return page


def train(user):
    user.window.page.training.train.click()
    wait_for(lambda: not user.window.store.running)
    user.idle()


def test_a_lone_panel_with_no_data_offers_some(open_window):
    user = open_window(edits.set_optimizer(open_scene("digits"), iterations=30))
    user.window.stage.spotlight("templates")
    user.window.store.resume(borrowed(presets.preset("nine-points")))
    user.idle()
    user.click(user.window.page.invitation.fashion)
    user.idle()
    assert "sneaker" in user.window.page.templates.canvas.written


def test_training_fills_every_panel(user, page, store):
    before = page.templates.canvas.grab().toImage()
    user.topic("images", "training")
    assert page.loss.hint.text.endswith(" The data loss began at 2.30. Scores of zero give 2.30 (ln\u00a010).")
    train(user)
    data, scene = store.scene.data, store.scene

    def right(rows):
        return (data.x(rows) @ scene.W.T + scene.b).argmax(axis=1) == data.dataset.y[rows]

    assert right(data.parts.test).mean() > 0.85
    assert page.accuracy.hint.text.startswith(f"Test: {right(data.parts.test).mean():.1%}")
    assert f"validation {right(data.parts.validation).mean():.1%}" in page.accuracy.plot.written
    assert page.confusion.canvas.written[:20] == [name for name in data.dataset.classes for _ in ("row", "column")]
    assert sum(map(int, page.confusion.canvas.written[20:])) == len(data.parts.validation)
    user.topic("images", "templates")
    assert page.templates.canvas.grab().toImage() != before
    assert page.training.train.text() == "▶ Train again"
    user.keys("Ctrl+Z")
    assert store.scene.run.steps == 0


def test_a_first_loss_that_differs_comes_with_the_reason(user, page):
    turn_to(user, "training")
    user.choose(page.training.recipes, "The assignment")
    user.idle()
    user.enter(page.objective.margin.field, "0")
    assert "not 0.00" in page.loss.hint.text and "not near zero" in page.loss.hint.text


def test_a_picture_opens_on_the_workbench_with_thirty_thousand_weights(open_window, tmp_path):
    rng = np.random.default_rng(0)
    np.savez(tmp_path / "set.npz", x=rng.integers(0, 256, (300, 32, 32, 3), dtype=np.uint8), y=np.arange(300) % 10)
    user = open_window(open_scene(str(tmp_path / "set.npz")))
    user.click(turn_to(user, "training").more.buttons[user.window.page.gallery])
    user.idle()
    gallery, store = user.window.page.gallery, user.window.store
    row, tile = next(iter(gallery.tiles.items()))
    user.click(user.at(gallery.canvas, tile.center()))

    bench = user.window.page
    assert store.scene.W.size + store.scene.b.size == 30730
    assert store.scene.examples.rows[store.scene.view.example] == row
    assert f"#{row + 1}" in "".join(bench.formula.canvas.written)
    assert "training mean" in bench.origin.hint.text
    user.choose(bench.scores.more, "Show the numbers")
    user.enter(user.cell(bench.scores.grid, *bench.scores.grid.current), "5")
    assert bench.jiggle.verdict.text.startswith("Enough slack")
    user.click(bench.descent.step)
    user.idle()
    assert store.scene.run.steps == 1


def test_features_are_compared_and_adopted(user, page, store):
    user.topic("images", "features")
    assert "no hue" in page.features.hint.text
    shares = [text for text in page.features.canvas.written if text.endswith("%")]
    assert len(shares) == 2
    user.click(user.at(page.features.canvas, page.features.bands["hog"].center()))
    user.topic("images", "training")
    assert store.scene.W.shape == (10, 144)
    assert f"validation {shares[1]}" in page.accuracy.plot.written


def test_the_current_setting_is_marked_before_any_training(open_window):
    user = open_window(presets.preset("nine-points"))
    panel, scene = user.topic("images", "tuning").sweep, user.window.store.scene
    result, written = panel.result, panel.canvas.written
    cell = result.lambdas.index(scene.objective.lambda_), result.step_sizes.index(scene.optimizer.step_size)
    assert not scene.run.steps and written[written.index("current") - 1] == f"{result.accuracy[cell]:.1%}"


def test_a_sweep_fills_the_map_and_a_click_adopts_that_model(user, page, store):
    user.enter(page.objective.strength.field, "0.1")
    user.topic("images", "tuning")
    result = page.sweep.result
    assert "diverged" in page.sweep.canvas.written
    user.click(user.at(page.sweep.canvas, page.sweep.cells[0, 1].center()))
    assert store.scene.objective.lambda_ == 0.001
    user.idle()
    written = page.sweep.canvas.written
    (note,) = (index for index, text in enumerate(written) if text.endswith("current"))
    assert written[note - 1] == f"{result.accuracy[0, 1]:.1%}"
    user.topic("images", "training")
    assert f"validation {result.accuracy[0, 1]:.1%}" in page.accuracy.plot.written


@pytest.mark.parametrize("topic", ["features", "tuning"])
def test_adopting_a_model_keeps_what_was_edited_after_the_comparison(user, page, store, topic):
    user.topic("images", topic)
    store.edit("the name", partial(reshape.rename_class, klass=0, name="nought"))
    store.edit("the degree", lambda scene: edits.set_view(scene, "regularization", degree=2))
    user.idle()
    if topic == "features":
        user.click(user.at(page.features.canvas, page.features.bands["hog"].center()))
    else:
        user.click(user.at(page.sweep.canvas, page.sweep.cells[0, 1].center()))
    assert store.scene.run.steps
    assert (store.scene.classes[0], store.scene.views.regularization.degree) == ("nought", 2)


def test_old_comparisons_go_and_the_present_features_keep_their_model(user, page, store):
    train(user)
    for topic, panel in (("tuning", page.sweep), ("features", page.features)):
        turn_to(user, topic)
        before = panel.numbers()
        user.click(page.objective.losses["svm" if topic == "tuning" else "softmax"])
        assert panel.numbers() != before
        user.idle()
    user.click(user.at(page.features.canvas, page.features.bands["pixels"].center()))
    user.idle()
    assert store.scene.run.steps == 30 and len(store.scene.run.history) > 10


@pytest.mark.parametrize(
    "topic, change",
    [
        ("features", partial(edits.set_objective, lambda_=0.5)),
        ("features", partial(edits.set_optimizer, step_size=1e-6)),
        ("features", partial(layers.set_hidden, dropout=0.8)),
        ("tuning", partial(layers.set_hidden, dropout=0.8)),
    ],
)
def test_a_comparison_is_made_again_for_any_setting_that_it_depends_on(user, page, store, topic, change):
    store.edit("the model", lambda scene: layers.set_hidden(layers.with_hidden(scene, 8), dropout=0.1))
    user.topic("images", topic)
    canvas = (page.features if topic == "features" else page.sweep).canvas
    before = [text for text in canvas.written if text.endswith("%")]
    store.edit("the setting", change)
    user.idle()
    after = [text for text in canvas.written if text.endswith("%")]
    assert before and after and after != before


def test_generated_data_follows_its_noise(open_window):
    user = open_window(open_scene("rings"))
    before = user.window.store.scene.data.dataset.x
    user.enter(user.window.page.data.noise.field, "0.3")
    assert user.window.store.scene.data.dataset.x.std() > before.std()


TABLE = "size;weight;kind;batch\n" + "".join(f"{i},5;{i * i};{'ab'[i % 2]};{'xyz'[i % 3]}\n" for i in range(30))


def test_a_table_is_previewed_and_its_columns_can_be_changed(user, store, tmp_path):
    (tmp_path / "table.csv").write_text(TABLE)
    user.window.session.opener.open(tmp_path / "table.csv")
    user.idle()
    dialog = user.window.findChild(TableDialog)
    dialog.label.setCurrentText("kind")
    dialog.label.activated.emit(dialog.label.currentIndex())
    user.idle()
    assert "2 classes: a (15), b (15)" in dialog.findings.text()
    for index in (1, 3):
        dialog.table.tick_of(index).setCheckState(Qt.CheckState.Unchecked)
    user.idle()
    dialog.take.click()
    user.idle()
    assert (store.scene.classes, store.scene.examples.features) == (("a", "b"), ("size",))
    assert store.document.path is None, "Save must not write over the table"


def test_loading_shows_progress_and_can_be_cancelled(user, store, monkeypatch, tmp_path):
    def endless(source, progress):
        while not threading.Event().wait(0.005):
            progress(0.5)

    monkeypatch.setattr(opener, "read_shared", endless)
    before, bar = store.scene, user.window.progress_bars[0]
    user.window.session.opener.open(tmp_path / "big.npz")
    wait_for(bar.isVisible)
    assert (bar.label.text(), bar.bar.value()) == ("Reading big.npz", 450)
    user.click(bar.cancel)
    assert store.scene is before and not bar.isVisible()


def test_a_truncated_file_leaves_the_scene_as_it_was(user, store, tmp_path):
    (tmp_path / "data_batch_1.bin").write_bytes(bytes(5000))
    before = store.scene
    user.window.session.opener.open(tmp_path / "data_batch_1.bin")
    user.idle()
    assert "data_batch_1.bin" in user.notice and store.scene is before


def test_the_window_asks_where_moved_data_is(user, store, tmp_path, monkeypatch):
    np.savez(tmp_path / "set.npz", x=np.arange(40.0).reshape(20, 2), y=np.arange(20) % 2)
    scene = fit.fit(open_scene(str(tmp_path / "set.npz"))).scene
    scenefile.save(scene, tmp_path / "mine.losslab")
    moved = (tmp_path / "set.npz").rename(tmp_path / "moved.npz")
    monkeypatch.setattr(dialogs, "ask_to_open", lambda *_: moved)
    user.window.session.opener.open(tmp_path / "mine.losslab")
    user.idle()
    assert "no longer at" in user.notice
    user.click(user.window.notices.buttons[0])
    user.idle()
    assert np.array_equal(store.scene.W, scene.W) and store.unsaved


def test_unsaved_training_comes_back(user, store):
    train(user)
    trained = store.scene
    user.choose(user.window.presets, "Cat, car")
    user.window.filing.restore(free_drafts()[0])
    user.idle()
    assert np.array_equal(store.scene.W, trained.W) and store.scene.run.history == trained.run.history


def test_get_cifar_downloads_only_when_asked_and_then_opens(user, store, tmp_path, monkeypatch):
    records = np.random.default_rng(0).integers(0, 10, (40, 3073), dtype=np.uint8).tobytes()
    with tarfile.open(tmp_path / "cifar-10-binary.tar.gz", "w:gz") as archive:
        for name in (*(f"data_batch_{i}.bin" for i in range(1, 6)), "test_batch.bin"):
            entry = tarfile.TarInfo(f"cifar-10-batches-bin/{name}")
            entry.size = len(records)
            archive.addfile(entry, io.BytesIO(records))
    content = (tmp_path / "cifar-10-binary.tar.gz").read_bytes()
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        url = f"http://127.0.0.1:{server.server_port}/cifar-10-binary.tar.gz"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(download, "CIFAR10", download.Remote(url, len(content), hashlib.md5(content).hexdigest()))
        serving = threading.Thread(target=server.handle_request)
        serving.start()
        user.menu("File", "Open Data", "Get CIFAR-10")
        wait_for(lambda: store.scene.W.shape == (10, 3072))
        serving.join()
    settle()
    assert "airplane" in user.window.page.templates.canvas.written


def test_a_network_trains_and_shows_its_units(user, page, store):
    turn_to(user, "templates")
    user.click(page.model.kinds["network"])
    for each in (page.model.dropout, page.model.batch_norm):
        user.click(each)
    user.enter(page.model.widths[0], "24")
    train(user)
    assert (store.scene.model.units, layers.switches_of(store.scene.model)) == (
        24,
        {"dropout": 0.25, "batch_norm": True},
    )
    assert page.templates.title.text() == "Hidden units"
    user.topic("images", "training")
    assert float(page.accuracy.hint.text.split()[1].rstrip("%")) > 70
    user.click(user.window.tabs["workbench"])
    assert "h₀" in user.window.page.weights.grid.written


@pytest.mark.parametrize(
    ("count", "width", "height", "grid"),
    [
        (10, 900, 90, (10, 1)),
        (10, 1200, 600, (5, 2)),
        (10, 400, 900, (2, 5)),
        (100, 900, 200, (12, 2)),
        (2, 5, 5, (1, 1)),
    ],
)
def test_templates_are_tiled_as_large_as_they_fit(count, width, height, grid):
    assert tiling(count, width, height, least=72, caption=19) == grid


@pytest.mark.parametrize(("size", "hopeless"), [(0, True), (1e-300, True), (1, False)])
def test_examples_that_are_all_alike_are_said_to_be(open_window, tmp_path, size, hopeless):
    np.savez(tmp_path / "set.npz", x=size * np.random.default_rng(0).normal(size=(30, 3)), y=np.arange(30) % 2)
    user = open_window(open_scene(str(tmp_path / "set.npz")))
    page = turn_to(user, "templates")
    assert ("nothing to learn" in page.data.notes.text) == hopeless
    assert page.training.batch.text().startswith("Full batch") and not page.features.isVisible()


@pytest.mark.parametrize("alone", ["", "data"])
def test_a_slider_lets_go_when_its_data_set_goes(open_window, alone):
    user = open_window(open_scene("rings"))
    window, slider = user.window, user.window.page.data.noise.slider
    window.stage.spotlight(alone)
    user.idle()
    place = user.at(slider)
    user.press(place)
    window.store.resume(borrowed(scene := presets.preset("nine-points")))
    user.move(place + QPoint(30, 0))
    user.release(place + QPoint(30, 0))
    user.click(place)
    assert window.store.scene is scene and not window.store.dragging


def test_what_is_half_typed_is_not_applied_to_the_next_scene(open_window):
    user = open_window(open_scene("rings"))
    user.click(user.window.page.objective.strength.field)
    user.type("7")
    user.window.store.resume(borrowed(scene := presets.preset("nine-points")))
    user.idle()
    assert user.window.store.scene is scene


def test_a_long_comparison_can_be_stopped(open_window):
    user = open_window(edits.set_optimizer(open_scene("digits"), iterations=10**9))
    compare = user.topic("images", "features").features.compare
    user.click(compare)
    assert compare.text() == "Stop"
    user.click(compare)
    assert compare.text() == "Compare" and not user.window.session.worker.busy("compare")
