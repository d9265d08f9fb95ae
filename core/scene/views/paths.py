"""What a scene remembers of Momentum and Adam."""

from dataclasses import dataclass

from losslab.core.base import check
from losslab.core.base.messages import Refusal
from losslab.core.scene.optimizer_settings import METHODS
from losslab.core.scene.views.landscape import TILTS

# A step size means something else to each of these families of methods, so each has its own.
STEP_SIZES = ("plain_step_size", "adaptive_step_size", "newton_step_size")


def gradient_methods() -> list[str]:
    return [key for key, method in METHODS.items() if method.uses_gradient]


def family_of(method: str) -> str | None:
    """Return which of `STEP_SIZES` a method takes. A search takes none."""
    rule = METHODS[method].optimizer
    return STEP_SIZES[2 if rule.uses_hessian else 1 if rule.scale_invariant else 0] if rule else None


@dataclass(frozen=True)
class PathsView:
    methods: tuple[str, ...] | None = None  # those that are switched on
    plain_step_size: float | None = None  # the family of the scene's own method takes the scene's instead
    adaptive_step_size: float | None = None
    newton_step_size: float = 1.0
    noise: float = 0.0  # the standard deviation of what is added to each part of the gradient
    picked: str | None = None  # the method whose step is taken apart
    step: int = 0  # how many steps come before that one
    whole: bool = True  # whether the paths are bold beyond it
    range: tuple[tuple[float, float], tuple[float, float]] | None = None  # of the map; None means fitted
    in_3d: bool = False
    turn: float = 340.0  # in degrees
    tilt: float = 50.0

    def __post_init__(self) -> None:
        known = gradient_methods()
        if self.methods is not None:
            chosen = {check.choice("methods", key, known) for key in check.items("methods", self.methods)}
            object.__setattr__(self, "methods", tuple(key for key in known if key in chosen))
        if self.picked is not None:
            check.choose(self, "picked", known)
        for name in STEP_SIZES:
            if getattr(self, name) is not None:
                check.positive(name, getattr(self, name))
        check.number("noise", self.noise, 0, 1_000_000)
        object.__setattr__(self, "step", check.whole("step", self.step))
        for name in ("whole", "in_3d"):
            check.flag(name, getattr(self, name))
        check.number("turn", self.turn, -360, 360)
        check.number("tilt", self.tilt, *TILTS)
        if self.range is not None:
            spans = check.matrix("range", check.items("range", self.range, 2), 2)
            if not (spans[:, 0] < spans[:, 1]).all():
                raise Refusal('Each part of "range" must run from low to high, not {value}.', value=spans.tolist())
            object.__setattr__(self, "range", tuple(map(tuple, spans.tolist())))
