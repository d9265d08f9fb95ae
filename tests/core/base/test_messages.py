import pytest

from losslab.core.base.messages import Message, Refusal, concerning


def test_wording_is_translated_and_values_are_not():
    message = Message("in {place}: {cause}", place="{a} b", cause=Message("no {name}", name="cat"))
    assert message.worded(lambda text: text.replace("no ", "没有 ").replace("cat", "猫")) == "in {a} b: 没有 cat"


def test_a_refusal_is_given_its_place():
    with pytest.raises(Refusal, match=r"^a\.json: Too big\.$"), concerning("a.json"):
        raise Refusal("Too big.")
