"""The sentence over the pieces: what they add up to, and how much lower this one weight can bring it."""

from losslab.core.analysis.underflow import total_text
from losslab.core.analysis.workbench.bowl import Bowl
from losslab.core.base.messages import Message
from losslab.core.base.numerals import fixed_pair
from losslab.core.scene.scene import Scene


def pieces_headline(scene: Scene, bowl: Bowl) -> Message:
    """`bowl` may be about any point of the scene's curve."""
    if flaw := scene.objective.flaw:
        return Message("The loss is {loss} here. {flaw}", loss=total_text(scene), flaw=flaw)
    if scene.objective.penalized:
        sentence = Message("The pieces and the penalty make a bowl: {height}")
    else:
        sentence = Message("The pieces average to a bowl: {height}")
    return sentence.given(height=_height(scene, bowl))


def _height(scene: Scene, bowl: Bowl) -> Message:
    lowest, loss = bowl.lowest, total_text(scene)
    if bowl.limited or not bowl.allowed:  # the limit keeps the true bottom out of the search
        return Message("{loss} here", loss=loss)
    if lowest is None:
        return Message("{loss} here, and it has no bottom", loss=loss)
    if lowest.start <= scene.value(bowl.weight) <= lowest.end:
        return Message("{loss} here, at its lowest", loss=loss)
    least, here = fixed_pair(lowest.loss, scene.result.total)
    return Message("{loss} here, {least} at its lowest", loss=here if scene.result.total else loss, least=least)
