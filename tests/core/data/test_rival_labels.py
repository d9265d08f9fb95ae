import pytest

from losslab.core.data.dataset import Source, Unclear
from losslab.core.data.reading import read


def test_two_headings_that_each_hint_at_a_class_are_asked_about(tmp_path):
    rows = [f"{row * 1.5},{row % 4},{'MBO'[row % 3]}" for row in range(36)]
    (tmp_path / "a.csv").write_text("\n".join(["heat,Star type,Spectral Class", *rows]))
    with pytest.raises(Unclear, match="Spectral Class, Star type"):
        read(Source(tmp_path / "a.csv"))
