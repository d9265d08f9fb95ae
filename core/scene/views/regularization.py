"""What a scene remembers of the Regularization page."""

from dataclasses import dataclass

from losslab.core.base import check

MOST_FACTOR = 3.0
MOST_DEGREE = 15
MOST_POINTS = 100
HIGHEST_POINT = 2.0
MOST_CHANCE = 0.9
MOST_NORM_BATCH = 150
MOST_NOISE_STEPS = 2_000
NOISE_KEYS = ("dropout", "batch_norm", "stochastic_depth", "fractional_pooling")

# sin(pi x), with noise
POINTS = (
    (-0.95, -0.31), (-0.74, -0.5), (-0.53, -1.24), (-0.32, -0.6), (-0.11, -0.58),
    (0.11, 0.62), (0.32, 0.59), (0.53, 1.21), (0.74, 0.52), (0.95, 0.33),
)  # fmt: skip

Rows = tuple[tuple[float, ...], ...]


@dataclass(frozen=True)
class RegularizationView:
    factor: float = 2.0  # W is compared with this multiple of itself
    rivals: Rows = ((1.0, 0.0, 0.0, 0.0), (0.25, 0.25, 0.25, 0.25))  # two weight vectors for x = [1, 1, 1, 1]
    points: Rows = POINTS  # each (x, y), for the polynomial
    degree: int = 9
    fit_lambda: float = 1e-9  # the polynomial has a lambda of its own
    noise: str = "dropout"  # the one whose two runs are on show
    drop_chance: float = 0.5
    norm_batch: int = 30  # the smaller the batch, the noisier its mean and spread
    skip_chance: float = 0.5
    noise_steps: int = 600
    noise_draw: int = 0  # how often Next draw was pressed

    def __post_init__(self) -> None:
        check.number("factor", self.factor, least=0, most=MOST_FACTOR)
        object.__setattr__(self, "rivals", _rows("rivals", check.items("rivals", self.rivals, 2), (1e6,) * 4))
        points = check.items("points", self.points)
        check.number("len(points)", len(points), most=MOST_POINTS)
        object.__setattr__(self, "points", _rows("points", points, (1.0, HIGHEST_POINT)))
        object.__setattr__(self, "degree", check.whole("degree", self.degree, most=MOST_DEGREE))
        check.number("fit_lambda", self.fit_lambda, least=0, most=1e6)
        check.choose(self, "noise", NOISE_KEYS)
        for name in ("drop_chance", "skip_chance"):
            check.number(name, getattr(self, name), least=0, most=MOST_CHANCE)
        object.__setattr__(self, "norm_batch", check.whole("norm_batch", self.norm_batch, 2, MOST_NORM_BATCH))
        object.__setattr__(self, "noise_steps", check.whole("noise_steps", self.noise_steps, 1, MOST_NOISE_STEPS))
        object.__setattr__(self, "noise_draw", check.whole("noise_draw", self.noise_draw))


def _rows(key: str, rows: list[object], limits: tuple[float, ...]) -> Rows:
    """Return the rows as tuples, if each has a number within plus or minus each limit."""

    def checked(name: str, row: object) -> tuple[float, ...]:
        entries = zip(check.items(name, row, len(limits)), limits, strict=True)
        return tuple(check.number(name, entry, -limit, limit) for entry, limit in entries)

    return tuple(checked(f"{key}[{index}]", row) for index, row in enumerate(rows))


def with_entry(rows: Rows, row: int, column: int, value: float) -> Rows:
    changed = (*rows[row][:column], value, *rows[row][column + 1 :])
    return (*rows[:row], changed, *rows[row + 1 :])
