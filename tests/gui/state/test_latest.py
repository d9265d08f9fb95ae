"""A result follows its subject, and one of an earlier subject never passes for fresh."""

import threading
from types import SimpleNamespace

import pytest
from driver import wait_for

from losslab.gui.state.latest import Latest
from losslab.gui.state.worker import Worker


@pytest.fixture
def rig():
    store, worker, shown = SimpleNamespace(dragging=False, running=False), Worker(), []
    latest = Latest("test", store, worker, lambda: shown.append((latest.result, latest.stale)))
    yield SimpleNamespace(store=store, latest=latest, shown=shown, idle=lambda: wait_for(lambda: not worker.busy()))
    worker.close()


def test_a_cheap_job_is_done_at_once_and_once_for_each_subject(rig):
    assert rig.latest.follow(1, lambda _: "first", cheap=True)
    assert not rig.latest.follow(1, lambda _: "again", cheap=True)
    assert rig.latest.result == "first" and not rig.latest.busy and not rig.shown


@pytest.mark.parametrize("state", ["dragging", "running"])
def test_a_coarse_result_stands_until_the_drag_or_run_ends(rig, state):
    setattr(rig.store, state, True)
    rig.latest.follow(1, lambda _: "fine", coarse=lambda: "coarse")
    assert rig.latest.result == "coarse" and not rig.latest.busy
    setattr(rig.store, state, False)
    rig.latest.follow(1, lambda _: iter(["finer", "finest"]), coarse=lambda: "coarse again")
    assert rig.latest.result == "coarse"
    rig.idle()
    assert rig.shown[-1] == ("finest", False)


def test_a_new_subject_drops_the_old_result_and_the_old_job(rig):
    rig.latest.follow(1, lambda _: "one", cheap=True)
    rig.latest.follow(2, lambda _: "two")
    assert rig.latest.result is None
    rig.latest.follow(3, lambda _: "three")
    rig.idle()
    assert rig.shown == [("three", False)]


def test_a_job_left_to_finish_is_marked_stale_and_followed_by_the_newest(rig):
    go = threading.Event()
    rig.latest.follow(1, lambda _: go.wait(10) and "one", finish=True)
    rig.latest.follow(2, lambda _: "two", finish=True)
    rig.latest.follow(3, lambda _: "three", finish=True)
    go.set()
    rig.idle()
    assert rig.shown == [("one", True), ("three", False)]
    rig.latest.follow(4, lambda _: "four", finish=True, wait=True)
    assert (rig.latest.result, rig.latest.stale) == ("three", True)


@pytest.mark.parametrize(("how", "result"), [("rest", "second"), ("stop", None)])
def test_a_rested_job_starts_again_and_a_stopped_one_does_not(rig, how, result):
    rig.latest.follow(1, lambda _: "first")
    getattr(rig.latest, how)()
    assert not rig.latest.busy
    rig.latest.follow(1, lambda _: "second")
    rig.idle()
    assert rig.latest.result == result
