"""How long the window stops answering: switching pages, undo, saving, exporting, training, lessons. And idleness."""

import re
import tempfile
import time
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget
from results import STALL_MS, Results
from scenes import sizes
from timing import discard, flush, longest_stall, open_window, settle, wait

from losslab.core.scene import edits, layers
from losslab.core.teaching.lessons.course import course
from losslab.gui.pages.catalogue import PAGES
from losslab.gui.state import dialogs


def stall(results: Results, window, name: str, *acts, patience: float = 3) -> None:
    """Do each act and wait for what it starts."""
    seconds = []

    def work() -> None:
        for act in acts:
            start = time.perf_counter()
            act()
            settle(window, patience)
            seconds.append(time.perf_counter() - start)

    longest = longest_stall(work)
    still = "still working after" if window.session.worker.busy() else "done in"
    results.at_most(f"Stall, {name}", longest, STALL_MS, "ms", f"{still} {max(seconds):.2f} s")


def first_picture(results: Results, window, name: str, show) -> None:
    """Time a topic from the click to the first frame on its own example, which may be a coarse one."""
    start = time.perf_counter()
    show()
    while window.session.scenes.loading:
        wait(1)
    flush()
    results.at_most(f"First picture, {name}", 1000 * (time.perf_counter() - start), STALL_MS, "ms")
    window.session.runner.stop()
    settle(window, 10)


def on_scene(results: Results, size: str, scene, folder: Path) -> None:
    window = open_window()
    store, runner, time_it = window.store, window.session.runner, partial(stall, results, window)
    time_it(f"{size}: showing it", partial(window.filing.show, scene))
    for page in PAGES:
        time_it(f"{size}: first showing {page}", partial(window.show_page, page))
    time_it(f"{size}: switching pages", *(partial(window.show_page, page) for page in PAGES), patience=0.3)
    window.show_page("images" if scene.data else "workbench")
    edit = partial(store.edit, "", partial(edits.scale_weights, factor=1.5))
    time_it(f"{size}: an edit and its draft", lambda: (edit(), wait(900)))
    time_it(f"{size}: undo and redo", store.undo, store.redo)
    for name, suffix in (
        ("Save As", ".losslab"),
        ("PNG", ".png"),
        ("SVG", ".svg"),
        ("PDF", ".pdf"),
        ("Export W", ".npz"),
    ):
        dialogs.ask_to_save = lambda *_, suffix=suffix: folder / f"out{suffix}"
        time_it(
            f"{size}: saving {suffix}", next(each for each in window.actions() if each.text().startswith(name)).trigger
        )
    table = window.page.templates if scene.data else window.page.scores
    time_it(f"{size}: saving .csv", partial(table.save_as, ".csv"))
    time_it(
        f"{size}: opening the saved scene", partial(window.session.opener.open, folder / "out.losslab"), patience=30
    )
    time_it(f"{size}: a run", lambda: (runner.toggle(), wait(2500), runner.stop()))
    if scene.data:
        store.edit("", partial(layers.with_hidden, units=100))
        time_it(
            f"{size}: training a network, and its draft",
            lambda: (runner.toggle(), wait(3000), runner.stop(), wait(2000)),
        )
    discard(window)


def on_the_window(results: Results) -> None:
    window = open_window()
    stage, time_it = window.stage, partial(stall, results, window)
    for page in PAGES:
        first_picture(results, window, page, partial(window.show_page, page))
        for key in list(window.page.topics)[1:]:
            first_picture(results, window, f"{page}/{key}", partial(window.show_topic, key))
    window.show_page("workbench", window.pages["workbench"].topics["all-four"])
    time_it("opening the lessons", partial(window.show_lessons, True))
    tutor = window.dock.tutor
    time_it("the first step of a lesson", partial(tutor.start, course()[0]))
    clicks = sum(1 + step.has_task for lesson in course() for step in lesson.steps) - 1
    time_it("every step and reveal of the course", *[partial(window.click, 1)] * clicks)
    window.show_lessons(False)
    time_it("the theme", partial(stage.choose_theme, "dark"), partial(stage.choose_theme, "system"))
    time_it("one panel, and back", partial(stage.spotlight, "bowl"), stage.step_back)
    time_it("the size of the text", partial(stage.resize_text, 1), partial(stage.resize_text, -1))
    for name in ("Glossary", "Make a Worksheet", "Mark a Class"):
        time_it(name, next(each for each in window.actions() if each.text().startswith(name)).trigger)
    for dialog in (each for each in window.findChildren(QWidget) if each.isWindow()):
        dialog.hide()  # a cursor blinks there
    window.show_lessons(False)
    for page in ("workbench", "optimizers"):
        window.show_page(page)
        settle(window)
        wait(3000)
        start = time.process_time()
        wait(5000)
        results.at_most(
            f"Processor time of an idle window, {page}, in 5 s", 1000 * (time.process_time() - start), 5, "ms"
        )
    discard(window)


def measure(results: Results, cifar: str, only: str = "") -> None:
    with tempfile.TemporaryDirectory() as folder:
        for size, make in sizes(cifar).items():
            if re.search(only, size):
                on_scene(results, size, make(), Path(folder))
    if re.search(only, "window"):
        on_the_window(results)
