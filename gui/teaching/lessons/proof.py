"""While a step of words alone is being edited, the page's place shows those words typeset."""

from losslab.core.scene.scene import Scene
from losslab.core.teaching.lessons.lesson import Step, Text
from losslab.core.teaching.lessons.measures import filled
from losslab.gui.kit.controls import column
from losslab.gui.kit.prose import Prose
from losslab.gui.panels.side import Scroller
from losslab.gui.teaching.lessons.tutor import Visit


class EditorVisit(Visit):
    @property
    def has_exhibit(self) -> bool:
        return super().has_exhibit or self.step.text_alone

    @property
    def shows_proof(self) -> bool:
        return self.step.text_alone and not super().has_exhibit


class Proof(Scroller):
    def __init__(self) -> None:
        super().__init__()
        self.title, self.text = Prose(pixels=28, bold=True), Prose(pixels=22)
        self.task, self.cases = Prose(pixels=22, bold=True), Prose(pixels=22)
        self.footnote = Prose(pixels=15, role="muted")
        layout = column(self.title, self.text, self.task, self.cases, self.footnote, None, spacing=16)
        layout.setContentsMargins(40, 30, 40, 30)
        self.inside.setLayout(layout)
        self.hide()

    def show_words(self, step: Step, scene: Scene, language: str) -> None:
        question, challenge = step.question, step.challenge
        task = question.ask if question else challenge.task if challenge else Text()
        cases = question.choices if question else challenge.goals if challenge else ()
        for prose, words in (
            (self.title, step.title.said(language)),
            (self.text, step.text.said(language)),
            (self.task, task.said(language)),
            (self.cases, "\n".join("- " + case.text.said(language) for case in cases)),
            (self.footnote, step.footnote.said(language)),
        ):
            prose.say(filled(words, scene, scene))
            prose.setVisible(bool(words))
