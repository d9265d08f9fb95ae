"""A line of each class's precision and recall, for when accuracy alone would mislead."""

from losslab.core.analysis.classifier.plane import Verdicts
from losslab.core.scene.scene import Scene
from losslab.core.training.recall import by_class, class_sentence, confusion, is_unbalanced
from losslab.gui.kit.canvas import Note
from losslab.gui.kit.theme import theme_of
from losslab.gui.kit.words import worded

MOST_TOLD = 4  # classes: the rarest


class RecallNote(Note):
    def tell(self, scene: Scene, verdicts: Verdicts | None) -> None:
        wanted = verdicts is not None and (bool(scene.objective.weights) or is_unbalanced(verdicts.labels))
        self.setVisible(wanted)
        if not (verdicts and wanted):
            return
        theme, results = theme_of(self), by_class(confusion(verdicts.labels, verdicts.predictions, len(scene.classes)))
        present = [klass for klass, result in enumerate(results) if result.examples]
        told = sorted(sorted(present, key=lambda klass: results[klass].examples)[:MOST_TOLD])
        names = {klass: theme.small.elided(scene.classes[klass], theme.px(90)) for klass in told}
        sentences = [worded(class_sentence(name, results[klass])) for klass, name in names.items()]
        self.say(" · ".join(sentences + ["…"] * (len(told) < len(present))), theme.colors.text)
