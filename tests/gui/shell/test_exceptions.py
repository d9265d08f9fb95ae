"""A fault in a panel is reported. It neither ends the window nor passes for a finished picture."""

import sys

import pytest

from losslab.gui.pages.workbench.hinge import HingePanel
from losslab.gui.panels.figure import Look
from losslab.gui.shell.render import render
from losslab.gui.shell.studio import Subject


def broken(*_):
    raise ZeroDivisionError


def test_the_window_outlives_a_fault_while_it_is_restyled(user, monkeypatch):
    reported = []
    with monkeypatch.context() as patch:
        patch.setattr(sys, "excepthook", lambda kind, error, trace: reported.append(kind))
        patch.setattr(HingePanel, "refresh", broken)
        user.window.stage.spotlight(HingePanel.key)
    user.window.stage.spotlight("")
    assert set(reported) == {ZeroDivisionError} and len(user.window.page.shown) > 4


@pytest.mark.parametrize("method", ["refresh", "_draw"])
def test_a_render_fails_with_its_panel(monkeypatch, tmp_path, method):
    monkeypatch.setattr(HingePanel, method, broken)
    with pytest.raises(ZeroDivisionError):
        render(Subject(page="workbench", topic="scores-to-loss"), tmp_path / "hinge.png", Look(), "light", "en")
