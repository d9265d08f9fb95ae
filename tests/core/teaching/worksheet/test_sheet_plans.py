import errno
import os
from collections import Counter

import pytest

from losslab.cli import main
from losslab.core.base.messages import Refusal
from losslab.core.teaching.worksheet import outputs
from losslab.core.teaching.worksheet.kinds import KINDS
from losslab.core.teaching.worksheet.plan import Plan, problem_for


def test_a_seed_keeps_its_sheet():
    """Sheets already handed out must still match a key that is made later, or elsewhere."""
    _, (table,) = problem_for("hinge", 0).question
    assert table.rows[0] == ("1", "1.8", "−1.3", "0.6", "2")
    assert [round(problem_for(topic, 0).answer, 2) for topic in KINDS] == [1.3, 1.23, -4.0, 1.14, -0.6, 9.2, 0.6]


@pytest.mark.parametrize("topic", KINDS)
def test_variants_ask_alike_with_other_numbers(topic):
    asks, tables = zip(*(problem_for(topic, 5, variant=each).question for each in range(1, 5)), strict=True)
    assert len({ask.template for ask in asks}) == 1
    assert len(set(tables)) == 4


def test_topics_share_the_problems_evenly_in_teaching_order():
    places = Plan(3, ("penalty", "hinge", "step"), 8).places
    counts = Counter(topic for topic, _ in places)
    assert list(counts) == ["hinge", "step", "penalty"] and sorted(counts.values()) == [2, 3, 3]
    assert len(set(places)) == 8


@pytest.mark.parametrize("old_key", [None, b"old key"])
def test_a_failed_sheet_leaves_the_key_as_it_was(tmp_path, monkeypatch, old_key):
    sheet, key = tmp_path / "a.pdf", tmp_path / "a-key.pdf"
    if old_key:
        key.write_bytes(old_key)

    flushes = []

    def fill_up(descriptor):
        flushes.append(descriptor)
        if len(flushes) == 2:
            raise OSError(errno.ENOSPC, "The disk is full")

    monkeypatch.setattr(os, "fsync", fill_up)
    with pytest.raises(Refusal, match="full"):
        outputs.save_sheet(sheet, b"sheet", b"key", [])
    assert {each: each.read_bytes() for each in tmp_path.iterdir()} == ({key: old_key} if old_key else {})


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--out a.txt", "end in .pdf"),
        ("--out nowhere/a.pdf", "no such folder"),
        ("--out taken.pdf", "taken-key.pdf"),
        ("--out a.pdf --topics hinge,softmx", '"softmx"'),
        ("--out a.pdf --topics ,", "at least one topic"),
        ("--out a.pdf --problems 0", "at least 1"),
        ("--out a.pdf --variants 501", "at most 500"),
        ("--out a.pdf --seed -1", "at least 0"),
    ],
)
def test_bad_options_are_refused(tmp_path, monkeypatch, capsys, options, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "taken-key.pdf").mkdir()
    assert main(["worksheet", *options.split()]) == 2
    assert cause in capsys.readouterr().err
    assert [each.name for each in tmp_path.iterdir()] == ["taken-key.pdf"]
