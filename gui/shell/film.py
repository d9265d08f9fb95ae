"""Recording a run, or a slider's sweep. A morph is the sweep of its slider."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QCoreApplication
from PySide6.QtGui import QImage

from losslab.core.base import check
from losslab.core.base.messages import Refusal
from losslab.core.io import films
from losslab.core.scene.scene import Scene
from losslab.core.training.descent import Diverged
from losslab.core.training.moments import moments
from losslab.gui.kit.plot import Plot
from losslab.gui.kit.ranges import Span
from losslab.gui.kit.slider import Setting
from losslab.gui.kit.words import worded
from losslab.gui.panels import axes, export
from losslab.gui.panels.figure import reading_of
from losslab.gui.shell.studio import Studio
from losslab.gui.state.worker import Task

Frame = Callable[[], str]  # brings the studio to one moment, and returns the words that say which

REHEARSED = 10  # frames that are looked at beforehand, to find axes that hold them all


class Script(NamedTuple):
    frames: int = films.FRAMES
    slider: str | None = None  # the one to sweep, instead of the run
    ends: tuple[float, float] | None = None  # of the sweep; None is the slider's own


class Film(NamedTuple):
    write: export.Writing
    remark: str  # why it is shorter than was asked, if it is


def record(studio: Studio, script: Script, out: Path, progress: Callable[[float], None]) -> Film:
    """Make a film in memory. `progress` is given the share that is done, and may raise to give up."""
    paths = films.film_files(out, films.check_length(script.frames, studio.pixels))
    frames, remark = _frames(studio, script)
    rehearsed = [frames[index] for index in np.unique(np.linspace(0, len(frames) - 1, REHEARSED).astype(int))]
    gif, pictures, done = films.Gif(), [], 0

    with studio.camera() as shoot:

        def take(frame: Frame) -> export.Shot:
            nonlocal done
            progress(done / (len(rehearsed) + len(frames)))
            done, moment = done + 1, frame()
            studio.settle()
            return shoot(moment)

        frames[0]()
        studio.settle()
        with _still_axes(studio, map(take, rehearsed)):
            for index, shot in enumerate(map(take, frames), 1):
                if paths == [out]:
                    gif.add(pixels_of(export.image_of(shot, 1)), films.pause_after(index, len(frames)))
                else:
                    pictures.append(export.encoding(shot, out, 1)())
    return Film(partial(films.write_together, paths, pictures or [gif.content()]), remark)


@contextmanager
def _still_axes(studio: Studio, rehearsal: Iterator[object]) -> Iterator[None]:
    """Pin each plot to the least spans that hold all that it showed in the rehearsal."""
    with axes.widening(studio.page):
        seen: dict[Plot, list[tuple[Span, Span]]] = {}
        for _ in rehearsal:
            for plot in filter(Plot.isVisible, studio.findChildren(Plot)):
                if plot.spans != Plot.UNSET:
                    seen.setdefault(plot, []).append(plot.spans)
        for plot, spans in seen.items():
            across, up = zip(np.min(spans, axis=(0, 2)).tolist(), np.max(spans, axis=(0, 2)).tolist(), strict=True)
            plot.pinned = plot.spans = across, up
        yield


def pixels_of(image: QImage) -> NDArray[np.uint8]:
    image = image.convertedTo(QImage.Format.Format_RGBX8888)
    return np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), image.width(), 4)[..., :3].copy()


def _frames(studio: Studio, script: Script) -> tuple[list[Frame], str]:
    if script.slider is None and studio.page.topic.clock is None:
        return _run(studio, script.frames)
    if not (sliders := studio.sliders()):
        raise Refusal("This topic has no slider to sweep.")
    clock = studio.page.topic.clock
    setting = clock if clock and script.slider is None else sliders[check.choice("--sweep", script.slider, sliders)]
    values = setting.scale.sweep(script.frames, script.ends)
    for value in (values[-1], values[0]):  # if an end is refused, that is told at once
        setting.sweep_to(value)
    return [partial(_slide, setting, value) for value in values], ""


def _slide(setting: Setting, value: float) -> str:
    setting.sweep_to(value)
    return reading_of(setting)


def _run(studio: Studio, count: int) -> tuple[list[Frame], str]:
    store, start, remark = studio.session.store, studio.session.store.scene, ""
    scenes: list[Scene] = []
    errors: list[Exception | None] = []

    def run(task: Task) -> None:
        scenes.extend(moments(start, count, task.check_cancelled))

    def show(scene: Scene) -> str:
        store.edit("", lambda _: scene, "film", patient=True)
        return QCoreApplication.translate("Film", "Step {step}.").format(step=f"{scene.run.steps:,}")

    studio.session.worker.submit("film", run, on_end=errors.append)
    studio.settle()
    if isinstance(error := errors[0], Diverged):
        text = QCoreApplication.translate("Film", "The film ends after {count} of its {frames} frames. {cause}")
        remark = text.format(count=len(scenes), frames=count, cause=worded(error))
    elif error:
        raise error
    return [partial(show, scene) for scene in scenes], remark
