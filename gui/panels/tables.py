"""What the Workbench's three tables share: their headings, and the menus that add, rename and remove."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu, QWidget

from losslab.core.analysis.workbench.scores import on_pictures
from losslab.core.base.files import Row
from losslab.core.scene import edits, reshape
from losslab.core.scene.paste import Block, read_block
from losslab.core.scene.scene import Scene
from losslab.gui.kit.controls import add_action
from losslab.gui.kit.grid import Grid
from losslab.gui.kit.sheet import HEADING, Heading, Sheet
from losslab.gui.panels.panel import Panel
from losslab.gui.state.store import Store


class Things(QObject):
    """Examples, classes or features: what runs along one side of a table."""

    rename: Callable[[Scene, int, str], Scene]
    remove: Callable[[Scene, int], Scene]
    add: Callable[[Scene], Scene]

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.store = store

    def count(self) -> int:
        raise NotImplementedError

    def heading(self, index: int) -> Heading:
        raise NotImplementedError

    def wording(self, index: int) -> tuple[str, str, str]:
        """Return the menu's words for adding, renaming and removing."""
        raise NotImplementedError

    def renamer(self, index: int) -> Callable[[str], None]:
        return lambda name: self.store.edit(self.tr("the renaming"), lambda scene: self.rename(scene, index, name))

    def fill_menu(self, menu: QMenu, index: int, start_renaming: Callable[[], None]) -> None:
        index = min(index, self.count() - 1)
        name = self.heading(index).text[:30]
        add, rename, remove = (text.format(name=name) for text in self.wording(index))
        add_action(menu, add, partial(self.store.attempt, self.tr("the addition"), self.add))
        add_action(menu, rename, start_renaming)
        removal = partial(self.store.attempt, self.tr("the removal"), lambda scene: self.remove(scene, index))
        add_action(menu, remove, removal)


class ExampleThings(Things):
    rename = staticmethod(reshape.rename_example)
    remove = staticmethod(reshape.remove_example)
    add = staticmethod(reshape.add_example)

    def count(self) -> int:
        return len(self.store.scene.examples)

    def heading(self, index: int) -> Heading:
        examples = self.store.scene.examples
        return Heading(examples.names[index], int(examples.y[index]))

    def wording(self, index: int) -> tuple[str, str, str]:
        return (
            self.tr("Add an example"),
            self.tr("Rename example “{name}”"),
            self.tr("Remove example “{name}”"),
        )

    def fill_labels(self, menu: QMenu, example: int) -> None:
        scene = self.store.scene
        for klass, name in enumerate(scene.classes):
            change = partial(edits.set_label, example=example, klass=klass)
            relabel = partial(self.store.attempt, self.tr("the label"), change)
            add_action(menu, name, relabel, checked=bool(klass == scene.examples.y[example]))

    def fill_menu(self, menu: QMenu, index: int, start_renaming: Callable[[], None]) -> None:
        self.fill_labels(menu.addMenu(self.tr("Label")), index)
        super().fill_menu(menu, index, start_renaming)


class ClassThings(Things):
    rename = staticmethod(reshape.rename_class)
    remove = staticmethod(reshape.remove_class)
    add = staticmethod(reshape.add_class)

    def count(self) -> int:
        return len(self.store.scene.classes)

    def heading(self, index: int) -> Heading:
        return Heading(self.store.scene.classes[index], index)

    def wording(self, index: int) -> tuple[str, str, str]:
        used = index in self.store.scene.examples.y
        remove = self.tr("Remove class “{name}” and its examples") if used else self.tr("Remove class “{name}”")
        return self.tr("Add a class"), self.tr("Rename class “{name}”"), remove


class FeatureThings(Things):
    rename = staticmethod(reshape.rename_feature)
    remove = staticmethod(reshape.remove_feature)
    add = staticmethod(reshape.add_feature)

    def count(self) -> int:
        return len(self.store.scene.examples.features)

    def heading(self, index: int) -> Heading:
        return Heading(self.store.scene.examples.features[index])

    def wording(self, index: int) -> tuple[str, str, str]:
        return (
            self.tr("Add a feature"),
            self.tr("Rename feature “{name}”"),
            self.tr("Remove feature “{name}”"),
        )


class SceneSheet(QObject, Sheet):
    """A table of the scene, with some columns of its own pinned after those of its things."""

    paste_block: Callable[[Scene, Block, int, int], Scene]

    def __init__(self, store: Store, down: Things, across: Things) -> None:
        super().__init__(store)
        self.store, self.down, self.across = store, down, across

    def extra_columns(self) -> list[str]:
        raise NotImplementedError

    def shape(self) -> tuple[int, int]:
        return self.down.count(), self.across.count() + self.pinned()

    def pinned(self) -> int:
        return len(self.extra_columns())

    def row_heading(self, row: int) -> Heading:
        return self.down.heading(row)

    def column_heading(self, column: int) -> Heading:
        extra = column - self.across.count()
        return self.across.heading(column) if extra < 0 else Heading(self.extra_columns()[extra])

    def editable(self, row: int, column: int) -> bool:
        return column < self.across.count()

    def tip(self, row: int, column: int) -> str:
        if (row == HEADING) != (column == HEADING):
            return (self.column_heading(column) if row == HEADING else self.row_heading(row)).text
        return "" if row == HEADING else self.cell_tip(row, column)

    def cell_tip(self, row: int, column: int) -> str:
        return ""

    def renamer(self, row: int, column: int) -> Callable[[str], None] | None:
        if column == HEADING and row != HEADING:
            return self.down.renamer(row)
        if row == HEADING and 0 <= column < self.across.count():
            return self.across.renamer(column)
        return None

    def block(self) -> list[Row]:
        return self._rows_of(self.across.count() + self.editable(0, self.across.count()))

    def paste(self, text: str, row: int, column: int) -> None:
        results = [
            name for extra, name in enumerate(self.extra_columns(), self.across.count()) if not self.editable(0, extra)
        ]
        block = read_block(text).without(results)
        column = column if self.editable(row, column) else 0
        self.store.edit(self.tr("the paste"), lambda scene: self.paste_block(scene, block, row, column))

    def fill_menu(self, menu: QMenu, row: int, column: int, rename: Callable[[int, int], None]) -> None:
        column = min(column, self.across.count() - 1)
        self.down.fill_menu(menu, row, partial(rename, row, HEADING))
        menu.addSeparator()
        self.across.fill_menu(menu, column, partial(rename, HEADING, column))


class TablePanel(Panel):
    def __init__(self, store: Store, title: str, hint: str, sheet: SceneSheet) -> None:
        super().__init__(store, title, hint, framed=False)
        self.grid = self.wired(Grid(sheet, title))
        self.body.addWidget(self.grid)
        self._revealed: object = None

    def selection(self) -> tuple[int, int | None]:
        """Return the row, and perhaps the column, to keep in view when the selection changes."""
        return self.scene.view.example, None

    def refresh(self) -> None:
        self.grid.least_rows = 2 if self.scene.data else 3  # a data set has more to say in the same room
        self.grid.refresh()
        if (selection := self.selection()) != self._revealed:
            self._revealed = row, column = selection
            if self.grid.hasFocus() and self.grid.current[0] == row:
                return  # the user has just gone there
            self.grid.current = (row, self.grid.current[1] if column is None else column)
            self.grid.reveal(row, column)

    def numbers(self) -> list[Row]:
        return self.grid.sheet.table()

    def fill_menu(self, menu: QMenu) -> None:
        self.grid.sheet.fill_menu(menu, *self.grid.current, self.grid.activate)
        menu.addSeparator()
        super().fill_menu(menu)


class PicturedTablePanel(TablePanel):
    """On a data set of pictures, a drawing takes the table's place, unless the numbers are asked for."""

    def __init__(self, store: Store, title: str, sheet: SceneSheet, drawing: QWidget) -> None:
        super().__init__(store, title, "", sheet)
        self._drawing, self._as_numbers = drawing, False
        self.body.addWidget(drawing)
        drawing.hide()

    @property
    def pictured(self) -> bool:
        return on_pictures(self.scene) and not self._as_numbers

    def refresh(self) -> None:
        self.grid.setHidden(self.pictured)
        self._drawing.setVisible(self.pictured)
        if not self.pictured:
            super().refresh()

    def _flip(self) -> None:
        self._as_numbers = not self._as_numbers
        self.refresh()

    def fill_menu(self, menu: QMenu) -> None:
        if on_pictures(self.scene):
            add_action(menu, self.tr("Show the numbers"), self._flip, self._as_numbers)
            menu.addSeparator()
        if self.pictured:
            Panel.fill_menu(self, menu)
        else:
            super().fill_menu(menu)
