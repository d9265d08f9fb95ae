import threading

import numpy as np
import pytest
from driver import settle, wait_for
from PySide6.QtCore import QPoint

from losslab.core.io import presets
from losslab.core.io.opening import open_scene
from losslab.core.ml.optimizers import SGD
from losslab.core.scene import edits


def test_step_back_and_reset(user, page, store):
    controls, start = page.descent, store.scene.W
    assert not controls.back.isEnabled()
    user.click(controls.step)
    user.idle()
    assert pytest.approx(start - 0.1 * np.array([[-1, 0, 0], [3, 2, 2], [-2, -2, -2]]) / 3) == store.scene.W
    first = store.scene.W
    for _ in range(3):
        user.click(controls.step)
    user.idle()
    assert controls.hint.written == ["step 4"]
    for _ in range(3):
        user.click(controls.back)
    assert store.scene.W is first
    user.click(controls.reset)
    assert store.scene.W is start


def test_a_run_happens_on_the_worker_and_is_one_step_to_undo(user, page, store, monkeypatch):
    threads, evaluate = set(), SGD.direction
    monkeypatch.setattr(SGD, "direction", lambda *given: threads.add(threading.current_thread()) or evaluate(*given))
    start = store.scene.W
    user.click(page.descent.run)
    wait_for(lambda: store.scene.run.steps >= 4)
    user.click(page.descent.run)
    assert threads and threading.main_thread() not in threads
    assert float(page.formula.canvas.written[-1]) < 5
    user.keys("Ctrl+Z")
    assert store.scene.W is start
    assert page.descent.hint.written == ["step 0"]


def test_an_edit_during_a_run_takes_effect(open_window):
    user = open_window(presets.preset("nine-points"))
    page, store = user.window.page, user.window.store
    user.click(page.descent.run)
    wait_for(lambda: store.scene.run.steps >= 2)
    user.enter(user.cell(page.weights.grid, 0, 0), "50")
    steps = store.scene.run.steps
    wait_for(lambda: store.scene.run.steps >= steps + 3)
    assert 40 < store.scene.W[0, 0] < 50
    user.keys("Ctrl+Z")
    assert not store.running
    assert store.scene.W[0, 0] == 50
    user.keys("Ctrl+Z")
    assert store.scene.W[0, 0] < 2 and store.scene.run.steps >= 2


def test_a_run_with_nothing_to_do_rests_until_the_next_edit(open_window):
    user = open_window(presets.preset("zero-loss"))
    page, store = user.window.page, user.window.store
    user.click(page.descent.run)
    user.idle()
    assert page.descent.hint.written == ["step 0 · at rest until you edit"]
    user.enter(user.cell(page.scores.grid, 0, 1), "4.5")
    wait_for(lambda: store.scene.run.steps > 0 and user.window.session.runner.resting)
    assert page.formula.canvas.written[-1] == "0.00"


def test_a_diverging_run_stops_says_why_and_offers_a_smaller_step(open_window):
    scene = edits.set_optimizer(
        edits.set_objective(presets.preset("cat-car-frog"), penalty="l2", lambda_=5), step_size=10
    )
    user = open_window(scene)
    store = user.window.store
    user.click(user.window.page.descent.run)
    wait_for(lambda: not store.running)
    assert "blowing up" in user.notice and "is 50" in user.notice
    assert store.scene.run.steps > 0 and np.isfinite(store.scene.result.total)

    (offer,) = user.window.notices.buttons
    assert offer.text() == "Go back and use 0.1"
    user.click(offer)
    wait_for(lambda: store.scene.result.total < scene.result.total / 2)
    assert store.running


def test_closing_during_a_run_joins_the_worker(open_window):
    user = open_window(presets.preset("nine-points"))
    user.click(user.window.page.descent.run)
    wait_for(lambda: user.window.store.scene.run.steps >= 1)
    assert any("losslab" in thread.name for thread in threading.enumerate())
    assert user.window.close()
    settle()
    assert not any("losslab" in thread.name for thread in threading.enumerate())


def test_a_stale_result_is_never_delivered(user):
    worker, results, published = user.window.session.worker, [], threading.Event()
    go = threading.Event()
    worker.submit("test", lambda task: (go.wait(10), task.publish("old"), published.set()), results.append)
    settle()  # the job starts
    go.set()
    assert published.wait(10)
    worker.submit("test", lambda task: task.publish("new"), results.append)
    user.idle()
    assert results == ["new"]


def test_a_run_on_data_goes_on_a_step_at_a_time_under_a_drag(open_window):
    user = open_window(edits.set_optimizer(open_scene("digits"), iterations=10**6))
    user.click(user.window.tabs["workbench"])
    page, store, seen = user.window.page, user.window.store, []
    user.choose(page.weights.more, "Show the numbers")
    user.click(page.descent.run)
    wait_for(lambda: store.scene.run.steps >= 200)
    cell = user.cell(page.weights.grid, *page.weights.grid.current)
    user.press(cell)
    user.move(cell + QPoint(20, 0))
    store.changed.connect(lambda: seen.append(store.scene.run.steps))
    wait_for(lambda: len(set(seen)) > 3)
    assert np.diff(np.unique(seen)).min() == 1
    user.release(cell + QPoint(20, 0))


def test_a_held_weight_stays_put_while_the_others_descend(open_window):
    user = open_window(presets.preset("nine-points"))
    page, store = user.window.page, user.window.store
    cell = user.cell(page.weights.grid, 0, 0)
    user.click(page.descent.run)
    user.press(cell)
    user.move(cell + QPoint(120, 0))
    held = store.scene
    wait_for(lambda: store.scene.run.steps >= held.run.steps + 4)
    assert store.scene.W[0, 0] == held.W[0, 0] and store.scene.W[1, 1] != held.W[1, 1]
    user.release(cell + QPoint(120, 0))
    wait_for(lambda: store.scene.W[0, 0] < held.W[0, 0])


def test_a_decayed_step_size_is_named(open_window):
    scene = edits.set_optimizer(open_scene("iris"), method="sgd", step_size=1, iterations=10, batch=0)
    user = open_window(scene.with_run(steps=8), page="workbench")
    assert "size decayed to 0.2" in user.window.page.descent.hint.text
    user.click(user.window.page.descent.step)
    user.idle()
    assert pytest.approx(scene.W - 0.2 * scene.result.dW, abs=1e-6) == user.window.store.scene.W
