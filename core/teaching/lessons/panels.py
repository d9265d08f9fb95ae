"""The pages and panels that a lesson can name. A test holds this to the real window."""

PANELS = {
    "workbench": "origin scores weights examples loss shares slopes descent product hinge pieces bowl "
    "probabilities jiggle formula",
    "classifier": "compare point weights scores features model loss descent plane svm softmax transformed units",
    "regularization": "loss doubling spread geometry overfitting path accuracy prior",
    "landscape": "directions examples scores model loss descent example-line example-map mean-map mean-line "
    "hinge-bowl softmax-bowl",
    "gradients": "walk model loss cost secant analytic errors check code",
    "optimizers": "race standings model loss moment paths race-loss step-sizes cloud protocols",
    "images": "data features model loss training templates loss-curve accuracy confusion gallery sweep",
}

RESULTS = "results"  # not a panel: the losses and gradients inside the Workbench's tables
_INPUTS = "origin scores weights examples loss descent compare model directions race moment data training"


def panels_of(page: str) -> list[str]:
    return PANELS[page].split()


def telling(page: str) -> frozenset[str]:
    """Return everything on a page that could give an answer away."""
    return frozenset([RESULTS, *panels_of(page)]) - set(_INPUTS.split())
