"""Where the frozen app starts."""

import sys

from losslab.cli import main

sys.exit(main())
