"""Between the window and the user's own code."""

import numpy as np
import pytest
from PySide6.QtGui import QGuiApplication

import losslab
from losslab.api.window import open_handed
from losslab.gui.panels.weights import WeightsPanel

W = np.arange(9.0).reshape(3, 3)


def test_printed_arrays_are_pasted(user, store):
    grid = user.window.findChild(WeightsPanel).grid
    for text, column in ((str(W), 0), ("tensor([4., 5., 6.])", 3)):
        QGuiApplication.clipboard().setText(text)
        user.click(user.cell(grid, 0, column))
        user.keys("Ctrl+V")
    assert store.scene.W.tolist() == W.tolist() and store.scene.b.tolist() == [4, 5, 6]
    QGuiApplication.clipboard().setText("[[7, 7], [7, 7]]")
    user.double_click(user.cell(grid, 0, 0))
    user.keys("Ctrl+V")
    assert store.scene.W[:2, :2].tolist() == [[7, 7], [7, 7]]


def test_an_import_can_be_undone(user, store, answer_with, tmp_path):
    before = store.scene.W
    np.savez(answer_with(tmp_path / "w.npz"), hidden_W=np.ones((5, 3)), W=np.ones((5, 3)))
    user.menu("File", "Import Weights…")
    assert store.scene.W.shape == (3, 5) and "a column for each class" in user.notice
    user.keys("Ctrl+Z")
    np.save(answer_with(tmp_path / "w.npy"), np.ones((7, 7)))
    user.menu("File", "Import Weights…")
    assert store.scene.W is before and "(7, 7)" in user.notice


@pytest.mark.parametrize("name", ["cat-car-frog", "digits"])
def test_copied_code_runs(name, open_window, answer_with, tmp_path):
    user, file = open_window(losslab.load(name)), answer_with(tmp_path / "numbers.npz")
    user.menu("Edit", "Copy as Code", "NumPy")
    exec(QGuiApplication.clipboard().text(), names := {})
    assert names["loss"] == pytest.approx(user.window.store.scene.result.total)
    assert file.exists() == (name == "digits")


def test_a_scene_from_python_belongs_to_no_file(store, tmp_path):
    (tmp_path / "handed").mkdir()
    losslab.save(losslab.scene(scores=W, y=[0, 1, 2]), file := tmp_path / "handed" / "scene.losslab")
    open_handed(file)
    assert store.scene.W.tolist() == W.T.tolist() and store.is_fresh and not file.parent.exists()
