"""Bring each catalogue in step with the source: new sentences are added empty, and old ones removed."""

import ast
import json
from pathlib import Path

ROOT = Path(__file__).parent.parent
# Each call that marks a sentence, and which of its arguments the sentence is.
MARKERS = {"tr": 0, "translate": 1, "Message": 0, "Refusal": 0, "Diverged": 0, "DataLost": 0}


def sentences() -> list[str]:
    found: dict[str, None] = {}
    for file in sorted(path for folder in ("gui", "core") for path in (ROOT / folder).rglob("*.py")):
        for call in (node for node in ast.walk(ast.parse(file.read_bytes())) if isinstance(node, ast.Call)):
            place = MARKERS.get(getattr(call.func, "attr", None) or getattr(call.func, "id", ""))
            if place is not None and place < len(call.args):
                given = call.args[place]
                for each in (given.body, given.orelse) if isinstance(given, ast.IfExp) else (given,):
                    if isinstance(each, ast.Constant) and isinstance(each.value, str):
                        found[each.value] = None
    return list(found)


if __name__ == "__main__":
    for catalogue in (ROOT / "resources" / "translations").glob("*.json"):
        old = json.loads(catalogue.read_bytes())
        new = {sentence: old.get(sentence, "") for sentence in sentences()}
        catalogue.write_text(json.dumps(new, ensure_ascii=False, indent=0) + "\n", "utf-8")
        print(f"{catalogue.name}: {sum(not text for text in new.values())} of {len(new)} to translate")
