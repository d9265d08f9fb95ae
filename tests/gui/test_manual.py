"""The manual has a heading and a picture for every topic. scripts/rebuild_pictures.py takes the pictures."""

import re
from pathlib import Path

import pytest

from losslab.gui.pages.catalogue import PAGES

DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.parametrize("page", PAGES)
def test_every_topic_has_its_heading_and_its_picture(user, page):
    topics = user.window.page_for(page).topics
    sections = dict(part.split("\n", 1) for part in (DOCS / f"{page}.md").read_text("utf-8").split("\n## "))
    for key, topic in topics.items():
        assert re.search(rf"!\[.+\]\(pictures/{page}-{key}\.png\)", sections[topic.title])
    assert {file.stem for file in DOCS.glob(f"pictures/{page}-*.png")} == {f"{page}-{key}" for key in topics}
