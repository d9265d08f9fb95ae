"""The Workbench's table of scores, for a page that has room to spare."""

from losslab.gui.kit.theme import theme_of
from losslab.gui.panels.scores import ScoresPanel

MOST_EXAMPLES = 100  # with more, a frame has no time left for the table


class SpareScores(ScoresPanel):
    def fits(self, height: int, least: int) -> bool:
        """Return whether the table is shown on a page that needs `least` unscaled pixels for it. If so, it is ready."""
        scene = self.scene
        if scene.data or len(scene.examples) > MOST_EXAMPLES or height < theme_of(self).px(least):
            return False
        self.sheet.follow()
        return True
