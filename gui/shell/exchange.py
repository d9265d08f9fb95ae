"""To and from the user's own code: importing weights, and copying the scene as a script."""

from PySide6.QtCore import QObject
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from losslab.core.base.messages import Refusal
from losslab.core.io.script import needs_file, save_arrays, script
from losslab.core.io.weightimport import import_weights
from losslab.gui.kit.entry import commit_typing
from losslab.gui.kit.words import worded
from losslab.gui.state import dialogs
from losslab.gui.state.store import Notice, Store


class Exchange(QObject):
    def __init__(self, window: QWidget, store: Store) -> None:
        super().__init__(window)
        self._window, self._store = window, store

    def import_weights(self) -> None:
        commit_typing(self._window)
        if not (path := dialogs.ask_to_open(self._window, self.tr("Import Weights"), "NumPy (*.npz *.npy)")):
            return
        try:
            self._store.scene.require_examples()
            imported, layout = import_weights(self._store.scene, path)
            self._store.edit(self.tr("the import"), lambda _: imported)
        except Refusal as refusal:
            self._store.warn(refusal)
        else:
            self._store.noticed.emit(Notice(worded(layout)))

    def copy_code(self, torch: bool) -> None:
        commit_typing(self._window)
        try:
            self._copy_code(torch)
        except Refusal as refusal:
            self._store.warn(refusal)

    def _copy_code(self, torch: bool) -> None:
        scene, file, text = self._store.scene, None, self.tr("The script is on the clipboard.")
        scene.require_examples()
        if needs_file(scene):
            title = self.tr("Save the Numbers That the Script Will Load")
            if not (file := dialogs.ask_to_save(self._window, title, "numbers.npz", "NumPy")):
                return
            text = self.tr("The script is on the clipboard. It loads its numbers from {name}.").format(name=file.name)
            save_arrays(scene, file)
        QGuiApplication.clipboard().setText(script(scene, torch, file))
        self._store.noticed.emit(Notice(text))
