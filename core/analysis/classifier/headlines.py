"""The sentence over each of the Classifier's topics."""

from losslab.core.analysis.classifier.plane import Verdicts
from losslab.core.analysis.classifier.rivals import Outcome
from losslab.core.analysis.underflow import loss_text
from losslab.core.base.messages import Message
from losslab.core.base.numerals import brief
from losslab.core.scene.scene import Scene


def _tallied(sentence: Message, verdicts: Verdicts) -> Message:
    return sentence.given(right=f"{verdicts.right:,}", count=f"{len(verdicts.labels):,}")


def of_boundaries(scene: Scene, verdicts: Verdicts) -> Message:
    loss, short = scene.objective.L, int(verdicts.costly.sum())
    if not scene.kind.has_templates:
        sentence = Message("Hidden units let the boundaries bend. This network gets {right} of {count} points right.")
    elif loss.class_weights:
        sentence = Message("{right} of {count} right, with a weighted mean loss of {loss}.")
    elif loss.never_zero:
        sentence = Message("{right} of {count} right, and every point has some loss: {loss} on average.")
    elif not loss.has_margin or verdicts.threshold:
        sentence = Message("{right} of {count} right, with a mean loss of {loss}.")
    elif short == 0:
        sentence = Message("{right} of {count} right. No point falls short of its margin, so the data loss is 0.")
    elif short == 1:
        sentence = Message("{right} of {count} right. All the data loss comes from one point, short of its margin.")
    else:
        sentence = Message(
            "{right} of {count} right. All the data loss comes from {short} points short of their margin."
        )
    return _tallied(sentence, verdicts).given(short=f"{short:,}", loss=loss_text(scene))


def of_features(scene: Scene, verdicts: Verdicts) -> Message:
    if not scene.kind.has_templates:
        return of_boundaries(scene, verdicts)
    if scene.transform.kind == "none":
        sentence = Message("With no new features, a linear classifier gets {right} of {count} points right.")
    elif scene.transform.kind == "polar":
        sentence = Message("Plotted by radius r and angle θ, a straight boundary gets {right} of {count} points right.")
    else:
        sentence = Message(
            "With products up to degree {degree}, a linear classifier gets {right} of {count} points right."
        )
    return _tallied(sentence, verdicts).given(degree=scene.transform.degree)


def of_rivals(svm: Outcome, softmax: Outcome) -> Message:
    """Say how far the last edit moved each. Before there is one, say what each makes of the selected point."""
    if not (svm.certain and softmax.certain):
        return Message(
            "The SVM gets {svm} points right, and softmax {softmax}.",
            svm=f"{svm.right:,}",
            softmax=f"{softmax.right:,}",
        )
    if svm.moved is not None and softmax.moved:
        if svm.moved:
            sentence = Message("The SVM's weights moved by {svm}, and softmax's by {softmax}.")
        else:
            sentence = Message("The SVM did not move at all. Softmax's weights moved by {softmax}.")
        return sentence.given(svm=brief(svm.moved, 2), softmax=brief(softmax.moved, 2))
    if svm.safe:
        sentence = Message(
            "The SVM ignores the selected point, which clears its margin. Softmax gives it a loss of {softmax}."
        )
    else:
        sentence = Message(
            "The selected point does not clear the margin. Its SVM loss is {svm}, and its softmax loss {softmax}."
        )
    return sentence.given(svm=svm.loss, softmax=softmax.loss)
