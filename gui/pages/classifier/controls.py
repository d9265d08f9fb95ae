"""The side card's sections: the selected point, the weights, and the features."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from losslab.core.analysis.classifier import moves
from losslab.core.base import check
from losslab.core.base.files import Row
from losslab.core.base.numerals import fixed, short
from losslab.core.scene import edits, layers
from losslab.core.scene.scene import BIAS, Scene
from losslab.core.scene.transforms import TRANSFORMS
from losslab.core.scene.views.classifier import HOLDS
from losslab.gui.kit.canvas import Note
from losslab.gui.kit.controls import MenuButton, add_action, button, caption, row, switch
from losslab.gui.kit.entry import NumberField
from losslab.gui.kit.theme import theme_of
from losslab.gui.kit.words import worded
from losslab.gui.pages.classifier.frame import Frame
from losslab.gui.pages.classifier.points import Points
from losslab.gui.panels.export import SCREEN_ONLY
from losslab.gui.panels.panel import Controls
from losslab.gui.panels.tables import TablePanel
from losslab.gui.panels.weights import WeightsSheet
from losslab.gui.state.store import Store

MOST_SCORES = 4  # of the selected point: the highest are listed


def _brief_name(widget: QWidget, name: str, room: int = 70) -> str:
    theme = theme_of(widget)
    return theme.body.elided(name, theme.px(room))


class AxisButtons(QWidget):
    """Two menus, for the features across and up. There is nothing to choose among two features."""

    def __init__(self, store: Store, *settings: str) -> None:
        super().__init__()
        self._store, self._settings = store, settings
        self._names: tuple[str, ...] = ()
        self._axes: tuple[int, ...] = ()
        names = (self.tr("Feature across"), self.tr("Feature up"))
        self.buttons = [MenuButton("", partial(self._fill, side), "small", name) for side, name in enumerate(names)]
        self.setLayout(row(*self.buttons, spacing=4))

    def show_axes(self, names: tuple[str, ...], axes: tuple[int, ...]) -> None:
        if (names, axes) != (self._names, self._axes):
            self._names, self._axes = names, axes
            self.setVisible(len(names) > 2)
            theme = theme_of(self)
            for made, arrow, axis in zip(self.buttons, "→↑", axes, strict=False):
                made.show_choice(f"{arrow} {theme.small.elided(names[axis], theme.px(110))}")

    def _fill(self, side: int, menu: QMenu) -> None:
        for feature, name in enumerate(self._names):
            add_action(menu, name, partial(self._choose, side, feature), feature == self._axes[side])

    def _choose(self, side: int, feature: int) -> None:
        axes = list(self._axes[::-1] if feature == self._axes[1 - side] else self._axes)
        axes[side] = feature
        settings = dict(zip(self._settings, axes, strict=True))
        self._store.attempt(self.tr("the view"), lambda scene: edits.set_view(scene, "classifier", **settings))


class Section(Controls):
    def __init__(self, store: Store, frame: Frame, title: str) -> None:
        super().__init__(store, title)
        self.frame, self.points = frame, Points(store, self)
        self.body.setSpacing(4)

    def numbers(self) -> list[Row]:
        return [[name, value] for name, value in vars(self.scene.views.classifier).items()]


class PointControls(Section):
    key = "point"

    def __init__(self, store: Store, frame: Frame) -> None:
        super().__init__(store, frame, "")
        self.title.setText(self.tr("Point"))
        self.hint.hide()
        self.add = MenuButton(self.tr("Add"), self._fill_additions, "small")
        self.delete = button(self.tr("Delete"), self.points.delete, "small")
        self.copy = button(self.tr("Copy into the scene"), self.points.detach, "small")
        self.label = MenuButton("", self.points.fill_labels, name=self.tr("Label"))
        self.names = [caption(""), caption("")]
        self.fields = [NumberField("", partial(self._set, side), width=64) for side in (0, 1)]
        for each in (self.add, self.delete, self.copy):
            self.tools.addWidget(each)
        self.body.insertLayout(1, row(self.label, None, self.names[0], self.fields[0], self.names[1], self.fields[1]))
        self.scores = Note()
        store.jumped.connect(self.scores.shrink)
        self.body.insertWidget(2, self.scores)

    def _fill_additions(self, menu: QMenu) -> None:
        self.points.fill_additions(menu, moves.centre_of(self.frame.box))

    def _set(self, side: int, value: float) -> None:
        place = self.frame.places[self.points.selected].copy()
        place[side] = value
        self.points.move(place)

    def refresh(self) -> None:
        scene, axes = self.scene, self.frame.plane.axes
        editable = moves.is_editable(scene)
        for each, shown in ((self.add, editable), (self.delete, editable), (self.copy, not editable)):
            each.setVisible(shown)
        self.names[1].setVisible(len(axes) == 2)
        self.fields[1].setVisible(len(axes) == 2)
        for name, field, axis, arrow in zip(self.names, self.fields, axes, "→↑", strict=False):
            feature = scene.raw_examples.features[axis]
            name.setText(feature if _brief_name(self, feature, 42) == feature else arrow)
            field.setAccessibleName(feature)
            field.show_number(short(scene.raw_examples.x[self.points.selected, axis]))
        room = 96 if [name.text() for name in self.names] == ["→", "↑"] else 64
        self.label.show_choice(_brief_name(self, scene.classes[self.points.label], room))
        scores = scene.result.scores[self.points.selected]
        top = sorted((-scores).argsort()[:MOST_SCORES])
        listed = " · ".join(
            f"{_brief_name(self, scene.classes[klass])} = {fixed(scores[klass])}".replace(" ", "\u00a0")
            for klass in top
        )
        listed += " …" * (len(scores) > MOST_SCORES)
        self.scores.say(self.tr("Scores: {scores}").format(scores=listed), strong=True)

    def numbers(self) -> list[Row]:
        return [list(self.scene.raw_examples.features), self.scene.raw_examples.x[self.points.selected].tolist()]


class WeightControls(TablePanel):
    """The Workbench's table: the numbers behind the arrows and their lines."""

    key = "weights"

    def __init__(self, store: Store) -> None:
        super().__init__(store, "", "", WeightsSheet(store))
        self.title.setText(self.tr("Weights"))
        self.grid.setAccessibleName(self.title.text())
        self.hint.say(self.tr("Under each weight is its gradient. Type or drag a weight."))
        start_over = button(
            self.tr("Start over"), partial(store.attempt, self.tr("the weights"), layers.started), "small"
        )
        start_over.setProperty(SCREEN_ONLY, True)
        self.tools.addWidget(start_over)

    def selection(self) -> tuple[int, int | None]:
        row, column = self.scene.view.weight
        return row, self.scene.W.shape[1] if column == BIAS else column

    def subject(self) -> object:
        scene = self.scene
        return scene.examples, id(scene.W), id(scene.b), scene.classes, scene.objective, scene.view, self.store.document

    def refresh(self) -> None:
        for part in (self.hint, self.grid):
            part.setVisible(self.scene.kind.has_templates)  # a network's weights are drawn under its units
        super().refresh()


class FeatureControls(Section):
    key = "features"

    def __init__(self, store: Store, frame: Frame) -> None:
        super().__init__(store, frame, "")
        self.title.setText(self.tr("Features"))
        self.kinds = {kind: switch(worded(name), partial(self._choose, kind), "") for kind, name in TRANSFORMS.items()}
        for each in self.kinds.values():
            self.tools.addWidget(each)
        self.degree = NumberField(self.tr("Degree"), self._set_degree, width=48)
        self.axes = AxisButtons(store, "across", "up")
        self.hold = MenuButton("", self._fill_holds, "small", self.tr("The others are held at"))
        self._degree_row, self._plane_rows, self.origin = QWidget(), QWidget(), Note()
        self._degree_row.setLayout(row(caption(self.tr("Degree")), self.degree, None))
        self._plane_rows.setLayout(row(caption(self.tr("The others are held at")), self.hold, None))
        self.hint.hide()
        self.body.addWidget(self._degree_row)
        self.body.addWidget(self.axes)
        self.body.addWidget(self._plane_rows)
        self.body.addWidget(self.origin)

    def _transformed(self, scene: Scene, **settings: object) -> Scene:
        transform = replace(scene.transform, **settings)  # type: ignore[arg-type]
        return scene if transform == scene.transform else layers.with_transform(moves.editable(scene), transform)

    def _choose(self, kind: str, _: bool) -> None:
        self.points.edit(partial(self._transformed, kind=kind), label=self.tr("the transform"))
        self.refresh()

    def _set_degree(self, degree: float) -> None:
        self.store.edit(self.tr("the transform"), partial(self._transformed, degree=check.whole("degree", degree)))

    def _holds(self) -> dict[str, str]:
        return dict(zip(HOLDS, (self.tr("their means"), self.tr("the selected point"), "0"), strict=True))

    def _fill_holds(self, menu: QMenu) -> None:
        for hold, text in self._holds().items():
            choose = partial(edits.set_view, section="classifier", hold=hold)
            add_action(
                menu,
                text,
                partial(self.store.attempt, self.tr("the view"), choose),
                hold == self.scene.views.classifier.hold,
            )

    def refresh(self) -> None:
        scene, plane = self.scene, self.frame.plane
        for kind, each in self.kinds.items():
            each.setChecked(kind == scene.transform.kind)
        self._degree_row.setVisible(scene.transform.kind == "polynomial")
        self.degree.show_number(str(scene.transform.degree))
        self.axes.show_axes(scene.raw_examples.features, plane.axes)
        self.hold.show_choice(self._holds()[scene.views.classifier.hold])
        held = [feature for feature in range(len(plane.origin)) if feature not in plane.axes]
        self._plane_rows.setVisible(bool(held))
        notes = [worded(scene.data.described()) + "."] if scene.data else []
        if held:
            names = {each: scene.raw_examples.features[each] for each in held[:2]}
            values = [  # a one-hot feature, such as "sex = female", has an equals sign of its own
                f"{self.frame.titled(f'({name})' if ' = ' in name else name)} = {short(plane.origin[each])}"
                for each, name in names.items()
            ]
            text = self.tr("Regions are for {values}. A point's fill goes by all its features.")
            notes.insert(0, text.format(values=", ".join(values + ["…"] * (len(held) > 2))))
        self.origin.setVisible(bool(notes))
        self.origin.say(" ".join(notes))
