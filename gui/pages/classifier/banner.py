"""The headlines that stand over two pictures at once."""

from losslab.core.analysis.classifier import headlines, moves
from losslab.core.analysis.classifier.plane import verdicts_of
from losslab.core.analysis.classifier.rivals import Outcome
from losslab.core.base.files import Row
from losslab.gui.kit.words import worded
from losslab.gui.panels.panel import Controls
from losslab.gui.state.store import Store


class Banner(Controls):
    def lead(self, leading: bool) -> None:
        """The headline is all that it has to show, even in a lesson."""
        super().lead(True)

    def numbers(self) -> list[Row]:
        return [[self.headline.text]]


class RivalsBanner(Banner):
    key = "rivals-headline"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.setAccessibleName(self.tr("SVM beside softmax"))
        self._outcomes: dict[str, Outcome | None] = {}
        store.jumped.connect(self._forget)

    def _forget(self) -> None:
        self._outcomes = {}

    def take(self, loss: str, outcome: Outcome | None) -> None:
        self._outcomes[loss] = outcome
        self.refresh()

    def refresh(self) -> None:
        svm, softmax = self._outcomes.get("svm"), self._outcomes.get("softmax")
        otherwise = self.tr("Solving…") if self._outcomes else self.called  # it may be shown without the two
        self.headline.say(worded(headlines.of_rivals(svm, softmax)) if svm and softmax else otherwise)
        if moves.is_editable(self.scene):
            self.hint.say(
                self.tr("Drag the point in the purple ring up and down, and watch which boundary follows it.")
            )
        else:
            self.hint.say(self.tr("Click a point to see what each loss makes of it."))


class FeaturesBanner(Banner):
    key = "features-headline"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.setAccessibleName(self.tr("New features"))

    def refresh(self) -> None:
        self.headline.say(worded(headlines.of_features(self.scene, verdicts_of(self.scene))))
        if self.scene.transform.kind == "none":
            self.hint.say(self.tr("Choose Polar or Polynomial, and press Run."))
        else:
            self.hint.say(self.tr("Both pictures show the same points. Drag Morph to bend one into the other."))
