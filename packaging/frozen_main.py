"""Where the frozen app starts."""

import sys

if sys.argv[1:2] == ["--run-solution"]:  # submission.CHILD_FLAG, spelt out so that an ordinary start imports no more
    from losslab.core.gradients import child

    child.main(sys.argv[2:])

from losslab.cli import main

sys.exit(main())
