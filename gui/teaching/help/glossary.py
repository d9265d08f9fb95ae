"""The glossary, which narrows as the user types, in either language."""

from PySide6.QtWidgets import QLineEdit, QWidget

from losslab.gui.kit.controls import caption, column, row
from losslab.gui.teaching.help import texts
from losslab.gui.teaching.help.article import Article


class Glossary(QWidget):
    def __init__(self, language: str) -> None:
        super().__init__()
        self.search = QLineEdit(placeholderText=self.tr("Search in English or Chinese"))
        self.search.setAccessibleName(self.search.placeholderText())
        self.search.textChanged.connect(self._narrow)
        self.tally = caption("")
        (terms,) = texts.read("glossary", language, aliases=True)
        terms.entries.sort(key=lambda term: term.name.casefold().encode("gb18030"))  # which is in pinyin order
        self.article = Article(self.tr("Glossary"), [terms], padding=6)
        top = row(self.search, self.tally, spacing=14)
        top.setContentsMargins(18, 12, 18, 0)
        self.setLayout(column(top, self.article, spacing=0))
        self.setFocusProxy(self.search)
        self._count(len(terms.entries))

    def _narrow(self, query: str) -> None:
        """Show the terms that have these words in their names, or failing that in their explanations."""
        words, lines = query.casefold().split(), self.article.lines

        def holds(text: str) -> bool:
            return all(word in text.casefold() for word in words)

        found = [line for line in lines if holds(f"{line.entry.name} {line.entry.alias}")]
        found = found or [line for line in lines if holds(" ".join(line.entry))]
        for line in lines:
            line.setHidden(line not in found)
        self._count(len(found))
        self.article.verticalScrollBar().setValue(0)

    def _count(self, found: int) -> None:
        text = self.tr("{found} of {count} terms") if found else self.tr("No term matches")
        self.tally.setText(text.format(found=found, count=len(self.article.lines)))
