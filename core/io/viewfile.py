"""The "view" entry of a scene file."""

from dataclasses import asdict, fields
from typing import Any

from losslab.core.base import check
from losslab.core.base.messages import Refusal
from losslab.core.scene.reshape import partner
from losslab.core.scene.scene import BIAS, FEW, View, Weight


def view_from(value: Any, examples: int, shape: tuple[int, ...]) -> View:
    view = dict(check.keys("view", value, [field.name for field in fields(View)]))
    selected = check.items("examples", view.get("examples", [0]))
    view["examples"] = tuple(dict.fromkeys(check.whole("examples", i, most=examples - 1) for i in selected))[:FEW]
    first = view["weight"] = weight_from("weight", view.get("weight", [0, 0]), shape)
    second = weight_from("second_weight", view["second_weight"], shape) if "second_weight" in view else first
    view["second_weight"] = partner(first) if second == first else second
    if view.get("target") is not None:
        target = check.vector("target", view["target"], shape[0])
        if target.min() < 0 or target.max() > 1 or abs(target.sum() - 1) > 1e-6:
            raise Refusal('"target" must be shares that add up to 1, not {value}.', value=check.quoted(view["target"]))
        view["target"] = tuple(target.tolist())
        view.setdefault("show_target", True)
    return View(**view)


def weight_from(key: str, value: Any, shape: tuple[int, ...]) -> Weight:
    row, column = check.items(key, value, 2)
    row = check.whole(f"{key}[0]", row, most=shape[0] - 1)
    return Weight(row, BIAS if str(column).lower() == "bias" else check.whole(f"{key}[1]", column, most=shape[1] - 1))


def view_entry(chosen: View) -> dict[str, Any]:
    view = asdict(chosen)
    for key in ("weight", "second_weight"):
        row, column = view[key]
        view[key] = [row, "bias" if column == BIAS else column]
    return view
