"""Loads the NVRTC of pip's package and its builtins, where the system's loader would not look."""

import ctypes
import glob
import os
import sys

for _folder in sys.path:
    _libraries = os.path.join(_folder, "nvidia/cu13/lib")
    if _found := glob.glob("libnvrtc*.so.13*", root_dir=_libraries):
        for _name in _found:
            # The .alt files are another build of it.
            if ".alt." not in _name:
                ctypes.CDLL(os.path.join(_libraries, _name))
        break
