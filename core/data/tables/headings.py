"""What a column's heading says about it."""

import re
import unicodedata

SURE_LABELS = {"label", "labels", "target", "标签"}
LABELS = SURE_LABELS | {"class", "classes", "species", "类别", "分类", "种类", "品种"}
LIKELY_LABELS = LABELS | {
    *("variety", "cultivar", "digit", "letter", "outcome", "result", "diagnosis", "survived", "quality", "结果"),
    *("y true", "ground truth", "true label", "class label", "class name", "class id", "target class"),
}
MAYBE_LABELS = {"y", "category", "type", "kind", "group", "类型", "等级"}  # as often the headings of features
AMOUNTS = {"price", "cost", "charges", "sales", "revenue", "profit", "salary", "medv", "价格", "房价", "销量"}
TRAITS = {"sex", "gender", "age", "city", "state", "country", "region", "year", "month", "season", "性别", "地区"}
IDS = {"id", "index", "idx", "no", "nr", "row", "unnamed 0", "rowid", "rownames", "序号", "编号", "学号", "索引"}
ID_ENDINGS = {"no", "nr", "num", "number", "serial", "code"}  # also of counts, such as a page number


def words(heading: str) -> list[str]:
    """Split "PassengerId" and "passenger_id" alike."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", heading))
    return re.findall(r"[^\W_]+", spaced.casefold())


def is_among(heading: str, names: set[str]) -> bool:
    return " ".join(words(heading)) in names


def hints_at_label(heading: str) -> bool:
    return is_among(heading, LIKELY_LABELS | MAYBE_LABELS) or not LABELS.isdisjoint(words(heading))


def names_pixel(heading: str) -> bool:
    return re.fullmatch(r"(pixel|pix|px)[\d_ .]+|\d+x\d+", heading, re.IGNORECASE) is not None
