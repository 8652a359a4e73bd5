"""Reads the files that `./dev bench` leaves in its results folder."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

SECONDS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0}
GROWTH = ("host_growth_mb", "gpu_growth_mb")


@dataclass
class Results:
    """Medians by name: `row/form` from Google Benchmark, `compiler.file` from hyperfine."""

    seconds: dict[str, float] = field(default_factory=dict)
    megabytes: dict[str, float] = field(default_factory=dict)
    gpu: str = ""


def add_program(results: Results, file: Path) -> None:
    # A program that had no row to run leaves its file empty.
    document = json.loads(file.read_text(encoding="utf-8") or '{"context": {}, "benchmarks": []}')
    results.gpu = document["context"].get("gpu", results.gpu)
    for entry in document["benchmarks"]:
        if entry.get("error_occurred"):
            raise SystemExit(f"{file}: {entry['name']}: {entry['error_message']}")
        if entry.get("aggregate_name", "median") == "median":
            name = "/".join(entry["run_name"].split("/")[:2])
            results.seconds[name] = entry["real_time"] * SECONDS[entry["time_unit"]]
            results.megabytes.update({key: entry[key] for key in GROWTH if key in entry})


def add_compiles(results: Results, folder: Path) -> None:
    rounds = defaultdict(list)
    for file in folder.glob("*.json"):
        name = file.stem.rpartition(".")[0]
        rounds[name].append(json.loads(file.read_text(encoding="utf-8"))["results"][0])
    for name, runs in rounds.items():
        results.seconds[name] = median(run["median"] for run in runs)
        results.megabytes[name] = median(run["memory_usage_byte"][0] for run in runs) / 1e6


def read(folder: Path) -> Results:
    results = Results()
    for file in sorted(folder.glob("*.json")):
        add_program(results, file)
    add_compiles(results, folder / "compile")
    return results
