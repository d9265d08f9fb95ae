"""The editor's fields for a question or a challenge, with the answer that students will be given."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from losslab.core.base import numerals
from losslab.core.base.jsonfile import Document
from losslab.core.base.messages import Message, Refusal
from losslab.core.teaching.lessons.changes import Changes
from losslab.core.teaching.lessons.draft import Keys, amended
from losslab.core.teaching.lessons.lesson import COMPARISONS
from losslab.core.teaching.lessons.outcome import Outcome, Phase
from losslab.gui.kit.canvas import Note
from losslab.gui.kit.controls import MenuButton, add_action, button, column, row, switch
from losslab.gui.kit.entry import NumberField
from losslab.gui.kit.theme import theme_of
from losslab.gui.kit.words import worded
from losslab.gui.teaching.lessons.fields import Chooser, Line, OpenStep, Paragraphs, Rows, remover
from losslab.gui.teaching.lessons.measure_menu import add_submenu, fill_for_measure, fill_measures, measure_title

CHOICES, GOALS, ANSWER = ("question", "choices"), ("challenge", "goals"), ("question", "answer")
FIRST_CONDITION = ["data_loss", "=", 0]
_SIGNS = {"<=": "≤", "!=": "≠", ">=": "≥"}


def _kind_of(step: Document) -> str:
    question = step.get("question")
    if not question:
        return "challenge" if "challenge" in step else "none"
    if "answer" in question:
        return "number"
    return "conditions" if any(choice.get("when") for choice in question["choices"]) else "tick"


def _with_kind(kind: str, step: Document) -> Document:
    """Return the step with another kind of task, keeping what the two have in common."""
    question, challenge = step.get("question", {}), step.get("challenge", {})
    ask, because = question.get("ask", challenge.get("task", "")), (question or challenge).get("because")
    if kind in ("none", "challenge"):
        task = {"task": ask, "goals": [{"text": "", "when": [FIRST_CONDITION]}], "because": because}
        return amended(step, {"question": None, "challenge": None if kind == "none" else amended(task, {})})
    first, *rest = ({"text": choice["text"]} for choice in question.get("choices", [{"text": ""}] * 2))
    choices = [first | ({"right": True} if kind == "tick" else {"when": [FIRST_CONDITION]}), *rest]
    answer = {"answer": "data_loss", "choices": None} if kind == "number" else {"answer": None, "choices": choices}
    return amended(step, {"challenge": None, "question": amended(question, {"ask": ask, "because": because, **answer})})


def _summary(changes: Changes) -> str:
    def told(value: object) -> str:
        if isinstance(value, dict):
            return _summary(value) if value.keys() - {"examples"} else ""
        if isinstance(value, list):
            return f"({len(value)})"
        return numerals.brief(value) if isinstance(value, float) else str(value)

    plain = {key: value for key, value in changes.items() if key not in ("automatic", "seconds", "examples")}
    parts = [told(value) if isinstance(value, dict) else f"{key} {told(value)}" for key, value in plain.items()]
    return ", ".join(filter(None, parts)) or worded(Message("the selection"))


class Recorder(QWidget):
    """While its switch is down, the window shows a later phase of the step, and what is done there is recorded."""

    def __init__(self, step: OpenStep, keys: Keys, phase: Phase, title: str) -> None:
        super().__init__()
        self._step, self._keys, self._phase, self._title = step, keys, phase, title
        self.switch = switch("", lambda on: step.phase_wanted.emit(phase if on else Phase.START), "")
        self.clear = remover(self.tr("Clear what was recorded"), partial(step.put, keys, None))
        self.note = Note()
        self.line = row(self.switch, self.clear, spacing=4)
        self.line.setStretch(0, 1)
        self.setLayout(column(self.note, self.line, spacing=2))

    def refresh(self) -> None:
        changes, on = self._step.at(*self._keys), self._step.phase is self._phase
        self.switch.setChecked(on)
        self.switch.setText("■ " + self.tr("Stop recording") if on else "● " + self._title)
        self.clear.setVisible(bool(changes))
        told = self.tr("Recorded: {changes}").format(changes=_summary(changes)) if changes else ""
        self.note.say(told or self.tr("Make the change in the window."))
        self.note.setVisible(on or bool(changes))


class ConditionRow(QWidget):
    def __init__(self, step: OpenStep, keys: Keys) -> None:
        super().__init__()
        self._step, self._keys = step, keys
        self.measure = Chooser(self.tr("What is compared"), self._fill_measures, "small")
        self.other = Chooser(self.tr("What it is compared with"), self._fill_others, "small")
        self.comparison = MenuButton("", self._fill_comparisons, "small", self.tr("Comparison"))
        self.comparison.setFixedWidth(theme_of(self).px(38))
        self.value = NumberField(self.tr("What it is compared with"), partial(self._put, 2))
        self.remove = remover(self.tr("Remove this condition"), partial(step.put, keys, None))
        layout = row(self.measure, self.comparison, self.value, self.other, self.remove, spacing=3)
        layout.setStretchFactor(self.measure, 4)
        layout.setStretchFactor(self.other, 5)
        layout.setContentsMargins(theme_of(self).px(10), 0, 0, 0)
        self.setLayout(layout)

    def _put(self, part: int, value: object) -> None:
        self._step.put((*self._keys, part), value)

    def _fill_measures(self, menu: QMenu) -> None:
        fill_for_measure(self._step.at(*self._keys, 0), self._step.preview.start, partial(self._put, 0), menu)

    def _fill_comparisons(self, menu: QMenu) -> None:
        for sign in COMPARISONS:
            add_action(menu, _SIGNS.get(sign, sign), partial(self._put, 1, sign), sign == self._step.at(*self._keys, 1))
        menu.addSeparator()
        add_submenu(menu, self.tr("Compare with"), self._fill_others)

    def _fill_others(self, menu: QMenu) -> None:
        left, _, right = self._step.at(*self._keys)
        if isinstance(right, str):
            add_action(menu, self.tr("A number"), partial(self._put, 2, 0))
        other = right if isinstance(right, str) else left
        fill_for_measure(other, self._step.preview.start, partial(self._put, 2), menu)

    def refresh(self) -> None:
        (left, sign, right), scene = self._step.at(*self._keys), self._step.preview.start
        self.measure.show_choice(measure_title(left, scene))
        self.comparison.show_choice(_SIGNS.get(sign, sign))
        self.other.setVisible(isinstance(right, str))
        self.value.setHidden(isinstance(right, str))
        if isinstance(right, str):
            self.other.show_choice(measure_title(right, scene))
        else:
            self.value.show_number(numerals.brief(right, 12))


class CaseRow(QWidget):
    """A choice or a goal. Its tick is the author's to set, unless conditions decide it."""

    def __init__(self, step: OpenStep, keys: Keys) -> None:
        super().__init__()
        self._step, self._keys, self._index, self._is_goal = step, keys, int(keys[-1]), keys[:2] == GOALS
        name = self.tr("Goal {number}") if self._is_goal else self.tr("Choice {number}")
        self.tick = switch("", self._tick)
        self.tick.setAccessibleName(self.tr("Met") if self._is_goal else self.tr("The right one"))
        self.tick.setFixedWidth(theme_of(self).px(26))
        self.text = Line(step, (*keys, "text"), name.format(number=self._index + 1))
        self.conditions = Rows(step, (*keys, "when"), partial(ConditionRow, step))
        self.add = button(self.tr("+ if"), self._add_condition, "quiet", self.tr("Add a condition"))
        self.remove = remover(self.tr("Remove"), self._remove)
        self.setLayout(column(row(self.tick, self.text, self.add, self.remove, spacing=3), self.conditions, spacing=3))

    def _tick(self, _: bool) -> None:
        if _kind_of(self._step.entry) == "tick":
            choices = enumerate(self._step.at(*CHOICES))
            self._step.put(CHOICES, [amended(each, {"right": at == self._index or None}) for at, each in choices])
        self.refresh()

    def _add_condition(self) -> None:
        keys = (*self._keys, "when")
        self._step.put(keys, [*(self._step.at(*keys) or ()), FIRST_CONDITION])

    def _remove(self) -> None:
        cases = list(self._step.at(*self._keys[:2]))
        if cases.pop(self._index).get("right"):
            cases[0] = cases[0] | {"right": True}
        self._step.put(self._keys[:2], cases)

    def refresh(self) -> None:
        step, outcome, by_hand = self._step, self._step.preview.outcome, _kind_of(self._step.entry) == "tick"
        ticked = bool(step.at(*self._keys, "right"))
        if outcome and not by_hand:
            challenge, scenes = outcome.step.challenge, outcome.scenes
            met = challenge.met(scenes[step.phase], scenes[0]) if challenge else None
            ticked = met[self._index] if met else outcome.answer == self._index
        self.tick.setChecked(ticked)
        self.tick.setText("✓" * ticked)
        self.add.setVisible(not by_hand)
        self.remove.setVisible(len(step.at(*self._keys[:2])) > 1)
        self.text.refresh()
        self.conditions.refresh()


class TaskForm(QWidget):
    def __init__(self, step: OpenStep) -> None:
        super().__init__()
        self._step = step
        self._kinds = {
            "none": self.tr("Asks no question"),
            "number": self.tr("Asks for a number"),
            "tick": self.tr("Choices: you tick the right one"),
            "conditions": self.tr("Choices: the scene decides"),
            "challenge": self.tr("Sets a challenge"),
        }
        self.kind = Chooser(self.tr("What students do"), self._fill_kinds)
        self.ask = Paragraphs(step, ("question", "ask"), self.tr("The question"))
        self.task = Paragraphs(step, ("challenge", "task"), self.tr("The task"))
        self.measure = Chooser(self.tr("The number to predict"), self._fill_measures)
        self.choices, self.goals = (Rows(step, keys, partial(CaseRow, step)) for keys in (CHOICES, GOALS))
        self.add = button("", self._add_case, "small")
        self.what_if = Recorder(step, ("question", "then"), Phase.ANSWERED, self.tr("Record a “what if”"))
        self.solution = Recorder(step, ("challenge", "solution"), Phase.ANSWERED, self.tr("Record a solution"))
        self.answer = Note()
        self.hint = Line(step, ("challenge", "hint"), self.tr("A hint"))
        self.because = Paragraphs(step, ("question", "because"), self.tr("The reason for the answer"))
        self.moral = Paragraphs(step, ("challenge", "because"), self.tr("What to say once it is solved"))
        cases = (self.measure, self.choices, self.goals, row(self.add, None))
        after = (self.what_if, self.solution, self.hint, self.because, self.moral)
        self.setLayout(column(self.kind, self.answer, self.ask, self.task, *cases, *after))

    def _fill_kinds(self, menu: QMenu) -> None:
        for kind, title in self._kinds.items():
            add_action(menu, title, partial(self._choose_kind, kind), kind == _kind_of(self._step.entry))

    def _choose_kind(self, kind: str) -> None:
        if kind != _kind_of(self._step.entry):
            self._step.phase_wanted.emit(Phase.START)
            self._step.changed.emit(partial(_with_kind, kind), None)

    def _fill_measures(self, menu: QMenu) -> None:
        fill_for_measure(self._step.at(*ANSWER), self._step.preview.start, partial(self._step.put, ANSWER), menu)

    def _add_case(self) -> None:
        keys, case = (GOALS, {"when": [FIRST_CONDITION]}) if self._step.at(*GOALS) else (CHOICES, {})
        self._step.put(keys, [*self._step.at(*keys), {"text": "", **case}])

    def refresh(self) -> None:
        step, kind = self._step, _kind_of(self._step.entry)
        self.kind.show_choice(self._kinds[kind])
        for key, fields in (
            ("question", (self.ask, self.what_if, self.because)),
            ("challenge", (self.task, self.solution, self.hint, self.moral)),
        ):
            for field in fields:
                field.setVisible(key in step.entry)
                field.refresh()
        self.measure.setVisible(kind == "number")
        self.measure.show_choice(measure_title(step.at(*ANSWER) or "total", step.preview.start))
        self.choices.refresh()
        self.goals.refresh()
        self.add.setVisible(kind not in ("none", "number"))
        self.add.setText(self.tr("+ Goal") if kind == "challenge" else self.tr("+ Choice"))
        self._show_answer(kind != "none")

    def _show_answer(self, has_task: bool) -> None:
        colors, fault, outcome = theme_of(self).colors, self._step.preview.fault, self._step.preview.outcome
        self.answer.setVisible(has_task or bool(fault))
        try:
            told = self._told(outcome) if outcome else self.tr("Working it out") + "…"
        except Refusal as refusal:
            fault = refusal
        self.answer.say(worded(fault) if fault else told, colors.alarm if fault else colors.accent, strong=True)

    def _told(self, outcome: Outcome) -> str:
        outcome.require_sound()
        challenge, start = outcome.step.challenge, outcome.scenes[Phase.START]
        if not challenge:
            return self.tr("Answer: {value}").format(value=outcome.answer_in(self._step.language))
        if all(challenge.met(start, start)):
            raise Refusal("Every goal is met before students begin.")
        return self.tr("The solution meets every goal.") if challenge.solution else self.tr("It has no solution yet.")


def fill_secrets(step: OpenStep, keys: Keys, menu: QMenu) -> None:
    """Offer the numbers that can read "?"."""
    scene = step.preview.start
    step.add_toggles(menu, keys, [(name, measure_title(name, scene)) for name in step.at(*keys) or ()])
    menu.addSeparator()
    fill_measures(scene, partial(step.toggle, keys), menu, whole=True)
