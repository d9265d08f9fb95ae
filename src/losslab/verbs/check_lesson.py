"""`losslab check LESSON`."""

import json
import sys
from pathlib import Path

from losslab.core.base.messages import Refusal
from losslab.core.teaching.lessons.validation import findings_in_file


def check_lesson(path: Path, as_json: bool) -> int:
    try:
        findings = findings_in_file(path)
        faults = [f"{path}: {each.fault}" for each in findings if each.fault]
    except Refusal as refusal:
        findings, faults = [], [str(refusal)]
    if as_json:
        steps = [vars(each) | {"fault": each.fault and str(each.fault)} for each in findings]
        print(json.dumps({"passed": not faults, "functions": {}, "steps": steps, "faults": faults}))
    else:
        for each in findings:
            result = "FAULT" if each.fault else f"ok, the answer is {each.answer}" if each.answer else "ok"
            print(f"{each.step}. {each.title or 'Untitled'}: {result}")
    for fault in faults:
        print(f"losslab: {fault}", file=sys.stderr)
    return 2 if faults else 0
