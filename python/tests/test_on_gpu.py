"""Launches on PyTorch's and CuPy's arrays."""

# The frameworks may not be installed, so their types are not known.
# ruff: noqa: ANN401

import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

import echelon
import pytest

KERNELS = Path(__file__).with_name("kernels.cuh")


@pytest.fixture
def program() -> echelon.Program:
    return echelon.Program.from_file(KERNELS)


@pytest.fixture(params=["torch", "cupy"])
def arrays(request: pytest.FixtureRequest) -> Any:
    """Makes `0, 1, ...` of a type, in each framework."""
    own = request.getfixturevalue(request.param)
    where = {"device": "cuda"} if request.param == "torch" else {}
    return lambda n, dtype="float32": own.arange(n, dtype=getattr(own, dtype), **where)


@pytest.fixture(params=["axpy", "mangled", "bare"])
def axpy(request: pytest.FixtureRequest, program: echelon.Program) -> Any:
    name = request.param
    return program.kernel_template(name)[7] if name == "axpy" else program.kernel(name)


def test_results(arrays: Any, axpy: Any) -> None:
    x, y = arrays(1001), arrays(1001)
    axpy(x[1:], y[1:], 2, 1000, cover=1000, per_thread=4, block=64)
    assert y.tolist() == [0] + [2 * i + 7 for i in range(1, 1001)]
    axpy(x, y, -0.5, 3, grid=2, block=32)
    axpy(x[:0], y[:0], 1, 0, cover=0, block=32)
    assert y[:4].tolist() == [7, 6.5, 6, 13]


def test_a_refused_call_launches_nothing(arrays: Any, axpy: Any) -> None:
    x, y = arrays(8), arrays(8)
    for arguments, message in (
        ((arrays(8, "int32"), y, 2, 8), "argument 1"),
        ((arrays(8, "uint8"), y, 2, 8), "argument 1"),
        ((x[::2], y, 2, 4), "argument 1"),
        ((x, y, 2, 8.0), "argument 4"),
        ((x, y, 2, 2**32 + 8), "argument 4 is 4294967304"),
        ((x, y, x, 8), "argument 3"),
        ((8, y, 2, 8), "argument 1"),
        ((x, y, 2), "argument 4 .* missing|4 parameters"),
        ((x, y, 2, 8, 0), "argument 5 .* too many|4 parameters"),
    ):
        with pytest.raises((echelon.Error, ValueError), match=message):
            axpy(*arguments, grid=1, block=32)
    assert y.tolist() == list(range(8))


def test_element_types(torch: ModuleType, program: echelon.Program) -> None:
    copy_first = program.kernel_template("copy_first")
    for dtype, name in {
        "bool": "bool",
        "int8": "int8_t",
        "uint8": "uint8_t",
        "int16": "short",
        "uint16": "uint16_t",
        "int32": "int",
        "uint32": "unsigned",
        "int64": "long long",
        "uint64": "unsigned long",
        "float16": "__half",
        "bfloat16": "__nv_bfloat16",
        "float32": "float",
        "float64": "double",
        "complex64": "float2",
        "complex128": "double2",
        "float8_e4m3fn": "__nv_fp8_e4m3",
        "float8_e5m2": "__nv_fp8_e5m2",
    }.items():
        pair = torch.tensor([3, 0]).to(getattr(torch, dtype)).cuda()
        copy_first[name](pair, pair[1:], grid=1, block=1)
        first, second = pair.cpu().tolist()
        assert first == second != 0, dtype


def test_shapes_and_other_arguments(arrays: Any, program: echelon.Program) -> None:
    out = arrays(9, "int64")
    describe = partial(program.kernel_template("describe"), out, None, True, 2**64 - 2)
    describe(grid=(2, 3, 4), block=(8, 4), shared_bytes=100_000)
    assert out.tolist() == [2, 3, 4, 8, 4, 100_000, 1, 1, 2**63 - 1]
    describe(cover=(100, 9), per_thread=(2, 1), block=[8, 4])
    assert out.tolist()[:6] == [7, 3, 1, 8, 4, 0]
    describe(grid=3, cluster=2, block=32)
    assert out.tolist()[:5] == [6, 1, 1, 32, 1]


def test_tensors_that_no_kernel_takes(torch: ModuleType, program: echelon.Program) -> None:
    spin = partial(program.kernel_template("spin")[0], grid=1, block=1)
    for tensor in (torch.zeros(4), torch.zeros(4).pin_memory()):
        with pytest.raises(ValueError, match="argument 1: it is on the CPU"):
            spin(tensor)
    with pytest.raises(TypeError, match="argument 1"):
        spin(torch.ones(4, device="cuda").to_sparse())
    one = torch.tensor([1 + 5j], device="cuda")
    for tensor in (one.conj(), one.repeat(4).conj(), one.conj().imag):
        with pytest.raises(ValueError, match="argument 1: it is conjugated or negated"):
            spin(tensor)
    with pytest.raises(ValueError, match="argument 1: it has no memory"):
        spin(torch._efficientzerotensor(8, device="cuda"))
    weight = torch.nn.Parameter(torch.zeros(1, device="cuda"))
    spin(weight)
    assert weight.item() == 1


def test_the_current_stream(torch: ModuleType, cupy: ModuleType, program: echelon.Program) -> None:
    slow = partial(program.kernel_template("spin")[5000], grid=1, block=1)
    x, y = torch.zeros(1, device="cuda"), cupy.zeros(1, "float32")
    slow(x)
    torch.cuda.synchronize()
    with torch.cuda.stream(of_torch := torch.cuda.Stream()):
        slow(x)
        assert not of_torch.query() and torch.cuda.default_stream().query()
        assert x.item() == 2
        with pytest.raises(ValueError, match="argument 2: .*Give stream="):
            program.kernel("bare")(x, y, 1, 1, grid=1, block=1)
    with cupy.cuda.Stream(non_blocking=True) as of_cupy:
        slow(y)
        assert not of_cupy.done and of_torch.query()
        assert y.item() == 1
    for given in (of_torch, of_torch.cuda_stream):
        slow(y, stream=given)
        assert not of_torch.query() and of_cupy.done
        of_torch.synchronize()
    program.kernel("bare")(x, y, 1, 1, grid=1, block=1)
    assert y.item() == 9


def test_a_capture_with_nothing_compiled(torch: ModuleType) -> None:
    x, y = torch.ones(2, 8, device="cuda")
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        program = echelon.Program.from_file(KERNELS, "-DONLY_IN_THIS_TEST")
        program.kernel_template("axpy")[1](x, y, 2, 8, grid=1, block=8)
        program.kernel("bare")(y, x, 1, 8, grid=1, block=8)
    del program
    echelon.Program.from_file(KERNELS).kernel_template("spin")[0](y, grid=1, block=1)
    for expected in (10, 28):
        graph.replay()
        assert x.tolist() == [expected] * 8


def test_a_capture_of_both_frameworks(torch: ModuleType, cupy: ModuleType, axpy: Any) -> None:
    x, y = cupy.ones(8, "float32"), torch.zeros(8, device="cuda")
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        axpy(x, y, 2, 8, grid=1, block=8, stream=torch.cuda.current_stream())
    assert y.tolist() == [0] * 8
    graph.replay()
    assert y.tolist() == [9] * 8


def test_threads(arrays: Any, program: echelon.Program) -> None:
    axpy = program.kernel_template("axpy")
    x, outs = arrays(100), [arrays(100) for _ in range(32)]
    with ThreadPoolExecutor(8) as pool:
        list(
            pool.map(lambda at: axpy[at % 4](x, outs[at], at, 100, cover=100, block=32), range(32))
        )
    assert [y[99].item() for y in outs] == [99 * at + at % 4 for at in range(32)]


def test_tuning(arrays: Any, program: echelon.Program, request: pytest.FixtureRequest) -> None:
    spin, y = program.kernel_template("spin"), arrays(1)

    def run(turns: int, fits: bool) -> None:
        spin[turns, fits](y, grid=1, block=1)

    space = [(40, True), (2, True), (1, False), (20, True)]
    for is_remembered in (False, True):
        tuned = echelon.tune(request.node.name, space, run, problem=(1,))
        assert [each for each, _ in tuned.ranked] == [space[1], space[3], space[0]]
        assert tuned.best is space[1] and tuned.from_cache == is_remembered
        assert tuned.failed[0][0] == (1, False) and "does not fit" in tuned.failed[0][1]
        assert "(2, True)" in str(tuned)
    many = [(turns, True) for turns in range(1, 40)]
    searched = echelon.tune(request.node.name + " searched", many, run, trials=3, budget=30)
    assert len(searched.ranked) == 3 and not searched.complete
    with pytest.raises(ZeroDivisionError):
        echelon.tune("broken", [0], lambda n: 1 / n)
    with pytest.raises(ZeroDivisionError):
        echelon.tune("broken", space, run, reset=lambda: 1 / 0)


def test_ctrl_c_ends_a_tuning(torch: ModuleType, program: echelon.Program) -> None:
    spin, y = program.kernel_template("spin"), torch.zeros(1, device="cuda")
    tried = set()

    def run(turns: int) -> None:
        if len(tried) == 2 and turns not in tried:
            threading.Timer(0.02, os.kill, (os.getpid(), signal.SIGINT)).start()
        tried.add(turns)
        spin[turns](y, grid=1, block=1)

    with pytest.raises(KeyboardInterrupt):
        echelon.tune("interrupted", range(100, 400), run)
    assert len(tried) < 6
    before = y.item()
    spin[0](y, grid=1, block=1)
    assert y.item() == before + 1


@pytest.mark.parametrize("first", ["import echelon, torch", "import torch, echelon"])
def test_the_example(torch: ModuleType, first: str) -> None:
    example = KERNELS.parents[2] / "examples/norm.py"
    code = f"{first}, runpy; runpy.run_path({str(example)!r})"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert done.stdout.endswith("norm: correct\n"), done.stderr


def test_beside_an_extension(torch: ModuleType, program: echelon.Program) -> None:
    import scaling

    x, y = torch.ones(2, 1001, device="cuda")
    for _ in range(2):
        program.kernel_template("axpy")[1](x, y, 2, 1001, cover=1001, block=128)
        scaling.scale(y, 3.0, torch.cuda.current_stream().cuda_stream)
        assert y.tolist() == [9] * 1001
