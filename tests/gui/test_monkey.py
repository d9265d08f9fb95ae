"""Seeded random use of the whole window. MONKEY_ACTIONS and MONKEY_SEEDS make a longer run."""

import faulthandler
import json
import os
import re
from functools import partial
from pathlib import Path

import numpy as np
import onscreen
import oracle
import pytest
from driver import open_menu, settle, wait_for
from monkey import Monkey
from PySide6.QtCore import QEvent, QPoint
from PySide6.QtWidgets import QApplication, QDialog

from losslab.core.base import jsonfile
from losslab.core.base.mask import NO_MASK
from losslab.core.base.numerals import fixed
from losslab.core.io import scenefile
from losslab.gui.kit.canvas import Canvas, Note
from losslab.gui.kit.formula_field import FormulaField
from losslab.gui.kit.grid import Grid
from losslab.gui.kit.plane_plot import PlanePlot
from losslab.gui.kit.plot import Plot
from losslab.gui.panels.descent_controls import DescentControls
from losslab.gui.shell.app import tidy_memory
from losslab.gui.shell.window import Window
from losslab.gui.state import dialogs
from losslab.gui.state.opener import Opener

ACTIONS = int(os.environ.get("MONKEY_ACTIONS", "150"))
SEEDS = [int(seed) for seed in os.environ.get("MONKEY_SEEDS", "0 1").split()]
BETWEEN_PAUSES = 50
HUNG_SECONDS = 90
UNREPEATABLE = {"cost", "paths", "directions"}  # timings, and planes that are held still while the weights move
UNREPEATABLE |= {"rivals-headline"}  # after an edit it says only how far the weights moved
UNREPEATABLE |= {"line", "surface", "ridges", "hops"}  # their headlines measure a plane that is held still
# These also say how far things moved, or what they were before.
WITH_A_PAST = {"svm", "softmax", "example-line", "mean-line", "example-map", "mean-map", "cloud"}


def describe(scene):
    return f"{scene.title}: {scene.objective}, {scene.optimizer}, largest weight {np.abs(scene.model.flat()).max()}"


def numbers_in(texts):
    return {number for text in texts for number in re.findall(r"−?\d[\d,]*\.?\d*(?:e−?\d+)?", text)}


def shown_by(panel, like):
    """Return the numbers in a panel's notes, labels and tables. Tables are read where `like`'s are scrolled to."""
    texts = []
    for part, twin in zip(panel.findChildren(Canvas), like.findChildren(Canvas), strict=True):
        if isinstance(part, Grid) and not twin.visibleRegion().isEmpty():
            places = [
                (row, column) for row in twin.frame.rows for column in twin.frame.columns if min(row, column) >= 0
            ]
            cells = [
                part.content.cells[place] if part is twin else part.sheet.cell(*place, like.window().theme.colors)
                for place in places
            ]
            texts += [text for cell in cells for text in (cell.text, cell.under)]
        elif isinstance(part, Note) and twin.isVisible() and not isinstance(part.parentWidget(), FormulaField):
            texts.append(part.text)
    for plot in (each for each in panel.findChildren(Plot) if each.isVisible() and each.chart):
        if not isinstance(plot, PlanePlot):  # there, what is labelled depends on where the user has panned to
            texts += [label.text for label in plot.chart._labels if not label.optional]
    return numbers_in(texts)


def differences_from_a_fresh_window(window):
    """Save the scene, open it in a window that has seen nothing else, and compare what the two show."""
    scene = window.store.scene
    saved = scenefile.from_document(json.loads(jsonfile.layout(scenefile.to_document(scene))))
    assert np.allclose(saved.result.scores, scene.result.scores, rtol=1e-9, atol=0)
    fresh = Window(saved.with_run(trail=scene.run.trail), (window.width(), window.height()))
    fresh.store.withholding, fresh.store.masking = window.store.withholding, window.store.masking
    page = fresh.page_for(window.page_key)
    fresh.show_page(window.page_key, page.topics[window.page.topic.key])
    fresh.show()
    page.more.switch.setChecked(window.page.more.unfolded)
    page.narrow(window.page.scope._replace(covered=frozenset()))
    page.refresh()
    panels = {panel.key: panel for panel in fresh.page.panels}
    for panel in (each for each in window.page.shown if each.key not in UNREPEATABLE and window.page.isVisible()):
        if fresh.session.scenes.objection or fresh.session.scenes.loading:  # a lesson's scene on any topic
            break
        if panel.key in ("sweep", "features") and window.page_key == "images":  # their runs are no part of the scene
            continue
        if not panels[panel.key].isVisible():
            fresh.stage.spotlight(panel.key)
        if isinstance(panel, DescentControls):  # folded, its note gives the weight decay instead
            panels[panel.key]._unfold(panel._unfolded)
        stop_comparisons(fresh)
        come_to_rest(fresh)
        live, new = shown_by(panel, panel), shown_by(panels[panel.key], panel)
        view = getattr(window.page, "plane_view", None)
        out_of_sight = view and not view.shows(view.place)  # panned away from the ball, and so from its label
        if not (new <= live or out_of_sight if panel.key in WITH_A_PAST else new == live):
            said = [[note.text for note in each.findChildren(Note)] for each in (panel, panels[panel.key])]
            yield f"{panel.key} shows {live - new} for {new - live}. {said} {describe(scene)}"
    fresh.store.document.scratch = True
    fresh.close()


def check_against_plain_loops(window):
    scene, formula = window.store.scene, getattr(window.page, "formula", None)
    if window.store.mask is not NO_MASK:  # a lesson is keeping the answer back
        return
    if formula and formula.isVisible() and scene.model.is_linear and scene.W.size * len(scene.examples) < 2000:
        total = float(oracle.total(scene))
        if 1e-6 < total < 1e5 and np.abs(scene.result.scores).max() < 1e6:  # beyond these, rounding decides the digits
            assert formula.canvas.written[-1] in {fixed(total * (1 + slip)) for slip in (-1e-9, 1e-9)}


def check_for_stale_pixels(window):
    """The tables, and the Workbench's plots in a drag, paint only what they think has changed."""
    if not (window.store.running or window.session.worker.busy() or open_menu()):
        settle()
        for part in window.page.findChildren(Grid) + window.page.findChildren(Plot) * (window.page_key == "workbench"):
            name, part = part.accessibleName(), part.viewport() if isinstance(part, Plot) else part
            assert part.visibleRegion().isEmpty() or not onscreen.is_stale(part), (name, describe(window.store.scene))


def stop_training(window):
    """The monkey may have asked for a billion steps."""
    window.session.animation.finish()
    window.session.runner.stop()
    if optimizers := window.pages.get("optimizers"):
        optimizers.scrubber.pause()
        optimizers.guess_count.pause()
        optimizers.surfaces.player.pause()
    stop_comparisons(window)


def stop_comparisons(window):
    """A sweep starts by itself, and on a large network takes minutes."""
    if images := window.pages.get("images"):
        for lane, stop in (("sweep", images.sweep.start), ("compare", images.features.compare)):
            if window.session.worker.busy(lane):
                stop.clicked.emit()  # its page may not be on show


def come_to_rest(window):
    for _ in range(2):
        wait_for(lambda: not window.session.worker.busy(), HUNG_SECONDS)
        settle()


def resident_megabytes():
    tidy_memory()  # as the app does every few seconds
    status = Path("/proc/self/statm")
    return int(status.read_text().split()[1]) * 4096 / 1e6 if status.exists() else 0


@pytest.mark.parametrize("entry", ["Save with a title and size", "Record a film"])
def test_the_monkey_leaves_no_dialog_in_its_way(user, entry):
    monkey, window, opened = Monkey(user, 0), user.window, []
    panel = next(each for each in window.page.shown if each.more.isVisible())

    def open_dialog():
        user.choose(panel.more, entry)
        opened.extend(each.isVisible() for each in window.findChildren(QDialog))

    monkey._deeds = {open_dialog: 1}
    monkey.act()
    assert opened == [True]
    assert window.findChildren(QDialog) == []
    user.click(window.tabs["landscape"])
    assert window.page_key == "landscape"


@pytest.mark.parametrize("seed", SEEDS)
def test_random_use_raises_nothing_and_shows_only_true_numbers(open_window, monkeypatch, seed):
    for question in ("ask_to_open", "ask_to_save", "ask_for_folder"):
        monkeypatch.setattr(dialogs, question, lambda *_: None)
    monkeypatch.setattr(Opener, "get_cifar", lambda _: None)
    onscreen.paint_repeatably(monkeypatch)
    monkey = Monkey(open_window(size=(1280, 720)), seed)
    window, memory, differences, running = monkey.window, [], [], 0
    monkey.in_a_drag = partial(check_for_stale_pixels, window)
    for count in range(1, ACTIONS + 1):
        faulthandler.dump_traceback_later(HUNG_SECONDS, exit=True)
        monkey.act()
        assert QApplication.activeModalWidget() is None, "the window is out of the monkey's reach"
        running += window.store.running
        drawn = [text for each in onscreen.visible(window.page) for text in getattr(each, "written", [])]
        assert [text for text in drawn if "NaN" in text or "nan%" in text] == [], describe(window.store.scene)
        if count % BETWEEN_PAUSES == 0:
            monkey.user.arrive()
            stop_training(window)
            QApplication.sendEvent(window.page, QEvent(QEvent.Type.Leave))
            monkey.user.move(QPoint(2, window.height() - 2))
            window.store.hover(None)  # the keys can point too
            if window.page_key == "landscape":
                window.page.plane_view.point_at(None)  # a label would give the loss under the mouse
            come_to_rest(window)
            check_against_plain_loops(window)
            differences += differences_from_a_fresh_window(window)
            memory.append(resident_megabytes())
    faulthandler.cancel_dump_traceback_later()
    print(f"\n{ACTIONS} actions, {running} during runs. MB: {np.round(memory[:: max(1, len(memory) // 10)])}")
    assert not differences, "\n".join(differences)
    if ACTIONS >= 4000:  # by half way, the 500 steps of undo and every cache have filled
        third, last = (np.median(part) for part in np.array_split(memory, 4)[2:])
        assert last < 1.15 * third
