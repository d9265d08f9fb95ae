"""The sentences that say what a secant, an error curve and a gradient check have shown."""

import math

from losslab.core.analysis.gradients.audit import Audit
from losslab.core.analysis.gradients.checker import Grade
from losslab.core.analysis.gradients.differences import HS, ErrorCurve, bends, rounding_bound, secant
from losslab.core.analysis.workbench.bowl import Bowl
from losslab.core.base.messages import Message
from losslab.core.base.numerals import brief
from losslab.core.scene.scene import Scene
from losslab.core.scene.views.gradients import BUGS, GradientsView

TOO_LARGE = Message("The loss is too large here for its slope to be measured.")
UNDEFINED = Message("This h reaches a margin where the formula is undefined.")
CLEARLY = 10  # how many times worse than the best an error must be for h to be blamed


def secant_headline(scene: Scene, bowl: Bowl) -> Message:
    line, (left, right) = secant(scene, bowl.weight), bowl.subgradients
    if not math.isfinite(line.slope):
        return TOO_LARGE if scene.objective.L.defined else UNDEFINED
    tangent = scene.gradient(bowl.weight)
    gap, noise = abs(line.slope - tangent), rounding_bound(scene, bowl.weight) / line.h
    if left != right:
        text = Message("With h = {h}, the secant's slope is {secant}. The weight is on a kink, which has no one slope.")
    elif brief(line.slope, 3) == brief(tangent, 3):
        text = Message("With h = {h}, the secant has closed on the tangent: both slopes are about {secant}.")
    elif gap > noise:
        text = Message(
            "With h = {h}, the secant's slope is {secant}. As h shrinks, it closes on the tangent's {tangent}."
        )
    else:
        text = Message("With h = {h}, the secant's slope is {secant}, and the tangent's is {tangent}.")
    return text.given(h=brief(line.h), secant=brief(line.slope, 3), tangent=brief(tangent, 3))


def error_headline(scene: Scene, curve: ErrorCurve | None) -> Message:
    """`curve` is that of the scene's kind of difference in float64, if it has been measured."""
    weight = scene.view.weight
    line = secant(scene, weight)
    if not math.isfinite(error := abs(line.slope - scene.gradient(weight))):
        return TOO_LARGE if scene.objective.L.defined else UNDEFINED
    text = Message("With h = {h}, the numerical slope is off by {error}.")
    if curve and (turn := curve.turn) is not None and error > CLEARLY * curve.envelope[turn]:
        beyond_rounding = error > rounding_bound(scene, weight) / line.h
        if line.h < HS[turn] and not beyond_rounding:
            text = Message("h = {h} is too small: rounding puts the slope off by {error}.")
        elif line.h > HS[turn] and beyond_rounding and bends(scene, weight):
            text = Message("h = {h} is too large: truncation puts the slope off by {error}.")
        elif line.h > HS[turn] and beyond_rounding:
            text = Message("h = {h} is too large: a kink puts the slope off by {error}.")
    return text.given(h=brief(line.h), error=brief(error, 2))


def check_headline(result: Audit, view: GradientsView) -> Message:
    checks = [check for check in (result.data, result.penalty) if check]
    checked = sum(len(check.entries) for check in checks)
    failed = sum(check.count(Grade.SUSPECT, Grade.WRONG) for check in checks if not check.blind)
    excused = sum(check.count(Grade.CURVED, Grade.KINK) for check in checks)
    if failed and view.secret:
        text = Message("This gradient has a bug: {failed} of {checked} slopes are off the diagonal. Which bug is it?")
    elif failed and view.bug != "none":
        text = Message("{bug} puts {failed} of {checked} slopes off the diagonal.", bug=BUGS[view.bug])
    elif failed:
        text = Message("{failed} of {checked} slopes are off the diagonal.")
    elif any(check.blind for check in checks):
        text = Message("Cannot tell: rounding swamps so small an h.")
    elif excused:
        text = Message("No slope fails, but a kink or bend spoils the measuring of {excused} of {checked}.")
    else:
        text = Message("All {checked} slopes lie on the diagonal: the gradient passes the check.")
    return text.given(failed=failed, checked=checked, excused=excused)
