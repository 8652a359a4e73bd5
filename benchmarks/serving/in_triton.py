"""in_triton.py RESULTS.json: what new lengths of an RMS norm cost in Triton, with a cold cache.

It prints echelon's times, from that file of bench_serving, over those. It needs a GPU.
"""

# mypy: disable-error-code="import-not-found, untyped-decorator"

import json
import os
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import torch
import triton
import triton.language as tl

LENGTHS = range(512, 512 + 30 * 264, 264)
ROWS = 32


@triton.jit
def rms(x_at: tl.tensor, gain: tl.tensor, out: tl.tensor, n: tl.constexpr) -> None:
    places = tl.arange(0, triton.next_power_of_2(n))
    valid = places < n
    at = tl.program_id(0) * n + places
    x = tl.load(x_at + at, valid, 0.0).to(tl.float32)
    scale = tl.rsqrt(tl.sum(x * x) * (1 / n) + 1e-5)
    tl.store(out + at, x * scale * tl.load(gain + places, valid), valid)


def seconds_for(lengths: list[int], threads: int) -> float:
    """Until each has been launched. With threads, those compile them first."""
    x, gain, out = torch.randn(3, ROWS * 8192, dtype=torch.bfloat16, device="cuda").unbind()
    start = time.perf_counter()
    if threads > 0:
        with ThreadPoolExecutor(threads) as pool, triton.AsyncCompileMode(pool):
            for n in lengths:
                rms.warmup(x, gain, out, n, num_warps=8, grid=(ROWS,))
    for n in lengths:
        rms[(ROWS,)](x, gain, out, n, num_warps=8)
        torch.cuda.synchronize()
    seconds = time.perf_counter() - start
    rows = x[: ROWS * n].view(ROWS, n)
    expected = torch.nn.functional.rms_norm(rows, (n,), gain[:n], 1e-5)
    torch.testing.assert_close(out[: ROWS * n].view(ROWS, n), expected, rtol=0.02, atol=1e-6)
    return seconds


def main(results: Path) -> None:
    ours = {
        entry["run_name"].split("/")[0]: entry["real_time"] / 1000
        for entry in json.loads(results.read_text(encoding="utf-8"))["benchmarks"]
        if entry["aggregate_name"] == "median" and "/echelon/" in entry["run_name"]
    }
    # Triton's first launch also builds its own helpers, which its figures leave out.
    seconds_for([256], 0)
    in_turn = seconds_for(list(LENGTHS), 0)
    at_once = seconds_for([n + 8 for n in LENGTHS], len(os.sched_getaffinity(0)))
    print(f"{torch.cuda.get_device_name()}, Triton {triton.__version__}")
    for work, own, peer in (
        ("A later length", ours["later_length"], in_turn / len(LENGTHS)),
        ("All lengths, which Triton compiles in turn", ours["all_lengths"], in_turn),
        ("The same with AsyncCompileMode", ours["all_lengths"], at_once),
    ):
        print(f"{work}: {own:.3f} s over {peer:.3f} s is {own / peer:.2f}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        raise SystemExit(__doc__)
    with tempfile.TemporaryDirectory() as cache:
        os.environ["TRITON_CACHE_DIR"] = cache
        main(Path(sys.argv[1]))
