"""Where the frozen app starts."""

import os
import sys

if sys.stdout is None:  # a windowed program on Windows has nowhere to print
    sys.stdout = sys.stderr = open(os.devnull, "w", encoding="utf-8")  # noqa: PTH123, SIM115
    if len(sys.argv) == 2 and not sys.argv[1].startswith("-"):  # a file was dropped on it
        sys.argv[1:1] = ["open", "--in-window"]

if sys.argv[1:2] == ["--run-solution"]:  # submission.CHILD_FLAG, spelt out so that an ordinary start imports no more
    from losslab.core.teaching.checking import child

    child.main(sys.argv[2:])

from losslab.cli import main

sys.exit(main())
