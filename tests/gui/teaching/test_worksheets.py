import csv
import re
import subprocess
import sys

import pytest
from driver import Driver, settle, wait_for
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox, QWidget

from losslab.core.base.markup import runs
from losslab.core.teaching.worksheet.dice import Dice
from losslab.core.teaching.worksheet.kinds import CONVENTIONS, KINDS
from losslab.core.teaching.worksheet.plan import Plan, problem_for
from losslab.core.teaching.worksheet.slips import SLIPS
from losslab.gui.kit.controls import column
from losslab.gui.kit.prose import formula
from losslab.gui.state import dialogs
from losslab.gui.teaching.worksheet.dialog import WorksheetDialog
from losslab.gui.teaching.worksheet.layout import Piece, Setter
from losslab.gui.teaching.worksheet.practice import PracticePanel
from losslab.gui.teaching.worksheet.printing import Booklet, Section, paginate
from losslab.gui.teaching.worksheet.sheets import wording


def driven(window):
    window.show()
    window.activateWindow()
    QTest.qWaitForWindowActive(window)
    settle()
    return Driver(window)


@pytest.fixture
def student(user):
    """The panel at its least size."""
    stage = QWidget(user.window, Qt.WindowType.Window)
    stage.panel = PracticePanel(user.window.session, seed=0)
    stage.setLayout(column(stage.panel))
    stage.setFixedSize(290, 560)
    return driven(stage)


@pytest.fixture
def teacher(user, tmp_path, monkeypatch):
    monkeypatch.setattr(dialogs, "ask_to_save", lambda *_: tmp_path / "week.pdf")
    return driven(WorksheetDialog(user.window))


def slipped(panel, name):
    return next(f"{slip.value:.2f}" for slip in panel.practice.problem.slips if slip.name == name)


def page_sizes(path):
    found = re.findall(rb"/MediaBox \[0 0 ([\d.]+) ([\d.]+)\]", path.read_bytes())
    return [(round(float(width)), round(float(height))) for width, height in found]


def test_slips_are_named_and_only_first_tries_count(student):
    panel = student.window.panel
    student.enter(panel.field, slipped(panel, "no_margin"))
    assert panel.advice.written[0].startswith("Dropped margin")
    student.type(slipped(panel, "own_class"))
    student.click(panel.check)
    assert panel.advice.written[0].startswith("j = y included")
    assert not panel.workbench.isVisible()
    student.type(f"{panel.practice.problem.answer:.2f}")
    student.keys("Return")
    assert panel.verdict.text.startswith("Right") and panel.tally.text().endswith("0 of 1")
    student.keys("Return")
    assert panel.heading.text == "Softmax loss" and not panel.verdict.isVisible()
    student.type(f"{panel.practice.problem.answer:.2f}")
    student.keys("Return")
    assert panel.tally.text().endswith("1 of 2")


def test_what_is_not_a_number_costs_no_try_and_stays_text(student):
    panel = student.window.panel
    student.enter(panel.field, "**$x$**")
    assert [run.kind for run in runs(panel.verdict.text)] == ["plain"]
    assert "$x$" in panel.verdict.accessibleName() and panel.tally.text().endswith("0 of 0")


def test_the_keyboard_reaches_the_working_and_the_workbench(student, user):
    panel, before = student.window.panel, user.window.store.scene
    user.window.show_page("gradients")
    student.choose(panel.topic, "Finite differences")
    student.keys("Tab", "Tab", "Return")
    assert panel.working.isVisible() and panel.tally.text().endswith("0 of 1")
    bar = panel.area.verticalScrollBar()
    wait_for(bar.value, 2)
    student.keys("PgUp", "PgUp")
    assert bar.value() == 0 and panel.area.widget().width() <= panel.area.viewport().width()
    student.keys("Backtab", "Space")
    scene = user.window.store.scene
    assert scene is not before and scene.result.total == panel.practice.problem.scene.result.total
    assert user.window.tabs["workbench"].isChecked()


def test_every_form_is_typeset_and_translated():
    chinese, setter = wording("zh"), Setter(str, 14, QColor("black"), QColor("gray"))
    blocks = [*CONVENTIONS.values(), *SLIPS.values()]
    for kind in KINDS.values():
        for form in range(len(kind.forms)):
            problem = kind.problem(form, Dice(1))
            blocks += [kind.title, *problem.question, *problem.working]
            assert setter.blocks([*problem.question, *problem.working], 250).width <= 250
    for block in (each for each in blocks if not isinstance(each, tuple)):
        for text in [block] if isinstance(block, str) else [str(block), chinese(block)]:
            for run in runs(text):
                assert formula(run.text) if run.kind == "formula" else not {"$", "*"} & set(run.text), text
        assert isinstance(block, str) or not re.search(r"[a-z]{3} [a-z]{3}", chinese(block))


def test_pages_hold_whole_problems_and_share_out_their_room():
    sections = [Section(Piece(1, height), Piece(1, 20)) for height in (300, 300, 400, 900)]
    assert [page.height for page in paginate(sections, 950)] == [950, 590, 950]


def test_the_dialog_saves_a_pair_in_another_language(teacher, tmp_path):
    dialog = teacher.window
    for box in list(dialog.topics.values())[1:]:
        teacher.click(teacher.at(box, QPoint(8, box.height() // 2)))
    teacher.choose(dialog.language, "简体中文")
    teacher.choose(dialog.paper, "Letter")
    dialog.problems.setText("1")
    dialog.variants.setText("3")
    assert dialog.plan().topics == ("hinge",)
    teacher.click(dialog.save)
    wait_for(lambda: "week-key.pdf" in dialog.findings.text())
    for path in (tmp_path / "week.pdf", tmp_path / "week-key.pdf"):
        assert page_sizes(path) == [(612, 792)] * 3
        assert b"LossLabHans" in path.read_bytes()
    assert dialog.save.text() == "Save…"


def test_only_the_key_shows_a_secret_seed_and_the_title_stays_text(teacher, tmp_path, monkeypatch):
    pages, real = {}, Booklet.pages

    def noted(booklet, sections, footer):
        pages.setdefault(booklet._writer.title(), []).append(str(footer))
        return real(booklet, sections, footer)

    monkeypatch.setattr(Booklet, "pages", noted)
    dialog, title = teacher.window, "**Week $3$** <b>{x}"
    dialog.heading.setText(title)
    dialog.problems.setText("2")
    assert dialog.plan().seed != dialog.plan().seed
    teacher.click(dialog.save)
    wait_for(lambda: "week-key.pdf" in dialog.findings.text())
    with (tmp_path / "week-key.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    seed = int(rows[0]["seed"])
    assert pages == {title: ["LossLab · variant 1"], f"Key: {title}": [f"LossLab · seed {seed} · variant 1"]}
    remade = [problem_for(topic, seed, turn).answer for topic, turn in Plan(seed, problems=2).places]
    assert [float(row["answer"]) for row in rows] == pytest.approx(remade, abs=0.00501)
    setter = Setter(str, 14, QColor("black"), QColor("gray"))
    assert setter.literal("**a**", 500).width > 2 * setter.literal("a", 500).width


def test_the_dialog_asks_before_replacing_a_key(teacher, tmp_path):
    key = tmp_path / "week-key.pdf"
    key.write_bytes(b"someone's own")
    QTimer.singleShot(50, lambda: QApplication.activeModalWidget().button(QMessageBox.StandardButton.No).click())
    teacher.click(teacher.window.save)
    assert not teacher.window.bar.isVisible()
    assert list(tmp_path.iterdir()) == [key] and key.read_bytes() == b"someone's own"


def test_a_bad_count_is_refused_and_cancelling_writes_nothing(teacher, tmp_path):
    dialog = teacher.window
    dialog.variants.setText("0")
    teacher.click(dialog.save)
    assert "at least 1" in dialog.findings.text()
    teacher.type("50")
    teacher.keys("Return")
    assert dialog.bar.isVisible()
    teacher.click(dialog.leave)
    assert list(tmp_path.iterdir()) == []


def test_the_command_needs_no_display(tmp_path, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    command = [sys.executable, "-m", "losslab", "worksheet", "--out", "第3周.pdf", "--topics", "softmax", "penalty"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, b"")
    assert page_sizes(tmp_path / "第3周.pdf") == page_sizes(tmp_path / "第3周-key.pdf") == [(595, 842)]
