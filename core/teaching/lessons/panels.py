"""The pages and panels that a lesson can name. A test holds this to the real window."""

PANELS = {
    "workbench": "origin scores weights examples loss shares slopes curves outlier descent product hinge pieces bowl "
    "probabilities jiggle losses-headline margins boundaries formula",
    "classifier": "compare point weights scores features model loss pattern training descent plane svm softmax "
    "transformed units point-losses run-loss learning-curves rivals-headline features-headline",
    "regularization": "loss strength shapes spread leads noise noise-run doubling geometry overfitting "
    "coefficients fit-errors path accuracy boundary posterior prior noise-draw noise-curves squares lengths",
    "landscape": "directions examples scores model loss means descent example-line example-map mean-map mean-line "
    "hinge-bowl softmax-bowl line surface both-bowls ridges",
    "gradients": "walk difference model loss closing digits suspects chain-layers chain-stages cost "
    "secant analytic errors chain check code",
    "optimizers": "racers race standings model loss race-loss guess-settings guess-count best-guess hop-count "
    "batch-noise surface-choice surface-methods surface-settings surface-step surface-run moment "
    "paths step-sizes cloud protocols guesses hops surface-map surface-losses surface-points",
    "images": "data model loss training features templates prediction loss-curve accuracy confusion gallery sweep",
}

ON_SURFACES = [key for key in PANELS["optimizers"].split() if key.startswith("surface-")]
RESULTS = "results"  # not a panel: the losses and gradients inside the Workbench's tables
TEXT = "text"  # not a panel either: a step that shows this has its words alone
# What a step can leave out of its panels: parts of the pictures and tables, and then parts of the controls.
PARTS = (
    *("margins", "gradients", "svm-column", "softmax-column", "loss-columns", "log-curve", "areas", "widths"),
    *("headline", "hints"),
    *("controls", "loss-choice", "margin", "penalty", "scaling", "temperature", "step-size", "method"),
)
_INPUTS = (
    "origin scores weights examples loss descent compare model strength shapes noise noise-run directions difference "
    "race racers moment guess-settings guess-count hop-count data training "
    "surface-choice surface-methods surface-settings surface-run"
)


def panels_of(page: str) -> list[str]:
    return PANELS[page].split()


def telling(page: str) -> frozenset[str]:
    """Return everything on a page that could give an answer away."""
    return frozenset([RESULTS, *panels_of(page)]) - set(_INPUTS.split())
