"""The `losslab slice` verb."""

import argparse
import io
import json
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from losslab.core.analysis.landscape.directions import cut_through, fitting_spans
from losslab.core.analysis.landscape.sample import sample, scores_in_hand
from losslab.core.base import check
from losslab.core.base.files import write_atomically
from losslab.core.base.messages import Refusal
from losslab.core.base.numerals import brief
from losslab.core.scene import edits
from losslab.core.scene.objective import LOSSES
from losslab.core.training.descent import training_size
from losslab.verbs import open_for

MOST_GRID = 2_001


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar="F.npz", help="where to write the arrays")
    parser.add_argument("--examples", type=int, metavar="N", help="how many to average; default: the scene's, or 100")
    parser.add_argument("--grid", type=int, default=101, metavar="N", help="points along each side; default: 101")
    parser.add_argument("--range", type=float, metavar="R", help="a and b run from -R to R; default: fitted")
    parser.add_argument("--loss", type=str.lower, choices=LOSSES)
    parser.add_argument("--seed", type=int, help="of the two random directions")
    parser.add_argument("--with-penalty", action="store_true", help="add the scene's lambda R(W)")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    _check(options)
    scene = open_for(options.file, options.label, options.out)
    if options.loss:
        scene = edits.set_objective(scene, loss=options.loss)
    if options.seed is not None:
        scene = edits.set_seed(scene, options.seed)
    last = replace(scene, model=scene.model.head, inputs=None)  # the file's formula is that of one layer
    cut, objective = cut_through(edits.set_view(last, "landscape", directions="random")), scene.objective
    plane, spans = cut.plane, fitting_spans(cut, scores_in_hand(last, cut.plane), objective.margin)
    if options.range:
        spans = ((-options.range, options.range),) * 2
    a, b = (np.linspace(*span, options.grid) for span in spans)
    x, y = sample(scene, min(options.examples or scene.views.landscape.examples, training_size(scene)))

    began = time.perf_counter()
    loss = plane.scores(x, y).mean_loss(objective.L, a, b)
    if options.with_penalty:
        loss += plane.penalty(objective, a, b)
    seconds = time.perf_counter() - began
    if not (np.isfinite(loss).all() or objective.L.defined):
        raise Refusal("{name}: the formula is undefined on part of this slice.", name=options.file)
    if not np.isfinite(loss).all():
        raise Refusal("{name}: the loss overflows on this slice. Try a smaller --range.", name=options.file)

    content = io.BytesIO()
    np.savez(content, a=a, b=b, W=plane.W, bias=plane.b, W1=plane.first.W, W2=plane.second.W, x=x, y=y, loss=loss)
    write_atomically(options.out, content.getvalue())
    low, high = float(loss.min()), float(loss.max())
    if options.json:
        summary = {"examples": len(y), "grid": len(a), "lowest": low, "highest": high, "seconds": seconds}
        print(json.dumps(summary | {"last_layer_only": bool(scene.kind.says.in_slice)}))
    else:
        if note := scene.kind.says.in_slice:
            print(note)
        print(f"{LOSSES[objective.loss].title} loss from {brief(low)} to {brief(high)}; examples: {len(y):,}")
        print(f"{len(a)} x {len(b)} points in {seconds:.3f} s, written to {options.out}")


def _check(options: argparse.Namespace) -> None:
    """Refuse bad options before the wait for a data set."""
    if options.out.suffix.lower() != ".npz":
        raise Refusal("{path}: the name of a slice must end in .npz.", path=options.out)
    check.whole("--grid", options.grid, least=2, most=MOST_GRID)
    if options.examples is not None:
        check.whole("--examples", options.examples, least=1)
    if options.range is not None:
        check.number("--range", options.range, least=1e-150, most=1e150)
