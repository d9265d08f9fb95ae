"""What the sheet and its key say, and where."""

from collections.abc import Callable, Generator
from dataclasses import replace
from pathlib import Path

from PySide6.QtGui import QColor

from losslab.core.base.files import Row
from losslab.core.base.messages import Message
from losslab.core.teaching.worksheet.arithmetic import ANSWER_PLACES, answer_text, to_places
from losslab.core.teaching.worksheet.kinds import KINDS, conventions_for
from losslab.core.teaching.worksheet.outputs import save_sheet
from losslab.core.teaching.worksheet.plan import Plan, problem_for
from losslab.core.teaching.worksheet.problem import Problem
from losslab.core.teaching.worksheet.slips import SLIPS
from losslab.gui.state.language import sentences_in
from losslab.gui.teaching.worksheet.layout import Piece, Setter, flowed, gap, placed, rule, stacked
from losslab.gui.teaching.worksheet.printing import Booklet, Section

TITLE = Message("Loss functions and optimization")
ROUNDING = Message("Keep three decimals as you work, and give each answer to two.")
SHEET_TYPE, KEY_TYPE = 14, 12  # pixels, at 96 to the inch
ROOM_PER_LINE, LEAST_ROOM = 16, 60  # to write in, for each line of arithmetic in the key


def write_worksheet(path: Path, plan: Plan, language: str, paper: str) -> Generator[float, None, None]:
    """Typeset a little at a time, yielding the share done. Nothing is written until the very end."""
    word = wording(language)
    large = Setter(word, SHEET_TYPE, QColor("black"), QColor("#999999"))
    small = replace(large, pixels=KEY_TYPE)
    topics = [topic for topic, _ in plan.places]
    title = plan.title or word(TITLE)
    key_title = word(Message("Key: {title}", title=title))
    answers: list[Row] = [["variant", "problem", "topic", "answer", "tolerance", "seed"]]
    with Booklet(title, paper, large) as sheet, Booklet(key_title, paper, small) as key:
        for variant in range(1, plan.variants + 1):
            problems, asked, solved = [], [], []
            for index, (topic, turn) in enumerate(plan.places):
                problem = problem_for(topic, plan.seed, turn, variant)
                heading = f"{index + 1}.  {word(KINDS[topic].title)}"
                problems.append(problem)
                answer = to_places(problem.answer, ANSWER_PLACES)
                answers.append([variant, index + 1, topic, answer, round(problem.tolerance, 3), plan.seed])
                asked.append(_asked(large, sheet.width, heading, problem))
                solved.append(_solved(small, key.width, heading, problem))
                yield (variant - 1 + index / plan.problems / 2) / plan.variants
            footer = Message("LossLab · variant {variant}", variant=variant)
            key_footer = Message("LossLab · seed {seed} · variant {variant}", seed=plan.seed, variant=variant)
            for booklet, sections, foot in (
                (sheet, [_sheet_head(small, sheet.width, title, variant, topics), *asked], footer),
                (key, [_key_head(small, key.width, key_title, variant, problems), *solved], key_footer),
            ):
                for page in booklet.pages(sections, foot):
                    booklet.add(page)
                    yield (variant - 0.5) / plan.variants
    save_sheet(path, sheet.content, key.content, answers)


def wording(language: str) -> Callable[[Message], str]:
    """Return a way to word messages in a language that need not be the window's."""
    sentences = sentences_in(language)
    return lambda message: message.worded(lambda template: sentences.get(template) or template)


def _title(setter: Setter, width: float, title: str, variant: int) -> Piece:
    right = replace(setter, pixels=16).text(Message("Variant {number}", number=variant), bold=True)
    left = replace(setter, pixels=22).literal(title, width - right.width - 16)
    return placed((0, 0, left), (width - right.width, 7, right))


def _blank(setter: Setter, label: Message | str, length: float) -> Piece:
    text = setter.text(label)
    return placed((0, 0, text), (text.width + 6, text.height - 3, rule(length, 0, setter.color)))


def _sheet_head(setter: Setter, width: float, title: str, variant: int, topics: list[str]) -> Section:
    larger = replace(setter, pixels=SHEET_TYPE)
    name, date = _blank(larger, Message("Name:"), 0.5 * width), _blank(larger, Message("Date:"), 0.22 * width)
    conventions = setter.blocks([*conventions_for(topics), ROUNDING], width)
    who = placed((0, 0, name), (width - date.width, 0, date))
    return Section(stacked([_title(setter, width, title, variant), who, conventions], 16))


def _key_head(setter: Setter, width: float, title: str, variant: int, problems: list[Problem]) -> Section:
    answers = [
        setter.text(f"**{index}.**  {answer_text(problem.answer)}")._replace(width=width / 8)
        for index, problem in enumerate(problems, 1)
    ]
    return Section(stacked([_title(setter, width, title, variant), flowed(answers, width + 1, 0, 2)], 10))


def _headed(setter: Setter, width: float, heading: str, *body: Piece) -> Piece:
    title = replace(setter, pixels=setter.pixels + 1).text(heading, bold=True)
    return stacked([rule(width, 0, setter.faint), gap(6), title, *body])


def _asked(setter: Setter, width: float, heading: str, problem: Problem) -> Section:
    room = max(LEAST_ROOM, ROOM_PER_LINE * sum(isinstance(block, str) for block in problem.working))
    blank = _blank(setter, f"${problem.symbol}$ =", 110)
    body = _headed(setter, width, heading, setter.blocks(problem.question, width), gap(room))
    return Section(body, placed((width - blank.width, 0, blank)))


def _solved(setter: Setter, width: float, heading: str, problem: Problem) -> Section:
    """The question and the marker's list of slips go on the left, and the working on the right."""
    left_width, right_start = 0.47 * width, 0.52 * width
    question = setter.blocks(problem.question, left_width)
    left = _headed(setter, width, heading, question, gap(10), _slips(setter, left_width, problem))
    answer = Message("**Answer:** {solution}", solution=problem.solution)
    return Section(
        placed((0, 0, left), (right_start, 7, setter.blocks([*problem.working, answer], width - right_start)))
    )


def _slips(setter: Setter, width: float, problem: Problem) -> Piece:
    setter, indent = replace(setter, pixels=setter.pixels - 1), 44
    lines = [setter.text(Message("Answers that likely slips give"), bold=True)]
    for slip in problem.slips:
        value, sentence = setter.text(answer_text(slip.value)), setter.text(SLIPS[slip.name], width - indent)
        lines.append(placed((indent - 8 - value.width, 0, value), (indent, 0, sentence)))
    return stacked(lines)
