"""report.py FOLDER: prints the results against their targets, and draws FOLDER/performance.svg."""

import math
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from chart import draw
from results import COMPILES, Results, read

LAUNCH_ROWS = ("function", "functor", "cluster", "shared", "jit", "specialized")
GRAPH_ROWS = {"same_host": 0.03, "same_done": 0.25, "changed_host": 0.15, "changed_done": 0.4}
KERNEL_ROWS = (
    "tiled_product",
    "tma_product",
    "wide_stencil",
    "softmax",
    "layer_norm",
    "transposition",
    "sparse_product",
    "scaled_sum",
    "table_filter",
)
COLLECTIVE_ROWS = tuple(
    f"{call}_{value}_{level}_{load}"
    for call in ("reduce", "scan")
    for value in ("float", "int", "struct")
    for level in ("warp", "128", "384", "1024", "cluster")
    for load in ("one", "full")
)
SHAPES = (1, 10, 100)
ELEMENTS = ("bytes", "bf16", "float", "double", "mixed")
# A row of the tiles' benchmark, its peer and its bound.
TILE_ROWS = (
    *((f"large_{kind}", peer, 1.02) for kind in ELEMENTS for peer in ("cub", "handwritten")),
    *((f"small_{kind}", "cub", 0.9) for kind in ELEMENTS),
    *(
        (f"misaligned_{size}_{kind}", "cub", 1.1)
        for size in ("large", "small")
        for kind in ELEMENTS
    ),
    *(
        (f"{kernel}_{count}x{length}", "handwritten", 1.15 if length % 2 else 1.02)
        for kernel in ("add_rms_norm", "softmax", "silu", "argmax", "quantize")
        for count in (32, 8192)
        for length in (1000, 4096, 11008, 32000, 1001, 4087)
    ),
    *((f"rms_norm_{length}", "copy", 1.05) for length in (256, 1024, 4096, 16384, 32768)),
)
GRID_ROWS = (
    *(
        (f"{work}_{log}{place}", math.inf if place else small)
        for work, small in (("sum", 0.45), ("scan", 0.6), ("select", 0.6))
        for log in (14, 17, 20)
        for place in ("", "_graph")
    ),
    ("sum_27", 1.02),
    ("scan_27", 1.05),
    ("select_27", 1.05),
    *(
        (f"{work}_{kind}_{size}", math.inf)
        for work in ("sum", "scan", "select")
        for kind in ("short", "int", "double")
        for size in ("small", "large")
    ),
)

# A time, the time that it is divided by, and the most that the ratio may be.
TARGETS = [
    *(
        (f"{row}/echelon", f"{row}/{peer}", most)
        for row in LAUNCH_ROWS
        for peer, most in (("driver", 1.02), ("chevrons", 1), ("peer", 1))
    ),
    ("options/echelon", "options/driver", 1.03),
    ("list/echelon", "list/driver", 1.03),
    ("threads/echelon", "threads/driver", 1 / 0.98),
    *(
        (f"{kind}_{row}/{form}", f"{kind}_{row}/stream", most if form == "echelon" else math.inf)
        for kind in ("writing", "reading")
        for row, most in GRAPH_ROWS.items()
        for form in ("echelon", "programmatic", "handwritten", "captured")
    ),
    *(
        (f"{run}_run/{nodes}", f"{run}_run/100", math.inf)
        for run in ("first", "same", "changed")
        for nodes in (1000, 10000)
    ),
    *(
        (f"{row}/{form}", f"{row}/handwritten", 1.02)
        for row in KERNEL_ROWS
        for form in ("echelon", "member", "specialized")
    ),
    *(
        (f"{row}/{form}", f"{row}/{peer}", most)
        for row in COLLECTIVE_ROWS
        for form, peer, most in (
            ("static", "cub", 1.02),
            ("run_time", "static", 1.15),
            ("run_time", "one_tile", 1),
            ("run_time", "warp_tiles", math.inf),
        )
    ),
    *(
        (f"sync_{groups}_{load}/{form}", f"sync_{groups}_{load}/by_hand", math.inf)
        for groups in ("4_in_256", "4_in_384", "2_in_512", "3_in_768")
        for load in ("one", "full")
        for form in ("static", "run_time")
    ),
    *(
        (f"{row}/{form}", f"{row}/{peer}", most)
        for row, peer, most in TILE_ROWS
        for form in ("echelon", "specialized")
    ),
    *(
        (f"{row}/{form}", f"{row}/cub", most)
        for row, most in GRID_ROWS
        for form in ("echelon", "specialized", "early")
    ),
    *(
        (f"cg_{side}/{form}", f"cg_{side}/{peer}", most)
        for side in (128, 512)
        for form in ("one_launch", "graph")
        for peer, most in (("cub", 0.4), ("handwritten", 0.85))
    ),
    ("filter/specialized", "filter/unspecialized", 1 / 1.8),
    ("cold_bare/echelon", "cold_bare/nvrtc", 1.05),
    ("cold/echelon", "cold/nvrtc", 1.05),
    ("cold/disk_hit", "cold/nvrtc", 1 / 500),
    ("cold/shipped_hit", "cold/disk_hit", 1.05),
    ("cstdint/standard", "cstdint/libcu++", 1.05),
    ("headers_150/echelon", "headers_150/read_and_hash", 2),
    ("headers_1500/echelon", "headers_1500/read_and_hash", 2),
    ("shape/next", "shape/first", 1 / 8),
    *(
        (f"{row}/{form}", f"{row}/kept", 1.05)
        for row in ("template", "template_threads")
        for form in ("echelon", "with_fallback")
    ),
    ("in_launches/fallback", "in_launches/waiting", 0.005),
    ("later_length/echelon", "later_length/plain", math.inf),
    ("nvcc.first_hierarchy", "nvcc.released_hierarchy", 0.4),
    ("nvcc.first_collectives", "nvcc.released_collectives", 0.5),
    ("worker/cold", "worker/program", 1.1),
    ("cub/async_24", "cub/one", 3),
    ("tuning/workers", "tuning/one_worker", 0.2),
    ("winner/tuned", "winner/best", 1.02),
    ("clang.check", "clang.empty", 1.15),
    ("nvcc.check", "nvcc.empty", 1.15),
    ("clang.chevrons_1", "clang.plain_chevrons", math.inf),
    ("clang.echelon_1", "clang.plain_chevrons", 0.5),
    ("clang.echelon_1", "clang.chevrons_1", math.inf),
    ("clang.echelon_1", "clang.included", math.inf),
    ("clang.echelon_further", "clang.chevrons_further", 5),
    ("clang.file_imported", "clang.file_included", 0.25),
    ("clang.file_imported", "clang.file_precompiled", math.inf),
    ("clang.file_imported", "nvcc.file_included", math.inf),
    ("clang.project_imported", "clang.project_included", 0.35),
    ("clang.project_imported", "clang.project_precompiled", math.inf),
    ("clang.project_imported", "nvcc.project_included", math.inf),
    ("nvcc.echelon_1", "nvcc.peer_1", 0.7),
    ("nvcc.echelon_10", "nvcc.peer_10", 1),
    ("nvcc.echelon_100", "nvcc.peer_100", 1),
]


def duration(seconds: float) -> str:
    for unit, size in (("s", 1.0), ("ms", 1e-3)):
        if seconds >= size:
            return f"{seconds / size:.4g} {unit}"
    return f"{seconds * 1e6:.4g} µs"


def ratios(results: Results) -> Iterator[str]:
    yield "| Build | Measured | Against | Its time | Ratio | Range | At most | |"
    yield "|---|---|---|---|---|---|---|---|"
    for build in results.runs:
        for name, peer, most in TARGETS:
            if found := results.ratios(build, name, peer):
                verdict = "met" if median(found) <= most else "MISSED"
                yield (
                    f"| {build} | {name} | {peer} | {duration(results.seconds(build, peer))} "
                    f"| {median(found):.4g} | {min(found):.4g} to {max(found):.4g} "
                    f"| {most:.3g} | {verdict} |"
                )


def compiles(results: Results) -> Iterator[str]:
    (seconds,) = results.runs[COMPILES]
    if "clang.interfaces" not in seconds:
        return
    yield "\n| Hierarchies in the file | 1 | 10 | 100 |\n|---|---|---|---|"
    for row in ("clang.chevrons", "clang.echelon", "nvcc.chevrons", "nvcc.echelon", "nvcc.peer"):
        names = [f"{row}_{count}" for count in SHAPES]
        cells = [f"{seconds[n]:.2f} s, {results.megabytes[n]:.0f} MB" for n in names]
        yield f"| {row} | {' | '.join(cells)} |"
    once = duration(seconds["clang.interfaces"])
    yield f"\nThe interfaces, the wrapper and a small file take {once} to build."


def main(folder: Path) -> None:
    results = read(folder)
    print(f"GPU: {results.gpu or 'none'}\n", *ratios(results), *compiles(results), sep="\n")
    for counter, megabytes in sorted(results.counters.items()):
        print(f"{counter}: {megabytes:.2f}")
    (folder / "performance.svg").write_text(draw(results), encoding="utf-8")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        raise SystemExit(__doc__)
    main(Path(sys.argv[1]))
