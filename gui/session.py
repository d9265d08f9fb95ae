"""What the pages of one window share."""

from PySide6.QtCore import QObject

from losslab.core.scene import Scene
from losslab.gui.runner import Runner
from losslab.gui.store import Store
from losslab.gui.worker import Worker


class Session(QObject):
    def __init__(self, scene: Scene, parent: QObject) -> None:
        super().__init__(parent)
        self.store = Store(scene, self)
        self.worker = Worker(self)
        self.runner = Runner(self.store, self.worker)

    def close(self) -> None:
        self.runner.stop()
        self.worker.close()
