import numpy as np
import pytest

from losslab.core.base.messages import Refusal
from losslab.core.scene.paste import read_block

W = np.array([[1, -2.5], [300, 0.004]])


@pytest.mark.parametrize(
    "text",
    [
        str(W),
        repr(W.astype(np.float32)),
        str(W.tolist()),
        str(list(W)),
        str([list(row) for row in W]),
        "W = np.array([(1,-2.5),  # cat\r\n (300,.004),], dtype=np.float64)",
        "tensor([[ 1.0000, -2.5000],\n  [300., 4.0e-03]], device='cuda:0', dtype=torch.half,\n grad_fn=<MmBackward0>)",
        "Parameter containing:\ntensor([[1., -2.5], [300., 0.004]], requires_grad=True)",
    ],
)
def test_a_printed_matrix(text):
    assert read_block(text).values.tolist() == W.tolist()


def test_long_rows_wrap_and_commas_always_divide():
    wide = np.arange(120.0).reshape(2, 60)
    assert (read_block(str(wide)).values == wide).all()
    assert read_block("[1,234]").values.tolist() == [[1, 234]]
    assert read_block("tensor(3.2000, grad_fn=<SumBackward0>)").values.tolist() == [[3.2]]
    assert read_block("[cm]\t[kg]\n1\t2").column_names == ["[cm]", "[kg]"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (repr(np.zeros((50, 50))), "not printed"),
        ("[[1, 2], [3]]", "row 2"),
        ("[[1, 2], [3, 4]", "brackets"),
        ("np.array([[1, 2]]).T", "nothing after"),
        ("[[[1]]]", "rows of numbers"),
        ("[1, nan]", "nan"),
        ("[[1, 2], [a, b]]", "not a number"),
        ("[]", "nothing"),
    ],
)
def test_refusals(text, cause):
    with pytest.raises(Refusal, match=cause):
        read_block(text)
