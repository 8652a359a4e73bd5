"""The five row kernels from Python, over Triton's, each in its best block. It needs a GPU."""

# mypy: disable-error-code="import-not-found"

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median

import echelon
import torch
from frameworks import (
    SIZES,
    Work,
    add_rms_norm,
    argmax,
    check,
    microseconds,
    quantize,
    silu,
    softmax,
    triton_forms,
)
from torch import Tensor

ROWS = echelon.Program.from_file(
    Path(__file__).parents[2] / "examples/kernels/rows.cuh",
    "--pre-include=cuda_bf16.h --pre-include=echelon/collectives.hpp",
)


def own_form(
    name: str, x: Tensor, other: Tensor, expected: tuple[Tensor, ...], shape: tuple[int, int]
) -> Work:
    (rows, n), (threads, runs) = x.shape, shape
    outs = tuple(torch.empty_like(each) for each in expected)
    kernel = ROWS.kernel_template("rows::" + name.replace("silu", "silu_and_multiply"))[runs]
    launch = partial(kernel, grid=rows, block=threads)
    if name == "silu":
        both = torch.cat((x, other), 1)
        launch = partial(
            kernel, both, *outs, n, cover=(n, rows), per_thread=8 * runs, block=threads
        )
    elif name == "add_rms_norm":
        outs = (x.clone(), other.clone())
        launch = partial(launch, *outs, other[0], n)
    elif name == "argmax":
        outs = (outs[0].to(torch.uint32),)
        launch = partial(launch, x, *outs, n)
    else:
        launch = partial(launch, x, *outs, n)

    def work() -> tuple[Tensor, ...]:
        launch()
        return outs

    return check(work, expected)


def best_times(kernel: Callable[..., tuple[Tensor, ...]], rows: int, n: int) -> list[float]:
    name = kernel.__name__
    x, other = torch.randn(2, rows, n, dtype=torch.bfloat16, device="cuda").unbind()
    expected = kernel(x, other)
    # For each number of runs, the smallest block that holds the row.
    every = [(-(-n // (256 * runs)) * 32, runs) for runs in range(1, 11)]
    shapes = [(threads, runs) for threads, runs in every if threads <= 1024]
    if name == "silu":
        shapes = [(threads, runs) for threads in (64, 128, 256, 512) for runs in (1, 2)]
    with ThreadPoolExecutor() as pool:
        ours = list(pool.map(partial(own_form, name, x, other, expected), shapes))
    outs = tuple(torch.empty_like(each) for each in expected)
    theirs = [check(work, expected) for work in triton_forms(name, x, other, outs)]
    if kernel is add_rms_norm:  # in place, as ours is
        theirs += triton_forms(name, x, other, (x, other))
    winners = [min(forms, key=microseconds) for forms in (ours, theirs)]
    rounds = [[microseconds(work) for work in winners] for _ in range(5)]
    return [median(column) for column in zip(*rounds, strict=True)]


if __name__ == "__main__":
    print(torch.cuda.get_device_name())
    for kernel in (add_rms_norm, softmax, silu, argmax, quantize):
        for rows, n in SIZES:
            own, peer = best_times(kernel, rows, n)
            print(
                f"{kernel.__name__}_{rows}x{n}: {own:.2f} µs over {peer:.2f} is {own / peer:.3f}",
                flush=True,
            )
