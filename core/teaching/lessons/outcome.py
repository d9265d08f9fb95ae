"""A step worked through to its end: the scenes that students will see, and the answer that they will be given."""

from dataclasses import dataclass
from enum import IntEnum

from losslab.core.base.messages import Refusal, concerning
from losslab.core.data.dataset import Progress, unwatched
from losslab.core.scene.scene import Scene
from losslab.core.teaching.lessons.changes import Changes, changed
from losslab.core.teaching.lessons.lesson import Step
from losslab.core.teaching.lessons.measures import filled


class Phase(IntEnum):
    START = 0
    PLAYED = 1
    ANSWERED = 2  # after the "what if" or the solution


def changes_in(step: Step, phase: Phase) -> Changes:
    """Return the changes that lead into a phase."""
    return (step.changes, step.play.changes if step.play else {}, step.revealing)[phase]


def task_keys(step: Step) -> tuple[str, str]:
    return ("challenge", "solution") if step.challenge else ("question", "then")


@dataclass(frozen=True)
class Outcome:
    step: Step
    scenes: tuple[Scene, Scene, Scene]  # one for each phase

    @classmethod
    def of(cls, step: Step, start: Scene, progress: Progress = unwatched) -> "Outcome":
        with concerning('"play"'):
            played = step.played(start, progress)
        with concerning(f'"{task_keys(step)[1]}"'):
            answered = changed(start if step.challenge else played, changes_in(step, Phase.ANSWERED), progress)
        return cls(step, (start, played, answered))

    def origin(self, phase: Phase) -> Scene:
        """Return the scene to which a later phase's changes are made."""
        return self.scenes[Phase.PLAYED if phase is Phase.ANSWERED and not self.step.challenge else Phase.START]

    @property
    def answer(self) -> float | None:
        """The number that is asked for, or the index of the right choice."""
        if not (question := self.step.question):
            return None
        answer = question.answer.value if question.answer else question.right_choice
        return answer(self.scenes[Phase.ANSWERED], self.origin(Phase.ANSWERED))

    def answer_in(self, language: str) -> str:
        question, answer = self.step.question, self.answer
        if not question or answer is None:
            return ""
        if question.answer:
            return question.answer.written(answer)
        choice = question.choices[int(answer)].text.said(language)
        return filled(choice, self.scenes[Phase.ANSWERED], self.origin(Phase.ANSWERED))

    def require_sound(self) -> None:
        question, challenge = self.step.question, self.step.challenge
        if question and self.answer is None:
            with concerning('"answer"' if question.answer else '"choices"'):
                raise Refusal("The question has no answer in this scene.")
        if challenge and challenge.solution and not all(challenge.met(self.scenes[Phase.ANSWERED], self.scenes[0])):
            raise Refusal('The "solution" does not meet the goals.')
