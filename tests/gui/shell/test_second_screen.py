"""The speaker's screen. Qt reads its screens as it starts, so these run in a process of their own."""

import json
import os
import subprocess
import sys

import onscreen
import pytest
from driver import Driver, settle, wait_for
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

from losslab.core.teaching.lessons import lessonfile
from losslab.core.teaching.lessons.course import course

SCREENS = [
    {"name": "desk", "x": 0, "y": 0, "width": 1366, "height": 768},
    {"name": "hall", "x": 1366, "y": 0, "width": 1024, "height": 768},
]
QUESTION = {"ask": "And with a margin of 2?", "answer": "data_loss", "then": {"margin": 2}}
STEPS = [
    {
        "title": "First",
        "text": "Look.",
        "notes": "Pause at {data_loss}.",
        "scene": "cat-car-frog",
        "show": ["scores"],
        "question": QUESTION,
    },
    {"title": "Second", "text": "Now it is {data_loss}.", "set": {"margin": 0}},
]


def test_one_screen_shows_no_notes(user):
    user.keys("F5", "Ctrl+F5")
    assert user.window.screens.speaker is None and user.window.isFullScreen()


def test_with_two_screens(tmp_path):
    (tmp_path / "screens.json").write_text(json.dumps({"screens": SCREENS}))
    names = ["-o", "python_functions=on_two_screens_*"]
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", __file__, *names]
    platform = {"QT_QPA_PLATFORM": "offscreen:configfile=screens.json"}
    run = subprocess.run(command, env=os.environ | platform, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0 and "3 passed" in run.stdout, run.stdout


@pytest.fixture
def lecturer(open_window, tmp_path):
    path, user = tmp_path / "lecture.losslesson", open_window(size=(1200, 700))
    path.write_text(json.dumps({"format": course()[0].document["format"], "title": "A lecture", "steps": STEPS}))
    user.window.dock.tutor.go(lessonfile.load(path), 0)
    user.idle()
    user.keys("F5")
    user.idle()
    return user


def places(window):
    return window.screen().name(), window.screens.speaker.screen().name()


def on_two_screens_the_speaker_alone_sees_the_notes_the_answer_and_the_next_step(lecturer):
    window, speaker = lecturer.window, lecturer.window.screens.speaker
    assert places(window) == ("hall", "desk") and window.isFullScreen() and speaker.isFullScreen()
    hinges = [3.9, 0, 0, 0, 7.3, 7.6]
    assert (speaker.notes.text.text, speaker.answer.heading.text) == ("Pause at 5.27.", f"{sum(hinges) / 3:.2f}")
    assert (speaker.next.heading.text, speaker.next.text.text.strip()) == ("Second", "Now it is 4.27.")
    assert not any("Pause at" in text or "6.27" in text for text in onscreen.texts(window))
    assert "0:0" in speaker.clock.text()
    lecturer.enter(lecturer.cell(window.page.scores.grid, 0, 1), "8.1")
    wait_for(lambda: speaker.answer.heading.text == "7.27")


def on_two_screens_the_clicker_works_from_the_speakers_window(lecturer):
    window, speaker = lecturer.window, lecturer.window.screens.speaker
    speaker.activateWindow()
    QTest.qWaitForWindowActive(speaker)
    desk = Driver(speaker)
    desk.keys("PgDown")
    wait_for(lambda: window.visit.revealed)
    desk.keys("PgDown")
    wait_for(lambda: "Second" in speaker.place.text)
    assert not speaker.answer.isVisible() and speaker.next.heading.text == "This is the last step."
    desk.keys("B")
    assert window.blank.isVisible()
    desk.keys("Esc", "Esc")
    assert window.screens.speaker is None and not window.isFullScreen()
    assert (window.screen().name(), window.width()) == ("desk", 1200)


def on_two_screens_they_can_be_swapped_and_unplugged(lecturer, monkeypatch):
    window, app = lecturer.window, QGuiApplication.instance()
    Driver(window.screens.speaker).click(window.screens.speaker.swap)
    assert places(window) == ("desk", "hall")
    lecturer.keys("Ctrl+F5")
    assert places(window) == ("hall", "desk")
    desk, hall = app.screens()
    with monkeypatch.context() as unplugged:  # the platform cannot be told to drop a screen from Python
        unplugged.setattr(QGuiApplication, "screens", lambda: [desk])
        app.screenRemoved.emit(hall)
        settle()
        assert window.screens.speaker is None and window.screen() is desk and window.isFullScreen()
    app.screenAdded.emit(hall)
    settle()
    assert places(window) == ("hall", "desk")
