"""Works the lesson editor as an instructor does, waiting after each act until the step has caught up."""

from driver import settle, wait_for


class Writer:
    def __init__(self, user):
        self.user, self.editor = user, user.window.dock.editor
        self.form = self.editor.form

    def wait(self):
        editor, preview = self.editor, self.editor.preview
        settle()
        self.user.idle()
        if editor.isVisible() and editor.draft.steps:
            wait_for(lambda: preview.ready and not preview._soon.isActive() and (preview.outcome or preview.fault))

    def _reach(self, widget):
        if self.form.isAncestorOf(widget):
            self.form.ensureWidgetVisible(widget, 0, widget.height())
            settle()

    def click(self, widget):
        self._reach(widget)
        self.user.click(widget)
        self.wait()

    def choose(self, button, *path):
        self._reach(button)
        assert button.isVisible()
        self.user.choose(button, *path)
        self.wait()

    def fill(self, field, words):
        self.click(field)
        self.user.type(words)

    def keys(self, *chords):
        for chord in chords:
            self.user.keys(chord)
            self.wait()

    def add(self, title):
        self.click(self.editor.add)
        self.user.type(title)

    def select(self, index):
        steps = self.editor.list
        steps.scrollToItem(steps.item(index))
        self.user.click(self.user.at(steps.viewport(), steps.visualItemRect(steps.item(index)).center()))
        self.wait()

    def set_score(self, example, klass, text):
        self.user.enter(self.user.cell(self.user.window.page.scores.grid, example, klass), text)
        self.wait()

    @property
    def scores(self):
        return self.user.window.store.scene.result.scores

    @property
    def listed(self):
        return [self.editor.list.item(row).text() for row in range(self.editor.list.count())]
