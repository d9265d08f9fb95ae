"""What the page shows when the scene has no data set to train on."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from losslab.core.data.dataset import Source
from losslab.core.data.reading import INCLUDED
from losslab.gui.kit.controls import button, caption, column, row
from losslab.gui.state.opener import Opener


class Invitation(QFrame):
    def __init__(self, opener: Opener) -> None:
        super().__init__()
        self.setObjectName("card")
        self.fashion = button(
            self.tr("Fashion-MNIST"), partial(opener.open_source, Source(name="fashion-mnist")), "primary"
        )
        included = row(
            None,
            *(button(name, partial(opener.open_source, Source(name=name)), "primary") for name in INCLUDED),
            self.fashion,
            button(self.tr("Digits"), partial(opener.open_source, Source(name="digits"))),
            None,
        )
        others = row(
            None,
            button(self.tr("Open a file…"), opener.choose_file),
            button(self.tr("Open a folder…"), opener.choose_folder),
            button(self.tr("Get CIFAR-10 (170 MB)"), opener.get_cifar),
            None,
        )
        lines = (
            caption(self.tr("This page trains on a data set"), "brand"),
            caption(self.tr("The open scene has only its own examples, with none set aside for testing.")),
            caption(
                self.tr("Pick a data set, or drop a CIFAR archive, a folder of pictures or a table on the window.")
            ),
        )
        for line in lines:
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
            line.setWordWrap(True)  # it also stands in for a panel that fills the screen, in large type
        self.setLayout(column(None, *lines, included, others, None, spacing=12))
