"""Which data, which features, and what is done to them."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from losslab.core import check, judging, recipes
from losslab.core.data.dataset import Source
from losslab.core.data.reading import GENERATED
from losslab.core.files import Row
from losslab.core.pipeline import PREPROCESSING, Prepared
from losslab.gui.kit.canvas import Note
from losslab.gui.kit.controls import MenuButton, add_action, caption, row
from losslab.gui.kit.entry import NumberField
from losslab.gui.kit.slider import Scale, Setting
from losslab.gui.kit.words import worded
from losslab.gui.panel import Controls
from losslab.gui.session import Session
from losslab.gui.store import Notice


class DataControls(Controls):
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
        self.seed = NumberField(self.tr("Seed"), self._set_seed, width=44)
        self._generator = QWidget()
        self._generator.setLayout(row(self.noise, caption(self.tr("Seed")), self.seed))
        self.body.setSpacing(4)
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
        if dataset.preview and dataset.source.path:
            add_action(menu, self.tr("Change the Columns…"), partial(opener.preview, dataset.source, dataset))
        menu.addSeparator()
        opener.fill_data_menu(menu)

    def _fill_preprocessing(self, menu: QMenu) -> None:
        for key, title in PREPROCESSING.items():
            change = partial(recipes.with_pipeline, pipeline=replace(self._data.pipeline, preprocessing=key))
            add_action(
                menu, worded(title), partial(self._session.prepare, change), key == self._data.pipeline.preprocessing
            )

    def _set_noise(self, noise: float) -> None:
        self._generate(replace(self._data.dataset.source, noise=check.number("noise", noise, 0, 100)))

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
        notes = [*judging.caveats(self.scene), *dataset.notes]
        self.notes.setVisible(bool(notes))
        self.notes.say(" ".join(map(worded, notes)))
        self.preprocessing.show_choice(worded(PREPROCESSING[data.pipeline.preprocessing]))
        text = self.tr("{count} features. {steps}.")
        self.steps.say(text.format(count=f"{data.raw.shape[1]:,}", steps=worded(data.described())))
        for note in (self.hint, self.notes, self.steps):
            note.shrink()
        self._generator.setVisible(dataset.source.name in GENERATED)
        self.noise.show_value(dataset.source.noise)
        self.seed.show_number(str(dataset.source.seed))

    def numbers(self) -> list[Row]:
        return [(name, len(rows)) for name, rows in self._data.parts._asdict().items()]
