"""Telling what a hint says from what it asks the user to do, which a figure leaves out.

An instruction runs to the end of its sentence. In English it begins with one of a few verbs, and in Chinese
its first clause holds one.
"""

import re

_VERBS = (
    "(?i:drag|click|press|pick|choose|scroll|hover|slide|(?:double-|right-|shift.)click)"
    "|Type|Point at|Raise|Try|Pause|See which|Switch|Turn|Tick|Paste|Drop (?:a|your)|Read the|Add h"
    "|Compare fills|Sweep trains"
)
_CHINESE_VERBS = (
    "拖[动过向到]|点击|单击|双击|右键|[点按]“|选择“|选中|选一[张个]|选 L1|指向一|鼠标|滚动|试试|请|看看|观察"
    "|增大它|暂停|加上 h，|扫描会"
)
_INSTRUCTION = re.compile(
    rf"(?:^|(?<=[.?!] )|(?P<joint>; ))(?:{_VERBS})\b(?:“[^”]*”|[^.]|\.(?! |$))*(?:\. ?|$)"
    rf"|(?:^|(?<=[。？！])|(?P<comma>[；，]))[^，。；]*?(?:{_CHINESE_VERBS})[^。]*。?"
)


def facts_of(text: str) -> str:
    """Return the text without its instructions."""
    return _INSTRUCTION.sub(lambda found: ". " if found["joint"] else "。" if found["comma"] else "", text).strip()
