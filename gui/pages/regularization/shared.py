"""What the page's panels have in common."""

from functools import partial
from typing import Any

from losslab.core.analysis.regularization import headlines
from losslab.core.analysis.regularization.strength import set_strength, studied
from losslab.core.scene import edits
from losslab.core.scene.objective import ObjectiveSettings
from losslab.core.scene.scene import Scene
from losslab.gui.kit.words import worded
from losslab.gui.panels.panel import Panel


def set_page(scene: Scene, **settings: Any) -> Scene:
    return edits.set_view(scene, "regularization", **settings)


class PenaltyPanel(Panel):
    """A panel about the penalty on show, which may be only a preview."""

    ready = False  # whether it has been refreshed, and so has something to draw

    @property
    def objective(self) -> ObjectiveSettings:
        return studied(self.scene.objective)

    def subject(self) -> object:
        scene = self.scene
        return scene.examples, id(scene.W), id(scene.b), scene.classes, scene.objective, self.store.dragging

    def strength_name(self) -> str:
        return "λ" if self.objective.uses_lambda else self.tr("radius")

    def strength_text(self, value: float) -> str:
        return worded(headlines.strength_text(self.objective, value))

    def move_strength(self, value: float, name: str = "") -> None:
        name = name or ("lambda_" if self.objective.uses_lambda else "radius")
        if value != getattr(self.scene.objective, name):
            self.store.slide(self.tr("the penalty"), partial(set_strength, value=value, name=name), "strength")

    def basis_note(self, used: int, of: int) -> str:
        """Say so when a picture rests on less than the whole model, or the whole training set."""
        sample = self.tr("Uses {used:,} of {of:,} examples.").format(used=used, of=of) if used < of else ""
        note = self.scene.kind.says.last_layer_only
        return sentences(sample, worded(note) if note else "")


def sentences(*parts: str) -> str:
    return " ".join(filter(None, parts))
