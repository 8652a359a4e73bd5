"""Loads the NVRTC of pip's package, where the system's loader would not look."""

import ctypes
import os
import sys

for _folder in sys.path:
    if os.path.exists(_library := os.path.join(_folder, "nvidia/cu13/lib/libnvrtc.so.13")):
        ctypes.CDLL(_library)
        break
