"""The panels that show the mean loss as a surface."""

from losslab.core.analysis.landscape import headlines
from losslab.core.analysis.landscape.whole import planes_of
from losslab.core.base.files import Row
from losslab.gui.kit.controls import row
from losslab.gui.kit.words import worded
from losslab.gui.pages.landscape.controller import SliceController
from losslab.gui.pages.landscape.picture import Picture, map_rows
from losslab.gui.pages.landscape.plane_view import PlaneView
from losslab.gui.pages.landscape.surface import Surface
from losslab.gui.state.store import Store


class SurfacePanel(Picture):
    losses: tuple[int, ...] = (0,)  # which of the pair each of its surfaces shows

    def __init__(self, store: Store, plane_view: PlaneView, controller: SliceController) -> None:
        super().__init__(store, plane_view, controller)
        self.surfaces = [Surface(self, which) for which in self.losses]
        self.canvas = self.surfaces[0]
        self.body.addLayout(row(*self.surfaces), 1)

    def subject(self) -> object:
        controller, view = self.controller, self.scene.views.landscape
        reliefs = [controller.reliefs[which] for which in self._shown()]
        camera = view.turn, view.tilt, self.store.dragging
        return super().subject(), reliefs, controller.loss_slice.count, camera, self.plane_view.place, self._remark()

    def _shown(self) -> tuple[int, ...]:
        return self.losses

    def _remark(self) -> str:
        """Say what shapes the surface, or what to do with it."""
        raise NotImplementedError

    def _title(self) -> str:
        return self._mean_of(self.canvas.which)

    def _mean_of(self, which: int) -> str:
        count = self.controller.loss_slice.count
        if self.scene.objective.weights:
            text = self.tr("{loss}, weighted mean of {count}")
        else:
            text = self.tr("{loss}, 1 example") if count == 1 else self.tr("{loss}, mean of {count} examples")
        return text.format(loss=self.loss_name(which), count=f"{count:,}")

    def refresh(self) -> None:
        for surface, which in zip(self.surfaces, self._shown(), strict=True):
            surface.which = which
            surface.refresh()
        self.entitle(self._title(), self._remark())

    def numbers(self) -> list[Row]:
        return map_rows(self.controller.reliefs[self.canvas.which].surface)


class HingeBowl(SurfacePanel):
    key = "hinge-bowl"

    def plain_title(self) -> str:
        return self.tr("The SVM as a surface")

    def _remark(self) -> str:
        loss = self.controller.loss_slice.losses[0]
        if not (loss.has_margin or (loss.piecewise_linear and loss.is_bowl)):
            return self.tr("Drag to turn.")
        if not loss.piecewise_linear:
            return self.tr("Squaring rounds off each hinge. Drag to turn.")
        return self.tr("More examples melt the facets. Drag to turn.")


class SoftmaxBowl(SurfacePanel):
    key, losses = "softmax-bowl", (1,)

    def plain_title(self) -> str:
        return self.tr("Softmax as a surface")

    def _remark(self) -> str:
        if not self.scene.kind.convex and self.plane_view.cut.kind != "weights":  # the last layer switches no ReLU
            return self.tr("The ReLUs can crease even softmax.")
        if self.controller.loss_slice.penalty_has_kinks:
            return self.tr("The penalty has a crease wherever a weight crosses 0.")
        return self.tr("Softmax is smooth, even for one example.")


class BothBowls(SurfacePanel):
    key, losses = "both-bowls", (0, 1)

    def plain_title(self) -> str:
        return self.tr("SVM and softmax")

    def _title(self) -> str:
        return self.plain_title()

    def _remark(self) -> str:
        return self.tr("The same examples over the same plane. Drag to turn both; drag a ball to move W.")

    def refresh(self) -> None:
        super().refresh()
        for surface in self.surfaces:
            surface.caption = self._mean_of(surface.which)
        self.headline.say(worded(headlines.side_by_side(self.scene, self.controller.loss_slice, self.controller.here)))

    def numbers(self) -> list[Row]:
        tables = ([[self.loss_name(which)], *map_rows(self.controller.reliefs[which].surface)] for which in self.losses)
        return [each for table in tables for each in table]


class ChosenBowl(SurfacePanel):
    key = "surface"

    def plain_title(self) -> str:
        return self.tr("The loss as a surface")

    def _shown(self) -> tuple[int, ...]:
        return (self.controller.loss_slice.chosen,)

    def _remark(self) -> str:
        scene = self.scene
        count = planes_of(scene.model).dimensions if self.plane_view.cut.kind == "random" else scene.model.size
        text = self.tr("{loss}: a slice through {count} weights. Drag to turn it; drag the ball to move W.")
        return text.format(loss=self.loss_name(self.controller.loss_slice.chosen), count=f"{count:,}")

    def refresh(self) -> None:
        super().refresh()
        self._conclude()

    def _conclude(self) -> None:
        surface = self.controller.reliefs[self.canvas.which].surface
        self.headline.say(worded(headlines.over_a_plane(self.scene, self.controller.loss_slice, surface)))


class Ridges(ChosenBowl):
    key = "ridges"

    def plain_title(self) -> str:
        return self.tr("Is it convex?")

    def _title(self) -> str:
        return self.plain_title()

    def _remark(self) -> str:
        if self.canvas.chord:
            return self.tr(
                "The red path rises above the dashed line, as no bowl could. Drag to turn it; drag the ball to move W."
            )
        return super()._remark()

    def _conclude(self) -> None:
        relief = self.controller.reliefs[self.canvas.which]
        self.canvas.chord = self.controller.chord()
        self.headline.say(worded(headlines.convexity(self.scene, relief.surface, self.canvas.chord)))

    def refresh(self) -> None:
        super().refresh()
        self.hint.say(self._remark())
