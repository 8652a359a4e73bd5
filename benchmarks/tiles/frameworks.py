"""frameworks.py RESULTS.json: the five row kernels in PyTorch, torch.compile and Triton.

It prints echelon's time, from that file of bench_tiles, over each one's. It needs a GPU.
"""

# mypy: disable-error-code="import-not-found, untyped-decorator"

import json
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
import triton
import triton.language as tl
from torch import Tensor
from torch.nn import functional
from triton.language.extra import libdevice

Work = Callable[[], tuple[Tensor, ...]]
SIZES = ((32, 4096), (8192, 4096), (8192, 32000), (8192, 4087))


def add_rms_norm(x: Tensor, other: Tensor) -> tuple[Tensor, ...]:
    total = x + other
    return functional.rms_norm(total, total.shape[1:], other[0], 1e-5), total


def softmax(x: Tensor, _: Tensor) -> tuple[Tensor, ...]:
    return (x.softmax(1),)


def silu(x: Tensor, other: Tensor) -> tuple[Tensor, ...]:
    return (functional.silu(x) * other,)


def argmax(x: Tensor, _: Tensor) -> tuple[Tensor, ...]:
    return (x.argmax(1),)


def quantize(x: Tensor, _: Tensor) -> tuple[Tensor, ...]:
    steps = x.abs().amax(1).float() / 127
    return (x / steps[:, None]).round().to(torch.int8), steps


@triton.jit
def in_triton(
    x_at: tl.tensor,
    other_at: tl.tensor,
    out: tl.tensor,
    more: tl.tensor,
    n: tl.constexpr,
    piece: tl.constexpr,
    kernel: tl.constexpr,
) -> None:
    """A program takes one piece of a row, which for all but SiLU is the whole."""
    row = tl.program_id(1)
    places = tl.program_id(0) * piece + tl.arange(0, piece)
    valid = places < n
    at = row * n + places
    filler: tl.constexpr = float("-inf") if kernel == "softmax" or kernel == "argmax" else 0.0
    x = tl.load(x_at + at, valid, filler).to(tl.float32)
    if kernel == "add_rms_norm":
        total = (x + tl.load(other_at + at, valid, 0.0)).to(tl.bfloat16)
        gain = tl.load(other_at + places, valid)
        tl.store(more + at, total, valid)
        x = total.to(tl.float32)
        tl.store(out + at, x * tl.rsqrt(tl.sum(x * x) / n + 1e-5) * gain, valid)
    elif kernel == "softmax":
        powers = tl.exp(x - tl.max(x))
        tl.store(out + at, powers * (1 / tl.sum(powers)), valid)
    elif kernel == "silu":
        tl.store(out + at, x * tl.sigmoid(x) * tl.load(other_at + at, valid), valid)
    elif kernel == "argmax":
        tl.store(out + row, tl.argmax(x, 0))
    else:
        step = tl.max(tl.abs(x)) / 127
        tl.store(out + at, libdevice.float2int_rn(x * (1 / step)), valid)
        tl.store(more + row, step)


def check(work: Work, expected: tuple[Tensor, ...]) -> Work:
    for got, want in zip(work(), expected, strict=True):
        slack = 1 if want.dtype == torch.int8 else 0 if want.dtype == torch.int64 else 1e-6
        share = 0.02 if want.is_floating_point() else 0
        torch.testing.assert_close(got.float(), want.float(), rtol=share, atol=slack)
    return work


def microseconds(work: Work) -> float:
    """The median in a graph."""
    return 1000 * float(triton.testing.do_bench_cudagraph(work, rep=2, return_mode="median"))


def triton_forms(name: str, x: Tensor, other: Tensor, outs: tuple[Tensor, ...]) -> list[Work]:
    """One for each number of warps."""
    rows, n = x.shape
    piece = 1024 if name == "silu" else triton.next_power_of_2(n)

    def with_warps(warps: int) -> tuple[Tensor, ...]:
        launch = in_triton[triton.cdiv(n, piece), rows]
        launch(x, other, outs[0], outs[-1], n, piece, name, num_warps=warps)
        return outs

    return [partial(with_warps, warps) for warps in ((16, 32) if piece > 8192 else (4, 8, 16))]


def times(kernel: Callable[..., tuple[Tensor, ...]], rows: int, n: int) -> list[float]:
    """PyTorch's operators, torch.compile, and the best of Triton's numbers of warps."""
    x, other = torch.randn(2, rows, n, dtype=torch.bfloat16, device="cuda").unbind()
    expected = kernel(x, other)
    outs = tuple(torch.empty_like(each) for each in expected)
    torch.compiler.reset()
    compiled = torch.compile(kernel, dynamic=False)
    peers = (
        [partial(kernel, x, other)],
        [partial(compiled, x, other)],
        triton_forms(kernel.__name__, x, other, outs),
    )
    return [min(microseconds(check(work, expected)) for work in forms) for forms in peers]


def main(results: Path) -> None:
    ours = {
        entry["run_name"].split("/")[0]: entry["real_time"]
        for entry in json.loads(results.read_text(encoding="utf-8"))["benchmarks"]
        if entry["aggregate_name"] == "median" and "/echelon/" in entry["run_name"]
    }
    print(
        f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, Triton {triton.__version__}"
    )
    print("| Kernel | echelon | Over PyTorch | Over torch.compile | Over Triton |")
    print("|---|---|---|---|---|")
    for kernel in (add_rms_norm, softmax, silu, argmax, quantize):
        for rows, n in SIZES:
            name = f"{kernel.__name__}_{rows}x{n}"
            ratios = " | ".join(f"{ours[name] / peer:.2f}" for peer in times(kernel, rows, n))
            print(f"| {name} | {ours[name]:.2f} µs | {ratios} |", flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        raise SystemExit(__doc__)
    main(Path(sys.argv[1]))
