"""Weka's ARFF: a table whose headings are declared above it."""

import re

from losslab.core.base.messages import Refusal

START = re.compile(r"\s*+(%.*+\s*+)*+@relation\s", re.IGNORECASE)
_VALUE = re.compile(r"""'((?:\\.|[^'\\])*)'|"((?:\\.|[^"\\])*)"|(%.*)|([^,\s{]+)""")


def as_csv(text: str) -> str:
    """Return the same table with a header in place of @data. Every row stays on its line."""
    titles, lines, in_data = [], [], False
    for line in map(str.strip, text.split("\n")):
        values = [single + double + bare for single, double, remark, bare in _VALUE.findall(line) if not remark]
        if not in_data:
            keyword = "".join(values[:1]).casefold()
            titles += values[1:2] * (keyword == "@attribute")
            in_data = keyword == "@data"
            values = titles * in_data
        elif line.startswith("{"):
            raise Refusal("It is a sparse ARFF file. Save it from Weka as CSV, and open that.")
        lines.append(",".join('"' + re.sub(r"\\(.)", r"\1", value).replace('"', '""') + '"' for value in values))
    return "\n".join(lines).rstrip()
