"""Check your code, on a whole assignment."""

import pytest
from solutions import LAYERS, ODD_HINGE

import losslab
from losslab.gui.state import dialogs


@pytest.fixture
def panel(user, tmp_path, monkeypatch):
    (tmp_path / "a1").mkdir()
    (tmp_path / "a1" / "layers.py").write_text("import numpy as np\n" + LAYERS.replace("(cache > 0)", "(dout > 0)"))
    (tmp_path / "a1" / "classifier.py").write_text(ODD_HINGE)
    (tmp_path / "a1" / "knn.py").write_text("class KNearestNeighbor: pass")
    monkeypatch.setattr(dialogs, "ask_for_folder", lambda *_: tmp_path / "a1")
    panel = user.topic("gradients", "check-your-code").own_code
    user.click(panel.folder)
    user.idle()
    return panel


def test_a_click_on_a_verdict_shows_its_code_and_example(user, panel):
    assert panel.headline.text == "a1: 7 of 9 right."
    assert "Not checked: knn.py." in panel.results.written
    assert (panel.listing.toPlainText(), panel.workbench.isVisible()) == (ODD_HINGE, True)
    boxes = {spot.link: spot.box for spot in panel.results.painter.spots()}
    user.click(user.at(panel.results, boxes["relu_backward"].center()))
    user.idle()
    assert panel.listing.firstVisibleBlock().text().startswith("def relu_backward")
    assert {"Your dx", "Our dx", "dx = dout * (x > 0)"} <= set(panel.example.written)
    assert not panel.workbench.isVisible()


def test_the_tiny_example_opens_on_the_workbench(user, panel):
    example, written = panel.chosen[1].example, panel.example.written
    assert written[written.index("Our loss") + 1] == f"{example.ours:g}"
    user.click(panel.workbench)
    user.idle()
    scene = user.window.session.store.scene
    assert not panel.isVisible()
    assert scene.W.tolist() == example.inputs["W"].T.tolist()
    assert losslab.report(scene)["data_loss"] == example.ours
