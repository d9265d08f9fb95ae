"""Keeps every method's path up to date with the scene, for the panels that draw them."""

from collections.abc import Hashable
from functools import partial

from PySide6.QtCore import QObject, Signal

from losslab.core.analysis.surfaces.paths import Path, Paths, drawn_steps, function_of, paths_of
from losslab.core.base.numerals import brief
from losslab.core.scene import edits
from losslab.core.scene.optimizer_settings import METHODS
from losslab.core.scene.scene import Scene
from losslab.core.scene.surface_edits import methods_of, picked_of, settings_of, start_of
from losslab.gui.kit.words import worded
from losslab.gui.panels.panel import Panel
from losslab.gui.state.latest import Latest, loss_inputs
from losslab.gui.state.session import Session

FRAME_WORK, CLICK_WORK = 20_000, 60_000  # about microseconds, that a drag and a click can wait for
MANY_STEPS = 400  # in all the paths, beyond which they are drawn coarsely while they move


def name_of(method: str) -> str:
    return worded(METHODS[method].title)


def function_inputs(scene: Scene) -> object:
    return scene.surface.shape if scene.surface else (loss_inputs(scene), scene.view.weight, scene.view.second_weight)


class PathsController(QObject):
    found = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._store = session.store
        self.latest = Latest[Paths]("surface-paths", session.store, session.worker, self.found.emit)
        self._inputs: object = None

    def refresh(self) -> None:
        store, scene = self._store, self._store.scene
        if (inputs := function_inputs(scene)) != self._inputs:
            self._inputs, self.function = inputs, function_of(scene)
        settings, moving = [settings_of(scene, key) for key in methods_of(scene)], store.dragging or store.running
        work = sum((1 + self.function.work) * (1 + 4 * each.entry.uses_hessian) for each in settings)
        self.latest.follow(
            (inputs, start_of(scene), settings, scene.views.paths.noise, scene.seed),
            partial(paths_of, scene, self.function, self.latest.result),
            cheap=work * drawn_steps(scene) <= (FRAME_WORK if moving else CLICK_WORK),
            wait=False,
            finish=moving,
        )

    def rest(self) -> None:
        self.latest.rest()


class PathsPanel(Panel):
    """A picture of the paths, as far as they have been played."""

    def __init__(self, session: Session, controller: PathsController, title: str, framed: bool = True) -> None:
        super().__init__(session.store, "", framed=framed)
        self._controller = controller
        self.title.setText(title)

    @property
    def found(self) -> Paths | None:
        return self._controller.latest.result

    @property
    def paths(self) -> dict[str, Path]:
        """Those that have a point to draw, with the picked one last, so that it lies on top."""
        paths, picked = self.found.by_method if self.found else {}, picked_of(self.scene)
        return {key: paths[key] for key in sorted(paths, key=lambda key: key == picked) if len(paths[key].points)}

    @property
    def coarse(self) -> bool:
        return self.store.dragging and sum(path.steps for path in self.paths.values()) > MANY_STEPS

    def cursor_on(self, path: Path) -> int:
        return min(self.scene.views.paths.step, path.steps)

    def played(self, path: Path) -> int:
        """Return how many of a path's steps are bold. While something reshapes it, they all are."""
        return path.steps if self.scene.views.paths.whole or self.store.held else self.cursor_on(path)

    def subject(self) -> object:
        return self.found, self.scene.views.paths, picked_of(self.scene), self.store.dragging, bool(self.store.held)

    def pick(self, link: Hashable) -> None:
        assert isinstance(link, tuple)
        self.store.select(lambda scene: edits.set_view(scene, "paths", picked=link[0], step=link[1]))

    def describe_point(self, link: tuple[str, int]) -> str:
        method, index = link
        if method not in self.paths or index > self.paths[method].steps:
            return ""
        x, y, loss = (brief(each) for each in (*self.paths[method].points[index], self.paths[method].losses[index]))
        text = self.tr("{name} at step {count}: ({x}, {y}), loss {loss}")
        return text.format(name=name_of(method), count=index, x=x, y=y, loss=loss)
