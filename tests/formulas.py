"""Random formulas. Run as a script, it fuzzes the parser under a cap on processor time and memory."""

import os
import sys
from pathlib import Path

import numpy as np

PIECES = [*"()+-*/^,.e0 9m_\\'\"[]{}\n\0²−（\ud800", "**", "max(", "exp(", "1e308", "pi", "import", "lambda:", "9^9^9"]


def random_formula(rng, variables=("m",), depth=4):
    def part():
        return random_formula(rng, variables, depth - 1)

    kind = rng.integers(10) if depth else rng.integers(2)
    if kind == 0:
        return str(rng.choice(variables))
    if kind == 1:
        return str(rng.choice([*variables, *variables, "pi", "1", "2.0", "0.5", "1e-2"]))
    if kind < 6:
        return f"({part()} {rng.choice(list('+-*/'))} {part()})"
    if kind == 6:
        power = rng.choice(["^", "**"]) + rng.choice(["2", "3", "-1", "0.5", *variables])
        return f"{rng.choice(['', '-'])}({part()}){power}"
    if kind == 7:
        return f"{rng.choice(['max', 'min'])}({part()}, {part()})"
    return f"{rng.choice(['exp', 'log', 'ln', 'sqrt', 'abs', 'sin', 'cos', 'tanh', 'sigmoid'])}({part()})"


def mutated(rng):
    if rng.random() < 0.02:  # as long and as deep as is allowed, and beyond
        opening, closing = [("m*", ""), ("m/", ""), ("m^", ""), ("-", ""), ("tanh(", ")"), ("max(m*m,", ")")][
            rng.integers(6)
        ]
        count = rng.choice([45, 249, 10**5])
        return opening * count + "m" + closing * count
    text = random_formula(rng)
    for _ in range(rng.integers(3)):
        place = rng.integers(len(text) + 1)
        text = (
            text[:place]
            + PIECES[rng.integers(len(PIECES))] * rng.choice([0, 1, 1, 40])
            + text[place + rng.integers(3) :]
        )
    return text


def fuzz(rounds):
    import resource
    import signal
    import warnings

    from losslab.core.base.formula import on_floats, parse
    from losslab.core.base.messages import Refusal

    warnings.simplefilter("error")
    most = int(Path("/proc/self/statm").read_text().split()[0]) * os.sysconf("SC_PAGE_SIZE") + 100_000_000
    resource.setrlimit(resource.RLIMIT_AS, (most, most))
    rng, refused = np.random.default_rng(0), 0
    for _ in range(rounds):
        text = mutated(rng)
        signal.setitimer(signal.ITIMER_VIRTUAL, 2)  # the signal ends the process
        try:
            formula = parse(text)
        except Refusal as refusal:
            assert str(refusal).encode(), text
            refused += 1
            continue
        three = formula, formula.derivative("m"), formula.derivative("m").derivative("m")
        for m in (-1e300, -1.0, 0.0, 0.5, 1e300):
            assert all(isinstance(each, float) for each in on_floats(*three)(m)), text
        assert all(each(np.linspace(-5, 5, 11)).shape == (11,) for each in (*three, *formula.kinks)), text
    print(rounds - refused, refused)


if __name__ == "__main__":
    fuzz(int(sys.argv[1]))
