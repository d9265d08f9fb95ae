"""Drawing a page, a panel or a film into a file, with no display."""

import os
import sys
from collections.abc import Callable
from pathlib import Path

from losslab.gui.kit.exceptions import reraised
from losslab.gui.kit.fonts import undrawable
from losslab.gui.panels import export
from losslab.gui.panels.figure import Look
from losslab.gui.shell.app import application
from losslab.gui.shell.film import Script, record
from losslab.gui.shell.studio import Subject, studio_for
from losslab.gui.state.language import use_language


def start_offscreen(language: str) -> None:
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    application()
    use_language(language)


def render(
    subject: Subject,
    out: Path,
    look: Look,
    theme: str,
    language: str,
    script: Script | None = None,
    progress: Callable[[float], None] = lambda share: None,
) -> None:
    """With a script, it is a film."""
    start_offscreen(language)
    with reraised(), studio_for(subject, look, theme) as studio:
        _remark(studio.reason)
        scene = studio.session.store.scene
        names = (*scene.classes, *scene.examples.names, *scene.raw_examples.features, look.title, look.caption)
        if out.suffix.lower() != ".csv" and (boxes := undrawable("".join(filter(None, names)))):
            _remark(f"No font on this computer has {boxes}, so a box is drawn for each. Install a font that does.")
        if script:
            film = record(studio, script, out, progress)
            film.write()
            _remark(film.remark)
        elif studio.panel and out.suffix.lower() == ".csv":
            studio.panel.captured(out)()
        else:
            with studio.camera() as shoot:
                export.picture(shoot(""), out, 1)()


def _remark(text: str) -> None:
    if text:
        print(f"losslab: {text}", file=sys.stderr)
