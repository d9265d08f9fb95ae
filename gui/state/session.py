"""What the pages of one window share."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from losslab.core.base.messages import Refusal
from losslab.core.scene.scene import Scene
from losslab.gui.state.animation import Animation
from losslab.gui.state.announcer import Announcer
from losslab.gui.state.opener import Opener
from losslab.gui.state.runner import Runner
from losslab.gui.state.store import Store
from losslab.gui.state.topic_scenes import SHARED, TopicScenes
from losslab.gui.state.worker import Worker


class Session(QObject):
    page_wanted = Signal(str)
    page_shown = Signal()

    def __init__(self, scene: Scene, window: QWidget, example_of: str = SHARED) -> None:
        """`example_of` is the topic whose example the scene is, if it is one."""
        super().__init__(window)
        self.store = Store(scene, self)
        self.worker = Worker(self)
        self.store.document.example = example_of != SHARED
        self.scenes = TopicScenes(self.store, self.worker, example_of)
        self.runner = Runner(self.store, self.worker)
        self.animation = Animation(self.store)
        Announcer(self.store)
        self.opener = Opener(window, self.store, self.worker)
        self.take_opened: Callable[[Scene], bool] = lambda _: False  # the lesson editor may want a scene that is opened
        self.store.exported.connect(self._write)

    def _write(self, job: Callable[[], object]) -> None:
        self.worker.submit_uncancellable(job, self.reporting(lambda: None))

    def prepare(self, change: Callable[..., Scene]) -> None:
        """Make an edit that takes a while, such as extracting features, as `change(scene, progress=...)`."""
        self.runner.stop()
        scene, label = self.store.scene, self.tr("the change of data")

        def done(changed: Scene) -> None:
            if self.store.scene.data is scene.data:
                self.runner.stop()
                self.store.attempt(label, lambda _: changed)

        self.opener.reading.run(self.tr("Preparing the data"), lambda progress: change(scene, progress=progress), done)

    def reporting(self, then: Callable[[], None]) -> Callable[[Exception | None], None]:
        """Return an end for a job: `then` is called however it went, and a refusal becomes a notice."""

        def end(error: Exception | None) -> None:
            then()
            if isinstance(error, Refusal):
                self.store.warn(error)
            elif error:
                raise error

        return end

    def close(self) -> None:
        self.runner.stop()
        self.animation.stop()
        self.worker.close()
