"""Asking what to record, and recording it. The film is made on a copy of the scene, so the window's is untouched."""

from pathlib import Path

from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import QLineEdit, QProgressBar, QWidget

from losslab.core.base.messages import Refusal
from losslab.core.base.numerals import brief, parse
from losslab.core.io import films
from losslab.gui.kit.controls import Choice, button, caption, row
from losslab.gui.kit.theme import theme_of
from losslab.gui.panels.figure import Look
from losslab.gui.panels.figure_dialog import LookDialog
from losslab.gui.panels.page import Page
from losslab.gui.shell.film import Script, record
from losslab.gui.shell.studio import Subject, studio_for
from losslab.gui.state import dialogs
from losslab.gui.state.store import Notice, Store
from losslab.gui.state.worker import Cancelled

RUN = ""


def ask_to_record(page_key: str, page: Page, panel_key: str | None) -> None:
    """Offer to film one panel, or else the topic."""
    topic, scene = page.topic, page.store.scene
    fits = not topic.objection(scene) and panel_key in (None, *(panel.key for panel in topic.panels))  # not in a lesson
    try:
        FilmDialog(page.window(), page.store, Subject(scene, page_key, topic.key if fits else None, panel_key)).open()
    except Refusal as refusal:
        page.store.warn(refusal)


class FilmDialog(LookDialog):
    def __init__(self, window: QWidget, store: Store, subject: Subject) -> None:
        with studio_for(subject, Look(), theme_of(window).name, settled=False) as studio:
            sliders = {key: each for key, each in studio.sliders().items() if each is not studio.page.topic.clock}
            names = {key: each.name for key, each in sliders.items()}
            scales = {key: each.scale for key, each in sliders.items()}
        super().__init__(window, "", films.usual_size(subject.panel))
        self.setWindowTitle(self.tr("Record a film"))
        self._store, self._subject, self._scales, self._cancelled = store, subject, scales, False
        sweeps = {key: self.tr("A sweep of {name}").format(name=name) for key, name in names.items()}
        self.what = Choice({RUN: self.tr("The run"), **sweeps}, RUN, self.tr("Record"), self._show_ends)
        self.start, self.end, self.frames = QLineEdit(), QLineEdit(), QLineEdit(str(films.FRAMES))
        self.start.setAccessibleName(self.tr("From"))
        self.end.setAccessibleName(self.tr("To"))
        self.form.insertRow(0, caption(self.what.name, ""), self.what)
        self.form.insertRow(1, caption(self.tr("Range"), ""), row(self.start, caption("→", ""), self.end))
        self.add_field(self.tr("Frames"), self.frames)
        self.bar = QProgressBar(maximum=1000, textVisible=False)
        self.gif = button("GIF…", lambda: self._save(".gif"), "primary")
        self.numbered = button(self.tr("Numbered frames…"), lambda: self._save(".png"))
        self.gif.setDefault(True)
        self.lay_out(self.bar, self.numbered, self.gif)
        self._show_ends()

    def _show_ends(self) -> None:
        scale = self._scales.get(self.what.key)
        self.form.setRowVisible(1, scale is not None)
        if scale:
            self.start.setText(brief(scale.low))
            self.end.setText(brief(scale.high))

    def reject(self) -> None:
        """In a recording, this only asks it to stop. The dialog closes once it has."""
        if self.gif.isEnabled():
            super().reject()
        self._cancelled = True

    def _heed(self) -> None:
        if self._cancelled:
            raise Cancelled

    def _advance(self, share: float) -> None:
        self.bar.setRange(0, 1000)
        self.bar.setValue(round(1000 * share))
        QCoreApplication.processEvents()
        self._heed()

    def _save(self, suffix: str) -> None:
        with self.complaining():
            look = Look(self.pixels, self.title.text() or None)
            frames = parse(self.frames.text())
            script = Script(films.check_length(int(frames) if frames.is_integer() else frames, self.pixels))
            if self.what.key != RUN:
                script = script._replace(slider=self.what.key, ends=(parse(self.start.text()), parse(self.end.text())))
            name = (self._subject.panel or self._subject.topic or "film") + suffix
            out = dialogs.ask_to_save(self, self.tr("Save"), name, suffix[1:].upper())
            if out and self._may_replace(out, script.frames):
                self._record(look, script, out)

    def _may_replace(self, out: Path, frames: int) -> bool:
        """The file dialog has asked about the name itself, but not about the numbered ones."""
        taken = [path for path in films.film_files(out, frames) if path != out and path.exists()]
        warning = self.tr("Frames such as {name} are there already. Discard them?")
        return not taken or dialogs.ask_to_discard(self, warning.format(name=taken[0].name))

    def _record(self, look: Look, script: Script, out: Path) -> None:
        self._set_busy(True)
        try:
            with studio_for(self._subject, look, theme_of(self).name, settled=False) as studio:
                studio.meanwhile = self._heed
                film = record(studio, script, out, self._advance)
            self._heed()
        except Cancelled:
            super().reject()
            return
        finally:
            self._set_busy(False)
        self._store.exported.emit(film.write)
        if film.remark:
            self._store.noticed.emit(Notice(film.remark, stays=True))
        self.accept()

    def _set_busy(self, busy: bool) -> None:
        for each in (self.what, self.title, self.size_field, self.frames, self.gif, self.numbered):
            each.setEnabled(not busy)
        self.bar.setRange(0, 0 if busy else 1000)  # until the first frame, there is no telling how long it will take
        self.bar.reset()
