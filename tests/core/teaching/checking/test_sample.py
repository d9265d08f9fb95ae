"""The sample solution that the window shows."""

from losslab.core.teaching.checking.sample import SLIP_LINE, sample_marks, sample_source
from losslab.core.teaching.checking.submission import check_file


def test_the_slip_is_named_and_lies_on_the_marked_line(tmp_path):
    assert [mark.status for mark in sample_marks()] == ["wrong", "stub"]
    assert "includes j = y" in str(sample_marks()[0].remarks[0])
    lines, path = sample_source().splitlines(), tmp_path / "mended.py"
    lines[SLIP_LINE - 1] = lines[SLIP_LINE - 1].replace("range(len(scores))", "set(range(len(scores))) - {right}")
    path.write_text("\n".join(lines))
    assert str(check_file(path)[0].remarks[0]) == "The data loss is right."
