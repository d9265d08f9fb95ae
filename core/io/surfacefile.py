"""The "surface" entry of a scene file, which with "optimizer" is a whole scene."""

from dataclasses import fields, replace
from typing import Any

from losslab.core.base import check
from losslab.core.base.jsonfile import Document
from losslab.core.base.messages import Refusal
from losslab.core.io import implied
from losslab.core.scene.optimizer_settings import OptimizerSettings
from losslab.core.scene.scene import Scene
from losslab.core.scene.surface import MOST_STEPS, SURFACES, Surface
from losslab.core.scene.surface_edits import require_gradient, settings_of, surface_scene
from losslab.core.scene.views.paths import PathsView

KEYS = ("format", "title", "surface", "optimizer", "seed", "paths")
TYPED = "formula"


def surface_from(document: Document, optimizer: Document) -> Scene:
    """A built-in surface lends its own settings, but only its step size and length if the file has an optimizer."""
    if others := [key for key in document if key not in KEYS]:
        raise Refusal('Give either "surface" or "{key}", not both: a surface has no examples.', key=others[0])
    surface = _surface(document["surface"])
    kind, is_typed = surface.kind, isinstance(document["surface"], dict) and TYPED in document["surface"]
    scene = surface_scene(surface, kind.optimizer).with_views(paths=kind.view)
    scene = replace(scene, title="" if is_typed else kind.title.template)
    if "optimizer" not in document and not is_typed:
        return scene
    asked = OptimizerSettings(**optimizer)
    require_gradient(asked)
    check.number("iterations", asked.iterations, most=MOST_STEPS)
    if asked.batch:
        raise Refusal('A surface has no examples to make a "batch" of. Give "noise" under "paths" instead.')
    usual: Document = {"iterations": kind.optimizer.iterations}
    if not is_typed or asked.entry.uses_hessian:
        usual |= {"step_size": settings_of(scene, asked.method).step_size}
    return replace(scene, optimizer=OptimizerSettings(**usual | optimizer)).with_views(paths=PathsView())


def _surface(value: Any) -> Surface:
    if isinstance(value, str):
        value = {"name": check.choice("surface", value, SURFACES)}
    entry = check.keys("surface", value, [each.name for each in fields(Surface)])
    if not entry.keys() & {"name", "formula", "points"}:
        raise Refusal('"surface" needs a "formula" in x and y, or a "name" from {names}.', names=", ".join(SURFACES))
    name = check.choice("name", entry.get("name", TYPED if "formula" in entry else "line"), SURFACES)
    if unused := [key for key in entry if key not in ("name", "start", *SURFACES[name].settings)]:
        raise Refusal('"{key}" does nothing on the surface "{name}".', key=unused[0], name=name)
    if name == TYPED and "formula" in entry and "start" not in entry:
        raise implied.alone("formula", "start")
    settings: Document = {"start": SURFACES[name].start} | entry | {"name": name}
    return Surface(**settings)


def surface_entry(surface: Surface) -> Document:
    return {key: getattr(surface, key) for key in ("name", *surface.kind.settings, "start")}
