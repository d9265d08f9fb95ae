"""`losslab render`: a picture of a page, a figure of one panel, or a film of either."""

import argparse
from pathlib import Path

from losslab.core.base import check, numerals
from losslab.core.base.files import check_outputs
from losslab.core.base.messages import Refusal
from losslab.core.io import films
from losslab.qt_libraries import require_qt
from losslab.terminal import progress_bar
from losslab.verbs import FILE_HELP, lesson_render, open_for


def add_options(render: argparse.ArgumentParser) -> None:
    render.add_argument("file", nargs="?", metavar="FILE", help=FILE_HELP + "; or a lesson")
    render.add_argument("--out", type=Path, required=True, help="a .png, .svg, .pdf or .gif file, or .csv for a panel")
    render.add_argument("--page", help="default: workbench, or optimizers for a surface")
    render.add_argument("--topic", help="one topic of the page, such as jiggle; with no FILE, on its own example")
    render.add_argument("--panel", help="one panel of the page, such as pieces, bowl, probabilities or jiggle")
    render.add_argument("--step", type=int, metavar="N", help="a step of a lesson, from 1; with none, its .pdf handout")
    render.add_argument("--size", type=_size, metavar="WxH", help="default: 1440x900, or 720x520 for a panel")
    render.add_argument("--title", metavar="TEXT", help="a title of your own; an empty one leaves a panel's out")
    render.add_argument("--caption", metavar="TEXT", help="the same for the caption under a panel")
    render.add_argument("--frames", type=int, metavar="N", help="film in N frames (60), numbered unless it is a .gif")
    render.add_argument("--sweep", metavar="SLIDER[=FROM:TO]", help="film a slider, such as morph, instead of the run")
    render.add_argument("--theme", type=str.lower, choices=("light", "dark"), default="light")
    render.add_argument("--language", type=str.lower, choices=("en", "zh"), default="en")
    render.set_defaults(run=_render)


def _size(text: str) -> films.Size:
    try:
        return films.size_of(text)
    except Refusal as refusal:
        raise argparse.ArgumentTypeError(str(refusal)) from None


def _sweep(text: str) -> tuple[str, tuple[float, float] | None]:
    name, equals, ends = text.partition("=")
    start, colon, end = ends.partition(":")
    if equals and not colon:
        raise Refusal("--sweep takes a slider, or a slider and its ends, as in step-size=0.01:1.")
    return name, (numerals.parse(start), numerals.parse(end)) if equals else None


def _render(options: argparse.Namespace) -> None:
    if lesson_render.is_wanted(options):
        lesson_render.run(options)
        return
    is_film = options.out.suffix.lower() == ".gif" or options.frames is not None or options.sweep is not None
    frames = films.FRAMES if options.frames is None else options.frames
    sweep = (None, None) if options.sweep is None else _sweep(options.sweep)
    if is_film:
        films.film_files(options.out, films.check_length(frames, options.size or films.usual_size(options.panel)))
    if options.caption is not None and not options.panel:
        raise Refusal("--caption needs --panel.")
    check_outputs(options.out)
    scene = open_for(options.file, None, options.out, any_scene=True) if options.file else None
    require_qt(display=False)
    from losslab.gui.panels.figure import Look
    from losslab.gui.shell.film import Script
    from losslab.gui.shell.render import render
    from losslab.gui.shell.studio import Subject

    built_in = not (options.file and Path(options.file).exists())
    subject = Subject(scene, options.page, options.topic, options.panel, built_in)
    title, caption = (text and check.legible(text) for text in (options.title, options.caption))
    look, script = Look(options.size, title, caption), Script(frames, *sweep) if is_film else None
    with progress_bar("Filming") as progress:
        render(subject, options.out, look, options.theme, options.language, script, progress)
