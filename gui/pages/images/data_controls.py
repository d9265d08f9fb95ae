"""Which data, which features, and what is done to them."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from losslab.core.base import check
from losslab.core.base.files import Row
from losslab.core.base.messages import Message
from losslab.core.data.contents import listed
from losslab.core.data.dataset import Preview, Source
from losslab.core.data.pipeline import PREPROCESSING, Prepared
from losslab.core.data.reading import GENERATED
from losslab.core.scene import recipes
from losslab.core.training import metrics
from losslab.gui.kit.canvas import Note
from losslab.gui.kit.controls import MenuButton, add_action, button, caption, column, row
from losslab.gui.kit.entry import NumberField
from losslab.gui.kit.slider import Scale, Setting
from losslab.gui.kit.theme import theme_of
from losslab.gui.kit.words import worded
from losslab.gui.panels.panel import Controls
from losslab.gui.state.opener import is_users_table
from losslab.gui.state.session import Session
from losslab.gui.state.store import Notice


def _other_notes(notes: tuple[Message, ...], preview: Preview) -> list[Message]:
    """Return a table's notes, less those on the label and on the columns left out, which have lines of their own."""
    reasons = [use.left_out for use in preview.left_out]
    return [note for note in notes[1:] if note.values.get("reason") not in reasons]


def label_of(preview: Preview) -> Message:
    return Message("Label: {column}", column=preview.label)


def left_out_of(preview: Preview) -> Message:
    return Message("Left out: {columns}.", columns=listed([use.heading for use in preview.left_out], 30))


class DataControls(Controls):
    """A topic can fold away all the "data" but a table's columns and any caveats."""

    key = "data"

    def __init__(self, session: Session) -> None:
        super().__init__(session.store)
        self._session = session
        self.title.setText(self.tr("Data"))
        self.choose = MenuButton(self.tr("Choose"), self._fill_sources, "small")
        self.notes, self.steps = Note(), Note()
        self.preprocessing = MenuButton("", self._fill_preprocessing, "small", name=self.tr("Preprocessing"))
        self.preprocessing.setToolTip(self.tr("Preprocessing, fitted on the training examples alone"))
        for tool in (self.preprocessing, self.choose):
            self.tools.addWidget(tool)
        self.noise = self.wired(Setting(self.tr("Noise"), Scale(0, 0.5, 0.01), self._set_noise))
        self.noise.slider.sliderReleased.connect(self._let_go_of_noise)
        self._noise_to_come: float | None = None
        self.seed = NumberField(self.tr("Seed"), self._set_seed, width=44)
        self._generator = QWidget()
        self._generator.setLayout(row(self.noise, caption(self.tr("Seed")), self.seed))
        self.label, self.left_out = Note(), Note()
        self.change = button(self.tr("Change…"), session.opener.change_columns, "small")
        self.change.setToolTip(self.tr("Choose the label and the features, and see why a column is left out"))
        self._columns = QWidget()
        label_row = row(self.label, self.change)
        label_row.setStretchFactor(self.label, 1)
        self._columns.setLayout(column(label_row, self.left_out, spacing=2))
        self.body.setSpacing(4)
        self.body.insertWidget(1, self._columns)
        for part in (self.notes, self._generator, self.steps):
            self.body.addWidget(part)

    @property
    def _data(self) -> Prepared:
        assert self.scene.data
        return self.scene.data

    def _fill_sources(self, menu: QMenu) -> None:
        dataset, opener = self._data.dataset, self._session.opener
        if dataset.notes:
            tell = partial(self.store.noticed.emit, Notice("\n".join(map(worded, dataset.notes)), stays=True))
            add_action(menu, self.tr("What Was Read"), tell)
        if is_users_table(dataset):
            add_action(menu, self.tr("Change the Columns…"), opener.change_columns)
        menu.addSeparator()
        opener.fill_data_menu(menu)

    def _fill_preprocessing(self, menu: QMenu) -> None:
        for key, title in PREPROCESSING.items():
            change = partial(recipes.with_pipeline, pipeline=replace(self._data.pipeline, preprocessing=key))
            add_action(
                menu, worded(title), partial(self._session.prepare, change), key == self._data.pipeline.preprocessing
            )

    def _set_noise(self, noise: float) -> None:
        if self.store.dragging and self._data.dataset.has_pictures:  # making them takes many frames
            self._noise_to_come = noise
            self.noise.show_value(noise)
        else:
            self._generate(replace(self._data.dataset.source, noise=check.number("noise", noise, 0, 100)))

    def _let_go_of_noise(self) -> None:
        noise, self._noise_to_come = self._noise_to_come, None
        if noise is not None and self.scene.data:
            self._set_noise(noise)

    def _set_seed(self, seed: float) -> None:
        self._generate(replace(self._data.dataset.source, seed=check.whole("seed", seed, most=2**32 - 1)))

    def _generate(self, source: Source) -> None:
        self.store.edit(self.tr("the data"), partial(recipes.with_source, source=source), "source")

    def subject(self) -> object:
        return self.scene.data

    def refresh(self) -> None:
        data, dataset = self._data, self._data.dataset
        train, validation, test = (f"{len(rows):,}" for rows in data.parts)
        text = self.tr("{train} to train on, {validation} to validate, {test} to test.")
        self.hint.say(text.format(train=train, validation=validation, test=test))
        preview = dataset.preview if is_users_table(dataset) else None
        self._columns.setVisible(preview is not None)
        notes, brief = metrics.caveats(self.scene), "data" in self.folded
        if not brief:
            notes += _other_notes(dataset.notes, preview) if preview else dataset.notes
        self.steps.setHidden(brief)
        if preview:
            self._name_columns(preview)
        self.notes.setVisible(bool(notes))
        self.notes.say(" ".join(map(worded, notes)))
        self.preprocessing.show_choice(worded(PREPROCESSING[data.pipeline.preprocessing]))
        text = self.tr("{count} features. {steps}.")
        self.steps.say(text.format(count=f"{data.raw.shape[1]:,}", steps=worded(data.described())))
        for note in (self.label, self.left_out, self.hint, self.notes, self.steps):
            note.shrink()
        self._generator.setVisible(dataset.source.name in GENERATED)
        self.noise.show_value(dataset.source.noise)
        self.seed.show_number(str(dataset.source.seed))

    def _name_columns(self, preview: Preview) -> None:
        self.label.say(worded(label_of(preview)), theme_of(self).colors.text, strong=True)
        self.left_out.setVisible(bool(preview.left_out))
        self.left_out.say(worded(left_out_of(preview)))

    def numbers(self) -> list[Row]:
        return [(name, len(rows)) for name, rows in self._data.parts._asdict().items()]
