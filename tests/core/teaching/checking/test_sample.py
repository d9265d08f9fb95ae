"""The sample solution that the window shows."""

from losslab.core.teaching.checking.sample import SLIP_LINE, sample_report
from losslab.core.teaching.checking.submission import check_submission


def test_the_slip_is_named_and_lies_on_the_marked_line(tmp_path):
    assert [mark.status for mark in sample_report().marks] == ["wrong", "stub"]
    assert "includes j = y" in str(sample_report().marks[0].remarks[0])
    lines, path = sample_report().texts[""].splitlines(), tmp_path / "mended.py"
    lines[SLIP_LINE - 1] = lines[SLIP_LINE - 1].replace("range(len(scores))", "set(range(len(scores))) - {right}")
    path.write_text("\n".join(lines))
    assert str(check_submission(path).marks[0].remarks[0]) == "The data loss is right."
