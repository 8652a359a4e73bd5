"""What is refused before a GPU is needed."""

import ctypes
import subprocess
import sys
import threading
import time
from pathlib import Path

import echelon
import numpy as np
import pytest

KERNELS = Path(__file__).with_name("kernels.cuh")
SHAPE = {"grid": 1, "block": 32}


class Pretended:
    """NumPy's own DLPack tensor, with another device in it. No test here launches with one."""

    def __init__(self, array: np.ndarray, device: int = 0, stream: int | None = 1) -> None:
        self.array = array
        self.device = (2, device)
        self.__cuda_array_interface__ = {"stream": stream}

    def __dlpack_device__(self) -> tuple[int, int]:
        return self.device

    def __dlpack__(self, stream: int, **others: object) -> object:
        capsule = self.array.__dlpack__(**others)
        address_of = ctypes.pythonapi.PyCapsule_GetPointer
        address_of.argtypes, address_of.restype = (
            (ctypes.py_object, ctypes.c_char_p),
            ctypes.c_void_p,
        )
        (ctypes.c_int32 * 2).from_address(address_of(capsule, b"dltensor_versioned") + 40)[:] = (
            self.device
        )
        return capsule


class Foreign(Pretended):
    """That of another framework."""


def floats(**others: int | None) -> Pretended:
    return Pretended(np.zeros(8, np.float32), **others)


@pytest.fixture(scope="module")
def program() -> echelon.Program:
    return echelon.Program.from_file(KERNELS, "-arch=sm_90")


@pytest.fixture(scope="module")
def axpy(program: echelon.Program) -> echelon.Specialization:
    return program.kernel_template("axpy")[7]


READ_ONLY = np.frombuffer(bytes(32), np.float32)
ASKEW = Pretended(np.zeros(9, np.float32).view(np.uint8)[2:34].view(np.float32))
DOUBLES = Pretended(np.zeros(8))


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ((floats(), np.zeros(8, np.float32), 2, 8), ValueError, "argument 2: it is on the CPU"),
        ((floats(), floats(device=1), 2, 8), ValueError, "argument 2: it is on device 1, .* on 0"),
        ((floats(), Foreign(READ_ONLY, stream=2), 2, 8), ValueError, "argument 2: .*Give stream="),
        ((floats(stream=None), floats(), 2, 8), ValueError, "argument 1: .*Give stream="),
        (
            (Pretended(np.zeros(8, np.float32)[::2]),),
            ValueError,
            "argument 1: it is not contiguous",
        ),
        ((Pretended(np.zeros((2, 4), np.float32).T),), ValueError, "argument 1: it is not contig"),
        ((Pretended(np.zeros(8, "U1")),), TypeError, "argument 1: .*DLPack"),
        ((floats(), ASKEW, 2, 8), echelon.Error, "argument 2: the address is 2 bytes past"),
        ((floats(), [1.0], 2, 8), TypeError, "argument 2: it is a list"),
        ((floats(), floats(), np.complex64(2), 8), TypeError, "argument 3: it is a .*complex64"),
        ((None, None, 2, 8), ValueError, "no array.*Give stream="),
        ((floats(), floats(), "2", 8), TypeError, "argument 3: it is a str"),
        ((floats(), floats(), 2, 2**64), ValueError, "argument 4: it does not fit"),
        ((floats(), floats(), 2, 2**31), echelon.LaunchError, "argument 4 is 2147483648"),
        ((floats(), floats(), 2, np.uint64(2**63)), echelon.LaunchError, "argument 4 is 922337"),
        ((floats(), floats(), 2, 8.0), echelon.CompileError, "argument 4 after .* no integer"),
        ((floats(), DOUBLES, 2, 8), echelon.CompileError, "argument 2 after .* does not convert"),
        ((DOUBLES, DOUBLES, 2, 8), echelon.CompileError, "argument 1 after .* does not convert"),
        ((floats(), Pretended(READ_ONLY), 2, 8), echelon.CompileError, "argument 2 after"),
        ((floats(), floats()), echelon.CompileError, "argument 3 after .* is missing"),
        ((floats(), floats(), 2, 8, 1), echelon.CompileError, "argument 5 after .* too many"),
    ],
)
def test_a_bad_argument_is_named(
    axpy: echelon.Specialization, arguments: tuple[object, ...], error: type, message: str
) -> None:
    with pytest.raises(error, match=message):
        axpy(*arguments, **SHAPE)


@pytest.mark.parametrize(
    "array",
    [READ_ONLY, np.zeros((3, 8), np.float32)[1:2, :4], np.zeros((0, 8), np.float32)[:, ::2]],
)
def test_arrays_that_suit_get_as_far_as_the_numbers(
    axpy: echelon.Specialization, array: np.ndarray
) -> None:
    with pytest.raises(echelon.LaunchError, match="argument 4 is -2147483649"):
        axpy(Pretended(array), floats(), np.float32(2), -(2**31) - 1, **SHAPE)


@pytest.mark.parametrize(
    ("shape", "error", "message"),
    [
        ({"block": 32}, TypeError, "either grid, or cover"),
        ({"block": 32, "grid": 1, "cover": 1}, TypeError, "either grid, or cover"),
        ({"block": 32, "grid": 1, "per_thread": 4}, TypeError, "either grid, or cover"),
        ({"block": 32, "grid": 2.5}, TypeError, "grid is 2.5"),
        ({"block": (1, 1, 1, 1), "grid": 1}, TypeError, r"block is \(1, 1, 1, 1\)"),
        ({"block": 32, "cover": ()}, TypeError, r"cover is \(\)"),
        ({"block": 32, "grid": -1}, echelon.Error, "grid.*-1"),
        ({"block": 32, "cover": 8, "per_thread": 0}, echelon.Error, "per_thread"),
        ({"block": (64, 32), "grid": 1}, echelon.LaunchError, "1024"),
        ({"grid": 1}, TypeError, "needs a block"),
        ({**SHAPE, "num_warps": 4}, TypeError, "not 'num_warps'"),
        ({**SHAPE, "SHARED_BYTES".lower(): -1}, TypeError, "shared_bytes is -1"),
        ({**SHAPE, "stream": "main"}, TypeError, "stream is 'main'"),
    ],
)
def test_a_bad_shape_is_named(
    axpy: echelon.Specialization, shape: dict[str, object], error: type, message: str
) -> None:
    with pytest.raises(error, match=message):
        axpy(floats(), floats(), 2, 8, **shape)


def test_template_arguments(program: echelon.Program) -> None:
    spin = program.kernel_template("spin")
    with pytest.raises(echelon.CompileError, match=r"(?s)spin<3, false>.*does not fit"):
        spin[np.int64(3), np.False_](floats(), **SHAPE)
    with pytest.raises(TypeError, match="template argument 2: it is a float"):
        spin[3, 0.5]
    with pytest.raises(echelon.Error, match="template argument 1: .*takes one type"):
        spin["int; int"]
    with pytest.raises(TypeError, match="not iterable"):
        list(spin)


def test_programs(tmp_path: Path, program: echelon.Program) -> None:
    assert isinstance(program.kernel("bare"), echelon.Kernel)
    with pytest.raises(echelon.CompileError, match="absent"):
        program.kernel("absent")
    with pytest.raises(echelon.Error, match="no_such_flag"):
        echelon.Program("", "-arch=sm_90 --no_such_flag").kernel("k")
    with pytest.raises(echelon.Error, match="missing.cuh"):
        echelon.Program.from_file(tmp_path / "missing.cuh")
    saved = tmp_path / "with space é.cuh"
    saved.write_bytes(b"\xef\xbb\xbf__global__ void k() { wrong; } // \xe9\r\n")
    with pytest.raises(echelon.CompileError, match='"wrong" is undefined'):
        echelon.Program.from_file(saved, "-arch=sm_90").kernel("k")


def test_other_threads_run_during_a_compile() -> None:
    program = echelon.Program.from_file(KERNELS, "-arch=sm_90 -DONLY_IN_THIS_COMPILE")
    spin = program.kernel_template("spin")[99, False]
    for compiling in (
        lambda: program.kernel("mangled"),
        lambda: pytest.raises(echelon.CompileError, spin, floats(), **SHAPE),
    ):
        thread = threading.Thread(target=compiling)
        thread.start()
        turns = 0
        while thread.is_alive():
            turns += 1
            time.sleep(0.001)
        assert turns > 5


@pytest.mark.parametrize(
    "work",
    [
        'echelon.Program(f"__global__ void k() {{}} // {turn}", "-arch=sm_90").kernel("k")',
        "functor(grid=0, block=1, stream=0)",
    ],
)
def test_an_exit_while_a_daemon_thread_is_inside(work: str) -> None:
    code = f"""if True:
        import echelon, itertools, threading, time
        functor = echelon.Program("").kernel_template("f")
        def work():
            for turn in itertools.count():
                {work}
        threading.Thread(target=work, daemon=True).start()
        time.sleep(0.3)"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")
