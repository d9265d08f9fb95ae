import numpy as np
import oracle
import pytest
from numpy.testing import assert_allclose

from losslab.core.base.files import table_text
from losslab.core.base.messages import Refusal
from losslab.core.scene.paste import Block, paste_features, paste_scores, paste_weights, read_block


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1\t2\r\n3\t4\r\n", [[1, 2], [3, 4]]),
        ("1,5\t−2\n\n1e-3\t1,234.5", [[1.5, -2], [0.001, 1234.5]]),
        ("1,5;2,5", [[1.5, 2.5]]),
        ("1, 2, 3", [[1, 2, 3]]),
        ("1,2,3\n4,5,6", [[1, 2, 3], [4, 5, 6]]),
        ("0.5,0.4\n-0.8,3", [[0.5, 0.4], [-0.8, 3]]),
        ("1,-2\n3,4", [[1, -2], [3, 4]]),
        ("cat,1\ncar,2", [[1], [2]]),
        ("  1   2\n 3  4", [[1, 2], [3, 4]]),
        ("1,5 2,5", [[1.5, 2.5]]),
        ("1,5\n2,5", [[1.5], [2.5]]),
        ("1,234.5", [[1234.5]]),
    ],
)
def test_reading_numbers(text, values):
    assert read_block(text).values.tolist() == values


@pytest.mark.parametrize("corner", ["\t", "name\t", ""])
def test_reading_headings(corner):
    block = read_block(f"{corner}猫\tclass 2\nfirst one\t1\t2\nb\t3\t4")
    assert (block.column_names, block.row_names) == (["猫", "class 2"], ["first one", "b"])
    assert block.values.tolist() == [[1, 2], [3, 4]]


@pytest.mark.parametrize("delimiter", [",", "\t"])
def test_an_exported_table_pastes_back(delimiter):
    block = read_block(table_text([["", "cat", "car"], ["a", 1.5, -2], ["b", 1e-48, 1.234]], delimiter))
    assert block.values.tolist() == [[1.5, -2], [1e-48, 1.234]]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (" \n", "nothing"),
        ("1\t2\n3", "row 2 has 1"),
        ("1\t2\n3\tabc", "row 2, column 2.*abc"),
        ("NaN\t1\nNaN\t2", "row 1, column 1.*NaN"),
        ("#DIV/0!\n1", "DIV"),
        ("1\t\t2", "column 2"),
        ("1,234\n5,678", "could mean"),
        pytest.param("1 " * 200_001, "At most", id="too many cells"),
    ],
)
def test_unreadable_blocks(text, words):
    with pytest.raises(Refusal, match=words):
        read_block(text)


def test_features_grow_to_hold_the_block(lecture):
    scene = paste_features(lecture, read_block("\tred\tgreen\ncat\t5\t6\nnew\t7\t8"), 2, 2)
    assert scene.examples.x.tolist() == [[2, 1, 1, 0], [1, 1, 0, 0], [1, 1, 5, 6], [0, 0, 7, 8]]
    assert (scene.examples.names[2:], scene.examples.features[2:]) == (("cat", "new"), ("red", "green"))
    assert (scene.examples.y.tolist(), scene.W.shape) == ([0, 1, 0, 1], (3, 4))
    assert lecture.examples.x[2].tolist() == [1, 1, 1]


def test_weights_take_the_bias_as_their_last_column(lecture):
    scene = paste_weights(lecture, read_block("toad\t1\t2\nship\t3\t4"), 2, 2)
    assert (scene.W[2:].tolist(), scene.b.tolist()) == ([[1.4, 0.6, 1], [0, 0, 3]], [0, 0, 2, 4])
    assert scene.classes == ("cat", "car", "toad", "ship")


@pytest.mark.parametrize(("row", "column", "shape"), [(0, 0, (3, 3)), (1, 1, (1, 2)), (2, 2, (4, 3))])
def test_pasted_scores_appear_and_no_other_moves(lecture, row, column, shape, rng):
    block = Block(rng.normal(size=shape))
    scores = paste_scores(lecture, block, row, column).result.scores
    expected = np.zeros((max(3, row + shape[0]), max(3, column + shape[1])))
    expected[:3, :3] = lecture.result.scores
    expected[block.place(row, column)] = block.values
    assert_allclose(scores, expected, atol=1e-12)


def test_dependent_examples_take_only_scores_that_some_weights_give():
    scene = oracle.scene_of(x=[[1], [2]], y=[0, 1], W=[[0], [0]])
    assert_allclose(paste_scores(scene, read_block("3\n6"), 0, 0).W, [[3], [0]])
    with pytest.raises(Refusal, match="not linearly independent"):
        paste_scores(scene, read_block("3\n5"), 0, 0)


@pytest.mark.parametrize(
    ("paste", "block", "words"),
    [
        (paste_weights, Block(np.ones((1, 5))), "room for 4"),
        (paste_weights, Block(np.ones((1, 1)), ["car"]), "already"),
        (paste_features, Block(np.ones((3000, 1))), "at most 2,000"),
        (paste_scores, Block(np.ones((3000, 1))), "at most 2,000"),
    ],
)
def test_blocks_that_do_not_fit(lecture, paste, block, words):
    with pytest.raises(Refusal, match=words):
        paste(lecture, block, 0, 0)
