"""Every drag on every topic. The things to drag are found in the window, so a new one is timed without being listed."""

import gc
import re
from collections.abc import Iterator

from baselines import matplotlib_times
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtWidgets import QWidget
from results import FRAME_MS, STALL_MS, Results
from scenes import EXTRAS, sizes
from timing import Drag, discard, drag, open_window, percentile, settle

from losslab.core.scene import edits
from losslab.gui.kit.canvas import Canvas
from losslab.gui.kit.grid import Grid
from losslab.gui.kit.orbit_view import OrbitView
from losslab.gui.kit.plane_plot import PlanePlot
from losslab.gui.kit.plot import Plot
from losslab.gui.kit.slider import Slider
from losslab.gui.pages.catalogue import PAGES
from losslab.gui.pages.classifier.board import Board
from losslab.gui.pages.gradients.number_canvas import NumberCanvas
from losslab.gui.state.store import borrowed

Grip = tuple[str, QWidget, QPointF]
REDRAWS = 150  # the fewest of the baseline's frames


def in_sight(part: QWidget) -> bool:
    return not (part.viewport() if isinstance(part, Plot) else part).visibleRegion().isEmpty()


def grips(panel) -> Iterator[Grip]:
    for part in filter(in_sight, panel.findChildren(QWidget)):
        if isinstance(part, Slider):
            yield part.accessibleName(), part, QPointF(part.x_of(part.value()), part.height() / 2)
        elif isinstance(part, OrbitView):
            yield "turning", part, QRectF(part.rect()).center()
        elif isinstance(part, Grid):
            cells = [(row, column) for row in part.frame.rows for column in part.frame.columns if min(row, column) >= 0]
            for cell in [cell for cell in cells if part.sheet.editable(*cell)][:1]:
                yield "a cell", part, part.frame.box(*cell).center()
        elif isinstance(part, Plot) and part.chart:
            yield from plot_grips(panel, part)
        elif isinstance(part, NumberCanvas) and part.painter:
            boxes = [spot.box for spot in part.painter.spots() if part.number(spot.link)]
            yield from (("a number", part, box.center()) for box in boxes[:1])
        if isinstance(part, Canvas) and part.painter:
            yield from (
                (f"mark {index + 1}", part, box.center()) for index, (box, _) in enumerate(part.painter.handles[:1])
            )


def plot_grips(panel, plot: Plot) -> Iterator[Grip]:
    chart = plot.chart
    places = {f"handle {index + 1}": box.center() for index, (box, _) in enumerate(chart.handles[:2])}
    if isinstance(panel, Board):
        things = {"a point": panel.places[panel.points.selected]}
        things |= {"an arrow": panel.arrows.shown[0].tip} if panel.arrows.shown else {}
        places |= {name: QPointF(chart.px(x), chart.py(y)) for name, (x, y) in things.items()}
    elif isinstance(plot, PlanePlot) and not places:
        area, steps = chart.area, range(1, 40)
        probes = (area.topLeft() + QPointF(area.width() * i / 40, area.height() * j / 40) for i in steps for j in steps)
        grip = next(filter(None, (plot.grip_at(chart, probe) for probe in probes)), None)
        places |= {"a point": grip[1]} if grip else {}
    if any(plot.zoomable):
        places["panning"] = chart.area.topRight() + QPointF(-70, 6)
    yield from ((name, plot.viewport(), place) for name, place in places.items() if chart.bounds.contains(place))


def measure(results: Results, cifar: str, only: str = "") -> None:
    """Topics' own examples, and then the larger scenes on every topic that can show them."""
    window = open_window()
    baseline = measure_examples(results, window, "examples", only)
    cases = {name: (make, tuple(PAGES)) for name, make in sizes(cifar).items()} | EXTRAS
    cases["presenting"] = cases.pop("small")
    for size, (make, pages) in cases.items():
        places = [(page, topic) for page, topic in topics_of(window, f"{size}, ", only) if page in pages]
        scene = make() if places else None
        window.stage.presenting = size == "presenting"
        window.stage.changed.emit()
        for page, topic in (place for place in places if not place[1].objection(scene)):
            most = min(FRAME_MS, baseline / (4 if page == "workbench" and size != "CIFAR-10" else 2))
            most = baseline / 5 if scene.surface else most
            for name, timed in drags_on(window, scene, page, topic):
                record(results, f"{size}, {page}/{topic.key}: {name}", timed, most)
    discard(window)


def topics_of(window, prefix: str, only: str):
    every = ((page, topic) for page in PAGES for topic in window.page_for(page).topics.values())
    return [(page, topic) for page, topic in every if re.search(only, f"{prefix}{page}/{topic.key}")]


def measure_examples(results: Results, window, label: str, only: str) -> float:
    """The Workbench should paint ten times as fast as matplotlib, and any other topic five times.

    A shared machine's speed wanders, so the baseline's frames are spread through the run as ours are.
    """
    topics, drags, redraws = topics_of(window, f"{label}, ", only), [], []
    for page, topic in topics:
        drags += [(page, topic.key, *each) for each in drags_on(window, topic.example(), page, topic)]
        redraws += matplotlib_times((window.width(), window.height()), max(15, REDRAWS // len(topics)))
        gc.collect()  # or the window would stall to collect the figure
    baseline = percentile(redraws or matplotlib_times((window.width(), window.height()), REDRAWS))
    print(f"matplotlib redraws four plots in {baseline:.1f} ms")
    for page, key, name, timed in drags:
        record(results, f"{label}, {page}/{key}: {name}", timed, baseline / (10 if page == "workbench" else 5))
    return baseline


def record(results: Results, name: str, timed: Drag, most: float) -> None:
    results.at_most(f"Drag, {name}", timed.frame_ms, most, "ms")
    if timed.stall_ms > STALL_MS:
        results.at_most(f"Stall in that drag, {name}", timed.stall_ms, STALL_MS, "ms")


def drags_on(window, scene, page: str, topic):
    """Each drag starts from the same scene. The topic's first is also timed during a run."""

    def start_afresh(running: bool, patience: float) -> None:
        endless = scene if topic.player else edits.set_optimizer(scene, iterations=10**6, decay=False)
        window.session.scenes.make_way()
        window.store.resume(borrowed(endless if running else scene))
        window.show_page(page, topic)
        if page == "optimizers" and not topic.player and window.page.controller.needs_asking and not running:
            window.page.controller.start()
            settle(window)
        settle(window, patience)
        settle(window, 0)
        if running:
            (topic.player or window.session.runner).toggle()
            settle(window, 0.1)

    start_afresh(False, 10)
    found = [(panel, name) for panel in window.page.shown for name, _, _ in grips(panel)]
    for running, (panel, name) in [*((False, each) for each in found), *((True, each) for each in found[:1])]:
        start_afresh(running, 0.3)
        for _, widget, place in [grip for grip in grips(panel) if grip[0] == name][:1]:
            if (timed := drag(window, widget, place)).moved:
                yield f"{panel.key}, {name}{', during a run' * running}", timed
    window.session.runner.stop()
