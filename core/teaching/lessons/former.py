"""Progress as earlier releases stored it: under a digest of a lesson's titles, and by the places of its steps."""

from losslab.core.base.jsonfile import Document
from losslab.core.teaching.lessons.lesson import Lesson

# For the id of each lesson of the course as it then was: its digest, and the ids of its steps in their order then.
FORMER_COURSE = {
    "scores-to-loss": ("eeb67762fea4", "scores-come-from number-for-how cats-loss frogs-loss one-loss-for your-turn"),
    "hinge": (
        "a1dc1806d9e3",
        "why-margin-of least-and-greatest tiny-scores counting-right-class mean-for-sum squaring",
    ),
    "not-unique": ("b77e0cfb96bc", "perfect-w imperfect-w smaller-perfect-w breaking-tie"),
    "regularization": (
        "492dcca9aaa4",
        "l2-spreads-weight and-l1 sparse-weights zeros-need-help max-norm calming-wiggly-fit l2-as-belief",
    ),
    "softmax": (
        "45267264e8ae",
        "scores-as-probabilities softmax-loss tiny-scores never-quite-zero shifting-every-score overflow",
    ),
    "cross-entropy": ("08c80deef7b9", "truth-and-prediction uncertain-truth closing-gap three-names-one"),
    "jiggle": ("97e626e03b51", "three-ways-to shake-scores on-kink who-listens-to"),
    "bowl": ("93cee7b55f9a", "loss-along-one slopes-add-up find-bottom exactly-convex valley-not-point"),
    "slices": ("a80be434fe58", "too-many-dimensions two-directions facets-and-curves network-is-not"),
    "search": ("fd65549d2671", "guessing feeling-your-way better-way-exists"),
    "gradients": ("877e078d415d", "measuring-slope looking-both-ways not-too-small price what-hinge-counts catch-bug"),
    "step-size": ("70bbdd16de32", "one-step-downhill longer-stride every-size-at pick-your-step blowing-up-without"),
    "descent": ("9f9028e92931", "step-after-step sample-is-enough race real-pictures"),
    "features": (
        "27463f02943e",
        "what-line-cannot change-coordinates colour-alone edges-too learning-features where-next",
    ),
}


def former_key(lesson: Lesson) -> str:
    return FORMER_COURSE.get(lesson.key, (lesson.key,))[0]


def carried_over(lesson: Lesson, stored: str) -> Document:
    """`stored` is the place of the step that was open, and then the places of those that were done."""
    keys = FORMER_COURSE[lesson.key][1].split() if lesson.key in FORMER_COURSE else lesson.step_keys
    places = [int(word) for word in stored.split() if word.isdecimal() and len(word) < 9]
    done = [key for place, key in enumerate(keys) if place in places[1:]]
    return {"at": keys[places[0]] if places and places[0] < len(keys) else "", "done": done, "finished": done == keys}
