"""C++ CUDA kernels on PyTorch's and CuPy's arrays, with no build step."""

from echelon import _nvrtc  # noqa: F401  # it has to come first
from echelon._core import (
    CompileError,
    Error,
    Kernel,
    KernelTemplate,
    LaunchError,
    Program,
    Specialization,
    Tuning,
    tune,
)

__all__ = [
    "CompileError",
    "Error",
    "Kernel",
    "KernelTemplate",
    "LaunchError",
    "Program",
    "Specialization",
    "Tuning",
    "tune",
]
