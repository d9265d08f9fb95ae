"""The window: one store, one worker, and a module for each page and panel."""

import ctypes
import sys
from contextlib import suppress

SYSTEM_FOLDER_ONLY = 0x800  # LOAD_LIBRARY_SEARCH_SYSTEM32

if sys.platform == "win32":  # Qt needs Windows' own ICU. Unless that is loaded first, conda's of the same name is.
    with suppress(OSError):
        ctypes.CDLL("icuuc.dll", winmode=SYSTEM_FOLDER_ONLY)
