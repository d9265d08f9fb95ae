"""The Workbench's table of scores, for a page that has room to spare."""

from losslab.gui.kit.look import look_of
from losslab.gui.workbench.scores import ScoresPanel

TALL = 760  # unscaled pixels of page
MOST_EXAMPLES = 100  # with more, a frame has no time left for the table


class SpareScores(ScoresPanel):
    def fits(self, height: int) -> bool:
        """Return whether a page of this height shows the table. If so, it is made ready to be laid out."""
        scene = self.scene
        if scene.data or len(scene.examples) > MOST_EXAMPLES or height < look_of(self).px(TALL):
            return False
        self.sheet.follow()
        return True
