"""What a column's heading says about it."""

import re
import unicodedata

LABELS = {"label", "labels", "class", "classes", "target", "species", "类别", "标签", "分类", "种类", "品种"}
LIKELY_LABELS = {
    *("variety", "cultivar", "digit", "letter", "outcome", "result", "diagnosis", "survived", "quality", "结果"),
    *("y true", "ground truth", "true label", "class label", "class name", "class id", "target class"),
}
MAYBE_LABELS = {"y", "category", "type", "kind", "group", "类型", "等级"}  # as often the headings of features
AMOUNTS = {"price", "cost", "charges", "sales", "revenue", "profit", "salary", "medv", "价格", "房价", "销量"}
RESPONSES = {"y", "response", "output", "因变量"}
TRAITS = {"sex", "gender", "city", "state", "country", "region", "month", "season", "性别", "城市", "地区"}
IDS = {"id", "index", "idx", "no", "nr", "row", "unnamed 0", "rowid", "序号", "编号", "学号", "索引"}


def words(heading: str) -> list[str]:
    """Split "PassengerId" and "passenger_id" alike."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", heading))
    return re.findall(r"[^\W_]+", spaced.casefold())


def names_label(heading: str) -> bool:
    return " ".join(words(heading)) in LABELS


def suggests_label(heading: str) -> bool:
    return " ".join(words(heading)) in LIKELY_LABELS


def hints_at_label(heading: str) -> bool:
    found = words(heading)
    return " ".join(found) in LIKELY_LABELS | MAYBE_LABELS or bool(LABELS.intersection(found))


def names_amount(heading: str) -> bool:
    """Return whether it is the kind of thing that a regression predicts."""
    return bool(AMOUNTS.intersection(words(heading)))


def names_response(heading: str) -> bool:
    return " ".join(words(heading)) in RESPONSES


def names_trait(heading: str) -> bool:
    """Return whether it is the kind of word that a regression takes as a feature."""
    return " ".join(words(heading)) in TRAITS


def names_id(heading: str) -> bool:
    found = words(heading)
    return heading == "#" or " ".join(found) in IDS or found[-1:] == ["id"]


def names_pixel(heading: str) -> bool:
    return re.fullmatch(r"(pixel|pix|px)[\d_ .]+|\d+x\d+", heading, re.IGNORECASE) is not None
