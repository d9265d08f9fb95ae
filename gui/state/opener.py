"""Opening scenes and data sets on the worker, and asking the user where something is unclear or has moved."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QDialog, QMenu, QWidget

from losslab.core.base.messages import Refusal
from losslab.core.data.dataset import Dataset, Progress, Source, Unclear
from losslab.core.data.reading import GENERATED, NAMED
from losslab.core.io import presets, scenefile
from losslab.core.io.opening import is_lesson_file, is_scene_file
from losslab.core.io.reference import DataLost, Search, read_shared
from losslab.core.scene.heldout import WITHHELD
from losslab.core.scene.recipes import first_scene
from losslab.core.scene.scene import Scene
from losslab.gui.kit.controls import add_action
from losslab.gui.kit.words import worded
from losslab.gui.state import dialogs
from losslab.gui.state.places import data_folder
from losslab.gui.state.progress_tasks import ProgressTask
from losslab.gui.state.store import Notice, Store
from losslab.gui.state.worker import Worker

PREVIEW = "preview"


def is_users_table(dataset: Dataset) -> bool:
    """A table that comes with the app has nothing to choose."""
    return bool(dataset.preview and dataset.source.path)


class Opener(QObject):
    opened = Signal(object, object)  # the scene, and the file that it came from, if any
    lesson_chosen = Signal(object)

    def __init__(self, window: QWidget, store: Store, worker: Worker) -> None:
        super().__init__(store)
        self._window, self._store = window, store
        self.reading, self.fetching = ProgressTask("open", store, worker), ProgressTask("download", store, worker)

    def open_preset(self, name: str) -> None:
        self.open_own(presets.preset(name))

    def open_own(self, scene: Scene) -> None:
        """Open a scene that the app has made, with its names in the user's language."""
        self.opened.emit(presets.translated(scene, worded), None)

    def choose_file(self) -> None:
        filters = self.tr(
            "Scenes, lessons and data (*);;Scenes (*.losslab *.json);;Lessons (*.losslesson);;"
            "Tables (*.csv *.tsv *.txt *.data *.xlsx *.arff)"
        )
        if path := dialogs.ask_to_open(self._window, self.tr("Open"), filters):
            self.open(path)

    def choose_folder(self) -> None:
        if path := dialogs.ask_for_folder(self._window, self.tr("Open a Folder of Data")):
            self.open(path)

    def open(self, path: Path) -> None:
        for dialog in self._window.findChildren(QDialog, PREVIEW):  # the system can hand over a file at any time
            dialog.reject()
        if is_lesson_file(path):
            self.lesson_chosen.emit(path)
        elif is_scene_file(path):
            self.find_data(path.name, partial(scenefile.load, path), lambda scene: self.opened.emit(scene, path))
        else:
            self.open_source(Source(path))

    def open_named(self, name: str) -> None:
        """Open what the command line named. A file wins over a preset or a bundled data set."""
        if name in presets.PRESETS and not Path(name).is_file():
            self.open_preset(name)
        elif name in NAMED and not Path(name).exists():
            self.open_source(Source(name=name))
        else:
            self.open(Path(name))

    def _reading(self, name: str) -> str:
        return self.tr("Reading {name}").format(name=name)

    def open_source(self, source: Source) -> None:
        def job(progress: Progress) -> Dataset | Scene:
            dataset = read_shared(source, lambda share: progress(0.9 * share))
            return dataset if is_users_table(dataset) else first_scene(dataset)

        def done(result: Dataset | Scene | Refusal) -> None:
            if isinstance(result, Scene):
                self.opened.emit(result, source.path) if source.path else self.open_own(result)
            elif isinstance(result, Dataset | Unclear):
                self.preview(source, result)
            else:
                self._store.warn(result)

        self.reading.run(
            self._reading(source.path.name if source.path else worded(NAMED[source.name])), job, done, done
        )

    def preview(self, source: Source, reading: Dataset | Unclear) -> None:
        self._ask_about_table(source, reading, self._open_table)

    def change_columns(self) -> None:
        """Preview the open scene's table again. Unless something is changed, the scene and its weights stay."""
        assert self._store.scene.data
        before = self._store.scene.data.dataset

        def chosen(dataset: Dataset) -> None:
            if dataset.source != before.source or dataset.checksum != before.checksum:
                self._open_table(dataset)

        self._ask_about_table(before.source, before, chosen)

    def _ask_about_table(self, source: Source, reading: Dataset | Unclear, chosen: Callable[[Dataset], None]) -> None:
        from losslab.gui.state.table_dialog import TableDialog

        dialog = TableDialog(self._window, self.reading, source, reading)
        dialog.setObjectName(PREVIEW)
        dialog.chosen.connect(chosen)
        dialog.open()

    def _open_table(self, dataset: Dataset) -> None:
        def done(scene: Scene) -> None:
            self.opened.emit(scene, dataset.source.path)

        self.reading.run(self._reading(dataset.title), partial(first_scene, dataset), done)

    def find_data(
        self,
        name: str,
        load: Callable[[Search], object],
        on_done: Callable[[Any], None],
        search: Search | None = None,
        on_failure: Callable[[], None] = lambda: None,
    ) -> None:
        """Load a scene. If its data set is lost, ask where it is, and keep the rest."""
        search = search or Search()

        def locate(ask: Callable[[], Path | None]) -> None:
            if path := ask():
                self.find_data(name, load, on_done, Search(search.folder, moved_to=path))

        def done(result: object) -> None:
            on_done(result)
            if search.moved_to or search.accept_changes:  # the file still has the old path or checksum
                self._store.edit(self.tr("finding the data"), replace)
            if search.accept_changes and (data := self._store.scene.data) and data.withheld:
                self._store.noticed.emit(Notice(worded(WITHHELD), stays=True))

        def refused(refusal: Refusal) -> None:
            on_failure()
            if not isinstance(refusal, DataLost):
                self._store.warn(refusal)
                return
            title = self.tr("Where Is the Data?")
            actions: list[tuple[str, Callable[[], object]]] = [
                (self.tr("Find file…"), partial(locate, partial(dialogs.ask_to_open, self._window, title, ""))),
                (self.tr("Find folder…"), partial(locate, partial(dialogs.ask_for_folder, self._window, title))),
            ]
            if refusal.changed:
                anyway = partial(self.find_data, name, load, on_done, replace(search, accept_changes=True))
                actions.append((self.tr("Use it anyway"), anyway))
            self._store.noticed.emit(Notice(worded(refusal), tuple(actions), alarm=True))

        self.reading.run(self._reading(name), lambda progress: load(replace(search, progress=progress)), done, refused)

    def get_cifar(self) -> None:
        """Download the official archive, or go on with an interrupted download. Nothing else uses the network."""
        from losslab.core.data import download

        def fetch(progress: Progress) -> Path:
            return download.fetch_cifar10(data_folder() / "data", progress, download.CIFAR10)

        self.fetching.run(self.tr("Downloading CIFAR-10 (170 MB)"), fetch, self.open)

    def fill_data_menu(self, menu: QMenu) -> None:
        for generated in (False, True):
            for name, title in NAMED.items():
                if (name in GENERATED) == generated:
                    add_action(menu, worded(title), partial(self.open_source, Source(name=name)))
            menu.addSeparator()
        add_action(menu, self.tr("Get CIFAR-10 (a 170 MB download)"), self.get_cifar)
        add_action(menu, self.tr("Open a File…"), self.choose_file)
        add_action(menu, self.tr("Open a Folder…"), self.choose_folder)
