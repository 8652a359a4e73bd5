"""What a call from Python costs the host, and the time to a first result. It needs a GPU."""

# mypy: disable-error-code="import-not-found, untyped-decorator"

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import torch

EXAMPLES = Path(__file__).parents[2] / "examples"
ROWS, N = 4, 4096
EMPTY = 'extern "C" __global__ void empty(const void*, const void*, void*, unsigned) {}'
x, gain, y = torch.randn(3, ROWS, N, dtype=torch.bfloat16, device="cuda").unbind()


def by_echelon() -> Callable[[], object]:
    import echelon

    flags = "--pre-include=cuda_bf16.h --pre-include=echelon/collectives.hpp"
    program = echelon.Program.from_file(EXAMPLES / "kernels/serving.cuh", flags)
    rms = program.kernel_template("serving::rms")
    return lambda: rms[N](x, gain, y, N, grid=ROWS, block=256)


def by_triton() -> Callable[[], object]:
    sys.path.append(str(Path(__file__).parents[1] / "serving"))
    from in_triton import rms

    return lambda: rms[(ROWS,)](x, gain, y, N, num_warps=8)


def others() -> dict[str, Callable[[], object]]:
    """These two get an empty kernel, and all that can be is made beforehand."""
    import cupy
    import echelon
    import numpy
    from cuda import core

    a, b, c = cupy.zeros((3, N), "float32")
    n = numpy.uint32(N)
    raw = cupy.RawKernel(EMPTY, "empty")
    own = echelon.Program(EMPTY).kernel("empty")
    device = core.Device()
    device.set_current()
    options = core.ProgramOptions(arch=f"sm_{device.arch}")
    empty = core.Program(EMPTY, "c++", options).compile("cubin").get_kernel("empty")
    config, stream = core.LaunchConfig(grid=ROWS, block=256), device.default_stream
    return {
        "CuPy, on its arrays": lambda: raw((ROWS,), (256,), (a, b, c, n)),
        "cuda.core": lambda: core.launch(
            stream, config, empty, x.data_ptr(), gain.data_ptr(), y.data_ptr(), n
        ),
        "echelon, of that kernel": lambda: own(x, gain, y, N, grid=ROWS, block=256),
        "echelon, on CuPy's arrays": lambda: own(a, b, c, N, grid=ROWS, block=256),
    }


def host_times(calls: dict[str, Callable[[], object]]) -> dict[str, float]:
    """Medians of batches that take turns, and are too short to fill the driver's queue."""
    times: dict[str, list[float]] = {name: [] for name in calls}
    for _ in range(101):
        for name, call in calls.items():
            torch.cuda.synchronize()
            start = time.perf_counter()
            for _ in range(200):
                call()
            times[name].append((time.perf_counter() - start) / 200)
    return {name: statistics.median(own) for name, own in times.items()}


def first_result(form: str) -> None:
    """PyTorch has started the GPU by now."""
    torch.cuda.synchronize()
    start = time.perf_counter()
    {"echelon": by_echelon, "Triton": by_triton}[form]()()
    torch.cuda.synchronize()
    print(time.perf_counter() - start)
    expected = torch.nn.functional.rms_norm(x, (N,), gain[0], 1e-5)
    torch.testing.assert_close(y, expected)


def cold_and_warm(form: str) -> list[float]:
    with tempfile.TemporaryDirectory() as cache:
        caches = dict.fromkeys(("ECHELON_CACHE_DIR", "TRITON_CACHE_DIR", "CUDA_CACHE_PATH"), cache)
        command = [sys.executable, __file__, form]
        return [float(subprocess.check_output(command, env=os.environ | caches)) for _ in range(2)]


def main() -> None:
    print(torch.cuda.get_device_name())
    times = host_times({"echelon": by_echelon(), "Triton": by_triton(), **others()})
    for name, seconds in times.items():
        print(
            f"A call by {name}: {seconds * 1e6:.2f} µs, {seconds / times['Triton']:.2f} of Triton's"
        )
    rounds = [cold_and_warm("echelon") + cold_and_warm("Triton") for _ in range(3)]
    medians = [statistics.median(column) for column in zip(*rounds, strict=True)]
    for cache, own, peer in zip(("cold", "warm"), medians[:2], medians[2:], strict=True):
        print(
            f"Import and first result, {cache}: {own:.3f} s over {peer:.3f} s is {own / peer:.3f}"
        )


if __name__ == "__main__":
    first_result(sys.argv[1]) if len(sys.argv) > 1 else main()
