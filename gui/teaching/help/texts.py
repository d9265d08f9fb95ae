"""The help's long texts, which are data: resources/help/*.json, with each language side by side."""

import json
from pathlib import Path
from typing import NamedTuple

from losslab import __version__, resources

_LICENCES = ("help/*LICENSE*", "licences/*.txt", "fonts/*LICENSE*", "data/*.txt")


class Entry(NamedTuple):
    name: str
    text: str
    alias: str = ""  # the name in the other language


class Section(NamedTuple):
    title: str
    entries: list[Entry]


def read(name: str, language: str, aliases: bool = False) -> list[Section]:
    def said(texts: dict[str, str] | None, code: str = language) -> str:
        return texts[code].replace("{version}", __version__) if texts else ""

    other = "zh" if language == "en" else "en"
    return [
        Section(
            said(section.get("title")),
            [
                Entry(said(each.get("name")), said(each["text"]), said(each.get("name"), other) * aliases)
                for each in section["entries"]
            ],
        )
        for section in json.loads((resources.FOLDER / "help" / f"{name}.json").read_bytes())
    ]


def licence_files() -> list[Path]:
    return [file for pattern in _LICENCES for file in sorted(resources.FOLDER.glob(pattern))]
