"""Reads the files that `./dev bench` leaves in its results folder."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

SECONDS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0}
COMPILES = "compile"

# Median seconds by name: `row/form` from Google Benchmark, `compiler.file` from hyperfine.
Run = dict[str, float]


@dataclass
class Results:
    """The runs of each compiler's programs. The compile times are the one run of `COMPILES`."""

    runs: dict[str, list[Run]] = field(default_factory=lambda: defaultdict(list))
    megabytes: dict[str, float] = field(default_factory=dict)
    counters: dict[str, float] = field(default_factory=dict)
    gpu: str = ""

    def seconds(self, build: str, name: str) -> float:
        """The median over the runs, or 0 if there is none."""
        return median([run[name] for run in self.runs.get(build, []) if name in run] or [0])

    def ratios(self, build: str, name: str, peer: str) -> list[float]:
        """One for each run that has both."""
        runs = self.runs.get(build, [])
        return [run[name] / run[peer] for run in runs if name in run and peer in run]


def choose_cub(run: Run) -> None:
    """Adds `cub` to each collective: the algorithm that is faster over both occupancies."""
    for row in [name.removesuffix("_one/cub_warps") for name in run if "_one/cub_warps" in name]:
        pairs = [
            (run[f"{row}_one/{form}"], run[f"{row}_full/{form}"])
            for form in ("cub_warps", "cub_raking")
            if f"{row}_one/{form}" in run
        ]
        run[f"{row}_one/cub"], run[f"{row}_full/cub"] = min(pairs, key=math.prod)


def add_program(results: Results, file: Path) -> None:
    """The file is named `compiler.program.run.json`."""
    # A program that had no row to run leaves its file empty.
    document = json.loads(file.read_text(encoding="utf-8") or '{"context": {}, "benchmarks": []}')
    results.gpu = document["context"].get("gpu", results.gpu)
    run: Run = {}
    for entry in document["benchmarks"]:
        if entry.get("error_occurred"):
            raise SystemExit(f"{file}: {entry['name']}: {entry['error_message']}")
        if entry.get("aggregate_name", "median") == "median":
            name = "/".join(entry["run_name"].split("/")[:2])
            run[name] = entry["real_time"] * SECONDS[entry["time_unit"]]
            results.counters.update({key: entry[key] for key in entry if "_mb_" in key})
    choose_cub(run)
    results.runs[file.name.partition(".")[0]].append(run)


def add_compiles(results: Results, files: Iterable[Path]) -> None:
    rounds = defaultdict(list)
    for file in files:
        name = file.stem.rpartition(".")[0]
        rounds[name].append(json.loads(file.read_text(encoding="utf-8"))["results"][0])
    run: Run = {}
    for name, timed in rounds.items():
        run[name] = median(each["median"] for each in timed)
        results.megabytes[name] = median(each["memory_usage_byte"][0] for each in timed) / 1e6
    for row in [name.removesuffix("_100") for name in run if name.endswith("_100")]:
        run[f"{row}_further"] = (run[f"{row}_100"] - run[f"{row}_1"]) / 99
    results.runs[COMPILES].append(run)


def read(folder: Path) -> Results:
    results = Results()
    for file in sorted(folder.glob("*.json")):
        add_program(results, file)
    add_compiles(results, folder.glob("*/*.json"))
    return results
